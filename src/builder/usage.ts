import { isDeepStrictEqual } from "node:util";
import { isObject } from "../input/json.ts";
import { type Cell, lowerBound, type MissingReason } from "../model/cell.ts";
import { PRICED_COUNTS, type Usage } from "../model/facts.ts";
import { count, number } from "./values.ts";

export type CountName = Exclude<keyof Usage, "unpriced"> | "total";

/** The numbers of a usage object as they were written. `usageOf` works out what they mean. */
export interface Counts extends Partial<Record<CountName, number>> {
  /**
   * The object has a number that is not read: a `part` of a count that is, as under
   * `input_tokens_details`, or one that may be `extra` tokens.
   */
  unread?: "part" | "extra";
  /** The higher value of each count that is given twice and differs. */
  higher?: Partial<Record<CountName, number>>;
}

/**
 * How a producer counts tokens. A rule that is left out is settled by the numbers, or else the
 * count is unknown.
 */
export interface CountingRules {
  inputIncludesCache?: boolean;
  outputIncludesReasoning?: boolean;
  /** A part that is left out is 0. */
  omitsZeros?: boolean;
}

/** One shape of usage object. */
export interface UsageLayout extends CountingRules {
  /**
   * What each key holds, with dots for nesting. Keys of one count must agree. `moreInput` adds to
   * the input. `ignored` is for a number, or a whole object, that adds nothing to tokens or cost.
   */
  keys: Readonly<Record<string, CountName | "moreInput" | "ignored">>;
}

const UNREAD: MissingReason = { cause: "unread", detail: "its usage has a count that is not read" };
const TOTAL_DIFFERS: MissingReason = {
  cause: "contradictory",
  detail: "its total of tokens is not the sum of its parts",
};
export const DISAGREE: MissingReason = {
  cause: "contradictory",
  detail: "two counts of one call's tokens differ",
};
const CACHE_UNSETTLED: MissingReason = {
  cause: "ambiguous",
  detail: "nothing says whether input tokens include the cache",
};
const REASONING_UNSETTLED: MissingReason = {
  cause: "ambiguous",
  detail: "nothing says whether output tokens include reasoning",
};
const CACHE_MISSING: MissingReason = {
  cause: "absent",
  detail: "the count of cache reads or of cache writes, which must be added to it, is missing",
};
const REASONING_MISSING: MissingReason = {
  cause: "absent",
  detail: "the count of reasoning tokens, which must be added to it, is missing",
};
export const BROKE_OFF: MissingReason = {
  cause: "interrupted",
  detail: "a response broke off before its usage",
};

/** Two costs that differ by no more than this share are one. */
export const COST_ROUNDING = 0.005;

const BREAKDOWN = /details/i;

/** Takes in one spelling of a count. Gateways write 0 under the spellings that they do not use. */
export function noteCount(counts: Counts, name: CountName, amount: number): void {
  const known = counts[name];
  if (name === "cost" && known && Math.abs(known - amount) <= known * COST_ROUNDING) return;
  counts[name] = known && amount ? Math.min(known, amount) : known || amount;
  if (!known || !amount || known === amount) return;
  counts.higher = { ...counts.higher, [name]: Math.max(known, amount, counts.higher?.[name] ?? 0) };
}

function collect(value: unknown, prefix: string, layout: UsageLayout, counts: Counts): void {
  if (!isObject(value)) return;
  let more = 0;
  for (const key in value) {
    const path = prefix + key;
    const member = value[key];
    const meaning = Object.hasOwn(layout.keys, path) ? layout.keys[path] : undefined;
    if (meaning === "ignored" || meaning === "moreInput") {
      if (meaning === "moreInput") more += count(member) ?? 0;
      continue;
    }
    if (meaning) {
      const amount = meaning === "cost" ? number(member) : count(member);
      if (amount !== undefined && amount >= 0) noteCount(counts, meaning, amount);
    } else if (typeof member === "number" && member > 0) {
      if (!BREAKDOWN.test(prefix)) counts.unread = "extra";
      else counts.unread ??= "part";
    } else if (Array.isArray(member)) {
      for (const item of member) collect(item, `${path}.`, layout, counts);
    } else if (typeof member === "object") collect(member, `${path}.`, layout, counts);
  }
  if (more > 0) counts.input = (counts.input ?? 0) + more;
}

export function countsIn(usage: unknown, layout: UsageLayout): Counts {
  const counts: Counts = {};
  collect(usage, "", layout, counts);
  return counts;
}

/**
 * A count that includes its parts, such as input with the cache, whether or not the log's figure
 * does.
 */
