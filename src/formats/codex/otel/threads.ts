import type { Builder } from "../../../builder/builder.ts";
import type { Note } from "../../../builder/sink.ts";
import { NO_PARENT } from "../../../model/cell.ts";
import { groupBy } from "../../../model/collections.ts";
import { LOSABLE_TABLES, type LossFacts } from "../../../model/facts.ts";
import type { Relation } from "../../format.ts";
import { ProcessNumbers, type Stretch } from "../../processes.ts";
import type { ExportNote } from "./events.ts";
import { ExportReplay } from "./replay.ts";
import {
  daysOf,
  isIdleReviewer,
  linkReviewers,
  reviewersAmong,
  type ThreadDay,
} from "./reviewers.ts";

type Notes = readonly Note<ExportNote>[];

/** Any thread may have lost such an event, so the reader tells that it `saw` one. */
export const UNPLACED: LossFacts = {
  cause: "absent",
  detail: "an event has no name, no thread or no time",
  tables: LOSABLE_TABLES,
};

/** One process numbers the results of all its threads. */
const RESULT_NUMBERS = new ProcessNumbers<ExportNote>(
  1,
  ({ sequence: number, end: time, machine }) => (number ? { number, time, machine } : undefined),
);

/** Threads are related if one process numbered their results, or if one may be the other's reviewer. */
export const RELATED_THREADS: Relation<ExportNote, Stretch | ThreadDay> = {
  candidatesOf: (notes, thread) => [
    ...RESULT_NUMBERS.candidatesOf(notes, thread),
    ...daysOf(notes, thread).map((candidate) => ({ candidate, buckets: [candidate.day] })),
  ],
  sets: (candidates) => [
    ...RESULT_NUMBERS.sets(candidates.filter((one) => "first" in one)),
    ...Array.from(
      reviewersAmong(candidates.filter((one) => "day" in one)),
      ({ thread, parents }) => [thread, ...parents],
    ),
  ],
};

const inTime = ({ value: a }: Note<ExportNote>, { value: b }: Note<ExportNote>) =>
  a.time - b.time || (a.observed ?? 0) - (b.observed ?? 0);

function resolveThread(id: string, notes: Notes, out: Builder<never>, isUnsure: boolean): void {
  const own = notes.filter(({ value }) => value.thread === id).sort(inTime);
  const spawns = notes.map(({ value }) => value).filter(({ thread }) => thread !== id);
  if (!notes[0] || isIdleReviewer(own.map(({ value }) => value))) return;
  out.cite(notes[0]);
  const session = out.session(id);
  for (const { value } of own) {
    if (value.kind === "task") session.describe({ parent: value.parent });
  }
  if (own.some(({ value }) => (value.role ?? "root") !== "root"))
    session.describe({ parent: NO_PARENT });
  if (isUnsure) session.lose(UNPLACED);
  new ExportReplay(session, own, spawns, out).run();
}

export function resolveThreads(
  notes: Notes,
  out: Builder<never>,
  group: string,
  seen: ReadonlySet<string>,
): void {
  const threads = groupBy(notes, (note) => note.group ?? group);
  for (const [id, own] of threads) resolveThread(id, own, out, seen.has(UNPLACED.detail));
  linkReviewers(
    [...threads].flatMap(([id, own]) => daysOf(own, id)),
    out,
  );
  RESULT_NUMBERS.number(threads, out, ({ thread }) => thread);
}
