import type { Audit, Fix, MissingEvidence } from "../../audit/audit-schema.ts";
import { DECLARE_TOOLS } from "../../audit/remedies.ts";
import { remembered } from "../../model/collections.ts";
import { BEYOND_ANY_CAPTURE } from "../../model/evidence.ts";

export interface CostlyGap {
  /** As the question that it affects in most runs has it. */
  gap: MissingEvidence;
  /** The ids of the questions that it leaves unknown, for some run. */
  questions: string[];
  /** How many verdicts of single runs it has a part in. */
  verdicts: number;
}

/** The counts in a gap's message differ from question to question, so they are no part of its key. */
function keyOf({ scheme, evidence, cause, detail, of, runs, message, fix }: MissingEvidence) {
  const hasCounts = of !== null && runs > 0;
  return JSON.stringify([scheme, fix, detail ?? (hasCounts ? [evidence, cause] : message)]);
}

/** An audit's distinct gaps. Those that cost most come first, and what no log can hold comes last. */
export function gapsByCost({ questions }: Audit): CostlyGap[] {
  const gaps = new Map<string, CostlyGap>();
  for (const { id, missing } of questions) {
    for (const gap of missing) {
      const costly = remembered(gaps, keyOf(gap), () => ({ gap, questions: [], verdicts: 0 }));
      if ((gap.runs - costly.gap.runs || gap.lacking - costly.gap.lacking) > 0) costly.gap = gap;
      if (costly.questions.includes(id)) continue;
      costly.questions.push(id);
      if (gap.evidence !== BEYOND_ANY_CAPTURE) costly.verdicts += Math.max(1, gap.runs);
    }
  }
  return [...gaps.values()].sort((a, b) => b.verdicts - a.verdicts);
}

/**
 * The audit with each question's gaps in the order in which the terminal lists them, for a report
 * that names only the first. A gap of more runs still comes before one of fewer.
 */
export function withCostliestGapsFirst(audit: Audit): Audit {
  const order = gapsByCost(audit).map(({ gap }) => keyOf(gap));
  const rank = (gap: MissingEvidence) => order.indexOf(keyOf(gap));
  const questions = audit.questions.map((result) => ({
    ...result,
    missing: result.missing.toSorted((a, b) => b.runs - a.runs || rank(a) - rank(b)),
  }));
  return { ...audit, questions };
}

/** A gap's fix, without the list of tools that nothing describes. */
export const shortFix = ({ cause, fix }: MissingEvidence): string =>
  cause === "undeclared" ? DECLARE_TOOLS : fix;

/** What it takes to gain a fix's questions: for a log, the commonest gap in each piece of evidence. */
export function gapsToClose(
  { evidence, earns, how }: Fix,
  { questions, log }: Audit,
): MissingEvidence[] {
  const gaps = questions.flatMap(({ id, missing }) => (earns.includes(id) ? missing : []));
  const ranked = how.flatMap((fix) => gaps.filter((gap) => gap.fix === fix));
  const commonest = evidence.flatMap((id) => ranked.find((gap) => gap.evidence === id) ?? []);
  const chosen = log.runs > 0 ? commonest : ranked;
  return how.flatMap((fix) => chosen.find((gap) => gap.fix === fix) ?? []);
}

export const stepsOf = (fix: Fix, audit: Audit): string =>
  gapsToClose(fix, audit).map(shortFix).join(" ");
