import type { Builder } from "../../../builder/builder.ts";
import type { Note } from "../../../builder/sink.ts";
import { NO_PARENT } from "../../../model/cell.ts";
import type { LossFacts } from "../../../model/facts.ts";
import type { ExportNote } from "./events.ts";
import { ExportReplay } from "./replay.ts";

type Notes = readonly Note<ExportNote>[];

const inTime = ({ value: a }: Note<ExportNote>, { value: b }: Note<ExportNote>) =>
  a.time - b.time || (a.observed ?? 0) - (b.observed ?? 0);

/** A thread that starts during a review, and in its trace, is the reviewer. */
export function linkReviewers(notes: Notes, out: Builder<never>): void {
  for (const { value: review } of notes) {
    if (review.kind !== "turn") continue;
    for (const note of notes) {
      const { kind, thread, time } = note.value;
      if (kind !== "start" || time < Math.floor(review.since ?? 0) || time > review.end) continue;
      out.cite(note);
      if (thread !== review.thread) out.session(thread, { parent: review.thread, spawnCall: null });
    }
  }
}

/** `losses` are those that any thread of the export may have had. */
export function resolveThread(
  id: string,
  notes: Notes,
  losses: LossFacts[],
  out: Builder<never>,
): void {
  const own = notes.filter(({ value }) => value.thread === id).sort(inTime);
  const spawns = notes.map(({ value }) => value).filter(({ thread }) => thread !== id);
  if (!notes[0] || own.length === 0) return;
  out.cite(notes[0]);
  const session = out.session(id);
  for (const { value } of own) {
    if (value.kind === "task") session.describe({ parent: value.parent });
  }
  if (own.some(({ value }) => value.isSubagent)) session.describe({ parent: NO_PARENT });
  for (const loss of losses) session.lose(loss);
  new ExportReplay(session, own, spawns, out).run();
}