function withParts(
  written: number | undefined,
  parts: number,
  included: boolean | undefined,
  missing: MissingReason | undefined,
  unsettled: MissingReason,
): Cell<number> | undefined {
  if (written === undefined) return parts > 0 ? { cause: "absent", atLeast: parts } : undefined;
  if (included) return written;
  if (included === false) {
    return missing ? { ...missing, atLeast: written + parts } : written + parts;
  }
  if (parts > written) return written + parts;
  return parts > 0 ? { ...unsettled, atLeast: written } : written;
}

function doubt(cell: Cell<number> | undefined, why: MissingReason, most = Infinity): MissingReason {
  return { ...why, atLeast: Math.max(0, Math.min(lowerBound(cell), most)) };
}

/** Two values of a count may differ by its parts. Else all that depends on it is unknown. */
function disputedUsage({ higher, ...lower }: Counts, given: CountingRules): Usage {
  const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0, reasoning = 0 } = lower;
  const rules = { ...given };
  if (higher?.input === input + cacheRead + cacheWrite) {
    [lower.input, rules.inputIncludesCache] = [higher.input, true];
  }
  if (higher?.output === output + reasoning) {
    [lower.output, rules.outputIncludesReasoning] = [higher.output, true];
  }
  const [least, most] = [usageOf(lower, rules), usageOf({ ...lower, ...higher }, rules)];
  for (const name of ["input", "output", "cacheRead", "cacheWrite", "reasoning", "cost"] as const) {
    if (isDeepStrictEqual(least[name], most[name])) continue;
    least[name] = doubt(least[name], DISAGREE, lowerBound(most[name]));
  }
  if (PRICED_COUNTS.some((part) => higher?.[part])) least.unpriced = DISAGREE;
  return least;
}

/** Usage in which the input includes the cache, and the output includes reasoning. */
export function usageOf(counts: Counts, countingRules: CountingRules): Usage {
  if (counts.higher) return disputedUsage(counts, countingRules);
  const absent = countingRules.omitsZeros && counts.input !== undefined ? 0 : undefined;
  const { input, output, total, unread } = counts;
  const { cacheRead = absent, cacheWrite = absent, reasoning = absent } = counts;
  const cached = (cacheRead ?? 0) + (cacheWrite ?? 0);
  const thought = reasoning ?? 0;
  let { inputIncludesCache, outputIncludesReasoning } = countingRules;
  let cacheIsWhole = cacheRead !== undefined && cacheWrite !== undefined;

  // A total above input plus output shows which parts stand outside them.
  const hasTotal = total !== undefined && total > 0 && input !== undefined && output !== undefined;
  const surplus = hasTotal ? total - input - output : 0;
  const explained = [0, cached, thought, cached + thought].includes(surplus);
  if (surplus > 0 && explained) {
    const cacheOutside = surplus !== thought || (cached === thought && !inputIncludesCache);
    if (cacheOutside) [inputIncludesCache, cacheIsWhole] = [false, true];
    if (!cacheOutside || surplus > cached) outputIncludesReasoning = false;
  }

  const reasoningIsWhole = reasoning !== undefined || (hasTotal && explained);
  const usage: Usage = {
    input: withParts(
      input,
      cached,
      inputIncludesCache,
      cacheIsWhole ? undefined : CACHE_MISSING,
      CACHE_UNSETTLED,
    ),
    output: withParts(
      output,
      thought,
      outputIncludesReasoning,
      reasoningIsWhole ? undefined : REASONING_MISSING,
      REASONING_UNSETTLED,
    ),
    cacheRead,
    cacheWrite,
    reasoning,
    cost: counts.cost,
  };
  for (const part of PRICED_COUNTS) if (counts[part]) usage[part] = counts[part];
  if (unread) usage.unpriced = UNREAD;
  if (hasTotal && !explained) {
    usage.input = doubt(usage.input, TOTAL_DIFFERS, surplus < 0 ? total - output : Infinity);
    usage.output = doubt(usage.output, TOTAL_DIFFERS, surplus < 0 ? total - input : Infinity);
  } else if (unread === "extra" && !hasTotal) {
    usage.input = doubt(usage.input, UNREAD);
    usage.output = doubt(usage.output, UNREAD);
  }
  return usage;
}

/** Reads a usage object. Declare the whole object as a field, so that a new count in it shows. */
export const readUsage = (usage: unknown, layout: UsageLayout): Usage =>
  usageOf(countsIn(usage, layout), layout);

/** The usage of a response whose counts are all missing for one reason. */
export const lackingUsage = (why: MissingReason | undefined): Usage => ({
  input: why,
  output: why,
  cacheRead: why,
  reasoning: why,
});
