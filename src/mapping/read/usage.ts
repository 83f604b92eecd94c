import type { Cell, Hole } from "../../model/cell.ts";
import type { Usage } from "../../model/facts.ts";
import type { FieldName } from "../language.ts";
import type { Mapping } from "../mapping.ts";
import type { MappedEvent } from "./event.ts";

const unsaid = (key: string, what: string): Hole => ({
  cause: "ambiguous",
  detail: `the mapping does not say whether ${what}`,
  fix: `Add \`${key}: true\` or \`${key}: false\` to the mapping.`,
});

const CACHE_UNSAID = unsaid("inputIncludesCache", "input tokens include the cache");
const REASONING_UNSAID = unsaid("outputIncludesReasoning", "output tokens include reasoning");
const PART_MISSING: Hole = {
  cause: "absent",
  detail: "a count that must be added to it is missing",
};

/** A count with its parts in it, whether or not the log's figure has them. */
function whole(
  event: MappedEvent,
  name: FieldName,
  partNames: readonly FieldName[],
  included: boolean | Hole,
): Cell<number> | undefined {
  const count = event.count(name);
  if (count === undefined || included === true) return count;
  const parts = partNames.filter((part) => event.maps(part)).map((part) => event.count(part));
  const extra = parts.reduce<number>((total, part) => total + (part ?? 0), 0);
  if (included !== false)
    return extra > 0 ? { ...included, atLeast: Math.max(count, extra) } : count;
  return parts.includes(undefined) ? { ...PART_MISSING, atLeast: count + extra } : count + extra;
}

export function usageOf(event: MappedEvent, mapping: Mapping): Usage {
  const { inputIncludesCache = CACHE_UNSAID, outputIncludesReasoning = REASONING_UNSAID } = mapping;
  return {
    input: whole(event, "input", ["cacheRead", "cacheWrite"], inputIncludesCache),
    output: whole(event, "output", ["reasoning"], outputIncludesReasoning),
    cacheRead: event.count("cacheRead"),
    cacheWrite: event.count("cacheWrite"),
    reasoning: event.count("reasoning"),
    cost: event.amount("cost"),
  };
}
