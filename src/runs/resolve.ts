import { Builder } from "../builder/builder.ts";
import { isNumbering, type NumberRange, resolveNumbering } from "../builder/numbering.ts";
import type { Note } from "../builder/sink.ts";
import type { ReadOptions } from "../builder/tools.ts";
import type { Format } from "../formats/format.ts";
import { addTo, groupBy, unique } from "../model/collections.ts";
import { groupKey, isLabelGroup, Links, labelGroup, sessionKey } from "./clusters.ts";
import { addLabels } from "./labels.ts";
import { isEarlier } from "./merge.ts";
import { addBatch, takeBatch, unpackNotes } from "./packing/batch.ts";
import { ByteStore } from "./packing/byte-store.ts";
import { FactStore, MOST_UNPACKED, mergeSessions, type StoredSession } from "./store.ts";
import { StoreWriter } from "./store-writer.ts";

/** Packing starts only above this many rows. Most logs stay below it, and are spared the cost. */
const MOST_UNPACKED_AT_FIRST = 250_000;

/** Notes hold no content, so these have nothing to act on. */
const NO_OPTIONS: ReadOptions = { showContent: false, tools: new Map() };

const groupsOf = (store: FactStore) =>
  new Set([...store.notes.keys(), ...store.packedNotes.keys()]);

const notesOf = (store: FactStore, group: string) =>
  unpackNotes(store, group).sort((a, b) => +isEarlier(b, a) - +isEarlier(a, b));

function* eachGroup(
  store: FactStore,
  except?: ReadonlySet<string>,
): Generator<[string, Note<unknown>[]]> {
  for (const group of groupsOf(store)) {
    if (!isNumbering(group) && !isLabelGroup(group) && !except?.has(group))
      yield [group, notesOf(store, group)];
  }
}

/** What may relate each group of notes to others. */
export function* candidatesIn({ related }: Format, store: FactStore) {
  for (const [group, notes] of related ? eachGroup(store) : []) {
    for (const found of related?.candidatesOf(notes, group) ?? []) yield { group, ...found };
  }
}

/** Merges the sets that share a group, and drops those of one group. */
function mergeOverlapping(sets: readonly string[][]): string[][] {
  const links = new Links();
  const keyOf = (group = "") => groupKey("", group);
  for (const set of sets) for (const group of set) links.join(keyOf(group), keyOf(set[0]));
  const merged = groupBy(unique(sets.flat()), (group) => `${links.rootOf(keyOf(group))}`);
  return [...merged.values()].filter(({ length }) => length > 1);
}

/** The notes of each group, or of each set of groups that the format finds to be related. */
function* groupsToResolve(
  format: Format,
  store: FactStore,
  links: Links,
): Generator<[string, Note<unknown>[]]> {
  const candidates: unknown[] = [];
  for (const { group, candidate, buckets } of candidatesIn(format, store)) {
    candidates.push(candidate);
    for (const bucket of buckets)
      addTo(links.buckets, groupKey(format.id, group), groupKey(format.id, `\0${bucket}`));
  }
  const sets = mergeOverlapping(format.related?.sets(candidates) ?? []);
  yield* eachGroup(store, new Set(sets.flat()));
  for (const set of sets) {
    const notes = set
      .sort()
      .flatMap((group) => notesOf(store, group).map((note) => ({ group, ...note })));
    yield [set[0] ?? "", notes];
  }
}

/**
 * A format's sessions, with its notes turned into rows. The store is left as it was, since a note
 * can mean something else once more have arrived. `links` learns which sessions each group wrote
 * to.
 */
export function resolveSessions(
  format: Format,
  store: FactStore,
  links: Links,
): Map<string, StoredSession> {
  const resolved = new FactStore();
  const bytes = new ByteStore();
  const link = (group: string, { sessions, groups }: StoreWriter) => {
    const key = links.rootOf(groupKey(format.id, group));
    for (const id of sessions) links.join(sessionKey(id), key);
    for (const other of groups) links.join(groupKey(format.id, other), key);
  };
  const hasLabels = [...groupsOf(store)].some(isLabelGroup);
  const labelled: [sessions: Set<string>, groups: Set<string>][] = [];
  for (const [group, notes] of groupsToResolve(format, store, links)) {
    const writer = new StoreWriter(resolved);
    const out = new Builder<never>(writer, NO_OPTIONS, format.tools);
    if (notes[0]) out.cite(notes[0]);
    format.resolve?.(notes, out, group, store.seen);
    for (const note of notes) if (note.group !== undefined) writer.groups.add(note.group);
    link(group, writer);
    if (hasLabels)
      labelled.push([writer.sessions, new Set(notes.map((note) => note.group ?? group))]);
    if (resolved.unpacked < (resolved.packings > 0 ? MOST_UNPACKED : MOST_UNPACKED_AT_FIRST))
      continue;
    const batch = takeBatch(resolved);
    addBatch(resolved, { ...batch, bytes: bytes.put(batch.bytes) });
  }
  for (const group of [...new Set([...groupsOf(store), ...groupsOf(resolved)])].filter(
    isNumbering,
  )) {
    const writer = new StoreWriter(resolved);
    const ranges = [...notesOf(store, group), ...notesOf(resolved, group)];
    resolveNumbering(ranges as Note<NumberRange>[], writer);
    link(group, writer);
  }
  const sink = new StoreWriter(resolved);
  for (const loss of format.losses?.(store.seen) ?? []) {
    for (const { id, facts } of store.sessions.values()) {
      sink.cite(facts);
      sink.add("losses", id, loss.detail, { ...loss });
    }
  }

  const { sessions } = resolved;
  for (const [id, session] of store.sessions) {
    const fromNotes = sessions.get(id);
    sessions.set(id, fromNotes ? mergeSessions(fromNotes, session) : session);
  }
  // Only now does each session have its parent, whichever group named it.
  for (const [ids, groups] of labelled) {
    addLabels(
      [...ids].flatMap((id) => sessions.get(id) ?? []),
      [...groups].flatMap((group) => notesOf(store, labelGroup(group))),
    );
  }
  return sessions;
}
