import type { MissingEvidence } from "../../audit/audit-schema.ts";
import { EVIDENCE, EVIDENCE_IDS } from "../../model/evidence.ts";
import { type Finding, failure, note } from "../finding.ts";
import { listed, unique } from "../lists.ts";
import { gapsOf, isNewGap, standingsOf } from "../standing.ts";
import { type Comparison, gatedQuestions, isGated } from "./comparison.ts";

const UPDATE = "Run `answerable check --update` to hold on to it.";

/** The gaps that pass a test, one for each piece of evidence, with the questions that they hurt. */
function gapsWhere(
  comparison: Comparison,
  test: (gap: MissingEvidence, question: string) => boolean,
) {
  const found = new Map<string, { gap: MissingEvidence; questions: string[] }>();
  for (const { id, missing } of gatedQuestions(comparison)) {
    for (const gap of missing.filter((one) => test(one, id))) {
      const key = `${gap.evidence} ${gap.fields}`;
      const { gap: first = gap, questions = [] } = found.get(key) ?? {};
      found.set(key, { gap: first, questions: unique([...questions, id]) });
    }
  }
  return [...found.values()];
}

export const aboutGap = ({ evidence, fields, fix, citations }: MissingEvidence) => ({
  evidence: [evidence],
  fields,
  fix,
  at: citations[0],
});

/** The gaps that are new since the baseline, except those that a lost field already explains. */
export function evidenceFailures(comparison: Comparison, explained: readonly Finding[]): Finding[] {
  const isExplained = (gap: MissingEvidence, question: string) =>
    explained.some(
      ({ evidence, questions }) => evidence.includes(gap.evidence) && questions.includes(question),
    );
  const isLoss = (gap: MissingEvidence, question: string) =>
    isNewGap(gap, comparison.baseline) && !isExplained(gap, question);
  return gapsWhere(comparison, isLoss).map(({ gap, questions }) =>
    failure("evidence-lost", gap.message, { ...aboutGap(gap), questions }),
  );
}

/** Why questions that were answered are unknown now, through no fault of the scheme. */
export function luckNotes(comparison: Comparison): Finding[] {
  const { baseline, audit } = comparison;
  const fell = (_: MissingEvidence, id: string) => baseline.questions[id] !== "unknown";
  const gaps = gapsWhere(comparison, fell).map(({ gap, questions }) => {
    const details = { ...aboutGap(gap), questions, fix: undefined };
    if (gap.accident) return note("accident", `this run's accident: ${gap.message}`, details);
    const isUntried = baseline.evidence[gap.evidence]?.held === "untried";
    const why = isUntried
      ? "the baseline's run did not need it"
      : "the baseline has such a gap too";
    return note("untried", `${gap.message}; ${why}`, details);
  });
  const now = standingsOf(audit).evidence;
  const untried = EVIDENCE_IDS.filter(
    (id) =>
      now[id]?.held === "untried" &&
      baseline.evidence[id]?.held === "all" &&
      gapsOf(audit, id).length === 0,
  );
  if (untried.length === 0) return gaps;
  const absent = unique(untried.map((id) => EVIDENCE[id].per)).join(", no ");
  const message = `this run had no ${absent}, so ${listed(untried)} went untested`;
  return [...gaps, note("untried", message, { evidence: untried })];
}

/** What the log has, or is asked, that the baseline does not know of. */
export function gainNotes({ baseline, audit }: Comparison): Finding[] {
  const evidence = audit.evidence
    .filter(({ id, usable }) => usable > 0 && baseline.evidence[id]?.held === "none")
    .filter(({ id }) => gapsOf(audit, id).every(({ accident }) => accident))
    .map(({ id }) => id);
  const questions = audit.questions
    .filter(
      ({ id, verdict, exercised }) =>
        (exercised || baseline.source === "schema") &&
        verdict !== "unknown" &&
        baseline.questions[id] === "unknown",
    )
    .map(({ id }) => id);
  const asked = audit.questions.map(({ id }) => id);
  const added = asked.filter((id) => !isGated(id, baseline));
  const dropped = Object.keys(baseline.questions).filter((id) => !asked.includes(id));
  const gains = [
    questions.length > 0 ? `now answered: ${listed(questions)}` : [],
    evidence.length > 0 ? `now recorded: ${listed(evidence)}` : [],
  ].flat();
  return [
    gains.length > 0 ? note("gain", gains.join("; "), { evidence, questions, fix: UPDATE }) : [],
    added.length > 0
      ? note("catalog", `not in the baseline, so not gated: ${listed(added)}`, { fix: UPDATE })
      : [],
    dropped.length > 0 ? note("catalog", `in the baseline, but not asked: ${listed(dropped)}`) : [],
  ].flat();
}
