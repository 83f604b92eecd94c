import type { Question } from "../catalog/question.ts";
import { plural } from "../catalog/says.ts";
import { neededEvidence, VERDICTS, type Verdict, verdictGiven } from "../catalog/verdict.ts";
import { VERSION } from "../model/version.ts";
import type { Audit, RunVerdicts } from "./audit-schema.ts";
import type { FileSummary } from "./file-summary.ts";
import { FixTotals } from "./fixes.ts";
import { gapFinder, unseenGap } from "./gaps.ts";
import { EvidenceTotals, SchemeTotals } from "./log-totals.ts";
import { QuestionTotals } from "./question-totals.ts";
import { evidenceFor, type RunResult } from "./run-result.ts";
import { scoreDimensions } from "./scores.ts";

function verdictsOf(result: RunResult, questions: readonly Question[]): RunVerdicts {
  const [scheme] = result.schemes;
  const verdicts = questions.map((question, index) => {
    const gaps = result.questions[index]?.gaps.flatMap((gap) => result.gaps[gap] ?? []);
    return [question.id, verdictGiven(question, gaps ?? [])];
  });
  return {
    id: result.id,
    scheme: scheme.id,
    producer: scheme.producer?.name,
    version: result.version,
    file: result.at.file,
    sessions: result.sessions,
    soFar: result.open,
    verdicts: Object.fromEntries(verdicts),
  };
}

export function countVerdicts(results: readonly { verdict: Verdict }[]): Audit["verdicts"] {
  const having = (verdict: Verdict) =>
    results.filter((result) => result.verdict === verdict).length;
  return Object.fromEntries(
    VERDICTS.map((verdict) => [verdict, having(verdict)]),
  ) as Audit["verdicts"];
}

/** A fork may be nearly all copies, and without its source its figures then look far too low. */
function warnOfForks(sources: readonly string[], roots: ReadonlySet<string>): string[] {
  const { length } = sources.filter((source) => !roots.has(source));
  if (length === 0) return [];
  return [
    `${plural(length, "run")} forked from a session that is not in this audit; what a fork inherited is not counted, so audit its source too`,
  ];
}

export interface SummaryOptions {
  without: readonly string[];
  perRun: boolean;
}

/** Adds up the results of a log's runs. It keeps none of them, so they can come one at a time. */
export function foldResults(
  { warnings, unseen, ...reading }: FileSummary,
  results: Iterable<RunResult>,
  questions: readonly Question[],
  { without, perRun }: SummaryOptions,
): Audit {
  const totals = questions.map((question) => new QuestionTotals(question));
  const coverage = new EvidenceTotals(evidenceFor(questions));
  const fixes = new FixTotals();
  const schemes = new SchemeTotals();
  const listed: RunVerdicts[] = [];
  const roots = new Set<string>();
  const forkSources: string[] = [];
  const counts = { runs: 0, sessions: 0 };

  for (const result of results) {
    const gapsAt = gapFinder(result);
    let sampling = gapsAt(result.sampling);
    if (counts.runs === 0 && unseen.length > 0)
      sampling = [...sampling, unseenGap(unseen, result.schemes[0])];
    counts.runs++;
    counts.sessions += result.sessions - result.absentSessions;
    roots.add(result.id);
    if (result.forkOf !== undefined) forkSources.push(result.forkOf);
    schemes.add(result.schemes[0], result.version);
    coverage.add(result, gapsAt);
    result.questions.forEach((question, index) => {
      const gaps = gapsAt(question.gaps);
      totals[index]?.add(result, question, gaps, sampling);
      fixes.add(index, question.toMend ? gapsAt(question.toMend) : gaps);
    });
    if (perRun) listed.push(verdictsOf(result, questions));
  }

  const answers = totals.map((total) => total.result(coverage.applicable));
  const needed = new Set(questions.flatMap(({ needs }) => neededEvidence(needs)));
  const evidence = coverage.results(needed, schemes.all);
  const doubled = evidence.flatMap(({ gaps }) => gaps.filter(({ cause }) => cause === "doubled"));
  return {
    schemaVersion: 1,
    tool: { name: "answerable", version: VERSION },
    log: { ...schemes.describe(), ...counts, ...reading },
    without: [...without],
    warnings: [
      ...warnings,
      ...warnOfForks(forkSources, roots),
      ...doubled.map(({ message, fix }) => `${message}. ${fix}`),
    ],
    verdicts: countVerdicts(answers),
    dimensions: scoreDimensions(evidence),
    evidence,
    questions: answers,
    fixes: fixes.rank(answers),
    runs: perRun ? listed : undefined,
  };
}
