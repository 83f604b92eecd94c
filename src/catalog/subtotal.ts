import { MOST_CITATIONS } from "../evidence/ledger.ts";
import { isUnknown } from "../evidence/unknown.ts";
import type { Position } from "../model/facts.ts";
import { type Lazy, unpacked } from "../model/lazy.ts";
import { CONTENT_COLUMNS } from "../tables/columns.ts";
import type { Measure } from "./measure.ts";
import type { AnyRow, Scalar } from "./selection.ts";
import { NOTHING, type Tally } from "./tally.ts";

export type Item = Record<string, Scalar>;
export type Figure = number | null | Scalar[] | Item[] | Record<string, number>;

export interface ListEntry {
  item: Item;
  /** The value that it is sorted by. */
  rank: NonNullable<Scalar>;
}

/** One figure of one run or of many, as plain data. Only the subtotals of different runs add. */
export interface Subtotal
  extends Pick<Tally, "value" | "divisor" | "matched" | "measured" | "unbounded"> {
  exact: boolean;
  groups?: [key: Scalar, amount: number][];
  divisors?: [key: Scalar, amount: number][];
  /** Percentiles do not add up, so every value is kept. */
  samples?: [key: Scalar, values: number[]][];
  /** The items of a list in its order. */
  listed?: Lazy<ListEntry[]>;
  /** The rank of the first of them. */
  lead?: ListEntry["rank"];
  cited: Position[];
}

/** The subtotal of no rows, which is most figures of a small run. */
export const NO_SUBTOTAL: Readonly<Subtotal> = {
  value: 0,
  divisor: 0,
  matched: 0,
  measured: false,
  unbounded: false,
  exact: true,
  cited: [],
};

/** Sums of decimals pick up noise in their last digits. */
const tidy = (value: number): number =>
  Number.isInteger(value) ? value : Number(value.toPrecision(12));

function citationOf(row: AnyRow, { citesResult }: Measure): Position {
  const { file, line } = (citesResult && row.resultAt) || row;
  return { file, line };
}

function itemOf(row: AnyRow, measure: Measure): Item {
  const item: Item = {};
  for (const column of measure.list ?? []) {
    const value = row[column] ?? null;
    if (value === null && CONTENT_COLUMNS.has(column)) continue;
    if (isUnknown(value)) item[column] = null;
    else item[column] = typeof value === "number" ? tidy(value) : value;
  }
  return Object.assign(item, citationOf(row, measure));
}

/** A run's tally without its rows. */
export function subtotalOf(tally: Tally, measure: Measure, cites: boolean): Subtotal {
  if (tally === NOTHING) return NO_SUBTOTAL;
  const { value, divisor, matched, measured, unbounded, groups, listed } = tally;
  const { sortBy } = measure;
  const cited = tally.cited
    .slice(0, cites ? MOST_CITATIONS : 0)
    .map((row) => citationOf(row, measure));
  const exact = tally.gaps.length === 0;
  const subtotal: Subtotal = { value, divisor, matched, measured, unbounded, exact, cited };
  if (groups) subtotal.groups = [...groups];
  if (tally.divisors) subtotal.divisors = [...tally.divisors];
  if (tally.samples) subtotal.samples = [...tally.samples];
  if (listed.length > 0) {
    const entries = listed.map((row) => ({
      item: itemOf(row, measure),
      rank: sortBy === undefined ? 0 : (row[sortBy] as NonNullable<Scalar>),
    }));
    subtotal.listed = entries;
    subtotal.lead = entries[0]?.rank;
  }
  return subtotal;
}

/** By nearest rank: the smallest value that at least so many percent of them do not exceed. */
function percentileOf(values: readonly number[], percent: number): number {
  const rank = Math.ceil(tidy((values.length * percent) / 100));
  return Float64Array.from(values).sort()[Math.max(rank, 1) - 1] as number;
}

/** The figure of each group. */
function groupsOf(subtotal: Subtotal, { aggregate, percent }: Measure): [Scalar, number][] {
  const { groups = [], divisors = [], samples = [] } = subtotal;
  if (percent !== undefined)
    return samples.map(([key, values]) => [key, percentileOf(values, percent)]);
  if (aggregate !== "ratio") return groups;
  const sums = new Map(groups);
  return divisors.flatMap(([key, divisor]) =>
    divisor === 0 ? [] : [[key, (sums.get(key) ?? 0) / divisor]],
  );
}

const largest = (groups: [Scalar, number][], { limit }: Measure) =>
  groups
    .toSorted(([a, amountA], [b, amountB]) => amountB - amountA || (String(a) < String(b) ? -1 : 1))
    .slice(0, limit);

export function figureOf(subtotal: Subtotal, measure: Measure): Figure {
  const { value, divisor, listed = [] } = subtotal;
  const groups = groupsOf(subtotal, measure);
  if (measure.by)
    return Object.fromEntries(largest(groups, measure).map(([key, amount]) => [key, tidy(amount)]));
  switch (measure.aggregate) {
    case "distinct":
      return groups.length;
    case "values":
      return largest(groups, measure).map(([key]) => key);
    case "list":
      return unpacked(listed).map(({ item }) => item);
    case "ratio":
      return divisor === 0 ? null : tidy(value / divisor);
    case "percentile":
      return groups[0] ? tidy(groups[0][1]) : null;
    case "max":
      return subtotal.measured ? tidy(value) : null;
    default:
      return tidy(value);
  }
}

const WITHOUT_BOUND = new Set(["list", "ratio", "percentile"]);

/** Whether the known part of an inexact figure is a true lower bound. */
export const isBounded = ({ unbounded }: Subtotal, { aggregate }: Measure): boolean =>
  !unbounded && !WITHOUT_BOUND.has(aggregate);

/** That lower bound, if there is one; `null` if nothing is known. */
export function boundOf(subtotal: Subtotal, measure: Measure): Figure | undefined {
  const { aggregate } = measure;
  if (!isBounded(subtotal, measure)) return undefined;
  const nothingKnown = !subtotal.measured && aggregate !== "count" && !subtotal.exact;
  return nothingKnown ? null : figureOf(subtotal, measure);
}
