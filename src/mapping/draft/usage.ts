import { named, snake } from "../names.ts";
import { readNumber } from "../spellings.ts";
import { isOnly, presentIn } from "./columns.ts";
import {
  type Draft,
  type DraftEntries,
  type DraftEntry,
  type DraftRule,
  entryFor,
} from "./draft.ts";
import { nameIn, numberIn } from "./fields.ts";
import type { Column, RecordShape } from "./profile.ts";
import { bySession, fallsIn } from "./sessions.ts";

/** A running total falls only where a run that no field names begins, which is no oftener. */
const MOST_RESTARTS = 0.2;

const UNITS_OF_COST = { cents: 100, milli: 1e3, micro: 1e6, nano: 1e9 };

const seriesOf = (shape: RecordShape, column: Column) =>
  bySession(shape, column).map((own) => own.map((count) => Number(readNumber(count, {}))));

/** Whether a count hardly ever falls, though it is called a total. */
function isRunningTotal(shape: RecordShape, column: Column): boolean {
  if (!/totals?_|cumul|running/.test(snake(column.path)) || /calculated/i.test(column.path))
    return false;
  const { falls, steps } = fallsIn(seriesOf(shape, column));
  return steps > 0 && falls <= steps * MOST_RESTARTS;
}

/** Responses do not grow ever longer, so such output is a running total whatever it is called. */
function onlyGrows(shape: RecordShape): boolean {
  const output = numberIn(shape, "output");
  const series = output ? seriesOf(shape, output).filter(({ length }) => length > 1) : [];
  const { falls, steps } = fallsIn(series);
  const addsUp = (own: number[]) => Number(own.at(-1)) > 0.7 * own.length * Number(own[0]);
  // Real responses differ in length, so a total of them grows unevenly.
  const gains = new Set(
    series.flatMap((own) => own.slice(1).map((sum, at) => sum - Number(own[at]))),
  );
  return steps > 3 && falls === 0 && gains.size > 1 && series.every(addsUp);
}

const isForeignMoney = ({ columns }: RecordShape, { path }: Column) =>
  /_(?:eur|gbp|cny|rmb|jpy|inr|rub|credits?)(?:_|$)/.test(snake(path)) ||
  columns.some(
    (column) =>
      /currency$|cost_?unit$/i.test(column.path) &&
      presentIn(column).some((unit) => !/^(?:usd|\$)$/i.test(`${unit}`)),
  );

/** Beside `cost_out_usd`, `cost_in_usd` is that of the input alone, as `input.cost` always is. */
function costIn(shape: RecordShape): Column | undefined {
  const isSplit = shape.columns.some(({ path }) => /cost_out(_|$)/.test(snake(path)));
  const part = isSplit ? /cost_in_/ : /(^|_)(input|output|prompt|completion)_cost/;
  const columns = shape.columns.filter(({ path }) => !part.test(snake(path)));
  return numberIn({ ...shape, columns }, "cost");
}

function countOf(
  shape: RecordShape,
  name: CountField | "cost",
  isRunning: boolean,
): DraftEntry | undefined {
  const column = name === "cost" ? costIn(shape) : numberIn(shape, name);
  if (!column) return undefined;
  const [, dividedBy] =
    Object.entries(UNITS_OF_COST).find(([unit]) => snake(column.path).includes(`_${unit}`)) ?? [];
  const entry = entryFor(column, name === "cost" && dividedBy ? { dividedBy } : undefined);
  const amounts = presentIn(column).map((amount) => readNumber(amount, {}));
  if (name === "cost" && amounts.length > 0 && amounts.every((amount) => amount === 0)) {
    return entry && { ...entry, doubt: "free, or not priced?" };
  }
  if (name === "cost" && isForeignMoney(shape, column))
    return entry && { ...entry, doubt: "is it in US dollars?" };
  const mayRun = isRunning || isRunningTotal(shape, column);
  return (
    entry && { ...entry, doubt: mayRun ? "of this record alone, or a running total?" : undefined }
  );
}

export function usageIn(shape: RecordShape): DraftEntries {
  const counts = ["input", "output", "cacheRead", "cacheWrite", "reasoning", "cost"] as const;
  const isRunning = onlyGrows(shape);
  const model = shape.each?.endsWith("*")
    ? entryFor({ path: shape.each }, { key: true })
    : entryFor(
        nameIn(shape, "model") ??
          named(shape.outer, "model").find((column) => isOnly(column, "string")),
      );
  // Where tools and models share a table, one column often names both.
  const name = shape.columns.find(
    (column) => /^name$/i.test(column.path) && isOnly(column, "string"),
  );
  return {
    model: model ?? (name && { value: name.path, doubt: "is this the model?" }),
    ...Object.fromEntries(counts.map((name) => [name, countOf(shape, name, isRunning)])),
  };
}

type CountField = "input" | "output" | "cacheRead" | "cacheWrite" | "reasoning" | "totalTokens";

/** The Anthropic API's own `usage`, whose `input_tokens` leave out the cache. */
const ANTHROPIC_USAGE =
  /usage\.input_tokens \S*usage\.cache_read_input_tokens \S*usage\.cache_creation_input_tokens$/;

/** Whether a count includes its parts, if the figures prove it either way. */
function includes(
  shapes: readonly RecordShape[],
  whole: CountField,
  partNames: CountField[],
): boolean | undefined {
  const proofs = shapes.flatMap((shape) => {
    const names: CountField[] = ["input", "output", "totalTokens", whole, ...partNames];
    const columns = names.map((name) => numberIn(shape, name));
    if (/(prompt|input|completion|output)_?tokens_?details\./i.test(columns[4]?.path ?? ""))
      return [true];
    const paths = columns.map((column) => column?.path).join(" ");
    if (ANTHROPIC_USAGE.test(paths) && !columns[2]) return [false];
    return (columns[3]?.samples ?? []).flatMap((_, row) => {
      const [input = 0, output = 0, total, count, ...parts] = columns.map((column) => {
        const read = readNumber(column?.samples[row], {}, true);
        return typeof read === "number" ? read : undefined;
      });
      const part = parts.reduce<number>((sum, one) => sum + (one ?? 0), 0);
      if (part === 0 || count === undefined) return [];
      if (part > count || total === input + output + part) return [false];
      return total === input + output ? [true] : [];
    });
  });
  return new Set(proofs).size === 1 ? proofs[0] : undefined;
}

export function usageSettings(rules: readonly DraftRule[]): Draft["settings"] {
  const shapes = rules
    .filter(({ fields, doubt }) => fields.input && !doubt)
    .map(({ shape }) => shape);
  const setting = (whole: CountField, parts: CountField[]) => {
    const columns = shapes.flatMap((shape) => parts.flatMap((part) => numberIn(shape, part) ?? []));
    if (columns.length === 0) return undefined;
    const proved = includes(shapes, whole, parts);
    const why = columns.some((column) => presentIn(column).length > 0)
      ? "the figures fit both"
      : "a schema cannot tell";
    return {
      value: proved ?? true,
      doubt: proved === undefined ? `true or false? ${why}` : undefined,
    };
  };
  return {
    inputIncludesCache: setting("input", ["cacheRead", "cacheWrite"]),
    outputIncludesReasoning: setting("output", ["reasoning"]),
  };
}
