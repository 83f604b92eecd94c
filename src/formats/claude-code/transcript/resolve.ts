import type { Note, Output } from "../../format.ts";
import { MISSING_START } from "../losses.ts";
import { withoutGuesses } from "../usage.ts";
import { addAttempts } from "./attempts.ts";
import { type Chain, joinStretches } from "./chain.ts";
import { byOrder, type Kept, RunNotes } from "./notes.ts";
import { addSideCalls } from "./side-calls.ts";
import { linkSubagents } from "./subagents.ts";
import { addTurns, placeStrays } from "./turns.ts";

/** A fork copies responses without their requests, and starts from the totals of its origin. */
function mayHaveInherited(root: string, chain: Chain, notes: RunNotes): boolean {
  const requests = new Set(notes.of("request", root).map(({ value }) => value.id));
  const copied =
    requests.size > 0 && notes.of("answer", root).some(({ value }) => !requests.has(value.request));
  return copied || chain.headless || notes.marked("fork", root) !== undefined;
}

/** The totals that are saved on exit cover the run if every process of it lived to save them. */
function addExit(root: string, chain: Chain, whole: boolean, notes: RunNotes, out: Output<never>) {
  const last = notes
    .of("totals", root)
    .toSorted((a, b) => a.value.notBefore - b.value.notBefore)
    .findLast(({ value }) => (value.after ?? -1) >= chain.until);
  if (!last) return;
  out.cite(last);
  out.session(root, { shutdown: true });
  const undated = last.value.notBefore < chain.until;
  // Lost lines may have shown a kill, unless one process ran from the first line to the last.
  if (
    !whole ||
    (chain.broken && undated) ||
    notes.marked("early") ||
    notes.marked("anonymous") ||
    notes.marked("unreadable", root) ||
    mayHaveInherited(root, chain, notes)
  )
    return;
  const guessed = notes.marked("broken-stream");
  for (const [index, total] of last.value.totals.entries()) {
    const told = guessed ? withoutGuesses(total) : total;
    out.add("totals", root, String(index), { ...told, undated });
  }
}

/** A fork's own work begins with the first turn after the last response that it copied. */
function markInherited(root: string, chain: Chain, notes: RunNotes, out: Output<never>): void {
  const copied = notes.of("copied", root).toSorted(byOrder).at(-1)?.value.order;
  if (copied === undefined) return;
  const own = chain.openers.find(({ value }) => (value.from ?? 0) > copied);
  out.session(root, { ownFrom: own?.value.from ?? chain.until + 1 });
}

/** Side calls or totals show that there was a conversation, though no line of it is left. */
function doubtAbsentTranscript(root: string, notes: RunNotes, out: Output<never>): void {
  const spent = notes.of("totals").find(({ value }) => value.totals.length > 0);
  const sign = notes.of("side-call")[0] ?? spent;
  if (!sign || notes.sessions.has(root)) return;
  out.cite(sign);
  out.add("losses", root, "transcript", { ...MISSING_START });
}

function addSavedOutputs(notes: RunNotes, out: Output<never>): void {
  const saved = new Map(notes.of("saved").map(({ value }) => [value.name, value.result]));
  for (const note of notes.of("preview")) {
    const { session, name, key } = note.value;
    out.cite(note);
    if (saved.has(name)) out.add("toolResults", session, key, { result: saved.get(name) });
  }
}

/** Adds what only all the files of a run can tell. Notes are grouped by the id of its root. */
export function resolveRun(kept: readonly Note<Kept>[], out: Output<never>, root: string): void {
  const notes = new RunNotes(kept);
  const chains = new Map<string, Chain>();
  for (const session of notes.sessions) {
    const chain = joinStretches(session, notes.of("stretch", session), out);
    chains.set(session, chain);
    const allEnded = addTurns(session, chain, notes, out);
    placeStrays(session, chain, notes, out);
    addAttempts(session, chain, notes, out);
    if (session !== root) continue;
    addExit(root, chain, allEnded, notes, out);
    markInherited(root, chain, notes, out);
  }
  doubtAbsentTranscript(root, notes, out);
  addSideCalls(root, chains, notes, out);
  linkSubagents(root, notes, out);
  addSavedOutputs(notes, out);
}
