import type { Audit, QuestionResult } from "../../audit/audit-schema.ts";
import { meanAnswered } from "../../audit/scores.ts";
import { plural } from "../../catalog/says.ts";
import { unique } from "../../model/collections.ts";
import { bestFixes, gainOf, meanText, shareOf } from "./audit.ts";
import { stepsOf } from "./gaps.ts";

export interface NamedAudit {
  name: string;
  audit: Audit;
  kind?: "log" | "schema" | "format";
}

/** Shares of runs that lie closer than this are taken to agree. */
const NOTABLE_DIFFERENCE = 0.0999;

export const verdictsDiffer = (results: readonly (QuestionResult | undefined)[]): boolean =>
  new Set(results.map((result) => result?.verdict)).size > 1;

/** Several audits' results for each question that any of them asked. They differ by verdict or by share. */
export function alignQuestions(audits: readonly NamedAudit[]) {
  const asks = new Map(audits.flatMap(({ audit }) => audit.questions.map((q) => [q.id, q.ask])));
  return [...asks].map(([id, ask]) => {
    const results = audits.map(({ audit }) => audit.questions.find((result) => result.id === id));
    const shares = results.map((result) => (result ? shareOf(result) : 0));
    const spread = Math.max(...shares) - Math.min(...shares);
    return { id, ask, results, differs: verdictsDiffer(results) || spread > NOTABLE_DIFFERENCE };
  });
}

export function comparisonHeadline(audits: readonly NamedAudit[]): string {
  const rows = alignQuestions(audits);
  const differing = rows.filter(({ differs }) => differs).length;
  const allAreLogs = audits.every(({ audit }) => audit.log.records > 0);
  const logs = plural(audits.length, allAreLogs ? "log" : "scheme");
  const asked = plural(rows.length, "question");
  return differing > 0
    ? `${logs} differ on ${differing} of ${asked}`
    : `${logs} get the same verdicts on ${asked}`;
}

/** One bad run decides a verdict, so sides of many runs are compared by their shares. */
export const hasManyRuns = (audits: readonly NamedAudit[]): boolean =>
  audits.some(({ audit }) => audit.log.runs > 1);

/** How many questions a side's average run answers, or a schema would. */
export const answeredBy = ({ audit }: NamedAudit): number =>
  audit.log.runs > 1 ? meanAnswered(audit.questions) : audit.verdicts.answered;

/** What a reader must know before the table. */
export function comparisonNotices(audits: readonly NamedAudit[]): string[] {
  const without = unique(audits.flatMap(({ audit }) => audit.without));
  const formats = audits.filter(({ kind }) => kind === "format").map(({ name }) => name);
  const [best, next] = audits.toSorted((a, b) => answeredBy(b) - answeredBy(a));
  const [most, fewer] = [best, next].map((side) => side && meanText(answeredBy(side)));
  const atBest = best?.kind === "format" ? ", at best" : "";
  return [
    hasManyRuns(audits) &&
      most !== fewer &&
      `${best?.name} answers most${atBest}: ${most} questions for each run, against ${fewer} for ${next?.name}.`,
    without.length > 0 && `Audited without ${without.join(", ")}.`,
    formats.length > 0 &&
      `At best, with all that the format can record switched on: ${formats.join(", ")}. A real log may answer less.`,
  ].filter((notice) => notice !== false);
}

const MOST_FIXES = 2;

/** The changes that would earn a side most. What `--without` took away needs none. */
export function fixesFor({ audit }: NamedAudit): string[] {
  const per = audit.log.runs > 1 ? " for each run" : "";
  return bestFixes(audit)
    .filter(({ how }) => how.length > 0 && !isSwitchedOff(audit, how))
    .slice(0, MOST_FIXES)
    .map(
      (fix) =>
        `+${gainOf(fix, audit)}${per} with ${fix.evidence.join(", ")}: ${stepsOf(fix, audit)}`,
    );
}

const isSwitchedOff = ({ questions }: Audit, how: readonly string[]) =>
  questions.some(({ missing }) =>
    missing.some(({ cause, fix }) => cause === "switched-off" && how.includes(fix)),
  );
