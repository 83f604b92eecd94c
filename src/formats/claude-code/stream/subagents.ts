import type { Builder } from "../../../builder/builder.ts";
import type { SessionBuilder } from "../../../builder/session-builder.ts";
import { ABSENT, type MissingReason } from "../../../model/cell.ts";
import { remembered } from "../../../model/collections.ts";
import type { ModelCallFacts } from "../../../model/facts.ts";
import type { Note } from "../../format.ts";
import { childSession } from "../line.ts";
import { MAYBE_STARTED, MISSING_CHILD_CALLS } from "../losses.ts";
import { UNMETERED, unmetered } from "../usage.ts";
import { ofKind, type StreamNote, type SubagentUpdate } from "./notes.ts";

export const UNSEEN_ATTEMPTS: MissingReason = {
  cause: "blind-spot",
  detail: "the stream leaves out some failed requests",
  fix: "Audit the session's transcript, which has every attempt.",
};

interface Child extends Omit<SubagentUpdate, "kind"> {
  first: Note<StreamNote>;
  /** The call that started its parent, unless that is the root. */
  under?: string;
  callsSeen: number;
  /** Its latest response, and the key of the latest that made a call. */
  response?: ModelCallFacts & { key: string };
  calling?: unknown;
}

/** The subagents of a run, by the id of the call that started each. */
function findChildren(notes: readonly Note<StreamNote>[]): Map<unknown, Child> {
  const children = new Map<unknown, Child>();
  for (const note of notes) {
    const { value } = note;
    const childOf = (callId: string) =>
      remembered<unknown, Child>(children, callId, () => ({ callId, first: note, callsSeen: 0 }));
    if (value.kind === "said" && value.under !== undefined) {
      const child = childOf(value.under);
      if (value.of === "response" && value.event.outputSize) child.response = value.event;
      if (value.of !== "call") continue;
      child.callsSeen++;
      child.calling = value.event.response;
    } else if (value.kind === "task" && value.callId !== undefined) {
      if (value.agentId === undefined && !children.has(value.callId)) continue;
      const child = childOf(value.callId);
      child.agentId ??= value.agentId;
      child.agentType ??= value.agentType;
      child.lastUsage ??= value.lastUsage;
      child.calls ??= value.calls;
      child.end ??= value.end;
      child.background ||= value.background;
    }
  }
  for (const { value } of ofKind(notes, "said")) {
    const child = value.of === "call" && children.get(value.event.id);
    if (child) child.under = value.under;
  }
  return children;
}

/** Tells of the run's subagents, and returns the session that lines under a call belong to. */
export function addSubagents(
  root: string,
  notes: readonly Note<StreamNote>[],
  { early, open }: { early: boolean; open: boolean },
  out: Builder<never>,
): (under: string | undefined) => SessionBuilder {
  const children = findChildren(notes);
  const sessionOf = (callId: string | undefined) =>
    out.session(callId ? childSession(root, children.get(callId)?.agentId ?? callId) : root);
  const retried = ofKind(notes, "child-retry").length > 0;

  for (const child of children.values()) {
    const { callId, response, calls } = child;
    const [session, parent] = [sessionOf(callId), sessionOf(child.under)];
    out.cite(child.first);
    session.describe({
      parent: parent === session ? root : parent.id,
      spawnCall: callId,
      background: child.background || undefined,
      agent: child.agentType,
      unseenAttempts: early || retried || child.background ? UNSEEN_ATTEMPTS : undefined,
    });
    session.at({ key: callId, time: child.first.value.time, sequence: 0 }).startTurn();
    if (calls === undefined ? !open : calls > child.callsSeen) {
      session.lose({ ...MISSING_CHILD_CALLS, fix: UNSEEN_ATTEMPTS.fix });
    } else if (calls !== undefined && response?.key === child.calling) {
      // A subagent in the foreground hands its last response to its parent, and the stream omits it.
      const omitted = unmetered({ model: response?.model, outputSize: UNMETERED });
      session.at({ key: callId, time: UNMETERED, sequence: notes.length });
      session.response({ ...omitted, ...child.lastUsage });
    }
    // A subagent's work is one turn, which is over at the latest when the stream's is.
    if (!open || child.end) session.endTurn(child.end, { time: ABSENT });
  }
  for (const note of ofKind(notes, "task")) {
    const { under, failed, callId } = note.value;
    out.cite(note);
    if (failed && !children.has(callId)) sessionOf(under).lose(MAYBE_STARTED);
  }
  return sessionOf;
}
