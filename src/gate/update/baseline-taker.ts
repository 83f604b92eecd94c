import type { Audit } from "../../audit/audit-schema.ts";
import type { AuditOptions } from "../../audit/auditor.ts";
import { remembered } from "../../model/remembered.ts";
import type { Baseline } from "../baseline-schema.ts";
import type { Census } from "../census/census.ts";
import type { Onlooker } from "../census/log-census.ts";
import type { Observed } from "../census/observed.ts";
import { standingsOf } from "../standing.ts";
import { describeFormat } from "./describe-format.ts";
import { Sample } from "./sample.ts";
import { findSupports } from "./supports.ts";
import { trialsOn } from "./trials.ts";

/** Keeps a sample of each format as a log is counted, and then makes the log's baseline. */
export class BaselineTaker {
  readonly #options: AuditOptions;
  readonly #samples = new Map<Census, Sample>();

  constructor(options: AuditOptions) {
    this.#options = options;
  }

  readonly see: Onlooker = (record, census, at, novel) =>
    this.#sampleOf(census).add(record, at, novel);

  async take(audit: Audit, observed: readonly Observed[]): Promise<Baseline> {
    const formats: Baseline["formats"] = {};
    for (const one of observed) {
      const { layout } = one.census;
      const sample = this.#sampleOf(one.census);
      const trial = await trialsOn(sample, this.#options);
      formats[layout.format.id] = describeFormat(
        one,
        findSupports(sample.occurrences, layout, trial),
      );
    }
    return { version: 1, source: "log", ...standingsOf(audit), formats };
  }

  #sampleOf(census: Census): Sample {
    return remembered(this.#samples, census, () => new Sample(census));
  }
}
