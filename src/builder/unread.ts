import { textOf } from "../input/text.ts";
import { LOSABLE_TABLES, type LosableTable, type LossFacts } from "../model/facts.ts";

const NO_TYPE = "(no type)";
export const FREE_TEXT = "(free text)";
const LONGEST_TYPE = 80;
/** Words joined as in code. A word with digits among its letters may be an id or a secret. */
const IDENTIFIER = /^(?:[a-z]{1,32}\d{0,2}(?:[-_.:/]+|$)|\d{1,2}(?:[-_.:/]+|$))+$/i;

/** The type of a record, as a report may show it. A field for types can hold any message of a logger. */
export function typeLabel(type: unknown): string {
  const text = typeof type === "number" ? String(type) : textOf(type)?.head(LONGEST_TYPE + 1);
  if (!text) return NO_TYPE;
  return text.length <= LONGEST_TYPE && IDENTIFIER.test(text) ? text : FREE_TEXT;
}

const USAGE_KEY = /^(?:usage|cost)|(?:usage|tokens|token_?count)$/i;
const CONVERSATION_KEY = /^(?:role|tool)$|call_?id|tool_?(?:use|call|name|result)/i;

/** The tables that a record of an unknown type could have a row in, going by the keys in it. */
export function tablesAtRisk(record: unknown): readonly LosableTable[] {
  let tables: LosableTable[] = [];
  for (const waiting = [record]; waiting.length > 0; ) {
    const value = waiting.pop();
    if (typeof value !== "object" || value === null || textOf(value)) continue;
    for (const [key, member] of Object.entries(value)) {
      if (member && CONVERSATION_KEY.test(key)) return LOSABLE_TABLES;
      if (member && USAGE_KEY.test(key)) tables = ["modelCalls"];
      waiting.push(member);
    }
  }
  return tables;
}

/** The loss that follows from something which a reader cannot read, named by its `typeLabel`. */
export const notUnderstood = (label: string, tables: LossFacts["tables"]): LossFacts => ({
  cause: "unread",
  detail: `the log holds \`${label}\`, which is not understood`,
  tables,
});
