import type { Builder } from "../builder/builder.ts";
import { addTo, groupBy } from "../model/collections.ts";
import type { Note, Relation } from "./format.ts";

// Some exporters number the records of a whole process, which may serve several sessions, and do not
// say which process wrote a record. Sessions are of one process if one counts on where another left off.

/** What a note says of its record's place in the count. */
export interface CountedRecord {
  number: number;
  time: number;
  /** The host or the installation. */
  machine?: string;
}

/** Consecutive numbers in one group of notes. */
export interface Stretch {
  group: string;
  machine?: string;
  first: number;
  last: number;
  start: number;
  end: number;
  /** When the group's stretch before it ended. */
  since: number;
}

/** A process that has been idle for longer is not looked for. */
const WEEK_MS = 7 * 24 * 3_600_000;
/** Threads take their numbers and their times in slightly different orders. */
const SLACK_MS = 100;

/** The stretch that each one counts on from: of those that could be it, the latest. */
function predecessors(stretches: readonly Stretch[]): Map<Stretch, Stretch> {
  const latestFirst = stretches.toSorted((a, b) => b.end - a.end || (a.group < b.group ? -1 : 1));
  const byNext = groupBy(latestFirst, ({ machine, last }) => `${machine} ${last + 1}`);
  const found = new Map<Stretch, Stretch>();
  for (const stretch of stretches) {
    const { machine, first, start, since } = stretch;
    const before = byNext.get(`${machine} ${first}`)?.find(({ end }) => end <= start + SLACK_MS);
    if (before && before.end >= Math.max(since - SLACK_MS, start - WEEK_MS)) {
      found.set(stretch, before);
    }
  }
  return found;
}

/** A format's `related`, which also tells the builder of each process's numbers. */
export class ProcessNumbers<NoteData> implements Relation<NoteData, Stretch> {
  readonly #startsAt: number;
  readonly #read: (value: NoteData) => CountedRecord | undefined;

  constructor(startsAt: number, read: (value: NoteData) => CountedRecord | undefined) {
    this.#startsAt = startsAt;
    this.#read = read;
  }

  candidatesOf(notes: readonly Note<NoteData>[], group: string) {
    return Array.from(this.#stretchesOf(notes, group).keys(), (candidate) => {
      const { machine, first, last, start, end } = candidate;
      const bucket = (number: number, time: number) =>
        `${machine} ${number} ${Math.floor(time / WEEK_MS)}`;
      const buckets = [bucket(last + 1, end), bucket(last + 1, end + WEEK_MS)];
      if (first > this.#startsAt) buckets.push(bucket(first, start + SLACK_MS));
      return { candidate, buckets };
    });
  }

  sets(stretches: Stretch[]): string[][] {
    return Array.from(predecessors(stretches), (pair) => pair.map(({ group }) => group));
  }

  /** Numbers the records of related groups. `sessionOf` gives the session that a gap would spoil. */
  number(
    groups: ReadonlyMap<string, readonly Note<NoteData>[]>,
    out: Builder<never>,
    sessionOf: (value: NoteData) => string | undefined,
  ): void {
    const members = new Map([...groups].flatMap(([id, own]) => [...this.#stretchesOf(own, id)]));
    const stretches = [...members.keys()];
    const earlier = predecessors(stretches);
    for (const [index, stretch] of stretches.entries()) {
      const own = stretches[index - 1];
      // Nothing fills the gap between them, and the numbering will show it.
      if (!earlier.has(stretch) && own?.group === stretch.group && own.last < stretch.first) {
        earlier.set(stretch, own);
      }
    }
    const processes = new Map<Stretch | undefined, string>();
    for (const stretch of stretches.sort((a, b) => a.first - b.first)) {
      const { group, first, start } = stretch;
      const process = processes.get(earlier.get(stretch)) ?? `${group} ${first} ${start}`;
      processes.set(stretch, process);
      for (const [offset, note] of members.get(stretch)?.entries() ?? []) {
        out.cite(note);
        out.numbering(process, this.#startsAt).add(first + offset, sessionOf(note.value));
      }
    }
  }

  /** A group's stretches in the order of time, each with its notes. */
  #stretchesOf(notes: readonly Note<NoteData>[], group: string) {
    const counted = notes.flatMap((note) => {
      const record = this.#read(note.value);
      return record ? { ...record, note } : [];
    });
    counted.sort((a, b) => a.time - b.time || a.number - b.number);
    const stretches = new Map<Stretch, Note<NoteData>[]>();
    let open: Stretch | undefined;
    for (const { number, time, machine, note } of counted) {
      if (open?.last === number - 1) Object.assign(open, { last: number, end: time });
      else {
        const since = open?.end ?? 0;
        open = { group, machine, first: number, last: number, start: time, end: time, since };
      }
      addTo(stretches, open, note);
    }
    return stretches;
  }
}
