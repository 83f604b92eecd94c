import type { Builder } from "../../../builder/builder.ts";
import type { Note } from "../../../builder/sink.ts";
import { asId } from "../../../builder/values.ts";
import type { MissingReason } from "../../../model/cell.ts";
import type { LossFacts, SessionFacts } from "../../../model/facts.ts";
import type { DshEvent, DshNote } from "../events.ts";
import { notesOf, type SessionHistory } from "./history.ts";

const NO_PARENT: MissingReason = {
  cause: "absent",
  detail: "a subagent's log does not name its parent",
};
const NO_HEADER: MissingReason = { cause: "lost", detail: "the start of the session is missing" };
const UNLINKED: MissingReason = {
  cause: "blind-spot",
  detail: "a foreground subagent and the call that started it do not name each other",
};

const OTHER_CHILD: LossFacts = {
  cause: "lost",
  evidence: "child-sessions",
  detail: "a subagent began after its parent's log ends, and the task of a call is in no other",
  tables: ["sessions"],
};

/** A session with a parent is either a subagent or a user's fork, which always inherits. */
export function lineageOf({ header, own, firstOwn, others }: SessionHistory): SessionFacts {
  const { parent, isSubagent, seedLength, isSeeded } = header.value;
  const headless = header.value.piece && (own[0]?.value.seq ?? 0) > 0;
  if (headless && parent === undefined) return { parent: NO_HEADER };
  const inherits = isSeeded || seedLength !== undefined || firstOwn > 0;
  // Only the result of a call in the background names its subagent.
  const background =
    notesOf(others, "started-by").some(({ value }) => value.parent === (parent ?? value.parent)) ||
    undefined;
  const isChild =
    isSubagent ??
    (own.some(({ value }) => value.kind === "descriptor") ||
      background ||
      (parent !== undefined && !inherits));
  return isChild ? { parent: parent ?? NO_PARENT, background } : { forkOf: parent };
}

/**
 * Foreground subagents are matched to calls only by number. One that began after the parent's log
 * ends has lost its call, and so could hide that another call's subagent is absent.
 */
function doubtStandIns(
  id: string,
  own: SessionHistory["own"],
  others: readonly Note<DshNote>[],
  out: Builder<never>,
): void {
  const prompts = notesOf(others, "child-prompt").map(({ value }) => value);
  const end = own.at(-1)?.value.time ?? Infinity;
  const late = prompts.filter(({ began = 0 }) => began > end);
  if (late.length === 0) return;

  const calls = own.filter((note): note is Note<DshEvent<"call">> => note.value.kind === "call");
  const handedOut = new Set(calls.map(({ value }) => value.task));
  const called = new Set(prompts.flatMap(({ child, task }) => (handedOut.has(task) ? child : [])));
  const inBackground = new Set<unknown>();
  for (const { value } of own) {
    if (value.kind !== "result" || typeof value.child !== "string") continue;
    called.add(value.child);
    inBackground.add(value.callId);
  }
  if (late.every(({ child }) => called.has(child))) return;

  const taken = new Set(prompts.map(({ task }) => task));
  const untaken = calls.find(
    ({ value }) =>
      value.task !== undefined && !taken.has(value.task) && !inBackground.has(value.facts.id),
  );
  if (!untaken) return;
  out.cite(untaken);
  out.session(id).lose(OTHER_CHILD);
}

/** Announces the children that a session names, and hints at the calls behind those it does not. */
export function describeChildren(
  id: string,
  own: SessionHistory["own"],
  others: readonly Note<DshNote>[],
  out: Builder<never>,
): void {
  doubtStandIns(id, own, others, out);
  const callsByTask = new Map<number, string | undefined>();
  for (const { value } of own) {
    if (value.kind !== "call" || value.task === undefined) continue;
    callsByTask.set(value.task, callsByTask.has(value.task) ? undefined : asId(value.facts.id));
  }
  const children = new Map<string, Note<string | undefined>>();
  for (const note of notesOf(others, "child-prompt")) {
    const { child, task } = note.value;
    children.set(child, { ...note, value: callsByTask.get(task) ?? children.get(child)?.value });
  }
  for (const [child, note] of children) {
    out.cite(note);
    out.session(child, {
      spawnCall: { ...UNLINKED, hint: note.value },
    });
  }
  for (const note of own) {
    const child = note.value.kind === "child" ? note.value.id : undefined;
    if (child === undefined || child === id || children.has(child)) continue;
    out.cite(note);
    out.session(child, { parent: id });
  }
}
