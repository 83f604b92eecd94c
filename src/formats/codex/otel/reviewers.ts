import type { Builder } from "../../../builder/builder.ts";
import type { Note } from "../../../builder/sink.ts";
import { NO_PARENT } from "../../../model/cell.ts";
import { groupBy, unique } from "../../../model/collections.ts";
import type { LossFacts } from "../../../model/facts.ts";
import { mintedAt } from "../header.ts";
import type { ExportNote } from "./events.ts";
import { FIXES } from "./scheme.ts";

// Codex starts a thread of its own for a `/review`, and one that judges requests for approval. No log
// event names such a reviewer's parent. A span of the parent does, if traces are exported.

const UNLINKED_CHILD: LossFacts = {
  cause: "blind-spot",
  evidence: "parent-link",
  detail: "a reviewer ran, and the export does not say for which thread",
  fix: FIXES.traces,
  tables: ["sessions"],
};

/** A thread that starts later than this after its id was made is one that a user resumed. */
const STARTING_MS = 60_000;
const DAY_MS = 24 * 3_600_000;

/** A thread as it was on one machine and day. It is still counted on the day after its last event. */
export interface ThreadDay {
  thread: string;
  day: string;
  started: number;
  /** A user opened it. */
  opened: boolean;
  /** Its spans that waited for a reviewer. */
  reviews: { trace?: string; since: number; end: number }[];
  /** Its start and its prompts, unless a user or a spawn began it. */
  tasks: { trace?: string; time: number }[];
  /** If it called no tool, the one sign of a reviewer is that it never asks for approval. */
  isReviewer?: "surely" | "maybe";
}

function reviewerSign(own: readonly ExportNote[]): ThreadDay["isReviewer"] {
  const role = own.find((note) => note.role)?.role;
  if (role) return role === "reviewer" ? "surely" : undefined;
  // With traces, the review's span comes with that of the reviewer's turn.
  if (own.some(({ kind }) => kind === "turn")) return undefined;
  const isNew = ({ thread, time }: ExportNote) => time - (mintedAt(thread) ?? time) < STARTING_MS;
  return own.some((note) => note.kind === "start" && note.neverAsks && isNew(note))
    ? "maybe"
    : undefined;
}

export function daysOf(notes: readonly Note<ExportNote>[], thread: string): ThreadDay[] {
  const own = notes.map(({ value }) => value).filter((note) => note.thread === thread);
  const machine = own.find((note) => note.machine)?.machine;
  const dayOf = (time: number) => `${machine} day ${Math.floor(time / DAY_MS)}`;
  const opened = own.some(({ kind }) => kind === "opened");
  const isUnexplained = !opened && own.every(({ kind }) => kind !== "task");
  const about = {
    thread,
    opened,
    started: own.reduce((least, { time }) => Math.min(least, time), Infinity),
    isReviewer: isUnexplained ? reviewerSign(own) : undefined,
  };
  const reviews = own.flatMap((note) =>
    note.kind === "review" ? { trace: note.trace, since: note.time, end: note.end } : [],
  );
  const tasks = own
    .filter(({ kind }) => isUnexplained && (kind === "start" || kind === "prompt"))
    .map(({ trace, time }) => ({ trace, time }));
  const days = unique(own.flatMap(({ time }) => [dayOf(time), dayOf(time + DAY_MS)]));
  return isIdleReviewer(own) ? [] : days.map((day) => ({ ...about, day, reviews, tasks }));
}

/** Codex starts the judge of approvals ahead of need. Until it is asked, it has done nothing. */
export const isIdleReviewer = (own: readonly ExportNote[]): boolean =>
  own.every((note) => note.kind === "start" && note.neverAsks);

const waitedFor = ({ reviews }: ThreadDay, { tasks }: ThreadDay) =>
  reviews.some(({ trace, since, end }) =>
    tasks.some(
      ({ trace: own, time }) => own && own === trace && time >= Math.floor(since) && time <= end,
    ),
  );

/** Each reviewer with the thread that waited for it, or else with all that may have. */
export function* reviewersAmong(days: readonly ThreadDay[]) {
  for (const threads of groupBy(days, ({ day }) => day).values()) {
    const waiting = threads.filter(({ reviews }) => reviews.length > 0);
    for (const child of threads) {
      const { thread, started, isReviewer } = child;
      const parent = waiting.find((other) => other !== child && waitedFor(other, child));
      if (parent) yield { thread, parents: [parent.thread], isCertain: true };
      if (parent || !isReviewer) continue;
      const earlier = threads.filter((other) => other !== child && other.started <= started);
      // In a release that does not log the opening of a thread, its lack is no sign.
      if (isReviewer === "surely" || earlier.some(({ opened }) => opened)) {
        yield { thread, parents: earlier.map((other) => other.thread), isCertain: false };
      }
    }
  }
}

export function linkReviewers(days: readonly ThreadDay[], out: Builder<never>): void {
  const reviewers = [...reviewersAmong(days)];
  const linked = new Set(reviewers.flatMap(({ thread, isCertain }) => (isCertain ? thread : [])));
  for (const { thread, parents, isCertain } of reviewers) {
    if (isCertain) out.session(thread, { parent: parents[0], spawnCall: null });
    if (linked.has(thread)) continue;
    out.session(thread, { parent: NO_PARENT });
    for (const parent of parents) out.session(parent).lose(UNLINKED_CHILD);
  }
}
