import { compileQuestions, type Judgement } from "../catalog/judge.ts";
import type { Question } from "../catalog/question.ts";
import type { Standing } from "../catalog/verdict.ts";
import type { EvidenceId } from "../model/evidence.ts";
import type { PriceList } from "../prices/rates.ts";
import type { Run } from "../runs/run.ts";
import { buildTables, type Tables } from "../tables/build.ts";
import { standingsFinder } from "./standings.ts";

const NOTHING_OFF: ReadonlySet<EvidenceId> = new Set();

/** One run, with every question held against it. */
export interface JudgedRun {
  /** As the format that answers most recorded it. */
  run: Run;
  tables: Tables;
  /** One for each question, in order. */
  judgements: Judgement[];
  /** The same run with nothing switched off, which is what the scores count. */
  captured: Pick<JudgedRun, "run" | "tables">;
  /** The same in the terms of `verdictOf`. It judges the run again several times, so it is costly. */
  standings(): Standing[];
}

const unknowns = (judgements: readonly Judgement[]) =>
  judgements.filter(({ gaps }) => gaps.length > 0).length;

const knownPart = ({ tallies }: Judgement) => tallies[0]?.value ?? 0;

/** An answer beats an unknown, and among unknowns the higher bound wins. */
function better(a: Judgement, b: Judgement | undefined): Judgement {
  if (a.gaps.length === 0 || !b) return a;
  return b.gaps.length === 0 || knownPart(b) > knownPart(a) ? b : a;
}

/** Makes the function that judges a run. Where several formats recorded it, one answers each question. */
export function runJudge(
  questions: readonly Question[],
  prices: PriceList,
  off: ReadonlySet<EvidenceId>,
): (twins: readonly [Run, ...Run[]]) => JudgedRun {
  const ask = compileQuestions(questions);
  let findStandings: ReturnType<typeof standingsFinder> | undefined;

  const judge = (twins: readonly Run[], without: ReadonlySet<EvidenceId>) => {
    const views = twins.map((run) => {
      const tables = buildTables(run, prices, without);
      return { run, tables, judgements: ask(tables) };
    });
    if (views.length > 1) views.sort((a, b) => unknowns(a.judgements) - unknowns(b.judgements));
    return views.reduce((best, other) => ({
      run: best.run,
      tables: best.tables,
      judgements: best.judgements.map((own, index) => better(own, other.judgements[index])),
    }));
  };

  /** The questions are needed only to choose among twins. */
  const asCaptured = (twins: readonly [Run, ...Run[]]): JudgedRun["captured"] =>
    twins.length > 1
      ? judge(twins, NOTHING_OFF)
      : { run: twins[0], tables: buildTables(twins[0], prices, NOTHING_OFF) };

  return (twins) => {
    const judged = judge(twins, off);
    const { run, tables, judgements } = judged;
    const standings = () => {
      findStandings ??= standingsFinder(questions, prices, off);
      return findStandings(twins, judgements);
    };
    const captured = off.size > 0 ? asCaptured(twins) : judged;
    return { run, tables, judgements, captured, standings };
  };
}
