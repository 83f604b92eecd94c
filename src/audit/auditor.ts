import { readFileSync } from "node:fs";
import { type CompiledPattern, compilePattern } from "../builder/patterns.ts";
import { despiteCacheFaults } from "../cache/fault.ts";
import { patternsOf } from "../catalog/added-columns.ts";
import { type CatalogOptions, loadCatalog } from "../catalog/catalog.ts";
import type { Question } from "../catalog/question.ts";
import type { ToolSettings } from "../config/tools.ts";
import type { Format } from "../formats/format.ts";
import { Feed } from "../ingest/feed.ts";
import { type FieldCounter, Log, type RecordObserver } from "../ingest/log.ts";
import { type ReadFilesOptions, readFiles } from "../ingest/read-files.ts";
import { workOf } from "../ingest/threads/shares.ts";
import type { FoundFile } from "../input/files.ts";
import type { JsonObject } from "../input/json.ts";
import { aboutEvidence, EVIDENCE_IDS, type EvidenceId, labelId } from "../model/evidence.ts";
import { loadPrices } from "../prices/load.ts";
import type { PriceList } from "../prices/rates.ts";
import { Assembly } from "../runs/assemble.ts";
import type { Audit } from "./audit-schema.ts";
import type { LogCache } from "./cached-results.ts";
import { chooseResult, chooseRun, type Period, periodFilter } from "./choose-runs.ts";
import { summariseFiles } from "./file-summary.ts";
import { foldResults } from "./fold.ts";
import { type JudgedRun, type RunJudge, runJudge } from "./judge-runs.ts";
import { type FormatOptions, loadFormats } from "./load-formats.ts";
import { refuseEmptyLog, refuseNoRuns, refuseUnknownFields } from "./refusals.ts";
import type { SavedResults } from "./result-lines.ts";
import type { RunResult } from "./run-result.ts";

export interface AuditOptions extends CatalogOptions, FormatOptions, ReadFilesOptions, Period {
  /** Evidence, dimensions or field paths to audit as if they had not been captured. */
  without?: readonly string[];
  /** The path of a price file, which wins over the published prices. */
  prices?: string;
  /** What the tools that a format does not define do. */
  tools?: ToolSettings;
  /** Whether answers may hold the start of prompts, arguments and results. */
  showContent?: boolean;
  /** Whether to list each run's verdicts. */
  perRun?: boolean;
  /** Only the run whose id is this, or begins with it. */
  run?: string;
  /** Whether to keep facts and results in the user's cache folder. By default, for a large log. */
  cache?: boolean;
  /** The source is the results of a distributed job, and not a log. */
  results?: boolean;
}

/** What commands other than `audit` add. */
export interface AuditorHooks {
  /** In place of those that `from` names. */
  formats?: readonly Format[];
  observe?: RecordObserver;
  counter?: FieldCounter;
}

export interface RunOptions {
  /** Only the runs with these ids. */
  ids?: ReadonlySet<string>;
  /** Only the runs with records in these files. */
  inFiles?: ReadonlySet<string>;
  /** Whether to find what each answer rests on, which judges each run several times. */
  bases?: boolean;
}

/** Paths, folders, globs and `-`; or the records of one log, in memory. */
export type LogSource = string | readonly string[] | { records: Iterable<object> };

/** In bytes. A smaller log takes about as long to read as the command takes to start. */
const WORTH_CACHING = 16 * 2 ** 20;

/** The evidence, or the labels, that an id or a dimension names. */
const namedAmong = (name: string, labels: readonly string[]): EvidenceId[] =>
  [...EVIDENCE_IDS, ...labels.map(labelId)].filter(
    (id) => id === name || aboutEvidence(id).dimension === name,
  );

export const evidenceNamed = (name: string): EvidenceId[] => namedAmong(name, []);

/** Holds a catalog against a log that can grow: read or feed it, and audit it as often as you like. */
export class Auditor {
  readonly log: Log;
  readonly questions: readonly Question[];
  readonly #options: AuditOptions;
  readonly #inPeriod: ReturnType<typeof periodFilter>;
  readonly judge: RunJudge;
  readonly without: readonly string[];
  #saved: SavedResults | undefined;
  #cache: LogCache | undefined;

  static async create(options: AuditOptions = {}, hooks: AuditorHooks = {}): Promise<Auditor> {
    const [questions, formats, prices] = await Promise.all([
      loadCatalog(options),
      hooks.formats ?? loadFormats(options),
      loadPrices(options.prices),
    ]);
    // A worker cannot make a format that was handed over as an object.
    const threads = hooks.formats ? 1 : options.threads;
    // The cache holds no content, and cannot tell when the user's own code has changed.
    const isOwnCode = hooks.formats !== undefined || formats.some(({ module }) => module);
    const cache = isOwnCode || hooks.observe || options.showContent ? false : options.cache;
    const patterns = await Promise.all(patternsOf(questions).map(compilePattern));
    const made = { ...hooks, formats, patterns };
    return new Auditor({ ...options, threads, cache }, questions, prices, made);
  }

