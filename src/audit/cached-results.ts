import type { BlobRef } from "../cache/blob-store.ts";
import { FactsCache, type ResultSet } from "../cache/facts-cache.ts";
import { digestOf } from "../cache/folder.ts";
import { partKeysOf } from "../ingest/file-facts.ts";
import type { Log } from "../ingest/log.ts";
import { remembered } from "../model/collections.ts";
import { unpacked } from "../model/lazy.ts";
import type { Scheme } from "../model/scheme.ts";
import { Assembly, contextOf, type RunCluster, type RunTraits } from "../runs/assemble.ts";
import { groupKey, sessionKey } from "../runs/clusters.ts";
import { decode, Encoder, type KeyList } from "../runs/packing/codec.ts";
import type { Run } from "../runs/run.ts";
import type { RunResult } from "./run-result.ts";

interface SavedRun {
  id: string;
  /** Its place in `CachedSet.traits`. */
  traits: number;
  blob: BlobRef;
}

/** Runs that may depend on each other, and on nothing else but the log's context. */
interface SavedCluster {
  /** The files on disk that hold its sessions and notes. */
  paths: string[];
  /** Its span of `CachedSet.keys`. */
  keys: [start: number, end: number];
  runs: SavedRun[];
}

interface CachedSet extends ResultSet {
  /**
   * A digest of the `LogContext` and of what the readers saw. If it changes, every run is judged
   * again.
   */
  context: string;
  /** The stamp that each file had when these results were made. */
  stamps: ReadonlyMap<string, string>;
  clusters: SavedCluster[];
  keys: Float64Array;
  traits: RunTraits[];
  /** Results name these by their places, as many runs share each. */
  schemes: Scheme[];
  shapes: KeyList[];
}

const NOTHING_SAVED: CachedSet = {
  blobs: [],
  context: "",
  stamps: new Map(),
  clusters: [],
  keys: new Float64Array(),
  traits: [],
  schemes: [],
  shapes: [],
};

/**
 * A changed cluster may prove to be linked to a saved one, and so on. After so many rounds it is
 * quicker to judge all runs again.
 */
const MOST_ROUNDS = 3;

/** Gives each distinct value a place in a list. */
function interner<Value extends object>(list: Value[]): (value: Value) => number {
  const places = new Map(list.map((value, index) => [JSON.stringify(value), index]));
  const known = new WeakMap<Value, number>();
  return (value) =>
    remembered(known, value, () =>
      remembered(places, JSON.stringify(value), () => list.push(value) - 1),
    );
}

/** A table of runs shows few figures, and an audit shows few runs' lists. */
function withLazyParts(question: RunResult["questions"][number]) {
  const figures = unpacked(question.figures).map((figure) =>
    figure !== 0 && figure.listed ? { ...figure, listed: () => figure.listed } : figure,
  );
  return { ...question, figures: () => figures };
}

const LOW_BITS = 2 ** 20 - 1;

/** Makes the test of whether a list has one of some keys. Their low bits rule out most of millions. */
function finderOf(keys: ReadonlySet<number>): (list: Float64Array) => boolean {
  const mayBeOne = new Uint8Array(LOW_BITS + 1);
  for (const key of keys) mayBeOne[key & LOW_BITS] = 1;
  return (list) => {
    for (let index = 0; index < list.length; index++) {
      const key = list[index] as number;
      if (mayBeOne[key & LOW_BITS] && keys.has(key)) return true;
    }
    return false;
  };
}

/** The results of a log's runs, of which only those that a changed file can reach are judged again. */
class CachedResults {
  readonly #log: Log;
  readonly #cache: FactsCache;
  readonly #key: string;
  readonly #saved: CachedSet;
  /** The saved clusters that still hold. */
  readonly #valid: Set<SavedCluster>;
  /** The keys of the sessions and notes that are assembled anew. */
  readonly #wanted = new Set<number>();
  readonly #loaded = new Set<string>();

  /** `key` stands for all that a result depends on besides the log. */
  constructor(log: Log, cache: FactsCache, key: string) {
    this.#log = log;
    this.#cache = cache;
    this.#key = key;
    this.#saved = (cache.results(key) as CachedSet | undefined) ?? NOTHING_SAVED;
    this.#valid = new Set(this.#saved.clusters);
  }

