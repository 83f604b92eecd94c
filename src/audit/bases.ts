import { compileQuestions } from "../catalog/judge.ts";
import type { Question } from "../catalog/question.ts";
import type { Basis } from "../catalog/verdict.ts";
import { evidenceOf, type Gap } from "../evidence/unknown.ts";
import type { EvidenceId } from "../model/evidence.ts";
import type { PriceList } from "../prices/rates.ts";
import type { Run } from "../runs/run.ts";
import { buildTables } from "../tables/build.ts";

/**
 * The sets of evidence to switch off, to learn whether an answer rests on them: each piece under
 * `anyOf` or `whereRecorded` alone, and then each of the latter together with the first `anyOf`
 * set, which may have stood in for it.
 */
function probesOf(questions: readonly Question[]) {
  const probes = new Map<string, { probe: EvidenceId[]; askedBy: Set<number> }>();
  for (const [index, { needs }] of questions.entries()) {
    const singles = [...needs.anyOf.flat(), ...needs.whereRecorded].map((id) => [id]);
    const [first] = needs.anyOf;
    const pairs = first ? needs.whereRecorded.map((id) => [...first, id]) : [];
    for (const probe of [...singles, ...pairs]) {
      const askedBy = probes.get(probe.join())?.askedBy ?? new Set<number>();
      probes.set(probe.join(), { probe, askedBy: askedBy.add(index) });
    }
  }
  return [...probes.values()].sort((a, b) => a.probe.length - b.probe.length);
}

/** An optional figure has no say in a verdict. */
const withoutOptional = (question: Question): Question => ({
  ...question,
  figures: Object.fromEntries(
    Object.entries(question.figures).filter(([, { optional }]) => !optional),
  ),
});

/** Makes the function that finds what a run's answers rest on, by judging it with less evidence. */
export function basisFinder(
  questions: readonly Question[],
  prices: PriceList,
  off: ReadonlySet<EvidenceId>,
): (recordings: readonly Run[], blocking: readonly (readonly Gap[])[]) => Basis[] {
  const trials = probesOf(questions).map(({ probe, askedBy }) => ({
    probe,
    without: new Set([...off, ...probe]),
    askedBy: [...askedBy],
    judge: compileQuestions(
      questions.filter((_, index) => askedBy.has(index)).map(withoutOptional),
    ),
  }));
  return (recordings, blocking) => {
    const bases = blocking.map((gaps) => ({
      blockedBy: evidenceOf(gaps),
      dependsOn: [] as EvidenceId[],
      dependsOnOneOf: [] as EvidenceId[][],
    }));
    for (const { probe, without, askedBy, judge } of trials) {
      const open = askedBy.map((index) => {
        const { blockedBy, dependsOn } = bases[index] as Basis;
        const isSettled = probe.some((id) => dependsOn.includes(id) || blockedBy.includes(id));
        return isSettled || (probe.length > 1 && blockedBy.length > 0) ? undefined : bases[index];
      });
      if (!open.some(Boolean)) continue;
      const views = recordings.map((run) => judge(buildTables(run, prices, without), recordings));
      open.forEach((basis, index) => {
        // A question that is unknown already depends on the evidence only if a gap names it.
        const counts = (gap: Gap) => basis?.blockedBy.length === 0 || probe.includes(gap.evidence);
        if (!basis || !views.every((view) => view[index]?.gaps.some(counts))) return;
        if (probe.length > 1) basis.dependsOnOneOf.push(probe);
        else basis.dependsOn.push(...probe);
      });
    }
    return bases;
  };
}
