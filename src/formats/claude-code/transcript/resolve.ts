import type { Builder } from "../../../builder/builder.ts";
import { ABSENT, type MissingReason } from "../../../model/cell.ts";
import { groupBy } from "../../../model/collections.ts";
import type { LossFacts } from "../../../model/facts.ts";
import type { Note } from "../../format.ts";
import { MISSING_LINES, MISSING_START } from "../losses.ts";
import { trustedPart } from "../usage.ts";
import { joinSegments, type SegmentChain } from "./chain.ts";
import { byOrder, RunNotes, type TranscriptNote, type TranscriptNoteOf } from "./notes.ts";
import { addAttempts, addSideCalls, baselessRequest } from "./requests.ts";
import { linkSubagents } from "./subagents.ts";

const LOST: MissingReason = { cause: "lost" };

const UNSAID: MissingReason = {
  cause: "interrupted",
  detail: "the agent shut down, and the log does not say how its last turn ended",
};
const MISPLACED: MissingReason = {
  cause: "contradictory",
  detail: "the lines around the exit are out of order, so it may not be the last of them",
};
const UNENDED: LossFacts = {
  ...MISSING_START,
  detail: "the agent shut down in an open turn, and no totals show that nothing is missing",
};
const UNASKED: LossFacts = {
  ...MISSING_START,
  detail: "the first responses answer requests that are not in the log, as a fork's copies do",
};

interface TurnSeen {
  key: string;
  open: boolean;
}

type TurnChange = TranscriptNoteOf<"turn">["value"];

/**
 * How a turn ended. The latest response decides. Of the lines that Claude Code writes after it, the
 * first does.
 */
function endingOf(changes: readonly TurnChange[]): TurnChange | undefined {
  let ending: TurnChange | undefined;
  for (const change of changes) {
    if (change.state === "working") ending = undefined;
    else if (change.byResponse || !ending || ending.state === "over") ending = change;
  }
  return ending;
}

const wasAnswered = ({ state, byResponse }: TurnChange) =>
  byResponse || state === "working" || state === "error";

/** Tells of a session's turns, and returns them in order. */
function addTurns(id: string, chain: SegmentChain, notes: RunNotes): TurnSeen[] {
  const changes = notes
    .of("turn", id)
    .toSorted(byOrder)
    .map(({ value }) => value);
  const byTurn = groupBy(changes, ({ segment }) => chain.turnOf(segment));
  // The session is a subagent, and its parent was told that it finished.
  const reported = notes.reportsOf(id).some(({ value }) => value.report.calls !== undefined);
  // After a lost line, an end that belongs to no known turn still shows that the agent stopped
  // working.
  const last = changes.at(-1);
  const rested = last && last.state !== "working" && typeof chain.turnOf(last.segment) !== "string";
  // A line that cannot be read, or was lost with a request, may be the prompt of another turn.
  const unsure = notes.flagged("unreadable", id) ?? baselessRequest(id, notes);

  return chain.openers.flatMap((note) => {
    const { key, opens, from, time } = note.value;
    const own = byTurn.get(key) ?? [];
    if (opens !== "prompt" && !own.some(wasAnswered)) return [];
    const session = notes.from(note);
    session
      .at({ key, origin: key, time: opens ? time : LOST, sequence: from ?? ABSENT })
      .startTurn();
    const ending = endingOf(own);
    const endTime = unsure ? LOST : (ending?.time ?? ABSENT);
    if (!ending || ending.state === "working") {
      session.amend("turns", key, { closed: rested || undefined, endTime: unsure && LOST });
    } else if (ending.state !== "over") session.endTurn(ending.state, { time: endTime });
    else if (ending.byResponse)
      session.endTurn(reported ? "completed" : undefined, { time: endTime });
    // The harness closes a turn that was cut short only when the session is resumed.
    else session.endTurn("interrupted", { time: { cause: "interrupted" } });
    return { key, open: !ending };
  });
}

