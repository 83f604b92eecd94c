import type { Audit, EvidenceResult, MissingEvidence } from "../audit/audit-schema.ts";
import type { Cause } from "../model/cell.ts";
import { EVIDENCE, type EvidenceId } from "../model/evidence.ts";
import type { Baseline, EvidenceBaseline } from "./baseline-schema.ts";
import { unique } from "./lists.ts";

/** Every run has these, so evidence for them is always put to the test. */
const IN_EVERY_RUN: readonly string[] = ["session", "event"];

export const gapsOf = (audit: Audit, id: EvidenceId): MissingEvidence[] =>
  [
    ...audit.questions.flatMap(({ missing }) => missing),
    ...audit.evidence.flatMap(({ gaps }) => gaps),
  ].filter(({ evidence }) => evidence === id);

const faultOf = ({ cause, fields }: MissingEvidence) => [cause, ...fields].join(" ");

function standingOf(
  { id, usable, applicable, promise }: EvidenceResult,
  audit: Audit,
): EvidenceBaseline {
  const lasting = gapsOf(audit, id).filter(({ accident }) => !accident);
  const gaps = unique<Cause>(lasting.map(({ cause }) => cause));
  if (gaps.length > 0 && promise === "possible")
    return { held: "some", gaps, faults: unique(lasting.map(faultOf)) };
  if (gaps.length > 0) return { held: usable > 0 ? "some" : "none", gaps };
  return { held: applicable > 0 || IN_EVERY_RUN.includes(EVIDENCE[id].per) ? "all" : "untried" };
}

/** What an audit says of the scheme: its verdicts and its evidence, without one run's accidents. */
export function standingsOf(audit: Audit): Pick<Baseline, "schemes" | "questions" | "evidence"> {
  return {
    schemes: audit.log.schemes.map(({ id }) => id),
    questions: Object.fromEntries(audit.questions.map(({ id, verdict }) => [id, verdict])),
    evidence: Object.fromEntries(audit.evidence.map((one) => [one.id, standingOf(one, audit)])),
  };
}

/** Whether a gap is the scheme's fault, in evidence that the baseline had and not for this cause. */
export function isNewGap(
  gap: MissingEvidence,
  { evidence, declared = {} }: Pick<Baseline, "evidence" | "declared">,
): boolean {
  const before = evidence[gap.evidence];
  if (gap.accident || !before || before.held === "none") return false;
  if (before.held === "untried") return gap.cause === "never" || gap.cause === "switched-off";
  if (!before.faults || gap.fields.length === 0) return !before.gaps?.includes(gap.cause);
  // A field that a schema adds may be as loose as it likes.
  const isOld = (field: string) => Object.values(declared).some((paths) => paths.includes(field));
  return !before.faults.includes(faultOf(gap)) && gap.fields.some(isOld);
}
