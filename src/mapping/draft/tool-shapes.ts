import { named, says, snake } from "../names.ts";
import { foldCase } from "../patterns.ts";
import { isOnly, isTypeLike, presentIn } from "./columns.ts";
import { fieldsIn, nameIn, numberIn } from "./fields.ts";
import type { Column, RecordShape } from "./profile.ts";
import { bySession, runOfCall } from "./sessions.ts";
import { pendingIn } from "./status.ts";

export const isTool = ({ label }: RecordShape) =>
  says(label, "tool") || /(^|_)(calls?|result)$/.test(snake(label));

export function toolColumn(shape: RecordShape): Column | undefined {
  const typed = ({ path }: Column) => (shape.when[path] ?? "*") !== "*";
  const columns = fieldsIn(shape).filter((column) => isOnly(column, "string") && !typed(column));
  const plain = columns.find(({ path }) => /(^|\.)name$/i.test(path));
  // Loggers note the function that wrote each line, and applications their users' actions.
  const isCall =
    isTool(shape) ||
    shape.label === "" ||
    (!says(shape.label, "model") &&
      (["arguments", "result"] as const).some((name) => named(shape.columns, name).length > 0));
  const candidates = [
    ...named(columns, "tool").filter(({ path }) => isCall || /tool/i.test(path)),
    ...(plain && isTool(shape) && !says(shape.label, "model") ? [plain] : []),
  ];
  return candidates.find(({ always }) => always && isTool(shape)) ?? candidates[0];
}

/** An action such as `open a.py 12` is its tool and its arguments in one. */
export const isCommandLine = (tool: Column) =>
  /action$/i.test(tool.path) && presentIn(tool).some((value) => !isTypeLike(value));

/** A request's `tools` are those on offer, which nobody has called. */
const isOffer = ({ each, columns }: RecordShape) =>
  named(columns, "result").length === 0 &&
  each !== undefined &&
  (/(^|\.)(tools|functions)\[\]$/.test(each) ||
    columns.some(({ path }) => /(parameters|schema)\.properties$/i.test(path)));

/** A bare `result` with usage is that of the whole run. */
const isOfRun = (shape: RecordShape) =>
  !says(shape.label, "tool") && !nameIn(shape, "callId") && numberIn(shape, "output");

export const isOfTools = (shape: RecordShape) =>
  !says(shape.label, "approval", "partial", "child", "edit") &&
  !isOffer(shape) &&
  (toolColumn(shape) ||
    (isTool(shape) && !says(shape.label, "model", "session") && !isOfRun(shape)));

/** Where starts have records of their own, they are at least this share of all. */
const LEAST_STARTS = 1 / 3;

function part(
  shape: RecordShape,
  rows: readonly number[],
  label: string,
  when: RecordShape["when"],
): RecordShape {
  const narrowed = (columns: readonly Column[]) =>
    columns
      .map((column) => ({ ...column, samples: rows.map((row) => column.samples[row]) }))
      .map((column) => ({ ...column, always: presentIn(column).length === rows.length }))
      .filter((column) => presentIn(column).length > 0);
  const [columns, outer] = [narrowed(shape.columns), narrowed(shape.outer)];
  const origins = rows.map((row) => shape.origins?.[row] ?? "");
  const tests = { ...shape.when, ...when };
  return { ...shape, label, when: tests, columns, outer, origins, whole: shape };
}

/** A shape whose records are now the start of a call and now its end, as one shape for each. */
export function halvesOf(shape: RecordShape, tool: Column | undefined): RecordShape[] {
  if (!tool) return [shape];
  const fields = fieldsIn(shape);
  const [id, [args]] = [nameIn(shape, "callId"), named(fields, "arguments")];
  const has = (row: number) => (column: Column | undefined) => column?.samples[row] !== undefined;
  const pending = pendingIn(shape);
  const signs = [
    ...(["status", "result", "failure"] as const).flatMap((name) => named(fields, name)),
    ...(["exitCode", "duration"] as const).flatMap((name) => numberIn(shape, name) ?? []),
  ];
  const isStart = (row: number) =>
    pending
      ? pending.words.includes(foldCase(`${pending.column.samples[row]}`))
      : has(row)(tool) && !signs.some(has(row));
  const rows = [...tool.samples.keys()];
  const starts = rows.filter(isStart);
  const asked = new Set<unknown>(starts.flatMap((row) => id?.samples[row] ?? []));
  const isAnswer = (row: number) => asked.has(id?.samples[row]);
  const ends = rows.filter((row) => !isStart(row) && (has(row)(tool) || isAnswer(row)));
  const areHalves = pending || ends.some(isAnswer) || (args && !ends.some((row) => has(row)(args)));
  if (!areHalves || ends.length === 0) return [shape];
  if (starts.length < LEAST_STARTS * (starts.length + ends.length)) return [shape];

  const ofTool = { [id && ends.every(isAnswer) ? id.path : tool.path]: "*" };
  const tellers = pending ? [pending.column] : fewestCovering(signs, ends);
  const started = pending
    ? { [pending.column.path]: pending.words }
    : Object.fromEntries(tellers.map(({ path }) => [path, null]));
  return [
    part(shape, starts, "tool call", { [tool.path]: "*", ...started }),
    ...tellers.map(({ path }) => part(shape, ends, "tool result", { ...ofTool, [path]: "*" })),
  ];
}

/** Those of some columns that between them have a value in each of the rows. */
function fewestCovering(columns: readonly Column[], rows: readonly number[]): Column[] {
  const [column, ...others] = columns;
  if (!column || rows.length === 0) return [];
  const rest = rows.filter((row) => column.samples[row] === undefined);
  return [...(rest.length < rows.length ? [column] : []), ...fewestCovering(others, rest)];
}

/** The columns of a call and of a result that really pair them. With no samples, names must do. */
export function joinOf(call: RecordShape, result: RecordShape): [Column, Column] | undefined {
  const candidates = (shape: RecordShape) => {
    const columns = fieldsIn(shape).filter((column) => isOnly(column, "string", "number"));
    const idLike = columns.filter(({ path }) =>
      /(id|ref|key|corr\w*|for|_to|_of)$/.test(snake(path)),
    );
    const shared = [...named(columns, "session"), ...named(columns, "turn")];
    return [...new Set([...named(columns, "callId"), ...idLike])].filter(
      (id) => id === runOfCall(shape) || !shared.includes(id),
    );
  };
  const pairs = candidates(call).flatMap((a) =>
    candidates(result).map((b): [Column, Column] => [a, b]),
  );
  return pairs.find(([a, b]) => {
    if (a.samples.length === 0) return [a, b].every((id) => named([id], "callId").length > 0);
    const [asked, answered] = [new Set(presentIn(a).map(String)), presentIn(b).map(String)];
    // An id that many calls of a session share, such as a user's, pairs none of them.
    const distinct = bySession(call, a).flatMap((own) => [...new Set(own)]).length;
    const isOwn = named([a], "callId").length > 0 || distinct > a.samples.length * 0.8;
    const varies = isOwn && (asked.size > 1 || a.samples.length === 1);
    return varies && answered.filter((id) => asked.has(id)).length > b.samples.length / 2;
  });
}
