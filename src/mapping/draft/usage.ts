import { named, snake } from "../names.ts";
import { readNumber } from "../spellings.ts";
import { isOnly, presentIn } from "./columns.ts";
import { type Draft, type DraftRule, type Entries, type Entry, entryFor } from "./draft.ts";
import { nameIn, numberIn } from "./fields.ts";
import type { Column, Shape } from "./profile.ts";
import { bySession, fallsIn } from "./sessions.ts";

/** A running total falls only where a run that no field names begins, which is no oftener. */
const MOST_RESTARTS = 0.2;

/** A "total" that hardly ever falls may be a running one, which must not be added up. */
function countOf(shape: Shape, column: Column | undefined): Entry | undefined {
  if (!column || !/total_|cumul|running/.test(snake(column.path))) return entryFor(column);
  const series = bySession(shape, column).map((own) =>
    own.map((count) => Number(readNumber(count, {}))),
  );
  const { falls, steps } = fallsIn(series);
  const mayRun = steps > 0 && falls <= steps * MOST_RESTARTS && !/calculated/i.test(column.path);
  const doubt = mayRun ? "of this record alone, or a running total?" : undefined;
  return { value: column.path, doubt };
}

export function usageIn(shape: Shape): Entries {
  const counts = ["input", "output", "cacheRead", "cacheWrite", "reasoning", "cost"] as const;
  const model = shape.each?.endsWith("*")
    ? entryFor({ path: shape.each }, { key: true })
    : entryFor(
        nameIn(shape, "model") ??
          named(shape.outer, "model").find((column) => isOnly(column, "string")),
      );
  return {
    model,
    ...Object.fromEntries(counts.map((name) => [name, countOf(shape, numberIn(shape, name))])),
  };
}

type Count = "input" | "output" | "cacheRead" | "cacheWrite" | "reasoning" | "totalTokens";

/** The Anthropic API's own `usage`, whose `input_tokens` leave out the cache. */
const ANTHROPIC_USAGE =
  /usage\.input_tokens \S*usage\.cache_read_input_tokens \S*usage\.cache_creation_input_tokens$/;

/** Whether a count includes its parts, if the figures prove it either way. */
function includes(shapes: readonly Shape[], whole: Count, partNames: Count[]): boolean | undefined {
  const proofs = shapes.flatMap((shape) => {
    const names: Count[] = ["input", "output", "totalTokens", whole, ...partNames];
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
  return proofs.length > 0 ? proofs.every(Boolean) : undefined;
}

export function usageSettings(rules: readonly DraftRule[]): Draft["settings"] {
  const shapes = rules
    .filter(({ fields, doubt }) => fields.input && !doubt)
    .map(({ shape }) => shape);
  const setting = (whole: Count, parts: Count[]) => {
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
