import { type AuditOptions, Auditor } from "../audit/auditor.ts";
import { LABELS_GROUP } from "../catalog/label-question.ts";
import { baselineOf, baselineText } from "./baseline.ts";
import { describeFields } from "./fields/changes.ts";
import { fieldFindings, inMapping } from "./fields/findings.ts";
import { EvidenceLayout } from "./fields/layout.ts";
import { countFields, type FormatStats, fieldStatsOf } from "./fields/stats.ts";
import type { Finding } from "./finding.ts";
import { judge } from "./judge.ts";
import { type Comparison, lossesSince } from "./losses.ts";
import { type BaselineSource, baselineFor, type GateOptions, type GateOutcome } from "./options.ts";

interface FormatFields {
  id: string;
  layout: EvidenceLayout;
  stats: FormatStats;
}

/** What the audit has lost. A loss that a changed field explains is reported under that field. */
function changesSince(comparison: Comparison, formats: readonly FormatFields[]): Finding[] {
  const losses = lossesSince(comparison);
  const ofFields = formats.flatMap(({ id, layout, stats }) => {
    const before = comparison.baseline.formats[id];
    return before ? fieldFindings({ ...comparison, before, stats, layout, losses }) : [];
  });
  const isReported = ({ rule, evidence, questions }: Finding) =>
    rule === "evidence-lost" &&
    ofFields.some(
      (told) =>
        told.level === "failure" &&
        evidence.every((id) => told.evidence.includes(id)) &&
        questions.every((id) => told.questions.includes(id)),
    );
  return [...ofFields, ...losses.filter((loss) => !isReported(loss))];
}

type Gating = GateOptions & { against: BaselineSource; command: string };

/** Gates what its `auditor` reads, from files or live. */
export class LogGate {
  readonly auditor: Auditor;
  readonly #options: Gating;

  /**
   * Reads the baseline now, so that a bad one is refused before any log is read. Advice to update
   * the baseline names `command`.
   */
  static async create(
    options: GateOptions,
    auditOptions: AuditOptions,
    command = "check",
  ): Promise<LogGate> {
    const against = await baselineFor(options, "log", command);
    const { only, labels = {} } = auditOptions;
    // Labels are guarded whichever questions are asked.
    const asked = only?.length && Object.keys(labels).length > 0 ? [...only, LABELS_GROUP] : only;
    const auditor = await Auditor.create(
      { ...auditOptions, only: asked },
      { counter: countFields },
    );
    return new LogGate(auditor, { ...options, against, command });
  }

  private constructor(auditor: Auditor, options: Gating) {
    this.auditor = auditor;
    this.#options = options;
  }

  /** Each of `faults` says how a live capture went wrong. It fails the gate, and bars an update. */
  judge(faults: readonly string[] = []): GateOutcome {
    const { questions, log } = this.auditor;
    const { file, baseline } = this.#options.against;
    const audit = this.auditor.audit();
    const formats = Array.from(fieldStatsOf(log), ([format, stats]) => ({
      id: format.id,
      layout: new EvidenceLayout(format),
      stats,
    }));
    const changes = baseline ? changesSince({ audit, baseline }, formats) : [];
    const judged = judge({ audit, questions, baseline, faults, changes }, this.#options);
    const mapping = formats.find(({ layout }) => layout.mapping)?.layout.mapping;
    const findings = judged.findings.map((one) => (mapping ? inMapping(one, mapping) : one));
    for (const finding of findings) {
      finding.fix &&= finding.fix.replace("check --update", `${this.#options.command} --update`);
    }
    const updated = Boolean(this.#options.update) && faults.length === 0;
    const result = { ...judged, findings, against: file, updated };
    const { runs } = audit.log;
    if (!updated) return { result, runs, warnings: [] };
    const taken = baselineOf(audit, "log");
    for (const { id, layout, stats } of formats)
      taken.formats[id] = describeFields(stats, layout, runs);
    return { result, runs, baseline: baselineText(taken), warnings: audit.warnings };
  }
}
