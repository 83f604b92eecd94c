import type { Builder } from "../../../builder/builder.ts";
import { isPlaceholder } from "../../../builder/marks.ts";
import { asId, name, object, time } from "../../../builder/values.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import type { JsonObject } from "../../../input/json.ts";
import { textOf } from "../../../input/text.ts";
import type { LossFacts } from "../../../model/facts.ts";
import { words } from "../../declare.ts";
import { childSession } from "../line.ts";
import { UNPLACED_CHILD_LINE, UNREADABLE_MESSAGE } from "../losses.ts";
import { isBefore, isRelease, SAVES_TOTALS, UNKNOWN_PRODUCER } from "../producer.ts";
import { isHuman, kindOfUserLine, type UserKind } from "../user-message.ts";
import { readAssistantLine, readUserLine } from "./conversation.ts";
import { SessionCursor } from "./cursor.ts";
import { readAttachment, readRequest, readSystemLine, readTotals } from "./events.ts";
import type { TranscriptNote } from "./notes.ts";
import { EARLY, UNSEEN_ATTEMPTS } from "./schemes.ts";
import { idsInPath, SIDE_CALLS, sideCallReader } from "./side-files.ts";

export const CONVERSATION = new Set<unknown>(words("user assistant system progress attachment"));

/** Lines that say nothing of what the agent did. */
export const BOOKKEEPING = new Set<unknown>(
  words(`
    agent-color agent-name agent-setting api-request-blob api-request-route api-request-shape
    atis-latch attribution-snapshot bridge-session call-started content-replacement continued-in
    custom-title file-history-delta file-history-snapshot frame-link last-prompt mode
    permission-mode pr-link queue-operation summary tag tools-used worktree-state
  `),
);

/** A file may hold any number of sessions. One that is forgotten just begins a new segment. */
const MOST_CURSORS = 64;
const LOGS_RETRIES = [2];

const UNLINKED: LossFacts = {
  cause: "never",
  detail: "a line does not name the one before it, so a lost line would not show",
  tables: [],
};

const LONGEST_MASK = 40;

function kindOf(record: JsonObject): UserKind | undefined {
  if (record.type !== "user") return undefined;
  const injected = record.isMeta === true || record.isCompactSummary === true;
  const sent = isHuman(record.origin) ? "prompt" : "cue";
  return kindOfUserLine(object(record.message).content, injected ? "context" : sent);
}

/** Whether a line is the first of a file as Claude Code wrote it, so that nothing before it matters. */
export const opensFile = (record: JsonObject): boolean =>
  record.parentUuid === null &&
  record.type !== "system" &&
  record.type !== "assistant" &&
  record.isCompactSummary !== true &&
  kindOf(record) !== "results" &&
  (record.isSidechain !== true || record.agentId !== undefined);

/** Records the release that wrote a line, and with it what the session can be asked. */
function noteRelease(record: JsonObject, cursor: SessionCursor): void {
  // Qwen Code 1.0 writes these lines too, under a release number that Claude Code once had.
  const isBorrowed = (record.requestSetId ?? record.responseGroupId) !== undefined;
  if (record.version === cursor.version && (cursor.foreign || !isBorrowed)) return;
  cursor.version = record.version;
  const version = name(record.version);
  const early = isBefore(version, SAVES_TOTALS);
  const blind = early && (cursor.isChild || isBefore(version, LOGS_RETRIES));
  if (early) cursor.flag("early");
  cursor.foreign = isBorrowed || (version !== undefined && !isRelease(version));
  cursor.session.describe({
    scheme: early ? EARLY.id : undefined,
    producer: cursor.foreign ? UNKNOWN_PRODUCER : undefined,
    version,
    cwd: name(record.cwd),
    unseenAttempts: blind ? UNSEEN_ATTEMPTS : undefined,
  });
}

/**
 * Reads the lines of one transcript file, or of any part of one, each with its session's cursor.
 */
export class TranscriptReader {
  readonly #out: Builder<TranscriptNote>;
  readonly #byPath: ReturnType<typeof idsInPath>;
  readonly #cursors = new Map<string, SessionCursor>();
  readonly #readSideCall = sideCallReader();
  #root: SessionCursor | undefined;

  constructor(out: Builder<TranscriptNote>) {
    this.#out = out;
    this.#byPath = idsInPath(out.file);
  }

