import type { Audit } from "../audit/audit-schema.ts";
import { type AuditOptions, Auditor } from "../audit/auditor.ts";
import { summarise } from "../audit/summarise.ts";
import { UserError } from "../model/user-error.ts";
import { baselineText } from "./baseline-file.ts";
import { LogCensus } from "./census/log-census.ts";
import { type Observed, observedIn } from "./census/observed.ts";
import { capFindings } from "./compare/caps.ts";
import type { Comparison } from "./compare/comparison.ts";
import { fieldFindings } from "./compare/field-findings.ts";
import { statusFindings } from "./compare/statuses.ts";
import type { Finding } from "./finding.ts";
import { judge } from "./judge.ts";
import { type Against, baselineFor, type GateOptions, type GateOutcome } from "./options.ts";
import { BaselineTaker } from "./update/baseline-taker.ts";

interface Parts {
  options: GateOptions;
  against: Against;
  census: LogCensus;
  /** There for an update. */
  taker: BaselineTaker | undefined;
}

/** How one format's records differ from the baseline's, beyond what the audit shows. */
function findingsIn(observed: Observed, comparison: Comparison): Finding[] {
  const { census } = observed;
  const before = comparison.baseline.formats[census.layout.format.id];
  if (!before) return [];
  return [
    ...fieldFindings(before, census, comparison),
    ...capFindings(before, census, comparison),
    ...statusFindings(before, observed, comparison),
  ];
}

/** Gates what its `auditor` reads, from files or live. */
export class LogGate {
  readonly auditor: Auditor;
  readonly #parts: Parts;

  /** Reads the baseline now, so that a bad one is refused before any log is read. */
  static async create(options: GateOptions, auditOptions: AuditOptions): Promise<LogGate> {
    const against = await baselineFor(options, "log");
    const taker = options.update ? new BaselineTaker(auditOptions) : undefined;
    const census = new LogCensus(taker?.see);
    // A baseline is taken from the first records, so one thread reads them in their order.
    const threads = taker ? 1 : auditOptions.threads;
    const auditor = await Auditor.create({ ...auditOptions, threads }, { counter: census });
    return new LogGate(auditor, { options, against, census, taker });
  }

  private constructor(auditor: Auditor, parts: Parts) {
    this.auditor = auditor;
    this.#parts = parts;
  }

  /** Each of `faults` says how a live capture went wrong. It fails the gate, and bars an update. */
  async judge(faults: readonly string[] = []): Promise<GateOutcome> {
    const { auditor } = this;
    try {
      return await this.#judge(auditor.audit(), faults);
    } catch (error) {
      if (!(error instanceof UserError) || !this.#parts.against.baseline) throw error;
      // Records that hold no event any more may have lost the very field that told events apart.
      const empty = summarise(auditor.log, [], auditor.questions, { without: [], perRun: false });
      const outcome = await this.#judge(empty, faults);
      if (outcome.result.passed) throw error;
      return outcome;
    }
  }

  async #judge(audit: Audit, faults: readonly string[]): Promise<GateOutcome> {
    const { options, against, census, taker } = this.#parts;
    const { questions, log } = this.auditor;
    const { file, baseline } = against;
    const observed = await observedIn(log, census);
    const found = baseline ? observed.flatMap((one) => findingsIn(one, { audit, baseline })) : [];
    const mapping = observed[0]?.census.layout.mapping;
    const given = { audit, questions, baseline, faults, fieldFindings: found, mapping };
    const taken = faults.length === 0 ? await taker?.take(audit, observed) : undefined;
    return {
      result: { ...judge(given, options), against: file, updated: taken !== undefined },
      baseline: taken && baselineText(taken),
      warnings: [...(taken ? log.stores : [])].flatMap(
        ([format, { seen }]) => format.warnings?.(seen) ?? [],
      ),
    };
  }
}
