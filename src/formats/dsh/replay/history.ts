import type { Note } from "../../format.ts";
import type { Aside, Event, Header, Kept } from "../events.ts";

/** One session as its latest format version tells it. */
export interface History {
  header: Note<Header>;
  inherited: Note<Event>[];
  own: Note<Event>[];
  /** The `seq` at which its own events begin. */
  firstOwn: number;
}

export type Asides = readonly Note<Aside>[];

export const notesOf = <Kind extends Aside["kind"]>(asides: Asides, kind: Kind) =>
  asides.filter((note): note is Note<Aside & { kind: Kind }> => note.value.kind === kind);

/** Parts a session's events from the few other notes on it. */
export function sortOut(notes: readonly Note<Kept>[]): { events: Note<Event>[]; asides: Asides } {
  const events: Note<Event>[] = [];
  const asides: Note<Aside>[] = [];
  for (const note of notes) {
    if ("seq" in note.value) events.push(note as Note<Event>);
    else asides.push(note as Note<Aside>);
  }
  return { events, asides };
}

function firstOwnSeq(header: Header, notes: readonly Note<Event>[]): number {
  const { seedLength, isSeeded, parent, createdAt = 0 } = header;
  if (seedLength !== undefined) return seedLength;
  const events = notes.map(({ value }) => value);
  const seedEnds = events.filter((event) => event.kind === "seed-end");
  const marked = seedEnds.findLast(({ inherited }) => inherited);
  if (marked) return marked.seq;
  // With no header to say that it is no fork, any seed may be inherited.
  if (header.piece && header.createdAt === undefined) {
    return events.findLast(({ kind }) => kind === "seed-end" || kind === "untyped")?.seq ?? 0;
  }
  if (!isSeeded && seedEnds.length === 0) return 0;
  // Resumes end a seed too. With no mark, copied turns are those older than the session, or those
  // in a seed that ends before it is described as a subagent.
  const described = events.findLast(({ kind }) => kind === "descriptor")?.seq ?? 0;
  const seedEnd = seedEnds.findLast(({ seq }) => seq < described)?.seq ?? 0;
  const seeded = isSeeded || (parent !== undefined && seedEnds.length > 0);
  const copied = events.filter(
    ({ seq, time = createdAt }) => seq < seedEnd || (seeded && time < createdAt),
  );
  const last = copied.some(({ kind }) => kind === "turn-start") ? copied.at(-1) : undefined;
  return last ? last.seq + (last.length ?? 1) : 0;
}

const usageIn = (event: Event) => ("usage" in event ? event.usage : undefined);

/** Some providers leave out a cache count of zero. One that is ever given is known to be kept. */
function withZeroCaches(notes: Note<Event>[]): Note<Event>[] {
  let noReads: 0 | undefined;
  let noWrites: 0 | undefined;
  for (const { value } of notes) {
    const usage = usageIn(value);
    if (usage?.cacheRead !== undefined) noReads = 0;
    if (usage?.cacheWrite !== undefined) noWrites = 0;
  }
  return notes.map((note) => {
    const usage = usageIn(note.value);
    if (typeof usage?.input !== "number") return note;
    const { cacheRead = noReads, cacheWrite = noWrites } = usage;
    if (cacheRead === usage.cacheRead && cacheWrite === usage.cacheWrite) return note;
    return { ...note, value: { ...note.value, usage: { ...usage, cacheRead, cacheWrite } } };
  });
}

/** A migration leaves the older files in place, so only the highest version counts. */
export function historyOf(notes: readonly Note<Event>[], asides: Asides): History | undefined {
  const [header] = notesOf(asides, "session").sort((a, b) => b.value.version - a.value.version);
  if (!header) return undefined;
  const events = withZeroCaches(
    notes.filter(({ value }) => value.version === header.value.version),
  ).sort((a, b) => a.value.seq - b.value.seq);
  const firstOwn = firstOwnSeq(header.value, events);
  const copied = firstOwn === 0 ? 0 : events.findLastIndex(({ value }) => value.seq < firstOwn) + 1;
  return { header, inherited: events.slice(0, copied), own: events.slice(copied), firstOwn };
}