  private constructor(
    options: AuditOptions,
    questions: readonly Question[],
    prices: PriceList,
    {
      formats,
      patterns,
      observe,
      counter,
    }: AuditorHooks & { formats: readonly Format[]; patterns: readonly CompiledPattern[] },
  ) {
    const { without = [], showContent = false, tools = {} } = options;
    this.#options = options;
    this.#inPeriod = periodFilter(options);
    this.questions = questions;
    this.without = without;
    const labels = Object.keys(options.labels ?? {});
    const named = (name: string) => namedAmong(name, labels);
    this.judge = runJudge(questions, prices, new Set(without.flatMap(named)), labels);
    this.log = new Log({
      formats,
      observe,
      counter,
      showContent,
      tools: new Map(Object.entries(tools)),
      patterns: patterns.length > 0 ? patterns : undefined,
      labels: labels.length > 0 ? options.labels : undefined,
      withoutFields: without.filter((name) => named(name).length === 0),
    });
  }

  /** Reads a log, and refuses one with nothing to audit. */
  async read(source: LogSource): Promise<this> {
    if (typeof source === "object" && "records" in source) {
      const feed = new Feed(this.log, "records");
      let line = 0;
      // As they would be written: without `undefined`, with dates as text, and ours to change.
      for (const record of source.records)
        feed.record(JSON.parse(JSON.stringify(record)) as JsonObject, ++line);
      this.check("the records");
    } else if (this.#options.results) {
      const { SavedResults } = await import("./result-lines.ts");
      this.#saved = new SavedResults([source].flat(), this.log, this);
    } else {
      const paths = [source].flat();
      await readFiles(paths, this.log, this.#options, (files) => this.#openCache(paths, files));
      this.check(paths.length > 3 ? `${paths[0]} and ${paths.length - 1} more` : paths.join(", "));
    }
    return this;
  }

  /** The log's runs as they stand now, judged anew, one at a time. `results` is quicker. */
  *runs({ ids, inFiles, bases }: RunOptions = {}): Generator<JudgedRun> {
    // A job's results have no tables.
    if (this.#saved) return;
    const isAsked = (id: string) => this.#isAsked(id) && (ids?.has(id) ?? true);
    const cached = this.#cache?.results(bases).assemble(isAsked);
    const assembly = cached?.assembly ?? new Assembly(this.log.stores(), this.log.damage);
    const context = cached?.context ?? assembly.context();
    const { run } = this.#options;
    const asked = assembly.ids.filter(isAsked);
    for (const id of run === undefined || ids ? asked : [chooseRun(run, asked)]) {
      if (inFiles && !assembly.hasRecordsIn(id, inFiles)) continue;
      const judged = this.judge(assembly.recordingsOf(id, context), bases);
      if (this.#inPeriod(judged.result)) yield judged;
    }
    this.#cache?.facts.save();
  }

  /** The results of the log's runs, in the order of their ids. */
  *results({ bases }: Pick<RunOptions, "bases"> = {}): Generator<RunResult> {
    const cached = this.#cache?.results(bases);
    const judge = (recordings: Parameters<RunJudge>[0]) => this.judge(recordings, bases).result;
    const kept =
      this.#saved?.results(this.#isAsked, bases) ?? cached?.results(judge, this.#isAsked);
    if (!kept) {
      for (const { result } of this.runs({ bases })) yield result;
      return;
    }
    const { run } = this.#options;
    for (const result of run === undefined ? kept : chooseResult(run, [...kept])) {
      if (this.#inPeriod(result)) yield result;
    }
  }

  /** Adds up the results of the log's runs, or of some of them. `questions` may lack figures. */
  audit(results: Iterable<RunResult> = this.results(), questions = this.questions): Audit {
    const { without = [], perRun = false, run } = this.#options;
    const chosen = run === undefined ? undefined : [...results];
    const files = summariseFiles(this.log, chosen?.[0]);
    const counted = this.#counted(chosen ?? results);
    const audit = foldResults(files, counted, questions, { without, perRun });
    refuseNoRuns(audit, this.#options);
    return audit;
  }

  readonly #isAsked = (id: string): boolean => id.startsWith(this.#options.run ?? "");

  async #openCache(paths: readonly string[], files: readonly FoundFile[]) {
    const { cache = workOf(files) >= WORTH_CACHING, prices, without } = this.#options;
    if (!cache || files.some(({ size }) => size === undefined)) return undefined;
    const { openCache } = await import("./cached-results.ts");
    const priceFile = prices && readFileSync(prices, "latin1");
    this.#cache = openCache(paths, this.log, [this.questions, without, prices, priceFile]);
    return this.#cache?.facts;
  }

  *#counted(results: Iterable<RunResult>): Generator<RunResult> {
    const { onProgress } = this.#options;
    let judged = 0;
    try {
      for (const result of results) {
        yield result;
        onProgress?.({ judged: ++judged, finished: false });
      }
    } finally {
      onProgress?.({ judged, finished: true });
    }
  }

  /** Refuses a log with nothing to audit, or one that lacks a field named in `without`. */
  check(name: string): void {
    refuseEmptyLog(this.log, name, this.#options.from);
    refuseUnknownFields(this.log);
  }
}

/** Holds the catalog against a log. Throws a `UserError` if there is nothing to audit. */
export const audit = (source: LogSource, options: AuditOptions = {}): Promise<Audit> =>
  despiteCacheFaults(async () => (await (await Auditor.create(options)).read(source)).audit());
