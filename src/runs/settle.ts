import type { Format } from "../formats/format.ts";
import { isEarlier } from "./merge.ts";
import { packIfFull, unpackNotes } from "./packing/parcel.ts";
import { absorb, FactStore, type StoredSession } from "./store.ts";
import { StoreWriter } from "./store-writer.ts";

/**
 * A format's sessions as they stand now, with its notes resolved. The store is left as it was,
 * since what notes mean can change when more arrive.
 */
export function settle(format: Format, store: FactStore): Map<string, StoredSession> {
  const resolved = new FactStore();
  for (const group of new Set([...store.notes.keys(), ...store.packedNotes.keys()])) {
    const notes = unpackNotes(store, group).sort((a, b) => +isEarlier(b, a) - +isEarlier(a, b));
    const out = new StoreWriter(resolved);
    if (notes[0]) out.cite(notes[0]);
    format.resolve?.(notes, out, group, store.seen);
    packIfFull(resolved);
  }
  for (const loss of format.losses?.(store.seen) ?? []) {
    const out = new StoreWriter(resolved);
    for (const { id, facts } of store.sessions.values()) {
      out.cite(facts);
      out.add("losses", id, loss.detail, { ...loss });
    }
  }
  const { sessions } = resolved;
  for (const [id, session] of store.sessions) {
    const fromNotes = sessions.get(id);
    sessions.set(id, fromNotes ? absorb(fromNotes, session) : session);
  }
  return sessions;
}
