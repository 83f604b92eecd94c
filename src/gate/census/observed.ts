import type { Log } from "../../ingest/log.ts";
import type { Census } from "./census.ts";
import type { LogCensus } from "./log-census.ts";
import type { Swallowed } from "./swallowed.ts";

/** All that the gate has seen of one format's records. */
export interface Observed {
  census: Census;
  swallowed: readonly Swallowed[];
}

export function observedIn(log: Log, all: LogCensus): Promise<Observed[]> {
  return Promise.all(
    [...log.stores].map(async ([format, { seen }]) => {
      const census = all.of(format);
      // Loaded here, since it brings the vocabulary of drafting with it.
      const words = census.layout.mapping && (await import("./swallowed.ts"));
      return { census, swallowed: words?.swallowedIn(census.layout, seen) ?? [] };
    }),
  );
}
