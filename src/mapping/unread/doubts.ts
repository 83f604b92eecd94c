import { basename } from "node:path";
import { FREE_TEXT } from "../../builder/unread.ts";
import { LOSABLE_TABLES, type LossFacts } from "../../model/facts.ts";
import type { FieldName } from "../file/event-schemas.ts";
import type { RuleKind } from "../language.ts";
import {
  type Field,
  type Mapping,
  nameOf,
  ownPaths,
  type Rule,
  rulesFor,
  testedPaths,
} from "../mapping.ts";
import type { Path } from "../paths.ts";
import { TABLES } from "../read/losses.ts";

/** Cells of one event's row. */
export interface Cells {
  table: "toolCalls" | "toolResults" | "approvals" | "modelCalls";
  columns: readonly string[];
}

/**
 * A way in which the unread part of a log could make an answer wrong. For example, the mapping
 * takes a missing `error` for success, no record has that key, and some have an unread `err`.
 */
export interface Doubt {
  id: string;
  /** A clause for the report. */
  detail: string;
  /** The rules and paths of which any one, by matching anything in the log, settles the doubt. */
  settledBy: readonly string[];
  /** The rows that may be missing, or else the cells that may be wrong. */
  lost?: Pick<LossFacts, "tables" | "known" | "evidence">;
  cells?: Cells;
}

/** A field whose lack means "no". */
export interface FieldDoubt extends Doubt {
  name: FieldName;
}

export interface RuleDoubts {
  /**
   * The paths that its `when` and `each` test, each with the doubt that the log has it under
   * another name.
   */
  choosers: ReadonlyMap<Path, Doubt | undefined>;
  /**
   * The doubt that the rule takes nothing only because the log marks its records with other values
   * or keys.
   */
  idle: Doubt | undefined;
  /** The same, where a later rule of its kind takes those records in its place. */
  overruled: Doubt | undefined;
  fields: readonly FieldDoubt[];
}

const untaken = (id: string, what: string, tables: LossFacts["tables"]): Doubt => ({
  id,
  detail: `the mapping neither reads nor ignores ${what}`,
  settledBy: [],
  lost: { tables },
});

export const UNLISTED_TYPE = untaken("type", "a type of record", LOSABLE_TABLES);
export const LIKE_TOOL_CALL = untaken("tool", "what may be a tool call", TABLES.toolCall);
export const LIKE_MODEL_CALL = untaken("model", "what may be a model call", TABLES.modelCall);

/** If records of these kinds go unread, no count comes out too low. */
const NEVER_COUNTED: readonly RuleKind[] = ["loss", "total", "turnEnd"];

/** Left out, these mean a first attempt, a step, a root session and a whole result. */
export const WITH_DEFAULT: readonly FieldName[] = ["attempt", "purpose", "parent", "cut"];
const OF_ATTEMPTS: readonly FieldName[] = ["attempt", "retries", "retried"];
const FAILED_ATTEMPTS = { tables: TABLES.modelCall, known: { responded: false } };

type Columns = Partial<Record<FieldName, readonly string[]>>;

const OF_OUTCOME: Columns = { status: ["status"], exitCode: ["exitCode"], cut: ["result"] };
const OF_RESPONSE: Columns = {
  status: ["outcome"],
  input: ["input"],
  output: ["output"],
  cacheRead: ["cacheRead", "input"],
  cacheWrite: ["cacheWrite", "input"],
  reasoning: ["reasoning", "output"],
  cost: ["cost"],
};
const CELLS: Partial<Record<RuleKind, [Cells["table"], Columns]>> = {
  toolCall: ["toolCalls", OF_OUTCOME],
  toolResult: ["toolResults", OF_OUTCOME],
  approval: ["approvals", { decision: ["decision"] }],
  modelCall: ["modelCalls", OF_RESPONSE],
};

/** Most fields put only their own cells in doubt. The others decide which rows there are. */
function reachOf({ kind }: Rule, name: FieldName, field: Field): Pick<Doubt, "lost" | "cells"> {
  if (name === "parent") return { lost: { evidence: "parent-link", tables: ["sessions"] } };
  if (OF_ATTEMPTS.includes(name)) return { lost: FAILED_ATTEMPTS };
  const [table, { [name]: columns } = {} as Columns] = CELLS[kind] ?? [];
  const meanings = [...Object.values(field.values ?? {}), field.otherwise, field.absent];
  if (table && columns && !meanings.includes("pending")) return { cells: { table, columns } };
  return { lost: { tables: TABLES[kind] } };
}

const renamed = ({ text }: Path) =>
  `no record has \`${text}\`, and a key that the mapping does not read may stand for it`;

function fieldDoubts(rule: Rule): FieldDoubt[] {
  return (Object.entries(rule.fields) as [FieldName, Field][]).flatMap(([name, field]) => {
    const [path] = field.paths;
    if (!path || (field.absent === undefined && !WITH_DEFAULT.includes(name))) return [];
    const id = nameOf(field);
    return { id, name, detail: renamed(path), settledBy: [id], ...reachOf(rule, name, field) };
  });
}

function choosersOf(rule: Rule, mapping: Mapping): Path[] {
  if (rule.each) return [rule.each, ...testedPaths(rule)];
  return rule.when.length > 0 ? testedPaths(rule) : ownPaths(rule, mapping);
}

export function doubtsOf(rule: Rule, mapping: Mapping): RuleDoubts {
  const { kind, fields } = rule;
  const name = nameOf(rule);
  const ofKind = rulesFor(mapping, kind).map(nameOf);
  const takesFailures = fields.status?.value === "error" || fields.retried?.value === true;
  const lost = kind === "modelCall" && takesFailures ? FAILED_ATTEMPTS : { tables: TABLES[kind] };
  const doubt = (id: string, detail: string, settledBy: string[]) =>
    NEVER_COUNTED.includes(kind) || lost.tables.length === 0
      ? undefined
      : { id: `${name} ${id}`, detail, settledBy, lost };
  const idle = `${name} takes no record, and one that is not read may be its event`;
  const choosers = choosersOf(rule, mapping).map((path): [Path, Doubt | undefined] => [
    path,
    doubt(path.text, renamed(path), [path.text, ...ofKind]),
  ]);
  return {
    choosers: new Map(choosers),
    // A result that goes unread leaves its call without one, which shows by itself.
    idle: doubt("(idle)", idle, kind === "toolResult" ? ofKind : [name]),
    overruled: doubt("(overruled)", idle, [name]),
    fields: fieldDoubts(rule),
  };
}

export const doubtsIn = ({ choosers, idle, overruled, fields }: RuleDoubts): Doubt[] =>
  [...choosers.values(), idle, overruled, ...fields].filter((doubt) => doubt !== undefined);

const MOST_NAMES_SHOWN = 40;

/** The line to add to a mapping if some values or keys of the log are of no use. */
export function ignoreFix({ file }: Mapping, names: readonly string[]): string {
  // Listing `FREE_TEXT` would also hide each message that the log gains later.
  const quoted = names.map((name) => {
    if (name === FREE_TEXT) return '"<the message, or its start and *>"';
    return /^[a-z][\w.-]*$/i.test(name) ? name : JSON.stringify(name);
  });
  const line = `ignore: [${quoted.slice(0, MOST_NAMES_SHOWN).join(", ")}]`;
  return `Map what matters in ${basename(file)}, and list the rest there: \`${line}\``;
}
