import type { Builder } from "../../builder/builder.ts";
import { sizeOf } from "../../builder/content.ts";
import { NO_FINISH_REASON } from "../../builder/providers.ts";
import type { SessionBuilder } from "../../builder/session-builder.ts";
import { lackingUsage, readUsage } from "../../builder/usage.ts";
import { asId, count, name, number, object, objects, time } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { EMPTY, type MissingReason } from "../../model/cell.ts";
import type { LossFacts } from "../../model/facts.ts";
import { words } from "../declare.ts";
import { type QwenNote, sessionIdOf } from "./notes.ts";
import { outcomeOf, resultOf, showsDiff, unbridged } from "./tools.ts";
import { isEstimate, USAGE } from "./usage.ts";

const BOOKKEEPING = new Set<unknown>(
  words(`slash_command at_command attribution_snapshot file_history_snapshot rewind session_model
    session_source session_sources_snapshot session_artifact_event session_artifact_snapshot
    parent_session user_text_elements branch_checkpoint goal_turn_end`),
);

/** These enter the context as reminders. */
const SNAPSHOTS = new Set<unknown>(["permission_context_snapshot", "memory_catalog_snapshot"]);

const DECISIONS = new Map<unknown, { decision: "allowed" | "denied"; decidedBy: string }>([
  ["auto_accept", { decision: "allowed", decidedBy: "policy" }],
  ["accept", { decision: "allowed", decidedBy: "user" }],
  ["modify", { decision: "allowed", decidedBy: "user" }],
  ["reject", { decision: "denied", decidedBy: "user" }],
]);

const UNMETERED: MissingReason = {
  cause: "blind-spot",
  detail: "Qwen Code records no usage for a title",
};
const BROKEN_CHAIN: LossFacts = { cause: "lost", detail: "a record's parent is not in the file" };

const SCRIPT: LossFacts = {
  cause: "unread",
  evidence: "tool-name",
  detail: "the calls that a script made are not read",
  tables: ["toolCalls", "edits"],
};

