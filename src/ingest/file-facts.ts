import { groupKey, sessionKey } from "../runs/clusters.ts";
import type { Batch } from "../runs/packing/batch.ts";
import type { Bytes } from "../runs/packing/byte-store.ts";
import type { Damage } from "../runs/run.ts";
import { countUnknown } from "../runs/store.ts";

export const MOST_DAMAGED_LINES = 5;

/** What one format's reader found in a file. */
export interface FormatFacts<Data extends Bytes = Bytes> {
  seen: Set<string>;
  unknownTypes: Map<string, number>;
  /** The gate's counts of fields, one entry for each part of the file that was read apart. */
  fieldCounts: unknown[];
  batches: Batch<Data>[];
}

/**
 * All that one file says, as plain data with no content. Threads, the cache and a distributed job
 * pass these around. A log is the facts of its files, in any order.
 */
export interface FileFacts<Data extends Bytes = Bytes> {
  file: string;
  /** The archive on disk that the file lies in. */
  archive?: string;
  /** It is an archive whose logs have facts of their own, and so counts as a folder does. */
  holdsLogs?: true;
  /** Why it was not read, if it was named or may hold a log. */
  unread?: string;
  /** Its content could not be seen, so it may hold runs. */
  unseen?: true;
  /** 0 if no format recognised it. */
  records: number;
  damage?: Damage;
  /** The fields named by `--without` that some record of this file had. */
  droppedFields: string[];
  /** By the id of the format. */
  formats: Map<string, FormatFacts<Data>>;
}

export const noFacts = (file: string): FileFacts => ({
  file,
  records: 0,
  droppedFields: [],
  formats: new Map(),
});

export const noFormatFacts = (): FormatFacts => ({
  seen: new Set(),
  unknownTypes: new Map(),
  fieldCounts: [],
  batches: [],
});

const bothDamages = (a: Damage, b: Damage): Damage => ({
  lines: [...a.lines, ...b.lines].sort((x, y) => x - y).slice(0, MOST_DAMAGED_LINES),
  count: a.count + b.count,
  torn: a.torn || b.torn,
  mixedFrom:
    a.mixedFrom && b.mixedFrom ? Math.min(a.mixedFrom, b.mixedFrom) : (a.mixedFrom ?? b.mixedFrom),
});

/** Adds the facts of another part of the same file. */
export function addPart(whole: FileFacts, part: FileFacts): void {
  whole.archive ??= part.archive;
  whole.holdsLogs ??= part.holdsLogs;
  whole.unread ??= part.unread;
  whole.unseen ??= part.unseen;
  whole.records += part.records;
  if (part.damage)
    whole.damage = whole.damage ? bothDamages(whole.damage, part.damage) : part.damage;
  whole.droppedFields = [...new Set([...whole.droppedFields, ...part.droppedFields])];
  for (const [id, { seen, unknownTypes, fieldCounts, batches }] of part.formats) {
    const own = whole.formats.get(id) ?? noFormatFacts();
    whole.formats.set(id, own);
    for (const name of seen) own.seen.add(name);
    for (const [type, count] of unknownTypes) countUnknown(own.unknownTypes, type, count);
    own.fieldCounts.push(...fieldCounts);
    for (const batch of batches) own.batches.push(batch);
  }
}

/** The keys of the sessions and the groups of notes that a file has a part of. */
export const partKeysOf = ({ formats }: FileFacts): number[] =>
  [...formats].flatMap(([format, { batches }]) =>
    batches.flatMap(({ sessions, groups }) => [
      ...sessions.map(({ id }) => sessionKey(id)),
      ...groups.map(([group]) => groupKey(format, group)),
    ]),
  );

/** What is known of a file besides its rows and notes. */
export const withoutBatches = (facts: FileFacts): FileFacts => ({
  ...facts,
  formats: new Map(Array.from(facts.formats, ([id, own]) => [id, { ...own, batches: [] }])),
});
