import { named } from "../../names.ts";
import { folded } from "../../patterns.ts";
import { presentIn } from "../columns.ts";
import { fieldsIn, nameIn, numberIn } from "../fields.ts";
import type { Column, Shape } from "../profile.ts";
import { pendingIn } from "../status.ts";

/** Where starts have records of their own, they are at least this share of all. */
const LEAST_STARTS = 1 / 3;

function part(shape: Shape, rows: readonly number[], label: string, when: Shape["when"]): Shape {
  const narrowed = (columns: readonly Column[]) =>
    columns
      .map((column) => ({ ...column, samples: rows.map((row) => column.samples[row]) }))
      .map((column) => ({ ...column, always: presentIn(column).length === rows.length }))
      .filter((column) => presentIn(column).length > 0);
  const [columns, outer] = [narrowed(shape.columns), narrowed(shape.outer)];
  return { ...shape, label, when: { ...shape.when, ...when }, columns, outer };
}

/** A shape whose records are now the start of a call and now its end, as one shape for each. */
export function halvesOf(shape: Shape, tool: Column | undefined): Shape[] {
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
      ? pending.words.includes(folded(`${pending.column.samples[row]}`))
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
