import { compileQuestions, type Judgement } from "../catalog/judge.ts";
import { measureOf } from "../catalog/measure.ts";
import type { Question } from "../catalog/question.ts";
import { union } from "../evidence/unknown.ts";
import type { EvidenceId } from "../model/evidence.ts";
import type { PriceList } from "../prices/rates.ts";
import { labelsOf } from "../runs/labels.ts";
import type { Run } from "../runs/run.ts";
import { buildTables, type Tables } from "../tables/build.ts";
import { basisFinder } from "./bases.ts";
import { evidenceFor, type RunResult, resultOf } from "./run-result.ts";

const NOTHING_OFF: ReadonlySet<EvidenceId> = new Set();

/** One run's result, with its tables for the reports that show single events. */
export interface JudgedRun {
  result: RunResult;
  /** As the format that answers most recorded it. */
  tables: Tables;
}

/** With `bases`, it judges the run again several times to find what each answer rests on. */
export type RunJudge = (recordings: readonly [Run, ...Run[]], bases?: boolean) => JudgedRun;

const unknowns = (judgements: readonly Judgement[]) =>
  judgements.filter(({ gaps }) => gaps.length > 0).length;

const knownPart = ({ tallies }: Judgement) => tallies[0]?.value ?? 0;

/** An answer beats an unknown, and among unknowns the higher bound wins. */
function better(a: Judgement, b: Judgement | undefined): Judgement {
  if (a.gaps.length === 0 || !b) return a;
  return b.gaps.length === 0 || knownPart(b) > knownPart(a) ? b : a;
}

/**
 * The gaps to close for an answer under `--without`: those of the log itself, and what is switched
 * off. Any other gap only follows from the switch, and goes when the evidence is back.
 */
function gapsToMend(
  { gaps }: Judgement,
  captured: Judgement | undefined,
  off: ReadonlySet<EvidenceId>,
) {
  const causes = union(
    captured?.gaps ?? [],
    gaps.filter(({ evidence }) => off.has(evidence)),
  );
  return gaps.length > 0 && causes.length > 0 ? causes : gaps;
}

/** Makes the function that judges a run. Where several formats recorded it, one answers each question. */
export function runJudge(
  questions: readonly Question[],
  prices: PriceList,
  off: ReadonlySet<EvidenceId>,
  labels: readonly string[] = [],
): RunJudge {
  const evidence = evidenceFor(questions);
  const ask = compileQuestions(questions);
  const measures = questions.map(({ figures }) => Object.values(figures).map(measureOf));
  let findBases: ReturnType<typeof basisFinder> | undefined;
  const judge = (recordings: readonly Run[], without: ReadonlySet<EvidenceId>) =>
    recordings
      .map((run) => {
        const tables = buildTables(run, prices, without);
        return { run, tables, judgements: ask(tables, recordings) };
      })
      .sort((a, b) => unknowns(a.judgements) - unknowns(b.judgements))
      .reduce((best, other) => ({
        run: best.run,
        tables: best.tables,
        judgements: best.judgements.map((own, index) => better(own, other.judgements[index])),
      }));

  return (recordings, bases = false) => {
    const judged = judge(recordings, off);
    const captured = off.size > 0 ? judge(recordings, NOTHING_OFF) : judged;
    const toMend =
      off.size > 0
        ? judged.judgements.map((own, index) => gapsToMend(own, captured.judgements[index], off))
        : undefined;
    const result = resultOf({ recordings, captured, toMend, ...judged }, measures, evidence);
    if (labels.length > 0) result.labels = labelsOf(recordings, labels);
    if (bases) {
      findBases ??= basisFinder(questions, prices, off);
      result.bases = findBases(recordings, toMend ?? judged.judgements.map(({ gaps }) => gaps));
    }
    return { result, tables: judged.tables };
  };
}
