import { LOSABLE_TABLES, type LossFacts } from "../model/facts.ts";
import type { FactSink, Note } from "./sink.ts";

/** Consecutive numbers that one file holds. Only all of a log's files together can show a gap. */
export interface NumberRange {
  /** The sessions that lose records if some are missing. */
  sessions: string[];
  /** The highest number that the counting may begin with. */
  startsAt: number;
  first: number;
  last: number;
  /** A fingerprint for each number, which tells a resent record from a number used twice. */
  fingerprints: number[];
}

const GROUP = "\0numbers ";
/** A range is stored anew as it grows, so one with fingerprints must stay small. */
const MOST_FINGERPRINTS = 1000;

const GAP: LossFacts = {
  cause: "lost",
  detail: "sequence numbers are missing",
  tables: LOSABLE_TABLES,
};
const CLASH: LossFacts = {
  cause: "contradictory",
  detail: "two different records have one sequence number",
  tables: LOSABLE_TABLES,
};

/** Follows the numbers that a log gives its records, so that a missing one is a sign of loss. */
export class Numbering {
  readonly #sink: FactSink;
  readonly #group: string;
  readonly #startsAt: number;
  #range: NumberRange | undefined;
  #changed = () => {};

  constructor(sink: FactSink, scope: string, startsAt: number) {
    this.#sink = sink;
    this.#group = GROUP + scope;
    this.#startsAt = startsAt;
  }

  /** How many numbers lie between the last one that was added and this one. */
  skippedBefore(number: number): number {
    return number - (this.#range ? this.#range.last + 1 : this.#startsAt);
  }

  /** A record has this number. With a `fingerprint`, another record with the same number is a loss too. */
  add(number: number, session: string | undefined, fingerprint?: number): void {
    this.#extend(number, number, session, fingerprint);
  }

  /** These numbers are accounted for: one record spans them, or the producer never sends them. */
  cover(first: number, last: number, session: string | undefined): void {
    if (last >= first) this.#extend(first, last, session, undefined);
  }

  #extend(
    first: number,
    last: number,
    session: string | undefined,
    fingerprint: number | undefined,
  ) {
    let range = this.#range;
    const inStep =
      fingerprint === undefined || range?.fingerprints.length === first - (range?.first ?? 0);
    if (range?.last !== first - 1 || !inStep || range.fingerprints.length >= MOST_FINGERPRINTS) {
      const { file, line } = this.#sink;
      range = { sessions: [], startsAt: this.#startsAt, first, last, fingerprints: [] };
      this.#range = range;
      this.#changed = this.#sink.draft(this.#group, `${first} ${line} ${file}`, range);
    }
    range.last = last;
    if (fingerprint !== undefined) range.fingerprints.push(fingerprint);
    if (session !== undefined && !range.sessions.includes(session)) range.sessions.push(session);
    this.#changed();
  }
}

export const isNumbering = (group: string): boolean => group.startsWith(GROUP);

/** Reports the gaps and clashes among all the ranges of one scope. */
export function resolveNumbering(ranges: readonly Note<NumberRange>[], sink: FactSink): void {
  const signs = new Map<LossFacts, Note<NumberRange>>();
  const fingerprints = new Map<number, number>();
  const inOrder = ranges.toSorted((a, b) => a.value.first - b.value.first);
  const startsAt = ranges.reduce((most, { value }) => Math.max(most, value.startsAt), 0);
  let next = Math.min(startsAt, inOrder[0]?.value.first ?? startsAt);
  for (const range of inOrder) {
    const { first, last } = range.value;
    if (first > next && !signs.has(GAP)) signs.set(GAP, range);
    next = Math.max(next, last + 1);
    range.value.fingerprints.forEach((fingerprint, offset) => {
      if ((fingerprints.get(first + offset) ?? fingerprint) !== fingerprint && !signs.has(CLASH)) {
        signs.set(CLASH, range);
      }
      fingerprints.set(first + offset, fingerprint);
    });
  }
  const sessions = new Set(ranges.flatMap(({ value }) => value.sessions));
  for (const [loss, range] of signs) {
    sink.cite(range);
    for (const session of sessions) sink.add("losses", session, loss.detail, { ...loss });
  }
}