/** A subagent's prompt id is `<session>#<agent>#<round>`. */
const agentIn = (promptId: unknown) => /^[^#]+#([^#]+)#\d+$/.exec(asId(promptId) ?? "")?.[1];

/** Reads the records of one agent: the session's own, or a subagent. */
export class QwenReader {
  readonly #out: Builder<QwenNote>;
  readonly #root: string;
  readonly #agent: string | undefined;
  readonly #session: SessionBuilder;
  readonly #seen = new Set<unknown>();
  readonly #timesSeen = new Map<string, number>();
  /** Later releases keep the telemetry in a file of its own, whose records name the chat's. */
  #isChat = false;
  #response: { key: string; size: number } | undefined;

  constructor(first: JsonObject, out: Builder<QwenNote>) {
    this.#out = out;
    this.#root = asId(first.sessionId) ?? out.file;
    this.#agent = asId(first.agentId);
    this.#session = out.session(sessionIdOf(this.#root, this.#agent), {
      anonymous: asId(first.sessionId) === undefined || undefined,
      agent: this.#agent && name(first.agentName),
      version: name(first.version),
      cwd: name(first.cwd),
    });
  }

  read(record: JsonObject): void {
    const session = this.#session;
    const { parentUuid, type, subtype } = record;
    const uuid = asId(record.uuid);
    if (uuid !== undefined && this.#seen.has(uuid)) return;
    if (!this.#isChat && subtype !== "ui_telemetry") {
      this.#isChat = true;
      const [agent, isFork] = [this.#agent, Boolean(record.forkedFrom)];
      this.#out.note(this.#root, `agent ${agent}`, { kind: "transcript", agent, isFork });
      if (this.#seen.size > 0) session.lose(BROKEN_CHAIN);
    }
    if (this.#isChat && parentUuid && !this.#seen.has(parentUuid)) session.lose(BROKEN_CHAIN);
    this.#seen.add(uuid);
    // A fork opens with copies of its source's records.
    if (record.forkedFrom) return;
    session.at({ key: uuid, time: time(record.timestamp) });

    const parts = objects(object(record.message).parts);
    const payload = object(record.systemPayload);
    const content = type === "assistant" ? [] : parts.flatMap(({ text }) => text ?? []);
    if (type === "user") {
      // A subtype marks what nobody typed, such as a subagent's report, or what came mid-turn.
      if (subtype !== undefined) session.message("context", { content });
      else this.#prompt(content, record);
    } else if (type === "assistant") this.#assistant(record, parts);
    else if (type === "tool_result") {
      for (const { functionResponse } of parts.filter((part) => part.functionResponse)) {
        session.result(resultOf(object(functionResponse), object(record.toolCallResult)));
      }
    } else if (type !== "system") session.unread(type);
    else if (subtype === "ui_telemetry") this.#telemetry(object(payload.uiEvent), record);
    else if (SNAPSHOTS.has(subtype)) session.message("context", { content });
    else if (subtype === "microcompaction") session.compaction({ trigger: "micro", partial: true });
    else if (subtype === "chat_compression") {
      const { originalTokenCount: before, newTokenCount: after } = object(payload.info);
      session.compaction({ tokensBefore: count(before), tokensAfter: count(after) });
    } else if (subtype === "custom_title") {
      if (payload.titleSource !== "auto") return;
      session.sideCall("title", { key: "title", model: UNMETERED, usage: lackingUsage(UNMETERED) });
    } else if (!BOOKKEEPING.has(subtype)) session.unknownRecord(subtype, record, "system/");
  }

  #prompt(content: unknown, { timestamp }: JsonObject): void {
    this.#session.prompt({ content });
    const [turn, from] = [this.#session.turn, time(timestamp) ?? Infinity];
    if (!this.#agent)
      this.#out.note(this.#root, `turn ${turn} ${from}`, { kind: "turn", turn, from });
  }

  /**
   * A response and its telemetry event share no id. Both are keyed by their token counts, and by
   * how many with the same counts came before.
   */
  #keyOf(source: string, usage: JsonObject): string {
    const counts = `${usage.promptTokenCount ?? 0} ${usage.candidatesTokenCount ?? 0}`;
    const times = (this.#timesSeen.get(`${source} ${counts}`) ?? 0) + 1;
    this.#timesSeen.set(`${source} ${counts}`, times);
    return `${counts} ${times}`;
  }

  #assistant(record: JsonObject, parts: readonly JsonObject[]): void {
    const session = this.#session;
    const { usageMetadata: usage, agentRound } = record;
    const calls = parts.flatMap(({ functionCall }) => (functionCall ? [object(functionCall)] : []));
    // In a subagent's file, each call of a response follows it in a record of its own.
    const carriesOn = this.#agent && calls.length > 0 && !usage && agentRound === undefined;
    if (!carriesOn) {
      const key = this.#keyOf("transcript", object(usage));
      const model = name(record.model);
      const tokens = readUsage(usage, USAGE);
      const thoughts = parts.filter(({ thought }) => thought);
      const estimate = isEstimate(object(usage), thoughts) ? number(tokens.reasoning) : undefined;
      if (estimate !== undefined) tokens.reasoning = undefined;
      session.response({
        key,
        model,
        usage: tokens,
        contextWindow: count(record.contextWindowSize),
      });
      const thinks = thoughts.length > 0;
      const note = { kind: "response", agent: this.#agent, key, model, thinks, estimate } as const;
      this.#out.note(this.#root, `response ${this.#agent} ${key}`, note);
      this.#response = { key, size: 0 };
    }
    const response = this.#response;
    if (response) {
      response.size += sizeOf(parts.map(({ text, functionCall }) => text ?? functionCall));
      const said = { outputSize: response.size || EMPTY, callsTools: calls.length > 0 };
      session.amend("modelCalls", response.key, said);
    }
    for (const { id, name: tool, args: input } of calls.map(unbridged)) {
      session.call({ id: asId(id), tool: asId(tool), input, diff: showsDiff(input) });
      if (tool === "exec") session.lose(SCRIPT);
    }
    if (calls.length === 0 && parts.length > 0) session.mayEndTurn(NO_FINISH_REASON);
  }

  /** The session's own file has these events for its subagents too. */
  #telemetry(event: JsonObject, record: JsonObject): void {
    const session = this.#session;
    const kind = name(event["event.name"])?.replace(/^qwen-code\./, "");
    const agent = asId(event.subagent_id) ?? agentIn(event.prompt_id) ?? name(event.subagent_name);
    const endTime = time(record.timestamp);
    const started = endTime && endTime - (number(event.duration_ms) ?? 0);
    const request = { model: name(event.model), time: started, endTime };
    if (kind === "api_response") {
      // With no id, the subagents' transcripts could not be told from side calls.
      if (asId(record.sessionId) === undefined) return;
      const usage = {
        promptTokenCount: event.input_token_count,
        candidatesTokenCount: event.output_token_count,
        cachedContentTokenCount: event.cached_content_token_count,
        thoughtsTokenCount: event.thoughts_token_count,
        totalTokenCount: event.total_token_count,
      };
      const response = this.#keyOf(`telemetry ${agent}`, usage);
      const key = `request ${agent} ${response}`;
      const place = { key, time: endTime, byTime: true };
      const facts = { ...request, usage: readUsage(usage, USAGE) };
      this.#out.note(this.#root, key, { kind: "request", agent, key: response, place, facts });
    } else if (kind === "api_error") {
      const place = { key: asId(record.uuid), time: endTime, byTime: true };
      const facts = {
        ...request,
        outcome: "failed",
        httpStatus: count(event.status_code),
      } as const;
      this.#out.note(this.#root, `failure ${place.key}`, { kind: "failure", agent, place, facts });
    } else if (kind?.endsWith("_lifecycle")) return;
    else if (kind !== "tool_call") session.unknownRecord(kind, record, "ui_telemetry/");
    else {
      const id = asId(event.call_id);
      if (event.decision !== undefined) {
        session.approval({ callId: id, ...DECISIONS.get(event.decision) });
      }
      if (agent === undefined) return;
      const [tool, input] = [asId(event.function_name), event.function_args];
      const call = { ...this.#out.describeCall(tool, input), id, diff: showsDiff(input) };
      const facts = { ...call, ...outcomeOf(event), time: started, endTime };
      const place = { key: asId(record.uuid), time: endTime, byTime: true, turn: null };
      this.#out.note(this.#root, `call ${place.key}`, { kind: "call", agent, place, facts });
    }
  }
}
