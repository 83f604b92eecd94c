import type { Measure } from "../catalog/measure.ts";
import { Ranking } from "../catalog/ranking.ts";
import type { Scalar } from "../catalog/selection.ts";
import { type ListEntry, NO_SUBTOTAL, type Subtotal } from "../catalog/subtotal.ts";
import { addAmount, addToGroup } from "../catalog/tally.ts";
import { MOST_CITATIONS } from "../evidence/ledger.ts";
import { addTo } from "../model/collections.ts";
import { unpacked } from "../model/lazy.ts";

function addGroups(sums: Map<Scalar, number>, groups: readonly [Scalar, number][], isMax: boolean) {
  for (const [key, amount] of groups) addToGroup(sums, key, amount, isMax);
}

/** One figure's subtotals of many runs, added up. */
export class FigureTotal {
  readonly measure: Measure;
  readonly #sum: Subtotal = { ...NO_SUBTOTAL };
  readonly #groups = new Map<Scalar, number>();
  readonly #divisors = new Map<Scalar, number>();
  readonly #samples = new Map<Scalar, number[]>();
  readonly #ranking: Ranking<ListEntry>;

  constructor(measure: Measure) {
    this.measure = measure;
    this.#ranking = new Ranking(measure);
  }

  get subtotal(): Subtotal {
    return {
      ...this.#sum,
      groups: [...this.#groups],
      divisors: [...this.#divisors],
      samples: [...this.#samples],
      listed: this.#ranking.rows,
      lead: this.#ranking.rows[0]?.rank,
    };
  }

  add(run: Subtotal): this {
    if (run === NO_SUBTOTAL) return this;
    const sum = this.#sum;
    const isMax = this.measure.aggregate === "max";
    if (run.measured && addAmount(sum, run.value, isMax)) sum.cited = run.cited;
    sum.divisor += run.divisor;
    sum.matched += run.matched;
    sum.unbounded ||= run.unbounded;
    sum.exact &&= run.exact;
    if (run.groups) addGroups(this.#groups, run.groups, isMax);
    if (run.divisors) addGroups(this.#divisors, run.divisors, false);
    if (run.samples) this.#addSamples(run.samples);
    if (run.listed && this.#ranking.admits(run.lead ?? 0)) {
      // The items are in the list's order, so after one that is not shown, none is.
      for (const entry of unpacked(run.listed)) if (!this.#ranking.add(entry, entry.rank)) break;
    }
    if (!isMax && sum.cited.length < MOST_CITATIONS && run.cited.length > 0) {
      sum.cited = sum.cited.concat(run.cited).slice(0, MOST_CITATIONS);
    }
    return this;
  }

  #addSamples(samples: readonly [Scalar, number[]][]): void {
    for (const [key, values] of samples)
      for (const value of values) addTo(this.#samples, key, value);
  }
}
