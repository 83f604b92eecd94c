import { fingerprint } from "../../input/fingerprint.ts";
import type { FactTable, Row } from "../../model/facts.ts";
import { addTo } from "../../model/group-by.ts";
import {
  absorb,
  type FactStore,
  type KeyedNote,
  putNote,
  putRow,
  putRows,
  rowsWithOrigin,
  type SessionRows,
  type StoredSession,
} from "../store.ts";
import { decode, Encoder, type Shape, type Span } from "./codec.ts";
import type { Fetch } from "./shelf.ts";

type Tables = [FactTable, Row<FactTable>[]][];

/** The rows and notes of a store as a few flat arrays, which are cheap to keep and to transfer. */
export interface Parcel {
  bytes: Uint8Array<ArrayBuffer>;
  shapes: Shape[];
  origins: Float64Array<ArrayBuffer>;
  sessions: (Omit<StoredSession, "rows" | "packed"> & { bytes: Span; origins: Span })[];
  groups: [group: string, bytes: Span][];
}

export const originPrints = (rows: SessionRows): number[] =>
  rowsWithOrigin(rows).map(({ origin }) => fingerprint(origin));

/** Takes the loose rows and notes out of a store. */
export function takeParcel(store: FactStore): Parcel {
  const encoder = new Encoder();
  const origins: number[] = [];

  const sessions = [...store.touched].map((session): Parcel["sessions"][number] => {
    const { id, edition, facts, files, spawns, rows } = session;
    const first = origins.length;
    for (const print of originPrints(rows)) origins.push(print);
    const tables = Object.entries(rows).map(([table, keyed]) => [table, [...keyed.values()]]);
    session.rows = {};
    return {
      id,
      edition,
      facts,
      files,
      spawns,
      bytes: encoder.add(tables),
      origins: [first, origins.length],
    };
  });
  const groups = [...store.notes].map(([group, notes]): [string, Span] => [
    group,
    encoder.add([...notes.values()]),
  ]);
  store.touched.clear();
  store.notes.clear();
  store.loose = 0;
  store.packings++;

  const { shapes } = encoder;
  return { bytes: encoder.finish(), shapes, origins: Float64Array.from(origins), sessions, groups };
}

/** Made apart from the parcel, so that it does not keep that alive. */
const unpacker = (fetch: Fetch, shapes: readonly Shape[]) => (span: Span) =>
  decode(fetch(...span), shapes);

/** Adds a parcel to a store, where it stays packed until a run or a group is asked for. */
export function addParcel(store: FactStore, parcel: Parcel): void {
  const unpack = unpacker(store.shelf.put(parcel.bytes), parcel.shapes);
  for (const { bytes, origins, ...heading } of parcel.sessions) {
    const packed = [{ unpack, span: bytes, origins: parcel.origins.subarray(...origins) }];
    const session = { ...heading, rows: {}, packed };
    const earlier = store.sessions.get(session.id);
    store.sessions.set(session.id, earlier ? absorb(earlier, session) : session);
  }
  for (const [group, span] of parcel.groups) addTo(store.packedNotes, group, { unpack, span });
}

export function packIfFull(store: FactStore): void {
  if (store.full) addParcel(store, takeParcel(store));
}

/** A session with all of its rows at hand. The stored one is left as it was. */
export function unpackSession(session: StoredSession): StoredSession {
  if (session.packed.length === 0) return session;
  const whole: StoredSession = { ...session, rows: {}, packed: [] };
  for (const { unpack, span } of session.packed) {
    for (const [table, rows] of unpack(span) as Tables) {
      for (const row of rows) putRow(whole.rows, table, row);
    }
  }
  putRows(whole.rows, session.rows);
  return whole;
}

/** All the notes of a group, one for each key. */
export function unpackNotes(store: FactStore, group: string): KeyedNote[] {
  const loose = store.notes.get(group)?.values() ?? [];
  const packed = store.packedNotes.get(group);
  if (!packed) return [...loose];
  const notes = new Map<KeyedNote["key"], KeyedNote>();
  for (const { unpack, span } of packed) {
    for (const note of unpack(span) as KeyedNote[]) putNote(notes, note);
  }
  for (const note of loose) putNote(notes, note);
  return [...notes.values()];
}
