import { LOSABLE_TABLES } from "../../../model/facts.ts";
import type { Note, Output } from "../../format.ts";
import type { Kept } from "../events.ts";
import { describeChildren, lineageOf } from "./family.ts";
import { type Asides, type History, historyOf, notesOf, sortOut } from "./history.ts";
import { describeOperations } from "./operations.ts";
import { Replay } from "./replay.ts";
import { Rows } from "./rows.ts";
import { Sequence } from "./sequence.ts";

function replayEvents(history: History, asides: Asides, rows: Rows): void {
  const { header, inherited, own, firstOwn } = history;
  const readings = notesOf(asides, "reading").map(({ value }) => value);
  const replay = new Replay(rows, new Map(readings.map(({ after, reading }) => [after, reading])));
  const sequence = new Sequence(rows, header.value, firstOwn);

  if (header.value.piece && header.value.createdAt === undefined && !own[0]?.value.unnumbered) {
    rows.lose({
      cause: "lost",
      detail: "the session's header is missing",
      tables:
        firstOwn > 0 || own.some(({ value }) => value.kind === "descriptor") ? LOSABLE_TABLES : [],
    });
  }
  const copied = inherited.reduce((sum, { value }) => sum + (value.length ?? 1), 0);
  if (copied < firstOwn) replay.context.lacksInherited(header.value.exported === true);
  for (const note of inherited) {
    rows.moveTo(note);
    replay.inherit(note.value);
  }
  for (const note of own) {
    rows.moveTo(note);
    sequence.follow(note.value);
    replay.play(note.value);
  }
  sequence.finish();
  replay.finish();
}

/** Turns all that was kept of one session, in whatever order it came, into rows. */
export function resolve(notes: readonly Note<Kept>[], out: Output<never>, id: string): void {
  const { events, asides } = sortOut(notes);
  const history = historyOf(events, asides);
  describeChildren(id, history ?? { own: [] }, asides, out);
  if (!history) return;

  const { release, cwd, agent, anonymous, piece } = history.header.value;
  const facts = { version: release, cwd, agent, anonymous, piece, metered: true } as const;
  out.cite(history.header);
  out.session(id, { ...facts, ...lineageOf(history, asides) });
  const first = history.inherited[0] ?? history.own[0];
  if (first) replayEvents(history, asides, new Rows(id, out, first));
  if (history.header.value.exported) describeOperations(id, history.own, asides, out);
}
