import type { Measure } from "./measure.ts";

type Rank = number | string;

const rankOf = (cell: Rank | boolean): Rank => (cell === true ? 1 : cell || 0);

/** Keeps just the rows that a list shows, in its order. Of two that tie, the earlier leads. */
export class Ranking<Row> {
  readonly rows: Row[] = [];
  readonly #ranks: Rank[] = [];
  readonly #measure: Measure;

  constructor(measure: Measure) {
    this.#measure = measure;
  }

  /** Whether a row would be shown. `cell` is its value in the column to sort by. */
  admits(cell: Rank | boolean): boolean {
    const { limit } = this.#measure;
    return this.rows.length !== limit || this.#beats(rankOf(cell), limit - 1);
  }

  /** Says whether the row is shown. */
  add(row: Row, cell: Rank | boolean): boolean {
    if (!this.admits(cell)) return false;
    const { rows } = this;
    const ranks = this.#ranks;
    const rank = rankOf(cell);
    let place = rows.length === this.#measure.limit ? rows.length - 1 : rows.length;
    for (; place > 0 && this.#beats(rank, place - 1); place--) {
      ranks[place] = ranks[place - 1] as Rank;
      rows[place] = rows[place - 1] as Row;
    }
    ranks[place] = rank;
    rows[place] = row;
    return true;
  }

  #beats(rank: Rank, place: number): boolean {
    const other = this.#ranks[place] as Rank;
    return this.#measure.descending ? rank > other : rank < other;
  }
}