  /** Assembles the runs that have changed, and those whose ids are `also` asked for. */
  assemble(also?: (id: string) => boolean) {
    const [cache, saved] = [this.#cache, this.#saved];
    const differs = (path: string) => saved.stamps.get(path) !== cache.stamps.get(path);
    const changed = [...cache.stamps.keys()].filter(differs);
    this.#load(changed);
    const newParts = new Set(changed.flatMap((path) => cache.factsOf(path).flatMap(partKeysOf)));
    for (const key of newParts) this.#wanted.add(key);
    const isAsked = ({ runs }: SavedCluster) =>
      also !== undefined && runs.some(({ id }) => also(id));
    this.#drop((cluster) => cluster.paths.some(differs) || isAsked(cluster));
    this.#dropHolders(this.#wanted);

    for (let round = 1; ; round++) {
      const stores = this.#log.stores(
        ({ id }) =>
          (kind, name) =>
            this.#wanted.has(kind === "session" ? sessionKey(name) : groupKey(id, name)),
      );
      const assembly = new Assembly(stores, this.#log.damage);
      const clusters = assembly.clusters();
      const kept = [...this.#valid].flatMap(({ runs }) => runs);
      const context = contextOf([
        ...kept.map(({ traits }) => saved.traits[traits] as RunTraits),
        ...assembly.ids.map((id) => assembly.traitsOf(id)),
      ]);
      const digest = digestOf([context, Array.from(stores.values(), ({ seen }) => seen)]);
      const reach = ({ keys, buckets }: RunCluster) =>
        keys.some((key) => newParts.has(key)) ? [...keys, ...buckets] : keys;
      const spread = this.#valid.size > 0 && this.#dropHolders(new Set(clusters.flatMap(reach)));
      if (!spread && (kept.length === 0 || digest === saved.context)) {
        return {
          assembly,
          clusters,
          context,
          digest,
          kept,
          isNew: changed.length > 0 || saved.stamps.size !== cache.stamps.size,
        };
      }
      if (!spread || round === MOST_ROUNDS) this.#drop(() => true);
    }
  }

  /** The results in the order of their ids. `judge` makes those that are not saved. */
  *results(judge: (recordings: [Run, ...Run[]]) => RunResult, isAsked: (id: string) => boolean) {
    const { blobs } = this.#cache;
    const { assembly, clusters, context, digest, kept, isNew } = this.assemble();
    const [schemes, traits] = [[...this.#saved.schemes], [...this.#saved.traits]];
    const [placeOfScheme, placeOfTraits] = [interner(schemes), interner(traits)];
    const encoder = new Encoder(this.#saved.shapes);
    const runs = new Map(kept.map((run) => [run.id, run]));
    for (const id of [...runs.keys(), ...assembly.ids].sort()) {
      const saved = runs.get(id);
      if (saved) {
        if (!isAsked(id)) continue;
        const result = decode(blobs.read(saved.blob), encoder.shapes) as { schemes: unknown[] };
        result.schemes = result.schemes.map((place) => schemes[place as number]);
        yield result as RunResult;
        continue;
      }
      const result = judge(assembly.recordingsOf(id, context));
      const questions = result.questions.map(withLazyParts);
      encoder.add({ ...result, schemes: result.schemes.map(placeOfScheme), questions });
      const blob = blobs.write(encoder.take());
      runs.set(id, { id, traits: placeOfTraits(assembly.traitsOf(id)), blob });
      if (isAsked(id)) yield result;
    }
    if (isNew) {
      const fresh = this.#withPaths(clusters).map(({ ids, keys, buckets, paths }) => ({
        keys: [...keys, ...buckets],
        paths,
        runs: ids.map((id) => runs.get(id) as SavedRun),
      }));
      this.#save(fresh, { context: digest, schemes, traits, shapes: encoder.shapes });
    }
    this.#cache.save();
  }

  #keysOf({ keys }: SavedCluster): Float64Array {
    return this.#saved.keys.subarray(...keys);
  }

  #load(paths: readonly string[]): void {
    this.#cache.load(paths);
    for (const path of paths) this.#loaded.add(path);
  }

  /**
   * Discards the saved clusters that meet a test, so that they are judged again. Says whether any
   * did.
   */
  #drop(isStale: (cluster: SavedCluster) => boolean): boolean {
    const stale = [...this.#valid].filter(isStale);
    for (const cluster of stale) {
      this.#valid.delete(cluster);
      this.#load(cluster.paths);
      for (const key of this.#keysOf(cluster)) this.#wanted.add(key);
    }
    return stale.length > 0;
  }

  #dropHolders(keys: ReadonlySet<number>): boolean {
    if (keys.size === 0) return false;
    const holdsOne = finderOf(keys);
    return this.#drop((cluster) => holdsOne(this.#keysOf(cluster)));
  }

  #withPaths(clusters: readonly RunCluster[]) {
    const pathsByKey = new Map<number, Set<string>>();
    const placed = clusters.map((cluster) => {
      const paths = new Set<string>();
      for (const key of cluster.keys) if (this.#wanted.has(key)) pathsByKey.set(key, paths);
      return { ...cluster, paths };
    });
    for (const path of this.#loaded) {
      for (const key of this.#cache.factsOf(path).flatMap(partKeysOf))
        pathsByKey.get(key)?.add(path);
    }
    return placed.map((cluster) => ({ ...cluster, paths: [...cluster.paths] }));
  }

  #save(
    fresh: readonly (Omit<SavedCluster, "keys"> & { keys: ArrayLike<number> })[],
    shared: Pick<CachedSet, "context" | "schemes" | "traits" | "shapes">,
  ): void {
    const kept = Array.from(this.#valid, (cluster) => ({
      ...cluster,
      keys: this.#keysOf(cluster),
    }));
    const all = [...kept, ...fresh];
    const keys = new Float64Array(all.reduce((sum, cluster) => sum + cluster.keys.length, 0));
    let end = 0;
    const clusters = all.map((cluster): SavedCluster => {
      const start = end;
      keys.set(cluster.keys, start);
      end += cluster.keys.length;
      return { ...cluster, keys: [start, end] };
    });
    const blobs = clusters.flatMap(({ runs }) => runs.map(({ blob }) => blob));
    const saved: CachedSet = { ...shared, stamps: this.#cache.stamps, clusters, keys, blobs };
    this.#cache.setResults(this.#key, saved);
  }
}

export interface LogCache {
  facts: FactsCache;
  /** With `bases`, results that say what each answer rests on, which are kept apart. */
  results(bases?: boolean): CachedResults;
}

/** The cache of one log. `settings` is all that a result depends on besides the log. */
export function openCache(
  paths: readonly string[],
  log: Log,
  settings: unknown,
): LogCache | undefined {
  const facts = FactsCache.open(paths, log);
  const judgedBy = JSON.stringify(settings);
  return (
    facts && {
      facts,
      results: (bases = false) => new CachedResults(log, facts, digestOf([judgedBy, bases])),
    }
  );
}
