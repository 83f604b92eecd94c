import { join, resolve } from "node:path";
import { deserialize, serialize } from "node:v8";
import { type FileFacts, withoutBatches } from "../ingest/file-facts.ts";
import type { Log } from "../ingest/log.ts";
import type { FileMemory } from "../ingest/read-files.ts";
import { addTo, remembered } from "../model/collections.ts";
import type { Batch } from "../runs/packing/batch.ts";
import { type BlobRef, BlobStore } from "./blob-store.ts";
import { buildId, cacheFolder, digestOf } from "./folder.ts";

/** What is kept of one file on disk. An archive has the facts of several. */
interface CachedFile {
  stamp: string;
  /** Without their batches, which are loaded only for runs that are judged again. */
  facts: FileFacts[];
  /** The first blob describes all the batches. One blob follows with the bytes of each. */
  blobs: BlobRef[];
}

/** The results that one set of questions and prices gave. `blobs` lists all that it keeps. */
export interface ResultSet {
  blobs: BlobRef[];
}

interface Index {
  files: Map<string, CachedFile>;
  /** The latest to be written comes last. */
  results: Map<string, ResultSet>;
}

const MOST_RESULT_SETS = 4;

const listsOf = (facts: readonly FileFacts[]) =>
  facts.flatMap(({ formats }) => Array.from(formats.values(), ({ batches }) => batches));

/** Most files' readers saw the same names. Files that share one set of them keep the index small. */
function seenSharer(kept: readonly FileFacts[]): (facts: FileFacts) => FileFacts {
  const keyOf = (seen: Set<string>) => JSON.stringify([...seen].sort());
  const distinct = new Set(
    kept.flatMap(({ formats }) => [...formats.values()].map(({ seen }) => seen)),
  );
  const sets = new Map(Array.from(distinct, (seen) => [keyOf(seen), seen]));
  return (facts) => {
    for (const own of facts.formats.values())
      own.seen = remembered(sets, keyOf(own.seen), () => own.seen);
    return facts;
  };
}

/** Keeps the facts of a log's files from one audit to the next, so that only changed files are read. */
export class FactsCache implements FileMemory {
  readonly blobs: BlobStore<Index>;
  /** The stamp of each file of the log as it is now. */
  readonly stamps = new Map<string, string>();
  readonly #log: Log;
  readonly #index: Index;
  /** The files whose batches are not in the log yet. */
  readonly #unloaded = new Set<string>();
  /** The facts in the log, by the file on disk that they are from. */
  readonly #facts = new Map<string, FileFacts[]>();
  #changed = false;

  static open(paths: readonly string[], log: Log): FactsCache | undefined {
    const { formats, tools, patterns, labels, withoutFields, counter } = log.options;
    const readBy = formats.map(({ id, recipe }) => [id, recipe]);
    const key = [
      buildId(),
      // Facts cite a file by the path that was given.
      paths.toSorted().map((path) => [path, resolve(path)]),
      readBy,
      tools,
      patterns?.map(({ part, source }) => [part, source]),
      labels,
      withoutFields,
      !counter,
    ];
    const blobs = BlobStore.at<Index>(join(cacheFolder(), digestOf(key)));
    return blobs && new FactsCache(blobs, log);
  }

  private constructor(blobs: BlobStore<Index>, log: Log) {
    this.blobs = blobs;
    this.#log = log;
    this.#index = blobs.readIndex() ?? { files: new Map(), results: new Map() };
  }

  restore(path: string, stamp: string): boolean {
    const cached = this.#index.files.get(path);
    this.stamps.set(path, stamp);
    if (cached?.stamp !== stamp) return false;
    const facts = cached.facts.map(withoutBatches);
    for (const one of facts) this.#log.replace(one);
    this.#facts.set(path, facts);
    this.#unloaded.add(path);
    return true;
  }

  keep(): void {
    const { files } = this.#index;
    this.#log.pack();
    for (const facts of this.#log.files.values()) {
      const path = facts.archive ?? facts.file;
      if (this.stamps.has(path) && !this.#unloaded.has(path)) addTo(this.#facts, path, facts);
    }
    for (const path of files.keys()) if (!this.stamps.has(path)) this.#changed = files.delete(path);
    const shareSeen = seenSharer([...files.values()].flatMap(({ facts }) => facts));
    for (const [path, stamp] of this.stamps) {
      if (this.#unloaded.has(path)) continue;
      const facts = this.factsOf(path);
      const lists = listsOf(facts);
      const headings = lists.map((batches) => batches.map(({ bytes: _, ...heading }) => heading));
      const blobs = [this.blobs.write(serialize(headings))];
      for (const { bytes } of lists.flat())
        blobs.push(this.blobs.write(bytes.subarray(0, bytes.length)));
      files.set(path, { stamp, facts: facts.map(withoutBatches).map(shareSeen), blobs });
      this.#changed = true;
    }
  }

  /** Those in the log that come from one file on disk. */
  factsOf(path: string): FileFacts[] {
    return this.#facts.get(path) ?? [];
  }

  /** Puts the rows and notes of some files in the log. */
  load(paths: Iterable<string>): void {
    for (const path of paths) {
      const [first, ...rest] = this.#index.files.get(path)?.blobs ?? [];
      if (!first || !this.#unloaded.delete(path)) continue;
      const headings: Omit<Batch, "bytes">[][] = deserialize(this.blobs.read(first));
      const bytes = rest.values();
      listsOf(this.factsOf(path)).forEach((batches, index) => {
        for (const heading of headings[index] ?? []) {
          batches.push({ ...heading, bytes: this.blobs.open(bytes.next().value as BlobRef) });
        }
      });
    }
  }

  results(key: string): ResultSet | undefined {
    return this.#index.results.get(key);
  }

  setResults(key: string, set: ResultSet): void {
    const { results } = this.#index;
    results.delete(key);
    results.set(key, set);
    for (const old of [...results.keys()].slice(0, -MOST_RESULT_SETS)) results.delete(old);
    this.#changed = true;
  }

  save(): void {
    const { files, results } = this.#index;
    const refs = [...files.values(), ...results.values()].flatMap(({ blobs }) => blobs);
    if (this.#changed) this.blobs.commit(this.#index, refs);
    else this.blobs.touch();
    this.#changed = false;
  }
}
