import { setImmediate } from "node:timers/promises";
import { type FoundFile, findFiles } from "../input/files.ts";
import type { Log } from "./log.ts";
import { SharedCounters } from "./threads/counters.ts";
import { shareOut } from "./threads/shares.ts";
import { TaskReader } from "./threads/task-reader.ts";
import { WorkerPool } from "./threads/worker-pool.ts";

interface BytesRead {
  /** Bytes as they lie in the files, compressed or not. */
  done: number;
  /** Unknown while a pipe is read. */
  total: number | undefined;
}

/** A log is read, and then its runs are judged. Each stage ends with a `finished` report, however it ends. */
export type Progress = (BytesRead | { judged: number }) & { finished: boolean };

export interface ReadFilesOptions {
  /** How many threads read. By default, as many as the size of the input pays for. */
  threads?: number;
  onProgress?: (progress: Progress) => void;
}

/** Facts that were kept from an earlier reading. */
export interface FileMemory {
  /** Puts a file's facts in the log if it has not changed, and says whether it did. */
  restore(path: string, stamp: string): boolean;
  /** The other files have been read. */
  keep(): void;
}

/** How long the main thread reads before it lets messages, timers and signals through. */
const TURN_MS = 50;

/** Reads files, folders, globs and `-` into a log. */
export async function readFiles(
  paths: readonly string[],
  log: Log,
  { threads, onProgress }: ReadFilesOptions = {},
  memoryFor?: (files: readonly FoundFile[]) => Promise<FileMemory | undefined>,
): Promise<void> {
  const found = findFiles(paths);
  for (const path of found.others) log.factsOf(path);
  const pipes = found.files.filter(({ size }) => size === undefined);
  const memory = await memoryFor?.(found.files);
  const files = found.files.filter(
    ({ path, stamp }) => stamp !== undefined && !memory?.restore(path, stamp),
  );
  const total = pipes.length > 0 ? undefined : files.reduce((sum, { size = 0 }) => sum + size, 0);

  const { counter, showContent, tools, patterns, labels, withoutFields } = log.options;
  const { tasks, workers } = await shareOut(files, log.options, threads);
  const counters = SharedCounters.forTasks(tasks.length);
  const setup = {
    formats: log.options.formats.map(({ id, module, recipe }) => ({ id, module, recipe })),
    showContent,
    tools,
    patterns: patterns?.map(({ part, source }) => ({ part, source })),
    labels,
    withoutFields,
    counting: counter !== undefined,
    tasks,
    counters: counters.cells,
  };
  const pool = new WorkerPool(log, workers, setup);

  const report = (finished = false) => onProgress?.({ done: counters.bytesRead, total, finished });
  let turnEnds = Date.now() + TURN_MS;
  const endTurn = async () => {
    await setImmediate();
    pool.check();
    turnEnds = Date.now() + TURN_MS;
  };
  const reader = new TaskReader(log, counters, () => {
    log.packIfFull();
    return Date.now() < turnEnds ? undefined : endTurn();
  });

  const ticker = setInterval(report, TURN_MS);
  try {
    report();
    for (const pipe of pipes) await reader.readFile(pipe);
    await reader.readAll(tasks);
    await pool.finish();
    memory?.keep();
    // With no record at all, the refusal of the whole log says the same.
    for (const { path, named } of log.records > 0 ? found.files : []) {
      const facts = log.factsOf(path);
      if (named && facts.records === 0 && !facts.holdsLogs)
        facts.unread ??= "no format recognises a record there";
    }
  } finally {
    clearInterval(ticker);
    pool.dismiss();
    report(true);
  }
}
