import type { CHOICES } from "../language.ts";
import { type Name, named, says, snake } from "../names.ts";
import { foldCase } from "../patterns.ts";
import { isOnly, isUnder, presentIn } from "./columns.ts";
import { type DraftEntries, type DraftEntry, entryFor } from "./draft.ts";
import type { Column, RecordShape } from "./profile.ts";

export type Meanings<Of extends keyof typeof CHOICES> = [(typeof CHOICES)[Of][number], RegExp][];

export const ENDS: Meanings<"end"> = [
  ["completed", /^(ok|success|succeeded|completed?|done|finished|end_turn|stop|submitted)$/],
  ["error", /^(error|failed|failure|crash(ed)?)$/],
  ["interrupted", /^(interrupted|aborted|cancell?ed|killed)$/],
  ["limit", /^(max_\w+|\w*limit\w*|length|timeout)$/],
];

export const DECISIONS: Meanings<"decision"> = [
  ["allowed", /^(allow(ed)?|approved?|accept(ed)?|granted|true|yes)$/],
  ["denied", /^(deny|denied|reject(ed)?|refused|blocked|false|no)$/],
];

/** A shape's columns, without what the arguments of a call happen to be named. */
export function fieldsIn({ columns }: RecordShape): Column[] {
  const [args] = named(columns, "arguments").filter((column) => !isOnly(column, "number"));
  // The `input` of a record that names a model, and no tool, is a request, and may hold counts.
  const isRequest = named(columns, "model").length > 0 && named(columns, "tool").length === 0;
  const isKept = (column: Column) => isRequest && isOnly(column, "number");
  return columns.filter((column) => !isUnder(column, args) || isKept(column));
}

/** Those that the logger wrote: without what a tool's result happens to hold, too. */
export function envelopeOf(shape: RecordShape): Column[] {
  const columns = fieldsIn(shape);
  const isTool = says(shape.label, "tool") || named(columns, "tool").length > 0;
  const result = named(columns, "result").find(({ path }) => !/response$/i.test(path));
  return columns.filter((column) => !isTool || !isUnder(column, result));
}

// What holds a number may show that it is not the record's own, as in `limits.output_tokens`.
const OF_A_LIMIT = /(^|\.)(limits?|max|budget|quota|remaining)\./i;
const OF_A_SUM = /(^|\.)(totals?|session|cumulative|accumulated|running)[a-z_]*\./i;

export function numberIn(shape: RecordShape, name: Name): Column | undefined {
  const columns = name === "exitCode" ? fieldsIn(shape) : envelopeOf(shape);
  const numbers = named(columns, name).filter(
    ({ path, types }) => types.has("number") && !OF_A_LIMIT.test(path),
  );
  return numbers.find(({ path }) => !OF_A_SUM.test(path)) ?? numbers[0];
}

export const nameIn = (shape: RecordShape, name: Name) =>
  named(fieldsIn(shape), name).find((column) => isOnly(column, "string", "number"));

/** A value table for the words that are plain. The audit reports the others as unread. */
export function choiceOf(
  columns: readonly Column[],
  meanings: [string, RegExp][],
): DraftEntry | undefined {
  for (const column of columns) {
    const meant = (column.values ?? []).flatMap((value) => {
      const meaning = meanings.find(([, words]) => words.test(snake(foldCase(value))));
      return meaning ? [[foldCase(value), meaning[0]] as const] : [];
    });
    if (
      meant.length === 0 ||
      (column.path.endsWith("result") && meant.length !== column.values?.length)
    )
      continue;
    if (isOnly(column, "boolean")) {
      const [yes, no] = meanings.map(([meaning]) => meaning);
      return entryFor(column, { values: { true: yes ?? "", false: no ?? "" } });
    }
    const listed = meant.filter(([value, meaning]) => value !== meaning);
    return entryFor(column, listed.length > 0 ? { values: Object.fromEntries(listed) } : undefined);
  }
  return undefined;
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(textsIn) : [];
}

/** The length at which several values stop, if that looks like a limit. */
function limitOf(column: Column): number | undefined {
  const texts = presentIn(column).flatMap(textsIn);
  const longest = texts.reduce((most, { length }) => Math.max(most, length), 0);
  const atLimit = texts.filter(({ length }) => length === longest);
  const round = [0, 1, 3].some(
    (mark) => (longest - mark) % 50 === 0 || (longest - mark) % 64 === 0,
  );
  const preview = /preview$/i.test(column.path);
  const isMarked = longest >= 20 && atLimit.every((text) => /(\.\.\.|…)$/.test(text));
  return longest > 0 && (preview || isMarked || (longest >= 50 && round && atLimit.length > 1))
    ? longest
    : undefined;
}

export function contentOf(column: Column | undefined): DraftEntry | undefined {
  if (!column) return undefined;
  if (/(hash|sha\d*|digest)$/i.test(column.path)) return entryFor(column, { hash: true });
  const maxLength = column.maxLength ?? limitOf(column);
  return entryFor(column, maxLength === undefined ? undefined : { maxLength });
}

function durationOf(shape: RecordShape): DraftEntry | undefined {
  const column = numberIn(shape, "duration");
  if (!column || /_(ms|millis)$/.test(snake(column.path))) return entryFor(column);
  const doubt = /_s(ecs?|econds)?$/.test(snake(column.path)) ? undefined : "seconds, or ms?";
  return { value: { path: column.path, unit: "s" }, doubt };
}

/** When a call ended, or else how long it took. */
export function spanOf(shape: RecordShape): DraftEntries {
  const [end] = named(envelopeOf(shape), "endTime");
  return end ? { endTime: entryFor(end) } : { duration: durationOf(shape) };
}

export const textIn = (shape: RecordShape): DraftEntry | undefined =>
  contentOf(
    named(shape.columns, "text").find(
      (column) => isOnly(column, "string", "array") || column.types.has("string"),
    ),
  );
