import { orderAt } from "../../../builder/cursor.ts";
import { DECLINED } from "../../../builder/passes.ts";
import { asId, count, name, object, objects, time } from "../../../builder/values.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import type { JsonObject } from "../../../input/json.ts";
import { textOf } from "../../../input/text.ts";
import type { MissingReason } from "../../../model/cell.ts";
import { words } from "../../declare.ts";
import { UNNAMED_EVENT } from "../losses.ts";
import { passKey } from "../response.ts";
import { purposeOf, totalsOf } from "../usage.ts";
import { finishedChildIn, isHuman, readUserText } from "../user-message.ts";
import { noteFailure } from "./conversation.ts";
import type { SessionCursor } from "./cursor.ts";

const QUIET_SUBTYPES = new Set(
  words(`
    agents_killed api_metrics away_summary bridge_status informational local_command memory_saved
    model_fallback model_refusal_no_fallback permission_retry scheduled_task_fire
  `),
);

const DROPPED: MissingReason = {
  cause: "lost",
  detail: "a compaction dropped the result just before it",
};

function readCompaction(metadata: JsonObject, cursor: SessionCursor, lostParent: boolean): void {
  cursor.session.compaction({
    trigger: name(metadata.trigger),
    tokensBefore: count(metadata.preTokens),
    tokensAfter: count(metadata.postTokens),
  });
  cursor.note({ kind: "compaction", betweenTurns: metadata.trigger === "manual" });
  for (const { key } of lostParent ? cursor.openCalls.values() : []) {
    cursor.session.amend("toolCalls", key, { finished: DROPPED });
  }
  cursor.openCalls.clear();
}

/** A request was refused, and sent again to another model by the server or by the client. */
function readFallback(record: JsonObject, cursor: SessionCursor): void {
  const { id, stop } = cursor.latest;
  if (id !== undefined && stop === "refusal")
    cursor.session.amend("modelCalls", id, { ...DECLINED });
  else noteFailure(cursor, { ...DECLINED }, passKey(asId(record.requestId) ?? cursor.id));
}

/** `lostParent` says that the line which a compaction names as its last was never written. */
export function readSystemLine(
  record: JsonObject,
  cursor: SessionCursor,
  lostParent: boolean,
): void {
  const subtype = name(record.subtype);
  if (subtype === "turn_duration" || subtype === "stop_hook_summary") cursor.turnIs("completed");
  else if (subtype === "api_error") {
    const httpStatus = count(object(record.error).status);
    noteFailure(cursor, { outcome: "failed", retried: true, httpStatus });
    cursor.turnIs("working");
  } else if (subtype === "model_refusal_fallback") readFallback(record, cursor);
  else if (subtype === "compact_boundary") {
    readCompaction(object(record.compactMetadata), cursor, lostParent);
  } else if (subtype === "microcompact_boundary") {
    const tokensBefore = count(object(record.microcompactMetadata).preTokens);
    cursor.session.compaction({ trigger: "micro", tokensBefore, partial: true });
  } else if (subtype === undefined) {
    if ((record.compactMetadata ?? record.error) !== undefined) cursor.lose(UNNAMED_EVENT);
  } else if (!QUIET_SUBTYPES.has(subtype)) cursor.session.unknownRecord(subtype, record, "system/");
}

export function readAttachment(record: JsonObject, cursor: SessionCursor): void {
  const { type, commandMode, origin, isMeta, prompt } = object(record.attachment);
  if (type === "max_turns_reached") cursor.turnIs("limit");
  else if (type === "hook_stopped_continuation") cursor.turnIs("blocked");
  // What a person types while the agent works joins the turn that is open.
  if (type === "queued_command" && commandMode === "prompt" && isHuman(origin) && !isMeta) {
    readUserText(prompt, "prompt", cursor);
    return;
  }
  const content = objects(record.rendered).map((part) => part.content);
  const finishedChild = finishedChildIn(prompt, cursor.root);
  if (finishedChild || content.some((part) => textOf(part)?.size !== 0))
    cursor.session.message("context", { content, finishedChild });
}

/** A request's line is no part of the conversation, and stands between two lines that are. */
export function readRequest(record: JsonObject, cursor: SessionCursor): void {
  const sent = time(record.timestamp);
  const id = asId(record.id);
  if (id === undefined) cursor.flag("unreferenced");
  cursor.askedAt = Math.max(orderAt(sent ?? 0), cursor.order ?? 0) + 0.5;
  const request = {
    kind: "request",
    base: asId(record.base),
    model: name(object(record.params).model),
    side: purposeOf(asId(record.querySource)) !== "step",
  } as const;
  cursor.note(request, id ?? `${sent}`, { order: cursor.askedAt, time: sent });
}

export function readTotals(record: JsonObject, cursor: SessionCursor): void {
  const totals = totalsOf(record.modelUsage, record.hasUnknownModelCost !== true);
  // The time that the process has run tells a later line from the same one written again.
  const ran = count(record.totalDuration);
  cursor.exitedAt = cursor.order ?? 0;
  // A resume keeps the first start, and adds only the time that it runs.
  const notBefore = orderAt((time(record.startTime) ?? 0) + (ran ?? 0));
  cursor.note(
    { kind: "totals", since: orderAt(time(record.startTime) ?? 0), notBefore, totals },
    `${ran ?? cursor.order} ${fingerprint(totals)}`,
  );
}
