import { remembered } from "../model/collections.ts";
import { contextOf, type RunTraits } from "../runs/assemble.ts";

/** One thing that is true of the whole log. There are few distinct ones, so every step gets all. */
type Statement = ["seen", format: string, name: string] | ["run", RunTraits, id: string];

export const CONTEXT_KEY = "c";

const line = (...statement: Statement) => `${CONTEXT_KEY}\t${JSON.stringify(statement)}`;

export const seenLines = (format: string, seen: Iterable<string>): string[] =>
  Array.from(seen, (name) => line("seen", format, name));

export const traitsLine = (traits: RunTraits, id: string): string => line("run", traits, id);

export function readContext(values: readonly string[]) {
  const seen = new Map<string, Set<string>>();
  const runs: RunTraits[] = [];
  for (const statement of values.toSorted().map((value): Statement => JSON.parse(value))) {
    if (statement[0] === "run") runs.push(statement[1]);
    else remembered(seen, statement[1], () => new Set()).add(statement[2]);
  }
  return { seen, context: contextOf(runs) };
}