/** A fork copies responses without their requests, and starts from the totals of its source. */
function checkInheritance(chain: SegmentChain, notes: RunNotes): boolean {
  const { root } = notes;
  const copied = notes.of("copied", root).toSorted(byOrder).at(-1)?.value.order;
  if (copied !== undefined) {
    // Its own work begins with the first turn after the last response that it copied.
    const own = chain.openers.find(({ value }) => (value.from ?? 0) > copied);
    notes.out.session(root, { ownFrom: own?.value.from ?? Number.MAX_SAFE_INTEGER });
  }
  if (chain.headless || notes.flagged("fork", root)) return true;
  const requests = new Set(notes.of("request", root).map(({ value }) => value.id));
  const answers = notes.of("answer", root).toSorted(byOrder);
  const unasked = requests.size > 0 && answers.find(({ value }) => !requests.has(value.request));
  if (unasked && unasked === answers[0]) notes.from(unasked).lose(UNASKED);
  return Boolean(unasked);
}

/** The totals that are saved on exit cover the run if every process of it lived to save them. */
function addExit(chain: SegmentChain, turns: readonly TurnSeen[], notes: RunNotes): void {
  const inherits = checkInheritance(chain, notes);
  const last = notes
    .of("totals", notes.root)
    .toSorted((a, b) => a.value.notBefore - b.value.notBefore)
    .findLast(({ value }) => (value.order ?? value.notBefore) >= chain.until);
  if (!last) return;
  const undated = last.value.notBefore < chain.until;
  if (undated && notes.flagged("misplaced-exit", notes.root)) {
    notes.from(last).describe({ shutdown: MISPLACED });
    return;
  }
  const session = notes.from(last).describe({ shutdown: true });
  // Its process used tokens, and none of its lines is here.
  if (!inherits && last.value.since > chain.until && last.value.totals[0]) {
    session.lose(MISSING_LINES);
    return;
  }
  const beganLate = last.value.since > (chain.openers[0]?.value.from ?? 0);
  const covers =
    !inherits &&
    !turns.slice(0, -1).some(({ open }) => open) &&
    // Lost lines may have shown a kill, unless one process ran from the first line to the last.
    !(chain.broken && (undated || beganLate)) &&
    !notes.flagged("early") &&
    !notes.flagged("anonymous") &&
    !notes.flagged("unreadable", notes.root);
  const turn = turns.at(-1);
  // Only totals can show that nothing was lost between an open turn and the exit.
  if (turn?.open && !covers) session.lose(UNENDED);
  if (!covers) return;
  if (turn?.open) session.endTurn(UNSAID, { time: UNSAID, turn: turn.key });
  const [brokeOff, declined] = [notes.flagged("broken-stream"), notes.flagged("declined")];
  for (const [index, total] of last.value.totals.entries()) {
    session.total(`${index}`, { ...trustedPart(total, brokeOff, declined), undated });
  }
}

/** Adds what only all the files of a run can tell. Notes are grouped by the id of its root. */
export function resolveRun(
  kept: readonly Note<TranscriptNote>[],
  out: Builder<never>,
  root: string,
): void {
  const notes = new RunNotes(root, kept, out);
  const chains = new Map<string, SegmentChain>();
  for (const session of notes.sessions) {
    const chain = joinSegments(session, notes);
    chains.set(session, chain);
    const turns = addTurns(session, chain, notes);
    for (const note of notes.of("stray", session)) {
      const { table, id, segment } = note.value;
      notes.from(note).amend(table, id, { turn: chain.turnOf(segment) });
    }
    addAttempts(session, chain, notes);
    if (session === root) addExit(chain, turns, notes);
  }
  // Side calls or totals show that there was a conversation, though no line of it is left.
  const sign = notes.of("side-call")[0] ?? notes.of("totals").find(({ value }) => value.totals[0]);
  if (sign && !notes.sessions.has(root)) notes.from(sign).lose(MISSING_START);
  addSideCalls(chains, notes);
  linkSubagents(chains, notes);

  const saved = new Map(notes.of("saved").map(({ value }) => [value.id, value.result]));
  for (const note of notes.of("preview")) {
    const result = saved.get(note.value.name);
    if (result !== undefined) notes.from(note).amend("toolResults", note.value.id, { result });
  }
}
