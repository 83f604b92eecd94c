import {
  type CountingRules,
  type Counts,
  DISAGREE,
  lackingUsage,
  noteCount,
  usageOf,
} from "../../../builder/usage.ts";
import { count, number } from "../../../builder/values.ts";
import type { JsonObject } from "../../../input/json.ts";
import { type Cell, isMissing } from "../../../model/cell.ts";
import type { Usage } from "../../../model/facts.ts";
import { first, type UsageKeys } from "../dialects/dialect.ts";
import { DIALECTS } from "../dialects/index.ts";
import { CACHE_APART, producerOf } from "../producers.ts";
import type { SpanRecord } from "../records.ts";

const USAGE_ATTRIBUTE = /^(?:(?:gen_ai|llm|ai|anthropic)\.usage|llm\.token_count)\./;
const BREAKDOWN = /details|\.(?:text|audio|image|video)\./i;
/** Numbers that repeat a count which is read, or are no count of what was used. */
const ADDS_NOTHING =
  /text_?tokens|[._]text[._]|details\.(?:in|out)put_tokens$|noCache|prediction|[._]5m_|_limit$|system_instruction|cache_input$|cache_(?:hit|miss)/i;
const COST = /(?:^|[._])cost(?:[._]|$)/;
const READ = new Set(DIALECTS.flatMap(({ usage }) => Object.values(usage).flat()));
const COSTS = [...new Set(DIALECTS.flatMap(({ usage }) => usage.cost ?? []))];

/** Names for the cache that are not the conventions', beside which the input may be the provider's own count. */
const RAW_CACHE_KEYS = ["read", "creation", "write"].flatMap((verb) => [
  `gen_ai.usage.cache_${verb}_input_tokens`,
  `gen_ai.usage.cache_${verb}_tokens`,
]);

/** A span that has several spellings of one of these must give one value. */
export const TOKEN_COUNTS = ["input", "output", "cacheRead", "cacheWrite", "reasoning"] as const;

function unreadIn(attributes: JsonObject): Counts["unread"] {
  let unread: Counts["unread"];
  for (const key in attributes) {
    const isCost = key.includes("cost") && COST.test(key);
    if (!isCost && (!USAGE_ATTRIBUTE.test(key) || ADDS_NOTHING.test(key))) continue;
    if (READ.has(key) || !number(attributes[key])) continue;
    if (!isCost && !BREAKDOWN.test(key)) return "extra";
    unread = "part";
  }
  return unread;
}

/** The service tier under any name. That of the response wins over the one that was asked for. */
export function tierIn(attributes: JsonObject): unknown {
  const keys = Object.keys(attributes).filter((key) => key.endsWith("service_tier"));
  return attributes[keys.find((key) => !key.includes("request")) ?? keys[0] ?? ""];
}

function countsAmong(attributes: JsonObject, keys: UsageKeys): Counts {
  const counts: Counts = { unread: unreadIn(attributes) };
  for (const part of Object.keys(keys) as (keyof UsageKeys)[]) {
    const value = first(attributes, keys[part]);
    if (value !== undefined) counts[part] = count(value);
  }
  for (const part of TOKEN_COUNTS) {
    for (const key of counts[part] === undefined ? [] : (keys[part] ?? [])) {
      noteCount(counts, part, count(attributes[key]) ?? 0);
    }
  }
  return counts;
}

/** A span's usage by its attributes. `inside` has the counts that stand in other values. */
export function usageIn(
  span: SpanRecord,
  keys: UsageKeys,
  servedBy: string,
  inside?: Counts,
): Usage {
  const { attributes } = span;
  const producer = producerOf(span);
  const fault = producer?.miscounts?.(span);
  if (fault) return lackingUsage(fault);
  const counts = completed(countsAmong(attributes, keys), inside ?? {});
  // An instrumentation that has no price for a model writes a cost of zero.
  counts.cost = undefined;
  for (const cost of [inside?.cost, ...COSTS.map((key) => number(attributes[key]))]) {
    if (cost !== undefined && cost > 0) noteCount(counts, "cost", cost);
  }
  if (producer?.omitsEmptyCache && counts.input !== undefined) {
    counts.cacheRead ??= 0;
    counts.cacheWrite ??= 0;
  }
  const mayBeRaw = !producer && first(attributes, RAW_CACHE_KEYS) && CACHE_APART.test(servedBy);
  const { cacheRead, reasoning } = counts;
  const countingRules: CountingRules = {
    inputIncludesCache: mayBeRaw ? undefined : true,
    outputIncludesReasoning: true,
    ...producer?.countingRules?.({ span, servedBy, cacheRead, reasoning }),
  };
  return usageOf(counts, countingRules);
}

/** `own`, with each member that it lacks, or has only a reason for, taken from `other`. */
export function completed<T extends object>(own: T, other: T): T {
  // In V8, each copy made by a spread takes a new hidden class when it gains a member.
  const merged: T = Object.assign({}, own);
  for (const key in other) {
    const cell = merged[key];
    const fillsIn = isMissing(cell) && "cause" in cell && !isMissing(other[key]);
    if (cell === undefined || (fillsIn && other[key] !== undefined)) merged[key] = other[key];
  }
  return merged;
}

const known = (cell: Cell<number> | undefined) => (typeof cell === "number" ? cell : 0);

/** One count from two that may differ only by parts that one of them leaves out. */
function agreed(a: Cell<number> | undefined, b: Cell<number> | undefined, parts: number[]) {
  const [least, most] = [Math.min(known(a), known(b)), Math.max(known(a), known(b))];
  if (least > 0)
    return least === most || parts.includes(most - least) ? most : { ...DISAGREE, atLeast: least };
  // A count that is in doubt is not settled by one that may have been copied from the same source.
  const doubt = [a, b].find((cell) => isMissing(cell) && cell.cause === "contradictory");
  return doubt ?? (most || (typeof a === "number" ? a : (a ?? b)));
}

/** The same count from a source that says nothing of the cache does not show whether it holds the cache. */
const unsettledBy = ({ input }: Usage, other: Usage) =>
  isMissing(input) &&
  input.atLeast === other.input &&
  (other.cacheRead ?? other.cacheWrite) === undefined &&
  input.cause === "ambiguous"
    ? input
    : undefined;

/** Two accounts of one call's usage as one. `nearer` is the nearer to the provider. */
export function reconciled(nearer: Usage, other: Usage): Usage {
  const usage = completed(nearer, other);
  const [read, written] = [known(usage.cacheRead), known(usage.cacheWrite)];
  usage.input =
    unsettledBy(nearer, other) ??
    unsettledBy(other, nearer) ??
    agreed(nearer.input, other.input, [read, written, read + written]);
  usage.output = agreed(nearer.output, other.output, [known(usage.reasoning)]);
  return usage;
}
