import { type MissingReason, PENDING } from "../../../model/cell.ts";
import { LOSABLE_TABLES, type LossFacts, type ModelCallFacts } from "../../../model/facts.ts";
import { unmetered } from "../usage.ts";
import type { SegmentChain } from "./chain.ts";
import { byOrder, type RunNotes, type TranscriptNoteOf } from "./notes.ts";

// The model requests that have no `assistant` line: those that failed, and side calls.

const UNMATCHED: LossFacts = {
  cause: "absent",
  evidence: "request-attempts",
  detail: "a request cannot be matched to a response",
  tables: ["modelCalls"],
};
const BASELESS: LossFacts = {
  ...UNMATCHED,
  cause: "lost",
  detail: "a request builds on one that is not in the log",
  tables: LOSABLE_TABLES,
};
const ABANDONED: MissingReason = { cause: "interrupted", detail: "a request was given up" };

type AttemptNote = TranscriptNoteOf<"request"> | TranscriptNoteOf<"failure">;

/** What became of a request that nothing answered and no line reports as failed, if that is clear. */
function fateOf(
  order = 0,
  next: AttemptNote | undefined,
  chain: SegmentChain,
): ModelCallFacts | undefined {
  if (!next) return { outcome: order < chain.until ? ABANDONED : PENDING };
  // Only a later line of the conversation shows that its response was not simply lost.
  if (order > chain.until) return undefined;
  const sameTurn = chain.turnAt(next.value.order) === chain.turnAt(order);
  return sameTurn ? { outcome: "failed", retried: true } : { outcome: ABANDONED };
}

/** A request that builds on one which is not in the log. A fork's may build on one that it copied. */
export function baselessRequest(
  session: string,
  notes: RunNotes,
): TranscriptNoteOf<"request"> | undefined {
  const [requests, copied] = [notes.of("request", session), notes.of("copied", session)];
  if (copied.length === 0 && notes.flagged("fork", session)) return undefined;
  const ids = new Set([
    ...requests.map(({ value }) => value.id),
    ...copied.map(({ value }) => value.request),
  ]);
  return requests.find(
    ({ value: { base, side } }) => !side && base !== undefined && !ids.has(base),
  );
}

/** Adds the attempts that failed, and tells those that succeeded when they were sent. */
export function addAttempts(session: string, chain: SegmentChain, notes: RunNotes): void {
  const requests = new Map(notes.of("request", session).map(({ value }) => [value.id, value]));
  const answers = notes.of("answer", session);
  for (const note of answers) {
    const { request, response, time: endTime } = note.value;
    const sent = requests.get(request);
    if (!sent) continue;
    notes.from(note).amend("modelCalls", response, { time: sent.time, endTime, inputKept: true });
  }

  const answered = new Set(answers.map(({ value }) => value.request));
  const own = notes.of("request", session).filter(({ value }) => !value.side);
  const attempts: AttemptNote[] = [...own, ...notes.of("failure", session)].sort(byOrder);
  const unanswered = (index: number) => {
    const value = attempts[index]?.value;
    return value?.kind === "request" && !answered.has(value.id) ? value : undefined;
  };
  // A fork copies failures, but not their requests.
  const copiedUntil = notes.of("copied", session).toSorted(byOrder).at(-1)?.value.order ?? 0;
  const isUnasked = ({ value }: AttemptNote, index: number) =>
    value.kind === "failure" && (value.order ?? Infinity) > copiedUntil && !unanswered(index - 1);
  const times = attempts.flatMap(({ value }) => value.time ?? []);
  // No answer means failure only where the attempts stand in the order in which they were made, and
  // every response and every failure has found its request.
  const doubtful =
    chain.broken ||
    times.some((time, index) => time < (times[index - 1] ?? time)) ||
    notes.flagged("unreferenced", session) ||
    notes.flagged("unreadable", session) ||
    [...answered].some((id) => !requests.has(id)) ||
    attempts.some(isUnasked);
  const baseless = baselessRequest(session, notes);
  if (baseless) notes.from(baseless).lose(BASELESS);

  for (const [index, attempt] of attempts.entries()) {
    const { value } = attempt;
    const next = attempts[index + 1];
    const turn = chain.turnAt(value.order);
    if (value.kind === "failure") {
      const sent = unanswered(index - 1);
      const timing = sent && { model: sent.model, time: sent.time, endTime: value.time };
      notes.at(attempt, turn).response({ ...value.facts, ...timing });
    } else if (unanswered(index) && next?.value.kind !== "failure") {
      const fate = !doubtful && typeof turn === "string" && fateOf(value.order, next, chain);
      if (fate) notes.at(attempt, turn).response({ ...fate, model: value.model });
      else notes.from(attempt).lose(UNMATCHED);
    }
  }
}

/** Adds the calls outside the agent's loop: with their usage where it was recorded, else without. */
export function addSideCalls(chains: ReadonlyMap<string, SegmentChain>, notes: RunNotes): void {
  const [calls, compactions] = [notes.of("side-call"), notes.of("compaction")];
  // Where a time is missing, the two are paired in the order that they were written.
  const timed = [...calls, ...compactions].every(({ value }) => value.time !== undefined);
  const metered = new Set(timed ? calls.toSorted(byOrder) : calls.toReversed());
  for (const note of timed ? compactions.toSorted(byOrder) : compactions) {
    const { session, order, time = Infinity, betweenTurns } = note.value;
    const call = [...metered].findLast(
      ({ value }) =>
        (value.facts.purpose ?? "compaction") === "compaction" && (value.time ?? 0) <= time,
    );
    if (call) metered.delete(call);
    const turn = betweenTurns ? null : (chains.get(session)?.turnAt(order) ?? null);
    notes.at(note, turn).sideCall("compaction", { ...(call?.value.facts ?? unmetered({})) });
  }
  const others = [...metered];
  const isWhole = chains.get(notes.root)?.broken === false;
  for (const note of others) {
    // A call that names no purpose may belong to a compaction whose line is lost.
    if (!isWhole && note.value.facts.purpose === undefined) continue;
    const { purpose = "step", ...facts } = note.value.facts;
    notes.at(note, null).sideCall(purpose === "step" ? "other" : purpose, facts);
  }

  const asked = notes.of("request").filter(({ value }) => value.side);
  for (const note of asked.slice(others.length)) {
    notes.at(note, null).sideCall("other", unmetered({ model: note.value.model }));
  }
  for (const note of notes.of("search").slice(Math.max(asked.length, others.length))) {
    notes.at(note, null).sideCall("other", unmetered({}));
  }
  const titled = notes.flagged("titled", notes.root);
  const [first] = notes.of("segment", notes.root);
  const shown = asked.length > 0 || others.some(({ value }) => value.facts.purpose === "title");
  if (titled && first && !shown) {
    // A title is asked for at the first prompt, and its line has no time of its own.
    notes
      .from(titled)
      .at({ key: "title", time: { cause: "blind-spot" }, sequence: first.value.from, turn: null })
      .sideCall("title", unmetered({}));
  }
}