  read(record: JsonObject): void {
    const { type } = record;
    if (record.agentId === SIDE_CALLS || this.#out.file.endsWith(".record")) {
      this.#readSideCall(record, this.#rootOf(record));
    } else if (CONVERSATION.has(type)) this.#readLinked(record);
    else if (type === "cost-state") readTotals(record, this.#rootOf(record));
    else if (type === "ai-title") this.#rootOf(record).flag("titled");
    else if (type === "api-request") {
      const cursor = this.#cursorOf(record);
      if (cursor) readRequest(record, cursor);
    } else if (type === "last-prompt") {
      const leaf = asId(record.leafUuid);
      if (leaf && !this.#root?.holds(leaf)) this.#rootOf(record).note({ kind: "leaf" }, leaf);
    } else if (!BOOKKEEPING.has(type)) {
      this.#cursorOf(record)?.session.unknownRecord(type, record);
      if (record.parentUuid !== undefined) this.#readLinked(record);
    }
  }

  #readLinked(record: JsonObject): void {
    const cursor = this.#cursorOf(record);
    if (!cursor) return;
    noteRelease(record, cursor);
    const { type } = record;
    // An emptied or masked line that comes where a result is due is no prompt.
    const text = type === "user" ? textOf(object(record.message).content) : undefined;
    const emptied = text && (text.size === 0 || isPlaceholder(text.head(LONGEST_MASK)));
    const mayBeResult = cursor.mayAwaitResult || record.toolUseResult !== undefined;
    const kind = emptied && mayBeResult ? "unreadable" : kindOf(record);
    const now = time(record.timestamp);
    const lastCompacted = asId(record.logicalParentUuid);
    const lostParent = lastCompacted !== undefined && !cursor.holds(lastCompacted);
    const replayed = (now ?? Infinity) < (cursor.time ?? 0);
    const mayDangle = lostParent && cursor.segment !== undefined && now !== undefined;
    if (lostParent) cursor.flag("unreferenced");
    const isNew = cursor.advance({
      id: asId(record.uuid) ?? `${fingerprint([record.timestamp, record.message, record.data])}`,
      time: now,
      parent: mayDangle ? lastCompacted : this.#parentOf(record, cursor),
      mayDangle,
      opens: kind === "prompt" || kind === "cue" ? kind : undefined,
      isResponse: type === "assistant",
    });
    if (!isNew) return;

    if (kind) readUserLine(record, kind, cursor);
    else if (type === "assistant") readAssistantLine(record, cursor);
    else if (type === "progress") this.#readProgress(record, cursor);
    else if (type === "system") readSystemLine(record, cursor, lostParent && !replayed);
    else if (type === "attachment") readAttachment(record, cursor);
    else if ((record.message ?? record.data ?? record.subtype) !== undefined) {
      cursor.lose(UNREADABLE_MESSAGE);
    }
  }

  /** The line that must be in the log if nothing was lost before this one. */
  #parentOf(record: JsonObject, cursor: SessionCursor): string | undefined {
    const parent = asId(record.parentUuid);
    if (parent === undefined && record.parentUuid !== null) cursor.lose(UNLINKED);
    // Around a compaction or a restart, lines name others that were only ever in memory.
    const restarted = object(record.data).hookEvent === "SessionStart";
    if (cursor.segment) return restarted ? undefined : parent;

    const before = parent ?? asId(record.logicalParentUuid);
    if (before === undefined || cursor.isChild) return parent;
    if (!this.#holderOf(before, (other) => !other.isChild)) return before;
    cursor.flag("fork");
    return undefined;
  }

  /** For a while, a parent's lines relayed the calls and results of its subagents. */
  #readProgress(record: JsonObject, cursor: SessionCursor): void {
    const data = object(record.data);
    if (data.hookEvent === "Stop") cursor.turnIs("completed");
    const inner = object(data.message);
    if (inner.message === undefined) return;
    const callId = asId(record.parentToolUseID);
    const agentId = asId(data.agentId) ?? callId;
    const kind = kindOf(inner);
    if (agentId === undefined || (!kind && inner.type !== "assistant")) {
      cursor.lose(UNREADABLE_MESSAGE);
      return;
    }
    const child = this.#cursor(cursor.root, agentId);
    noteRelease(record, child);
    if (child.id === "" || kind === "prompt") {
      child.note({ kind: "relayed", parent: cursor.session.id, callId }, `${callId}`);
    }
    child.relay(asId(inner.uuid) ?? cursor.id, time(inner.timestamp) ?? cursor.time, cursor);
    if (kind) readUserLine(inner, kind, child);
    else readAssistantLine(inner, child);
  }

  /** The root session that a line names. A line that names none goes with the one before. */
  #rootOf(record: JsonObject): SessionCursor {
    const named = asId(record.sessionId);
    if (this.#root && (named === undefined || named === this.#root.root)) return this.#root;
    this.#root = this.#cursor(named ?? this.#byPath.root);
    if (named === undefined) {
      this.#root.session.describe({ anonymous: true });
      this.#root.flag("anonymous");
    }
    return this.#root;
  }

  #cursorOf(record: JsonObject): SessionCursor | undefined {
    const main = this.#rootOf(record);
    const { root } = main;
    const agentId =
      asId(record.agentId) ?? (record.isSidechain === false ? undefined : this.#byPath.agentId);
    if (agentId !== undefined) return this.#cursor(root, agentId);
    if (record.isSidechain !== true) return main;

    // The first releases wrote subagents into the parent's file, with only their links to go by.
    const [id, parent] = [asId(record.uuid), asId(record.parentUuid)];
    if (record.parentUuid === null && id !== undefined) return this.#cursor(root, id);
    const cursor = parent && this.#holderOf(parent, (one) => one.isChild && one.root === root);
    if (!cursor) main.lose(UNPLACED_CHILD_LINE);
    return cursor || undefined;
  }

  #holderOf(id: string, wanted: (cursor: SessionCursor) => boolean): SessionCursor | undefined {
    return [...this.#cursors.values()].findLast((cursor) => wanted(cursor) && cursor.holds(id));
  }

  #cursor(root: string, agentId?: string): SessionCursor {
    const session = agentId === undefined ? root : childSession(root, agentId);
    let cursor = this.#cursors.get(session);
    if (!cursor) {
      cursor = new SessionCursor(root, session, this.#out);
      this.#cursors.set(session, cursor);
      const [oldest = ""] = this.#cursors.keys();
      if (this.#cursors.size > MOST_CURSORS) this.#cursors.delete(oldest);
    }
    return cursor;
  }
}
