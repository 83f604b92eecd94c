import type { Audit, QuestionResult } from "../../audit/audit-schema.ts";
import { mendable } from "../../audit/fixes.ts";
import type { RunResult } from "../../audit/run-result.ts";
import type { Question } from "../../catalog/question.ts";
import { say } from "../../catalog/says.ts";
import { remembered } from "../../model/collections.ts";
import { evidenceIn } from "../words/audit.ts";
import type { SharedBasis, WhatIfLog } from "./what-if.ts";

const unmendableIn = (gaps: readonly Parameters<typeof mendable>[0][]) => [
  ...new Set(gaps.filter((gap) => !mendable(gap)).map(({ evidence }) => evidence)),
];

/** For each question, the distinct bases of a log's runs. Most runs share theirs with others. */
export class BasisTotals {
  readonly bases: SharedBasis[][] = [];
  readonly #places = new Map<string, number>();

  /** Gives the place of each of the run's bases among those of its question. */
  add({ bases = [], questions, gaps }: RunResult): number[] {
    return bases.map((basis, question) => {
      const judged = questions[question];
      const own = (judged?.toMend ?? judged?.gaps ?? []).flatMap((gap) => gaps[gap] ?? []);
      const shared = { ...basis, unmendable: unmendableIn(own), runs: 0 };
      const known = this.bases[question] ?? [];
      this.bases[question] = known;
      const key = question + JSON.stringify(shared);
      const place = remembered(this.#places, key, () => known.push(shared) - 1);
      (known[place] as SharedBasis).runs++;
      return place;
    });
  }
}

/**
 * An audit does not say whether an answer rested on evidence that it needs only in some cases, so
 * this assumes that it did.
 */
function assumedBases({ needs, missing, runs }: QuestionResult, { evidence }: Audit) {
  const held = new Set(evidence.filter(({ usable }) => usable > 0).map(({ id }) => id));
  const dependsOn = [...needs.anyOf.flat(), ...needs.whereRecorded].filter((id) => held.has(id));
  const rest = Math.max(1, runs.total) - runs.answered;
  return [
    { blockedBy: [], dependsOn, unmendable: [], runs: runs.answered },
    { blockedBy: evidenceIn(missing), dependsOn, unmendable: unmendableIn(missing), runs: rest },
  ].filter((basis) => basis.runs > 0);
}

/** Sampling leaves a question unknown for the log, though for none of its runs. */
function samplingIn({ missing }: QuestionResult): SharedBasis[] {
  const blockedBy = evidenceIn(missing.filter(({ cause }) => cause === "sampled"));
  return blockedBy.length > 0 ? [{ blockedBy, dependsOn: [], unmendable: [], runs: 0 }] : [];
}

/** Optional figures and the cells of lists may rest on any evidence, so they are left out. */
function briefOf({ answer, exercised, soFar, summary }: QuestionResult, question?: Question) {
  if (!answer || !question?.says) return undefined;
  if (!exercised && question.saysNone) return summary;
  const sure = Object.entries(answer).filter(
    ([name, figure]) => typeof figure === "number" && !question.figures[name]?.optional,
  );
  const line = say(question.says, { ...question.params, ...Object.fromEntries(sure) });
  return line && soFar ? `so far: ${line}` : line;
}

/** What the chips work from. A saved audit, or that of a schema, comes with no runs. */
export function whatIfLog(
  audit: Audit,
  runs?: { questions: readonly Question[]; bases: readonly SharedBasis[][] },
): WhatIfLog {
  const questions = audit.questions.map((result, place) => ({
    id: result.id,
    needs: result.needs,
    interpret: result.interpret,
    brief: briefOf(result, runs?.questions[place]),
    bases: [...(runs?.bases[place] ?? assumedBases(result, audit)), ...samplingIn(result)],
    missing: result.missing
      .filter(mendable)
      .map(({ evidence, cause, runs, fix }) => ({ evidence, cause, runs, fix })),
  }));
  return {
    log: { records: audit.log.records, runs: audit.log.runs },
    questions,
    evidence: audit.evidence.map(({ gaps: _, fields: __, ...scored }) => scored),
  };
}
