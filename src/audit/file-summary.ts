import { MOST_CITATIONS } from "../evidence/ledger.ts";
import type { Log } from "../ingest/log.ts";
import { groupBy, listed } from "../model/collections.ts";
import { countUnknown } from "../runs/store.ts";
import type { Audit } from "./audit-schema.ts";
import type { RunResult } from "./run-result.ts";

/** What an audit says of the files, as against the runs in them. */
export type FileSummary = Omit<Audit["log"], "schemes" | "producers" | "runs" | "sessions"> &
  Pick<Audit, "warnings"> & {
    /** The files that may hold runs, and could not be looked into. */
    unseen: string[];
  };

const MOST_NAMED = 20;

/** Names the files that were not read, in a line for each cause. */
export function unreadFiles(log: Log): string[] {
  return Array.from(
    groupBy(log.sortedFiles, ({ unread }) => unread),
    ([cause, files]) => {
      const names = files.map(({ file }) => file);
      const how = files.some(({ records }) => records > 0) ? "read only in part" : "not read";
      return `${listed(names, MOST_NAMED)}: ${how}, as ${cause}`;
    },
  );
}

/** Given one run, it counts the files that hold that run. */
export function summariseFiles(log: Log, run?: Pick<RunResult, "id" | "files">): FileSummary {
  const own = run && new Set(run.files);
  const files = log.sortedFiles.filter(
    ({ file, holdsLogs }) => !holdsLogs && (own?.has(file) ?? true),
  );
  const recognised = files.filter(({ records }) => records > 0).length;
  const unknownTypes = new Map<string, number>();
  for (const facts of files.flatMap(({ formats }) => [...formats.values()])) {
    for (const [type, count] of facts.unknownTypes) countUnknown(unknownTypes, type, count);
  }
  return {
    ...(run && { run: run.id }),
    files: recognised,
    skippedFiles: files.length - recognised,
    records: files.reduce((total, { records }) => total + records, 0),
    damaged: files.reduce((total, { damage }) => total + (damage?.count ?? 0), 0),
    damagedAt: files
      .flatMap(({ file, damage }) => damage?.lines.map((line) => ({ file, line })) ?? [])
      .slice(0, MOST_CITATIONS),
    unknownTypes: Object.fromEntries([...unknownTypes].sort(([a], [b]) => (a < b ? -1 : 1))),
    unseen: files.filter(({ unseen, records }) => unseen && records === 0).map(({ file }) => file),
    warnings: [
      ...unreadFiles(log),
      ...[...log.formatsFound()].flatMap(([format, seen]) => format.warnings?.(seen) ?? []),
    ],
  };
}
