import type { Measure } from "../catalog/measure.ts";
import { Ranking } from "../catalog/ranking.ts";
import type { AnyRow, Scalar } from "../catalog/selection.ts";
import { addAmount, addToGroup, emptyTally, NOTHING, type Tally } from "../catalog/tally.ts";
import { MOST_CITATIONS } from "../evidence/ledger.ts";

/** One figure's tallies of many runs, added up. */
export class FigureTotal {
  readonly tally = emptyTally();
  readonly measure: Measure;
  readonly #ranking: Ranking;

  constructor(measure: Measure) {
    this.measure = measure;
    this.#ranking = new Ranking(measure);
    this.tally.listed = this.#ranking.rows;
  }

  add(run: Tally): this {
    if (run === NOTHING) return this;
    const { tally } = this;
    const isMax = this.measure.aggregate === "max";
    if (run.measured && addAmount(tally, run.value, isMax)) tally.cited = run.cited;
    tally.divisor += run.divisor;
    tally.matched += run.matched;
    tally.unbounded ||= run.unbounded;
    // One run's gaps are enough to say that the sum is inexact.
    if (tally.gaps.length === 0) tally.gaps = run.gaps;
    if (run.groups) this.#addGroups(run.groups, isMax);
    if (run.listed.length > 0) this.#addListed(run.listed);
    if (!isMax && tally.cited.length < MOST_CITATIONS && run.cited.length > 0) {
      tally.cited = tally.cited.concat(run.cited).slice(0, MOST_CITATIONS);
    }
    return this;
  }

  #addGroups(groups: NonNullable<Tally["groups"]>, isMax: boolean): void {
    groups.forEach(({ amount }, key) => {
      addToGroup(this.tally, key, amount, isMax);
    });
  }

  /** The rows are in the list's order, so after one that is not shown, none is. */
  #addListed(rows: readonly AnyRow[]): void {
    const { sortBy } = this.measure;
    for (const row of rows) {
      const cell = sortBy === undefined ? 0 : (row[sortBy] as NonNullable<Scalar>);
      if (!this.#ranking.add(row, cell)) break;
    }
  }
}
