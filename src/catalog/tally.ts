import { type Gap, isBlank, NO_GAPS } from "../evidence/blank.ts";
import { MOST_CITATIONS } from "../evidence/ledger.ts";
import type { Position } from "../model/facts.ts";
import { CONTENT_COLUMNS } from "../tables/columns.ts";
import type { Measure } from "./measure.ts";
import type { AnyRow, Scalar } from "./selection.ts";

export type { Scalar };
export type Item = Record<string, Scalar>;
export type Figure = number | null | Scalar[] | Item[] | Record<string, number>;

/** A figure in the making, for one run or for many. Only the tallies of different runs add. */
export interface Tally {
  value: number;
  /** What a ratio is divided by. */
  divisor: number;
  /** Rows that surely match. */
  matched: number;
  /** Some row gave a value or a bound for it. */
  measured: boolean;
  /** What leaves it inexact. */
  gaps: readonly Gap[];
  /** What is missing could lower it, so the known part is no lower bound. */
  unbounded: boolean;
  groups: Map<Scalar, { amount: number }> | undefined;
  listed: readonly AnyRow[];
  /** The first few of these are cited. */
  cited: readonly AnyRow[];
}

const NO_ROWS: readonly AnyRow[] = [];

export const emptyTally = (): Tally => ({
  value: 0,
  divisor: 0,
  matched: 0,
  measured: false,
  gaps: NO_GAPS,
  unbounded: false,
  groups: undefined,
  listed: NO_ROWS,
  cited: NO_ROWS,
});

/** The tally of no rows, which is most figures of a small run. */
export const NOTHING: Readonly<Tally> = emptyTally();

/** Says whether the amount is a new maximum. */
export function addAmount(tally: Tally, amount: number, isMax: boolean): boolean {
  const leads = isMax && (!tally.measured || amount > tally.value);
  if (leads) tally.value = amount;
  else if (!isMax) tally.value += amount;
  tally.measured = true;
  return leads;
}

export function addToGroup(tally: Tally, key: Scalar, amount: number, isMax: boolean): void {
  tally.groups ??= new Map();
  const group = tally.groups.get(key);
  if (!group) tally.groups.set(key, { amount });
  else group.amount = isMax ? Math.max(group.amount, amount) : group.amount + amount;
}

/** Sums of decimals pick up noise in their last digits. */
const tidy = (value: number): number =>
  Number.isInteger(value) ? value : Number(value.toPrecision(12));

function citationOf(row: AnyRow, { citesResult }: Measure): Position {
  const { file, line } = (citesResult && row.resultAt) || row;
  return { file, line };
}

export const citationsOf = ({ cited }: Tally, measure: Measure): Position[] =>
  cited.slice(0, MOST_CITATIONS).map((row) => citationOf(row, measure));

function itemOf(row: AnyRow, measure: Measure): Item {
  const item: Item = {};
  for (const column of measure.list ?? []) {
    const value = row[column] ?? null;
    if (value === null && CONTENT_COLUMNS.has(column)) continue;
    if (isBlank(value)) item[column] = null;
    else item[column] = typeof value === "number" ? tidy(value) : value;
  }
  return Object.assign(item, citationOf(row, measure));
}

export function figureOf(tally: Tally, measure: Measure): Figure {
  const groups = Array.from(tally.groups ?? [], ([key, { amount }]) => ({ key, amount })).sort(
    (a, b) => b.amount - a.amount || (String(a.key) < String(b.key) ? -1 : 1),
  );
  const shown = groups.slice(0, measure.limit);
  if (measure.by) return Object.fromEntries(shown.map(({ key, amount }) => [key, tidy(amount)]));
  switch (measure.aggregate) {
    case "distinct":
      return groups.length;
    case "values":
      return shown.map(({ key }) => key);
    case "list":
      return tally.listed.map((row) => itemOf(row, measure));
    case "ratio":
      return tally.divisor === 0 ? null : tidy(tally.value / tally.divisor);
    case "max":
      return tally.measured ? tidy(tally.value) : null;
    default:
      return tidy(tally.value);
  }
}

/** The known part of an inexact figure, if it is a true lower bound; `null` if nothing is known. */
export function boundOf(tally: Tally, measure: Measure): Figure | undefined {
  const { aggregate } = measure;
  if (tally.unbounded || aggregate === "list" || aggregate === "ratio") return undefined;
  const nothingKnown = !tally.measured && aggregate !== "count" && tally.gaps.length > 0;
  return nothingKnown ? null : figureOf(tally, measure);
}
