import { textSize } from "../../builder/content.ts";
import { asId, count, name, object } from "../../builder/values.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import type { MissingReason } from "../../model/cell.ts";
import { LOSABLE_TABLES, type LossFacts } from "../../model/facts.ts";
import type { Scheme } from "../../model/scheme.ts";
import { words } from "../declare.ts";
import { DirectCalls } from "./calls.ts";
import { sizeOfParts, ThreadContext } from "./context.ts";
import { REPORTS } from "./reports.ts";
import { Responses } from "./responses.ts";
import { BARE } from "./schemes.ts";
import type { CodexThread } from "./thread.ts";
import { isHosted } from "./tools.ts";
import { TurnEvents } from "./turns.ts";

const UNTYPED: LossFacts = {
  cause: "absent",
  detail: "a record has no type",
  tables: LOSABLE_TABLES,
};

const MAY_END: MissingReason = {
  cause: "unread",
  detail: "a turn's last event is of an unknown type",
};

const setOf = (list: string) => new Set<unknown>(words(list));

const CALLS = setOf(`function_call custom_tool_call local_shell_call tool_search_call
  web_search_call image_generation_call`);
const OUTPUTS = setOf("function_call_output custom_tool_call_output tool_search_output");
const STARTS = setOf("task_started turn_started");

/** Types of record, event and item that repeat another, or that bear on no question. */
const IGNORED = setOf(`world_state inter_agent_communication inter_agent_communication_metadata
  dynamic_tools_updated security_risk_score id_allocation ghost_snapshot compaction
  compaction_summary compaction_trigger context_compaction configuration_update user_message
  agent_reasoning agent_reasoning_raw_content context_compacted thread_goal_updated
  thread_name_updated undo_completed view_image_tool_call web_search_end image_generation_end
  guardian_assessment dynamic_tool_call_request dynamic_tool_call_response collab_agent_spawn_end
  collab_waiting_end collab_agent_interaction_end collab_close_end collab_resume_end UserMessage
  Reasoning Plan ContextCompaction HookPrompt WebSearch ImageView ImageGeneration`);

/** Hands each of one thread's records to the part that reads it. */
export class ThreadReader {
  readonly thread: CodexThread;
  readonly #responses: Responses;
  readonly #turns: TurnEvents;
  readonly #calls: DirectCalls;
  readonly #context: ThreadContext;

  constructor(thread: CodexThread, scheme: Scheme, meta: JsonObject) {
    this.thread = thread;
    this.#responses = new Responses(thread, scheme !== BARE);
    this.#turns = new TurnEvents(thread, this.#responses);
    this.#calls = new DirectCalls(thread);
    this.#context = new ThreadContext(thread, meta);
    this.#responses.provider = name(meta.model_provider);
    thread.session.describe({ scheme: scheme.id });
    if (scheme === BARE) thread.turn = null;
  }

  read(record: JsonObject): void {
    const { thread } = this;
    const payload = object(record.payload);
    const responses = this.#responses;
    responses.inputKept = this.#context.kept;
    if (thread.afterGap) this.#gap();
    if (thread.numbered && !isObject(record.payload)) this.#untyped();
    else if (record.type === "response_item") this.#item(payload);
    else if (record.type === "event_msg") this.#event(payload);
    else if (record.type === "turn_context") {
      responses.model = name(payload.model);
      if (payload.turn_id !== undefined) thread.dateTurn(asId(payload.turn_id));
      thread.cwd = name(payload.cwd) ?? thread.cwd;
    } else if (record.type === "compacted") this.#compacted(payload);
    else if (record.type === "token_usage_record") {
      if (!thread.copied) responses.usageRecord(payload);
    } else if (record.payload !== undefined) this.#other(record, payload, "");
    else if (record.record_type === undefined) this.#item(record);
  }

