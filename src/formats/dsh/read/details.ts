import type { Builder } from "../../../builder/builder.ts";
import { tablesAtRisk } from "../../../builder/unread.ts";
import { asId, count, name, object } from "../../../builder/values.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import { isObject, type JsonObject } from "../../../input/json.ts";
import { LOSABLE_TABLES } from "../../../model/facts.ts";
import { words } from "../../declare.ts";
import type { DshEvent, DshNote, EventDetail, EventPlace, SeqRange } from "../events.ts";
import { readTokens } from "../usage.ts";
import { blocksOf, readMessage, textIn } from "./content.ts";
import {
  failureOf,
  readAttempt,
  readChunk,
  readRequestHeader,
  readResponse,
  routeOf,
} from "./requests.ts";
import { ToolReader } from "./tools.ts";

/** It returns a new object, which becomes the event. */
type DetailReader = (data: JsonObject, out: Builder, tools: ToolReader) => EventDetail;

function readRange(range: unknown): SeqRange | undefined {
  if (!isObject(range)) return undefined;
  const { start, end, startSeq, endSeq } = range;
  const [first, last] = [count(startSeq ?? start), count(endSeq ?? end)];
  return first === undefined || last === undefined ? undefined : [first, last];
}

/** Runtime context, summaries and notices are written as user messages too. */
const readUserMessage: DetailReader = (data, { options }) => {
  const { content, source } = isObject(data.message) ? data.message : data;
  const { kind, plugin, senderSessionId } = object(source);
  const isPrompt = (name(kind) ?? name(plugin) ?? "user") === "user";
  return {
    kind: "message",
    message: readMessage(isPrompt ? "user" : "context", content, options),
    task: isPrompt ? fingerprint(textIn(blocksOf(content) ?? [])) : undefined,
    finishedChild: kind === "subagent-settled" ? asId(senderSessionId) : undefined,
  };
};

const readSystemMessage: DetailReader = (data, { options }) => ({
  kind: "message",
  message: readMessage("system", object(data.message).content, options),
});

const readTurnEnd: DetailReader = ({ reason }) => {
  const { kind = reason, error } = object(reason);
  return { kind: "turn-end", reason: name(kind), failure: error ? failureOf(error) : undefined };
};

const readCall: DetailReader = (data, _, tools) => tools.call(data);

/** The result of a call that code made. */
const readDispatchResult: DetailReader = (data, _, tools) =>
  tools.outcome(asId(data.subCallId), data, data);

const other = (): EventDetail => ({ kind: "other" });

const IGNORED = words(`agent-preset/selected agent/inbox/spliced command/done command/run
  deliverables/presented feedback/message-delete feedback/message-put feedback/record goal/change
  hook/invoked image/offload job/registered job/settled model/selection permission/preset plan/mode
  sandbox/mode schedule/change session-log-deepseek/delivery-accepted subagent-name/bound
  subagent/model-selection-policy team/member team/message/delivered team/message/queued team/task
  todo/write tool-workflow/agent-end tool-workflow/run-end tool-workflow/run-start
  workspace/changes`);

/** Rows that each stand for a run of chunks, up to format 1. */
export const PACKED: ReadonlySet<unknown> = new Set(
  words("text-chunks reasoning-chunks tool-call-chunks"),
);

const READERS: Record<string, DetailReader> = {
  "turn/start": () => ({ kind: "turn-start" }),
  "turn/end": readTurnEnd,
  "step/start": () => ({ kind: "step-start" }),
  "step/end": () => ({ kind: "step-end" }),
  "session/end-seed": ({ inherited }) => ({ kind: "seed-end", inherited: inherited === true }),

  "user/message": readUserMessage,
  "system/message": readSystemMessage,
  "developer/message": readSystemMessage,
  "request/header": readRequestHeader,
  "request/context": ({ contextWindow }) => ({ kind: "window", tokens: count(contextWindow) }),
  "assistant/chunk": ({ chunk }) => readChunk(chunk),
  "assistant/attempt": readAttempt,
  "assistant/message": readResponse,
  "llm/retry": ({ failure }) => ({ kind: "retry", failure: failureOf(failure) }),
  "llm/retry-started": () => ({ kind: "retry-started" }),

  "session/title-llm-request": ({ route }) => ({
    kind: "side-request",
    purpose: "title",
    ...routeOf(route),
  }),
  "session/title": ({ source }) =>
    object(source).kind === "provider" ? { kind: "titled" } : other(),
  "web/deepseek-search-llm-request": ({ body }) => ({
    kind: "side-request",
    purpose: "other",
    model: name(object(body).model),
  }),
  "compaction/start": () => ({ kind: "compaction-start" }),
  "compaction/end": ({ error }) => ({ kind: "compaction-end", failed: error !== undefined }),
  "compaction/prune": (data) => ({ kind: "prune", shadows: readRange(data.shadowedRange) }),
  "compaction/summary": (data) => ({
    kind: "summary",
    ...routeOf(data),
    shadows: readRange(data.shadowedRange),
    usage: readTokens(data.usage),
  }),

  "tool/call": readCall,
  "tool/result": (data, _, tools) => tools.result(data),
  "tool/code-dispatch-start": readCall,
  "tool/code-dispatch": readDispatchResult,
  "tool/ptc-dispatch-start": readCall,
  "tool/ptc-dispatch": readDispatchResult,

  "approval/policy": ({ policy }) => ({ kind: "approval-policy", policy: name(policy) }),
  "approval/asked": (data) => ({
    kind: "approval-asked",
    id: asId(data.id),
    callId: asId(data.callId),
  }),
  "approval/decided": (data) => ({
    kind: "approval-decided",
    id: asId(data.id),
    outcome: name(data.outcome),
  }),
  "hook/result": ({ point, decision }) =>
    point === "PreToolUse" ? { kind: "hook", decision: name(decision) } : other(),

  "working-directory/change": () => ({ kind: "directory" }),
  "subagent/descriptor": () => ({ kind: "descriptor" }),
  "subagent/catalog": ({ childId }) => ({ kind: "child", id: asId(childId) }),
  "tool-workflow/agent-start": ({ childId }) => ({ kind: "child", id: asId(childId) }),
};

