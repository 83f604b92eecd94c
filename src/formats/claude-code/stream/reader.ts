import { basename } from "node:path";
import type { Builder } from "../../../builder/builder.ts";
import { DECLINED } from "../../../builder/passes.ts";
import { finishOf } from "../../../builder/providers.ts";
import { asId, count, name, number, object, objects, time } from "../../../builder/values.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import type { JsonObject } from "../../../input/json.ts";
import type { Cell, MissingReason } from "../../../model/cell.ts";
import type { LosableTable, LossFacts, ModelCallFacts, TurnEnd } from "../../../model/facts.ts";
import { words } from "../../declare.ts";
import type { LatestResponse, Line, LineEvent } from "../line.ts";
import { UNNAMED_EVENT, UNPLACED_CHILD_LINE, UNREADABLE_MESSAGE } from "../losses.ts";
import { UNKNOWN_PRODUCER } from "../producer.ts";
import { finalFailure, passKey, readResponse, SYNTHETIC } from "../response.ts";
import { modelOf, totalsOf, unmetered, usageOf } from "../usage.ts";
import { kindOfUserLine, readResults, readUserText } from "../user-message.ts";
import type { StreamNote, StreamNoteBody } from "./notes.ts";

/** The types, and the subtypes of `system`, of lines that say nothing of what the agent did. */
const QUIET = new Set<unknown>(
  words(`
    auth_status control_request control_response conversation_reset keep_alive prompt_suggestion
    rate_limit_event stream_event tool_use_summary

    background_tasks_changed commands_changed control_request_progress elicitation_complete
    files_persisted hook_progress hook_response hook_started informational local_command_output
    memory_recall mirror_error model_refusal_no_fallback notification permission_denied
    plugin_install session_state_changed session_writes_lost status task_progress task_updated
    thinking_tokens worker_shutting_down
  `),
);

/** A task's `status`, or a result's `terminal_reason`. */
const ENDS = new Map<unknown, TurnEnd>([
  ["completed", "completed"],
  ["failed", "error"],
  ["stopped", "interrupted"],
  ["aborted_streaming", "interrupted"],
  ["aborted_tools", "interrupted"],
  ["max_turns", "limit"],
  ["budget_exhausted", "limit"],
  ["hook_stopped", "blocked"],
  ["stop_hook_prevented", "blocked"],
]);

const UNKNOWN_END: MissingReason = {
  cause: "unread",
  detail: "a turn ended in a way that is not known",
};

/** A run that failed may still have the subtype `success`. */
function endOf(result: JsonObject): Cell<TurnEnd> | undefined {
  const [subtype = "success", reason = "completed"] = [
    name(result.subtype),
    name(result.terminal_reason),
  ];
  const [end, finish] = [ENDS.get(reason), finishOf(result.stop_reason)];
  if (subtype.startsWith("error_max")) return "limit";
  if (end !== undefined && end !== "completed") return end;
  if (finish === "blocked") return finish;
  if (result.is_error === true || subtype.startsWith("error")) return "error";
  if (end === undefined || subtype !== "success") return UNKNOWN_END;
  if (finish !== undefined && finish !== "tools" && finish !== "completed") return finish;
  return result.is_error === false ? "completed" : undefined;
}

/** Notes all that the lines of a stream say, under their session. */
export class StreamReader implements Line {
  readonly out: Builder<StreamNote>;
  readonly openCalls: Line["openCalls"] = new Map();
  latest: LatestResponse = { size: 0 };
  foreign = false;
  id = "";
  #root = "";
  #time: number | undefined;
  #under: string | undefined;

  constructor(out: Builder<StreamNote>) {
    this.out = out;
  }