  #item(item: JsonObject): void {
    const { type } = item;
    const responses = this.#responses;
    if (type === "additional_tools") this.#context.toolsDefined();
    else if (this.thread.copied) this.#context.inherit(item);
    else if (CALLS.has(type)) {
      const size = textSize(item.arguments) + textSize(item.input);
      this.#calls.call(item, responses.item(item, size, !isHosted(type)));
    } else if (OUTPUTS.has(type)) {
      responses.answered();
      this.#calls.output(item);
    } else if (type === "reasoning") responses.item(item, sizeOfParts(item.summary));
    else if (type === "message" && item.role === "assistant" && !this.#turns.review) {
      responses.item(item, sizeOfParts(item.content));
      this.#mayEndTurn();
    } else if (type === "agent_message" || (type === "message" && name(item.role))) {
      this.#message(item);
    } else if (type === "message" || !name(type)) this.#untyped();
    else if (!IGNORED.has(type)) {
      this.thread.session.unread(type, "response_item/", ["toolCalls", "edits"]);
    }
  }

  #message(message: JsonObject): void {
    if (this.#context.message(message) !== "user") return;
    this.#responses.answered();
    if (this.thread.turn === undefined) this.#responses.close();
  }

  /** Without turn events, a whole response that calls no tool ends its turn. */
  #mayEndTurn(): void {
    const { turn, session } = this.thread;
    if (turn === undefined && this.#responses.final) session.mayEndTurn("completed");
  }

  #event(event: JsonObject): void {
    const { thread } = this;
    const turns = this.#turns;
    const item = event.type === "item_completed" ? object(event.item) : event;
    const { type } = item;
    const entersReview = type === "entered_review_mode" || type === "EnteredReviewMode";
    if (STARTS.has(type) || entersReview) {
      this.#responses.contextWindow = count(event.model_context_window);
      thread.dateTurn(asId(event.turn_id));
      if (thread.copied) thread.turn = null;
      else if (entersReview) turns.enteredReview(asId(event.turn_id));
      else turns.started(asId(event.turn_id));
    } else if (type === "token_count") {
      this.#responses.tokenCount(event);
      this.#context.tokenCount(event);
      this.#mayEndTurn();
    } else if (type === "thread_settings_applied") {
      this.#responses.settings(name(object(event.thread_settings).service_tier));
    } else if (type === "thread_rolled_back") this.#context.rolledBack();
    else if (thread.copied) return;
    else if (type === "task_complete" || type === "turn_complete") turns.completed(event);
    else if (type === "turn_aborted") turns.aborted(event, this.#calls.busy);
    else if (type === "exited_review_mode" || type === "ExitedReviewMode") {
      turns.exitedReview(isObject(item.review_output));
    } else if (turns.review) return;
    else if (type === "agent_message" || type === "AgentMessage") this.#responses.shown = true;
    else if (type === "raw_response_completed" && isObject(event.guardian)) {
      thread.noteReview("judged", event.response_id);
    } else if (REPORTS.has(type)) this.#calls.report(item, event.started_at_ms);
    else this.#other(item, item, item === event ? "event_msg/" : "item_completed/");
  }

  #compacted(payload: JsonObject): void {
    if (!this.thread.copied) {
      const responseId = asId(payload.compaction_response_id);
      const tokensBefore = this.#responses.compacted(responseId, textSize(payload.message) > 0);
      this.#context.compaction = this.thread.session.compaction({ tokensBefore });
    }
    this.#context.replace(payload);
  }

  /** What follows a missing or unreadable record may not go with what came before it. */
  #gap(): void {
    this.thread.gapped = true;
    this.#responses.gap();
    this.#calls.gap();
  }

  #untyped(): void {
    this.thread.out.unknownType(undefined);
    if (!this.thread.copied) this.thread.session.lose(UNTYPED);
    this.#gap();
  }

  #other(record: JsonObject, { turn_id }: JsonObject, within: string): void {
    const { session } = this.thread;
    if (!name(record.type)) this.#untyped();
    else if (!IGNORED.has(record.type)) {
      session.unknownRecord(record.type, record, within);
      if (turn_id !== undefined) session.mayEndTurn(MAY_END);
    }
  }
}
