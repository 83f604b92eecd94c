import type { Hole } from "../../../model/cell.ts";
import { LOSABLE_TABLES, type LossFacts } from "../../../model/facts.ts";
import type { Note, Output } from "../../format.ts";
import type { Event } from "../events.ts";
import { type Asides, notesOf } from "./history.ts";

const UNDATED: Hole = {
  cause: "absent",
  detail: "a shutdown has no time, so it may be an old one",
};
const NO_EVENTS: LossFacts = {
  cause: "lost",
  detail: "a session has operational records and no events",
  tables: LOSABLE_TABLES,
};

/** An export's operational records have no `seq`, so their times place them. */
export function describeOperations(
  id: string,
  own: readonly Note<Event>[],
  asides: Asides,
  out: Output<never>,
): void {
  const events = own.map(({ value }) => value);
  const lastTime = events.findLast(({ kind }) => kind !== "other")?.time ?? 0;
  // A session that was resumed has a shutdown for each earlier life, too.
  const shutdown = notesOf(asides, "shutdown").find(
    ({ value }) => (value.time ?? lastTime) >= lastTime,
  );
  if (shutdown) {
    out.cite(shutdown);
    out.session(id, { shutdown: shutdown.value.time === undefined ? UNDATED : true });
  }
  if (events.length === 0) out.add("losses", id, "no events", { ...NO_EVENTS });

  for (const [index, note] of notesOf(asides, "agent-error").entries()) {
    const { time, turn, error } = note.value;
    const ofTurn = turn === undefined ? [] : events.filter((event) => event.turn === turn);
    const end = ofTurn.find(({ kind }) => kind === "turn-end")?.time ?? Number.POSITIVE_INFINITY;
    const inTurn = ofTurn.length > 0 && (time ?? 0) <= end;
    const order = events.findLast((event) => Number(event.time) <= Number(time))?.seq;
    out.cite(note);
    out.add("errors", id, String(index), { order, time, error, turn: inTurn ? turn : null });
  }
}