  read(record: JsonObject): void {
    const { type, subtype } = record;
    if (QUIET.has(type === "system" ? subtype : type)) return;
    const named = asId(record.session_id) ?? name(this.#root);
    this.#root = named ?? basename(this.out.file);
    if (named === undefined) this.out.session(this.#root, { anonymous: true });
    this.id = asId(record.uuid) ?? `${fingerprint(record)}`;
    this.#time = time(record.timestamp ?? record.written_at);
    this.#under = asId(record.parent_tool_use_id);

    if (record.agent_id !== undefined && record.message !== undefined && !this.#under) {
      this.lose(UNPLACED_CHILD_LINE);
    } else if (type === "assistant") this.#assistant(record);
    else if (type === "user") this.#user(record);
    else if (type === "system") this.#system(record);
    else if (type === "result") this.#result(record);
    else if (type === "tool_progress") {
      if (record.subagent_retry !== undefined) this.#note({ kind: "child-retry" });
    } else {
      this.out.session(this.#root).unknownRecord(type, record);
      if ((record.message ?? subtype) !== undefined) this.lose(UNREADABLE_MESSAGE);
    }
  }

  say(said: LineEvent): void {
    const part = said.of === "loss" ? said.event.detail : said.event.key;
    this.#note({ kind: "said", ...said }, `${said.of} ${part}`);
  }

  lose(event: LossFacts): void {
    this.say({ of: "loss", event });
  }

  /** Which subagent a line belongs to is not known yet, so it puts them all in doubt. */
  unread(type: unknown, within: string, tables: readonly LosableTable[]): void {
    const doubted = this.#under && tables.length > 0 ? undefined : tables;
    this.out.session(this.#root).unread(type, within, doubted);
  }

  #assistant(record: JsonObject): void {
    const message = object(record.message);
    const request = asId(record.request_id);
    if (message.model !== SYNTHETIC && record.is_api_error_message !== true) {
      readResponse(message, { id: asId(message.id) ?? request, request }, this);
      return;
    }
    const failure = finalFailure(message, record.api_error_status);
    if (failure.httpStatus === undefined && record.error === undefined) return;
    this.#modelCall(failure);
    // A refusal of this kind is retried with no line.
    if (failure.httpStatus === 400) this.#note({ kind: "unseen-attempts" });
  }

  #user(record: JsonObject): void {
    const { content } = object(record.message);
    const kind = kindOfUserLine(content, record.isSynthetic === true ? "context" : "prompt");
    if (kind === "broken-stream") this.#note({ kind });
    if (kind !== "results") {
      readUserText(content, kind, this);
      return;
    }
    const details = record.tool_use_result;
    readResults(content, this, {
      root: this.#root,
      details,
      permission: objects(record.tool_result_meta)[0]?.permission_decision,
      onSearch: (key) => this.#modelCall(unmetered({ purpose: "other" }), key),
      onReport: (report) => {
        const usage = usageOf(object(object(details).usage), true, this.foreign);
        const end = report.failed || report.calls === undefined ? undefined : "completed";
        const lastUsage = usage.input ? usage : undefined;
        this.#note({ kind: "task", ...report, end, lastUsage }, report.callId);
      },
    });
  }

  #system(record: JsonObject): void {
    const subtype = name(record.subtype);
    if (subtype === "init") {
      const version = name(record.claude_code_version);
      // Releases that give no version still say where their key came from.
      this.foreign = version === undefined && record.apiKeySource === undefined;
      const producer = this.foreign ? UNKNOWN_PRODUCER : undefined;
      this.out.session(this.#root, { version, producer, cwd: name(record.cwd) });
      this.#note({ kind: "init", version });
    } else if (subtype === "api_retry") {
      this.#modelCall({ outcome: "failed", retried: true, httpStatus: count(record.error_status) });
    } else if (subtype === "model_refusal_fallback") {
      this.#modelCall(unmetered(DECLINED), passKey(asId(record.request_id) ?? this.id));
    } else if (subtype === "compact_boundary") {
      const { trigger, pre_tokens, post_tokens } = object(record.compact_metadata);
      const sizes = { tokensBefore: count(pre_tokens), tokensAfter: count(post_tokens) };
      this.#modelCall(unmetered({ purpose: "compaction" }));
      this.say({ of: "compaction", event: { trigger: name(trigger), ...sizes } });
    } else if (subtype === "task_started" || subtype === "task_notification") {
      const isAgent = record.task_type === "local_agent" || record.subagent_type !== undefined;
      this.#note({
        kind: "task",
        callId: asId(record.tool_use_id),
        agentId: isAgent ? asId(record.task_id) : undefined,
        agentType: name(record.subagent_type),
        background: record.is_backgrounded === true,
        calls: count(object(record.usage).tool_uses),
        end: ENDS.get(record.status),
      });
    } else if (subtype === "model_fallback") this.#note({ kind: "unseen-attempts" });
    else if (subtype === undefined) this.lose(UNNAMED_EVENT);
    else this.out.session(this.#root).unknownRecord(subtype, record, "system/");
  }

  #result(record: JsonObject): void {
    const since = record.model_usage_since_last_result;
    this.#note({
      kind: "result",
      end: endOf(record),
      milliseconds: number(record.duration_ms),
      input: count(usageOf(object(record.usage), true, this.foreign).input),
      unprompted: (record.local_command ?? record.origin) !== undefined,
      since: since === undefined || since === null ? undefined : totalsOf(since),
      running: totalsOf(record.modelUsage),
      contextWindows: Object.entries(object(record.modelUsage)).map(([model, usage]) => [
        modelOf(model),
        count(object(usage).contextWindow),
      ]),
      denied: objects(record.permission_denials).flatMap((one) => asId(one.tool_use_id) ?? []),
    });
  }

  #modelCall(facts: ModelCallFacts, key = this.id): void {
    this.say({ of: "response", event: { ...facts, key } });
  }

  /** `part` tells apart several remarks of one kind in a line. */
  #note(remark: StreamNoteBody, part = ""): void {
    const value = { ...remark, id: this.id, time: this.#time, under: this.#under };
    this.out.note(this.#root, `${this.id} ${remark.kind} ${part}`, value);
  }
}
