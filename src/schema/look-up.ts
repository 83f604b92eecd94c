import type { RuleCondition } from "../mapping/mapping.ts";
import { isAbsent, type Path, type PathStep } from "../mapping/paths.ts";
import { matcher } from "../mapping/patterns.ts";
import { unique } from "../model/collections.ts";
import type { Position } from "../model/facts.ts";
import { LEVEL } from "./read/keywords.ts";
import type { Variant } from "./read/variants.ts";

/** Why a schema does not guarantee the value at a path. `path` may be that of an object above it. */
export interface FieldProblem {
  why: "absent" | "optional" | "nullable" | "capped" | "mistyped" | "unlisted" | "dropped";
  path: string;
  at: Position;
  /** The limit of a capped value, or a value that means nothing to the mapping. */
  value?: unknown;
  /** What a limit counts. */
  of?: "characters" | "items";
  /** The schema gives a default, so the writer may well record it always. */
  defaulted?: boolean;
  /** The requirement level that a registry gives it. */
  level?: string;
  /** The event type that has the problem, where a rule takes several. */
  eventType?: string;
  /** The field that tells that type from others, where they all share one definition. */
  sharedTag?: string;
}

/** What a schema says of the value at one path. */
export interface FoundValue {
  /** What the value can be, where it is there. */
  variants: Variant[];
  problems: FieldProblem[];
  at: Position | undefined;
}

/** The records, or items of their lists, that are one kind of event. */
export interface EventFilter {
  when: readonly Pick<RuleCondition, "path" | "values">[];
  /** Paths that are there, or there would be no event. */
  given: readonly Path[];
}

interface PathMove {
  /** How many steps it takes, since a key may hold dots. */
  steps: number;
  variants: readonly Variant[];
  required: boolean;
  at: Position | undefined;
}

const placeOf = (variants: readonly Variant[]) => variants[0]?.nodes[0]?.at;

function moveInto(variant: Variant, steps: readonly PathStep[]): PathMove | undefined {
  const [step] = steps;
  if (step?.to === "key") {
    const keys = steps.map((next) => (next.to === "key" ? next.key : undefined));
    // The longest first, since attributes `a.b` and `a.b.c` may stand side by side.
    for (let length = [...keys, undefined].indexOf(undefined); length > 0; length--) {
      const key = keys.slice(0, length).join(".");
      const variants = variant.property(key);
      if (variants.length === 0) continue;
      return { steps: length, variants, required: variant.requires(key), at: placeOf(variants) };
    }
    return undefined;
  }
  const index = step?.to === "index" ? step.index : undefined;
  const variants = step?.to === "members" ? variant.members() : variant.items(index);
  const required = variant.keyword("minItems").some((least) => Number(least) > (index ?? 0));
  return variants.length > 0 ? { steps: 1, variants, required, at: placeOf(variants) } : undefined;
}

function admits({ values, banned, types }: Variant, wanted: RuleCondition["values"]): boolean {
  if (wanted === null) return values ? values.some(isAbsent) : types.includes("null");
  return wanted.some((pattern) =>
    values
      ? values.some((value) => !isAbsent(value) && matcher(pattern)(value))
      : types.join() !== "null" && !banned.includes(pattern),
  );
}

/** Whether a value of this variant can meet a condition on what lies `steps` below it. */
function mayMeet(
  variant: Variant,
  steps: readonly PathStep[],
  wanted: RuleCondition["values"],
): boolean {
  if (steps.length === 0) return admits(variant, wanted);
  const move = moveInto(variant, steps);
  if (!move || (wanted === null && !move.required)) return wanted === null;
  return move.variants.some((below) => mayMeet(below, steps.slice(move.steps), wanted));
}

const leadsThrough = ({ steps }: Path, step: PathStep | undefined, depth: number) =>
  steps[depth - 1]?.upTo === step?.upTo;

/** Those variants, of the value that `depth` steps of a path lead to, that the filter can take. */
export function matching(
  variants: readonly Variant[],
  { when }: EventFilter,
  step?: PathStep,
  depth = 0,
) {
  const tests = when.filter(({ path }) => leadsThrough(path, step, depth));
  return variants.filter((variant) =>
    tests.every(({ path, values }) => mayMeet(variant, path.steps.slice(depth), values)),
  );
}

/** Follows a path through every variant of record that the filter can take. */
export function lookUp(records: readonly Variant[], filter: EventFilter, path: Path): FoundValue {
  const found: FoundValue = { variants: [], problems: [], at: undefined };
  const descend = (variants: readonly Variant[], depth: number): void => {
    const step = path.steps[depth - 1];
    for (const variant of matching(variants, filter, step, depth)) {
      const at = variant.nodes[0]?.at as Position;
      const isGiven = (upTo: number) =>
        filter.given.some((given) => leadsThrough(given, path.steps[upTo - 1], upTo));
      if (step && variant.types.includes("null") && !isGiven(depth)) {
        found.problems.push({ why: "nullable", path: step.upTo, at });
      }
      if (variant.types.join() === "null") continue;
      if (depth === path.steps.length) {
        found.variants.push(variant);
        found.at ??= at;
        continue;
      }
      const move = moveInto(variant, path.steps.slice(depth));
      if (!move) {
        found.problems.push({ why: "absent", path: path.text, at: variant.nodes.at(-1)?.at ?? at });
        continue;
      }
      const reached = depth + move.steps;
      if (!move.required && !isGiven(reached)) {
        const defaulted = move.variants.some((below) => below.keyword("default").length > 0);
        const upTo = path.steps[reached - 1]?.upTo ?? path.text;
        const level = move.variants.flatMap((below) => below.keyword(LEVEL)).map(String)[0];
        found.problems.push({ why: "optional", path: upTo, at: move.at ?? at, defaulted, level });
      }
      descend(move.variants, reached);
    }
  };
  descend(records, 0);
  return found;
}

const LIMITS = [
  ["maxLength", "characters"],
  ["maxItems", "items"],
] as const;

/** A limit on the length of a string, or of one inside the value, which makes the writer cut it. */
export function lengthLimitIn(
  variant: Variant,
  path: string,
  seen = new Set<unknown>(),
): FieldProblem | undefined {
  const own = variant.nodes.filter(({ value }) => !seen.has(value));
  if (own.length === 0 || variant.values) return undefined;
  for (const { value } of own) seen.add(value);
  for (const [keyword, of] of LIMITS) {
    const limit = own.map((node) => node.child(keyword)).find(Boolean);
    // A value of one length, such as a hash, is never cut.
    if (!limit || variant.keyword(keyword.replace("max", "min")).includes(limit.value)) continue;
    if (!Number.isInteger(limit.value))
      throw limit.error(`${keyword} must be a whole number; mend it`);
    return { why: "capped", path, at: limit.at, value: limit.value, of };
  }
  const parts = [
    ...variant.keys.map((key) => [`${path}.${key}`, variant.property(key)] as const),
    [`${path}[]`, variant.items()] as const,
    [`${path}.*`, variant.members()] as const,
  ];
  for (const [below, variants] of parts) {
    const cap = variants.map((part) => lengthLimitIn(part, below, seen)).find(Boolean);
    if (cap) return cap;
  }
  return undefined;
}

/** All that some variants can be, if each lists its values. */
export const valuesOf = (variants: readonly Variant[]): unknown[] | undefined =>
  variants.length > 0 && variants.every(({ values }) => values)
    ? unique(variants.flatMap(({ values }) => values ?? []))
    : undefined;
