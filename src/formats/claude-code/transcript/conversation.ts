import { finishOf } from "../../../builder/providers.ts";
import { asId, number, object } from "../../../builder/values.ts";
import type { JsonObject } from "../../../input/json.ts";
import type { MissingReason } from "../../../model/cell.ts";
import type { ModelCallFacts } from "../../../model/facts.ts";
import { childSession } from "../line.ts";
import { finalFailure, readResponse, SYNTHETIC } from "../response.ts";
import { finishedChildIn, readResults, readUserText, type UserKind } from "../user-message.ts";
import type { SessionCursor } from "./cursor.ts";
import { keep, type TurnState } from "./notes.ts";
import { UNSEEN_ATTEMPTS } from "./schemes.ts";

/** The server stopped of its own accord, and the client sends the request again to go on. */
const PAUSES = new Set<unknown>(["pause_turn", "compaction"]);

const CUT_OFF: MissingReason = {
  cause: "contradictory",
  detail: "a response that was cut off is logged as complete",
};

export function noteFailure(cursor: SessionCursor, facts: ModelCallFacts, key = cursor.id): void {
  // It comes after its request, though the two lines may bear the same time.
  const { askedAt, time } = cursor;
  const order = Math.floor(askedAt) === cursor.order ? askedAt + 0.25 : cursor.order;
  cursor.note({ kind: "failure", facts }, key, { order, time });
}

function readMadeUpReply(record: JsonObject, message: JsonObject, cursor: SessionCursor): void {
  const failure = finalFailure(message, record.apiErrorStatus);
  const failed = record.isApiErrorMessage === true || failure.httpStatus !== undefined;
  const refused = message.stop_reason === "refusal";
  // A refusal that is logged as a response has been counted.
  if (failed && !(refused && cursor.latest.stop === "refusal")) noteFailure(cursor, failure);
  if (refused) cursor.turnIs("blocked", true);
  else cursor.turnIs(failed ? "error" : "over");
}

function linkToRequest(
  record: JsonObject,
  response: string | undefined,
  cursor: SessionCursor,
): void {
  const request = asId(record.requestRef);
  const askedIn = asId(record.requestSessionId ?? object(record.forkedFrom).sessionId);
  if (askedIn !== undefined && askedIn !== cursor.root && !cursor.isChild) {
    if (cursor.flag("fork")) cursor.session.describe({ forkOf: askedIn });
    cursor.note({ kind: "copied", request });
    // Such a copy keeps its line's id, so a source that lacks the line is not whole.
    if (askedIn === record.requestSessionId)
      keep(cursor.out, askedIn, { kind: "leaf", session: askedIn, id: cursor.id });
  } else if (request !== undefined && response !== undefined) {
    cursor.note({ kind: "answer", request, response });
  } else if (cursor.flag("unreferenced") && cursor.isChild) {
    cursor.session.describe({ unseenAttempts: UNSEEN_ATTEMPTS });
  }
}

function stateAfter(stop: unknown, isChild: boolean): TurnState {
  const finish = PAUSES.has(stop) ? "tools" : finishOf(stop);
  if (finish === "tools") return "working";
  // A subagent's last response often has no stop reason, and no line follows it.
  return finish ?? (isChild ? "over" : "working");
}

export function readAssistantLine(record: JsonObject, cursor: SessionCursor): void {
  const message = object(record.message);
  if (message.model === SYNTHETIC || record.isApiErrorMessage === true) {
    readMadeUpReply(record, message, cursor);
    return;
  }
  const ids = { id: asId(message.id), request: asId(record.requestId) };
  const called = readResponse(message, ids, cursor, number(record.costUSD));
  if (!cursor.segment) return;
  cursor.responded();
  linkToRequest(record, ids.id, cursor);
  cursor.turnIs(called ? "working" : stateAfter(message.stop_reason, cursor.isChild), true);
}

export function readUserLine(record: JsonObject, kind: UserKind, cursor: SessionCursor): void {
  const { content } = object(record.message);
  const { root, latest } = cursor;
  if (kind === "results") {
    readResults(content, cursor, {
      root,
      details: record.toolUseResult,
      permission: record.permissionDecision,
      denialKind: record.toolDenialKind,
      onReport(report) {
        const child = report.agentId && childSession(root, report.agentId);
        cursor.note({ kind: "report", child, report }, `${report.callId} ${child}`);
      },
      onSaved: (name, key) => cursor.note({ kind: "preview", name }, key),
      onSearch: (key) => cursor.note({ kind: "search" }, key),
    });
    return;
  }
  readUserText(content, kind, cursor, kind === "cue" ? finishedChildIn(content, root) : undefined);
  if (kind === "interrupt") cursor.turnIs("interrupted");
  if (kind === "broken-stream") {
    cursor.flag("broken-stream");
    cursor.turnIs("working");
    if (latest.id !== undefined && (latest.output ?? 0) > 1) {
      cursor.session.amend("modelCalls", latest.id, { output: CUT_OFF, reasoning: CUT_OFF });
    }
  }
}
