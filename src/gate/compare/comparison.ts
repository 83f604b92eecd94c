import type { Audit } from "../../audit/audit-schema.ts";
import { neededEvidence } from "../../catalog/verdict.ts";
import type { EvidenceId } from "../../model/evidence.ts";
import type { Baseline } from "../baseline-schema.ts";

export interface Comparison {
  baseline: Baseline;
  audit: Audit;
}

/** A question that the baseline was not asked, as from a newer catalog, never fails the gate. */
export const isGated = (id: string, baseline: Baseline | undefined): boolean =>
  !baseline || Object.hasOwn(baseline.questions, id);

export const gatedQuestions = ({ audit, baseline }: Comparison): Audit["questions"] =>
  audit.questions.filter(({ id }) => isGated(id, baseline));

/** The gated questions that may need some of this evidence. */
export const gatedQuestionsNeeding = (
  comparison: Comparison,
  evidence: readonly EvidenceId[],
): string[] =>
  gatedQuestions(comparison)
    .filter(({ needs }) => neededEvidence(needs).some((id) => evidence.includes(id)))
    .map(({ id }) => id);
