import { isDeepStrictEqual } from "node:util";
import type { Audit, QuestionResult } from "../../audit/audit-schema.ts";
import type { EvidenceId } from "../../model/evidence.ts";
import type { Support } from "../baseline-schema.ts";
import { unique } from "../lists.ts";
import { isNewGap, standingsOf } from "../standing.ts";

/** Where a log has no failure, the fields that would show one change no answer, and still count. */
const SHOWS_FAILURE: readonly EvidenceId[] = ["tool-status", "exit-code", "request-attempts"];

/** What is lost without a field: in gaps that a reader shows, and otherwise. */
export type Harm = Pick<Support, "evidence" | "silently">;

/** The verdict and the numbers. Lists and breakdowns are detail, which may lose a label. */
const outcomeOf = ({ verdict, answer, facts, atLeast, soFar }: QuestionResult) => [
  verdict,
  Object.entries(answer ?? facts ?? atLeast ?? {}).filter(
    ([, figure]) => typeof figure === "number",
  ),
  soFar,
];

function hasChanged(was: QuestionResult, now: QuestionResult | undefined): boolean {
  if (was.verdict === "unknown" && now?.verdict === "unknown" && !was.atLeast) return false;
  return !now || !isDeepStrictEqual(outcomeOf(was), outcomeOf(now));
}

/** Makes the function that tells what a trial has lost since the control. */
export function harmSince(control: Audit): (trial: Audit | undefined) => Harm | undefined {
  const before = standingsOf(control);
  return (trial) => {
    const evidence: EvidenceId[] = [];
    const silently: string[] = [];
    for (const [index, was] of control.questions.entries()) {
      const now = trial?.questions[index];
      const shown = now?.missing.filter((gap) => isNewGap(gap, before)) ?? [];
      evidence.push(...shown.map((gap) => gap.evidence));
      if (shown.length === 0 && hasChanged(was, now)) silently.push(was.id);
    }
    if (evidence.length + silently.length === 0) return undefined;
    return { evidence: unique(evidence), silently: silently.length > 0 ? silently : undefined };
  };
}

/** The harm that losing a field of this evidence would do in a run that, unlike the control, failed. */
export function untriedHarm(held: readonly EvidenceId[], control: Audit): Harm | undefined {
  const evidence = held.filter((id) => SHOWS_FAILURE.includes(id));
  const silently = control.questions
    .filter(({ exercised, verdict }) => !exercised && verdict !== "unknown")
    .filter(({ needs }) =>
      [...needs.all, ...needs.whereRecorded].some((id) => evidence.includes(id)),
    )
    .map(({ id }) => id);
  return silently.length > 0 ? { evidence, silently } : undefined;
}
