import type { LossFacts } from "../../model/facts.ts";
import { type Lookout, lookoutsOf } from "../fit/lookouts.ts";
import { accountedAt } from "../fit/strays.ts";
import { type Mapping, type Rule, rulesFor } from "../mapping.ts";
import type { Place } from "../paths.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { blindSpotsOf } from "./losses.ts";
import { eventFinder, type Match } from "./match.ts";

/** What follows from a mapping alone, and so is worked out once for all of a log's files. */
export interface Plan {
  mapping: Mapping;
  findEvents(record: Place): Match[];
  /** Whether some rule, or `ignore`, lists a value of `type`. */
  knowsType(type: unknown): boolean;
  common: Layout;
  lookouts: ReadonlyMap<Rule, Lookout>;
  blindSpots: readonly LossFacts[];
  hasTurnEnds: boolean;
}

export const planOf = (mapping: Mapping): Plan => ({
  mapping,
  findEvents: eventFinder(mapping),
  knowsType: mapping.type ? accountedAt(mapping.type, mapping) : () => true,
  common: layoutOf(mapping.common),
  lookouts: lookoutsOf(mapping),
  blindSpots: blindSpotsOf(mapping),
  hasTurnEnds: rulesFor(mapping, "turnEnd").length > 0,
});
