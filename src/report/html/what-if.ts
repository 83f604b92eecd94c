import type { Audit, Fix, QuestionResult } from "../../audit/audit-schema.ts";
import { type FixableQuestion, rankFixes } from "../../audit/fixes.ts";
import { type Scored, scoreDimensions } from "../../audit/scores.ts";
import { type Basis, blockers, type Switches, verdictGiven } from "../../catalog/verdict.ts";
import { unique } from "../../model/collections.ts";
import type { EvidenceId } from "../../model/evidence.ts";

// The page runs this module, so it imports nothing that needs Node.

/** What a question's verdict rests on in some runs. */
export interface SharedBasis extends Basis {
  runs: number;
  /** Of `blockedBy`, what no fix would bring back, such as the end of a killed run. */
  unmendable: EvidenceId[];
}

export interface WhatIfQuestion extends FixableQuestion, Pick<QuestionResult, "interpret"> {
  bases: SharedBasis[];
  /** The answer with only the figures that rest on `needs` alone. */
  brief?: string;
}

/**
 * Some runs of a log. For each question, how many of them have each basis, by its index in `bases`.
 */
export type BasisCounts = Record<number, number>[];

/** All that the page needs to judge a log again with evidence switched off or on. */
export interface WhatIfLog {
  log: Pick<Audit["log"], "records" | "runs">;
  questions: WhatIfQuestion[];
  evidence: Scored[];
}

function judgeQuestion(question: WhatIfQuestion, switches: Switches) {
  const { id, needs, interpret, bases } = question;
  const blocked = bases.map((basis) => blockers(needs, basis, switches));
  const runs = { answered: 0, total: 0 };
  for (const [at, basis] of bases.entries()) {
    runs.total += basis.runs;
    if (blocked[at]?.length === 0) runs.answered += basis.runs;
  }
  const lacks = unique(blocked.flat());
  return { id, interpret, question, verdict: verdictGiven(question, lacks), runs, lacks, blocked };
}

export type WhatIfResult = ReturnType<typeof judgeQuestion>;

/** The verdicts and scores under some switches, by the code that the command itself uses. */
export const whatIf = ({ questions, evidence }: WhatIfLog, switches: Switches) => ({
  results: questions.map((question) => judgeQuestion(question, switches)),
  dimensions: scoreDimensions(evidence, switches),
});

/** The fixes that would earn most, given what is still unknown. */
export function remainingFixes(results: readonly WhatIfResult[]): Fix[] {
  const unknown = results.flatMap(({ question: { bases }, blocked }, question) =>
    bases.flatMap(({ runs, unmendable }, at) => {
      const blockedBy = blocked[at]?.toSorted() ?? [];
      const isFixable = blockedBy.length > 0 && !blockedBy.some((id) => unmendable.includes(id));
      return isFixable && runs > 0 ? { question, blockedBy, runs } : [];
    }),
  );
  return rankFixes(
    unknown,
    results.map(({ question }) => question),
  );
}

/** How many runs of a subset can answer the question at a place in the catalog. */
export const runsAnswering = (
  subset: BasisCounts,
  results: readonly WhatIfResult[],
  place: number,
) =>
  Object.entries(subset[place] ?? {})
    .filter(([basis]) => results[place]?.blocked[Number(basis)]?.length === 0)
    .reduce((sum, [, runs]) => sum + runs, 0);
