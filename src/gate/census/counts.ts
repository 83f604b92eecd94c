import type { Position } from "../../model/facts.ts";
import { isEarlier } from "../../runs/merge.ts";
import { bothLengths, type Lengths } from "./lengths.ts";

// What a census finds. It is plain data, so that threads can send and merge it.

export const VALUE_TYPES = ["boolean", "number", "string", "list", "object", "mixed"] as const;
export type ValueType = (typeof VALUE_TYPES)[number];

/** How often a field has a value, as a baseline words it. */
export const PRESENCES = ["always", "mostly", "nullable", "sometimes"] as const;
export type Presence = (typeof PRESENCES)[number];

export interface FieldCount {
  holder: string;
  watched: boolean;
  /** How many units have a value for it. Null, "" and empty collections are no value. */
  filled: number;
  /** How many have its key with no value. */
  blank: number;
  type: ValueType | undefined;
  /** Where nothing reads it, the keys inside it, to which a field may have moved. */
  inside: Set<string>;
}

export interface KindCount {
  root: string;
  units: number;
  first: Position;
  fields: Map<string, FieldCount>;
  /** Each combination of marks that a unit has shown, by its fingerprint. */
  patterns: Map<number, ReadonlySet<string>>;
}

export interface Counts {
  kinds: Map<string, KindCount>;
  /** By the path of a field of text. */
  lengths: Map<string, Lengths>;
}

export const noCounts = (): Counts => ({ kinds: new Map(), lengths: new Map() });

/** How many objects of a kind could have held a field. */
export const placesFor = (kind: KindCount, holder: string): number =>
  holder === kind.root ? kind.units : (kind.fields.get(holder)?.filled ?? 0);

export const commonType = (a: ValueType | undefined, b: ValueType | undefined) =>
  a && b && a !== b ? "mixed" : (a ?? b);

/** The kinds in the order in which the log shows them, whichever thread met each first. */
export const kindsInOrder = ({ kinds }: Counts): [string, KindCount][] =>
  [...kinds].sort(([a, { first }], [b, other]) =>
    isEarlier(first, other.first) || (!isEarlier(other.first, first) && a < b) ? -1 : 1,
  );

function mergeMaps<T>(own: Map<string, T>, other: Map<string, T>, both: (a: T, b: T) => T) {
  for (const [key, theirs] of other) {
    const ours = own.get(key);
    own.set(key, ours ? both(ours, theirs) : theirs);
  }
  return own;
}

const bothFields = (a: FieldCount, b: FieldCount): FieldCount => ({
  ...a,
  filled: a.filled + b.filled,
  blank: a.blank + b.blank,
  type: commonType(a.type, b.type),
  inside: new Set([...a.inside, ...b.inside]),
});

const bothKinds = (a: KindCount, b: KindCount): KindCount => ({
  root: a.root,
  units: a.units + b.units,
  first: isEarlier(a.first, b.first) ? a.first : b.first,
  fields: mergeMaps(a.fields, b.fields, bothFields),
  patterns: new Map([...a.patterns, ...b.patterns]),
});

/** Adds the counts of other records to `own`. */
export function mergeCounts(own: Counts, other: Counts): void {
  mergeMaps(own.kinds, other.kinds, bothKinds);
  mergeMaps(own.lengths, other.lengths, bothLengths);
}