/** How to read the `data` of each type of event that dsh writes. */
export const DETAILS: ReadonlyMap<unknown, DetailReader> = new Map<unknown, DetailReader>([
  ...Object.entries(READERS),
  ...[...PACKED].map((type): [unknown, DetailReader] => [type, () => ({ kind: "chunk" })]),
  ...IGNORED.map((type): [string, DetailReader] => [type, other]),
]);

const USUAL_KINDS = words("chunk step-start step-end response call result other");
const USUAL_VERSIONS = 16;

/** What the copies of an event share. For most it is a number, which is cheaper to keep than text. */
function keyOf(event: DshEvent): number | string {
  const { version, seq, kind } = event;
  // With no `seq`, a row that has a time or a step is still told from a copy of itself.
  const counts = kind === "call" || kind === "result" || kind === "response";
  if (event.unnumbered && counts && (event.time ?? event.step) !== undefined) {
    const said =
      event.kind === "result" ? [event.callId, event.outcome.result] : { ...event, seq: null };
    return `#${fingerprint([said, event.time, event.turn, event.step])}`;
  }
  const usual = USUAL_KINDS.indexOf(kind);
  if (usual < 0 || version >= USUAL_VERSIONS) return `${version}:${seq}:${kind}`;
  return (seq * USUAL_VERSIONS + version) * USUAL_KINDS.length + usual;
}

/** Reads the events of one file, in the shape that the session log gives them. */
export function eventReader(out: Builder<DshNote>) {
  const tools = new ToolReader(out);

  function unknown(row: JsonObject): EventDetail {
    const type = out.unknownType(row.type);
    if (!name(row.type) || row.surfaceOp) return { kind: "unknown", type, tables: LOSABLE_TABLES };
    const tables = tablesAtRisk(object(out.wholeRecord()).data ?? row.data);
    // Each of dsh's side calls has such an event, and none has usage in it.
    const isSideCall = tables.length === 0 && type.endsWith("llm-request");
    return { kind: "unknown", type, tables: isSideCall ? ["modelCalls"] : tables };
  }

  /** Keeps an event for its session's replay, and tells the sessions that it speaks of. */
  return (
    row: JsonObject,
    { version, seq, time, length, unnumbered }: EventPlace,
    { id, parent, isSubagent }: { id: string; parent?: string; isSubagent?: boolean },
  ): DshEvent => {
    const data = object(row.data);
    const event = (DETAILS.get(row.type)?.(data, out, tools) ?? unknown(row)) as DshEvent;
    event.version = version;
    event.seq = seq;
    event.time = time;
    event.turn = asId(data.turn);
    event.step = asId(data.step);
    // Most events have none of these, and each member takes time to pack.
    const replaces = readRange(row.surfaceOp);
    if (replaces) event.replaces = replaces;
    if (length !== undefined) event.length = length;
    if (unnumbered) event.unnumbered = true;

    out.note(id, keyOf(event), event);
    if (event.kind === "result" && typeof event.child === "string") {
      out.note(event.child, `started-by:${id}`, { kind: "started-by", parent: id });
    }
    if (event.kind === "message" && event.task !== undefined && parent !== undefined) {
      const { task } = event;
      const began = isSubagent ? time : undefined;
      out.note(parent, `${id}:${task}`, { kind: "child-prompt", child: id, task, began });
    }
    return event;
  };
}

/** The long strings inside `data`. */
export const DATA_BULK = [
  "header.system",
  ...["content", "message.content", "message.content[].content"].flatMap((blocks) => [
    `${blocks}[].text`,
    `${blocks}[].arguments`,
  ]),
];

/** The paths inside `data` that the readers touch. */
export const DATA_FIELDS =
  words(`turn step reason inherited content source.kind source.plugin header contextWindow
  message.id message.content message.source message.isError message.toolCallId usage interrupted error failure
  chunk.usage chunk.reason stream[].chunk.usage stream[].chunk.reason route body.model model provider
  shadowedRange name arguments callId subCallId rootCallId isError meta.diffs[].path policy id outcome
  point decision childId source.senderSessionId`);
