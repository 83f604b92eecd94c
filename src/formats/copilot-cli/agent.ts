import { sizeOf } from "../../builder/content.ts";
import { type Finish, finishOf, NO_FINISH_REASON } from "../../builder/providers.ts";
import type { SessionBuilder } from "../../builder/session-builder.ts";
import { asId, count, name, number, object, objects } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { ABSENT, type Cell, EMPTY, type MissingReason } from "../../model/cell.ts";
import { LOSABLE_TABLES, type LossFacts, type TurnEnd } from "../../model/facts.ts";
import { words } from "../declare.ts";
import { exitCodeIn, resultOf, shellLeftRunning } from "./tools.ts";
import { type Totals, usageIn } from "./usage.ts";

const BOOKKEEPING = new Set(
  words(`session.resume session.info session.warning session.model_change session.mode_changed
    session.permissions_changed session.plan_changed session.context_changed session.auto_mode_resolved
    session.compaction_start session.usage_checkpoint session.workspace_file_changed
    assistant.turn_end assistant.reasoning tool.execution_start
    hook.start hook.end skill.invoked permission.requested
    external_tool.requested external_tool.completed subagent.selected subagent.deselected
    subagent.configured`),
);

/** By how the kind of a permission's result begins. */
const DECISIONS = [
  ["approved-for", "allowed", "user"],
  ["approved", "allowed"],
  ["denied-interactively", "denied", "user"],
  ["denied", "denied", "policy"],
] as const;

const UNASKED: LossFacts = {
  cause: "never",
  evidence: "approval-decision",
  detail: "a call that a rule or a flag allows leaves no decision",
  tables: ["approvals"],
  known: { decision: "allowed" },
};

const REWOUND: LossFacts = {
  cause: "lost",
  detail: "a rewind took turns out of the file",
  fix: "Copy events.jsonl before a rewind.",
  tables: LOSABLE_TABLES,
};

const STEP = /^conversation-(?:agent|subagent|user)$/;

/** Reads the events of one agent: the session's own, or a subagent. */
export class AgentReader {
  readonly session: SessionBuilder;
  /** The tool of each call, by its id. */
  readonly calls = new Map<unknown, string | undefined>();
  /** Its latest response asked for tools, and nothing since says that the turn is over. */
  isAtWork = false;
  readonly #totals: Totals;
  /** The commands that the user ran, which are no calls of the agent's. */
  readonly #usersOwn = new Set<unknown>();
  /** The keys of the results of commands that run on, by their shell. */
  readonly #running = new Map<unknown, string>();
  /** The shell that each call looks at. */
  readonly #shells = new Map<unknown, unknown>();
  readonly #decided = new Set<unknown>();
  readonly #timesSeen = new Map<string, number>();
  /** The finish reason of each response that has a usage record. */
  readonly #finishes = new Map<string, Finish | MissingReason | undefined>();
  #recordsUsage = false;
  /** The id of the latest step's usage record, which comes before its message. */
  #announced: string | undefined;
  /** The latest response, whose text may come in several messages. */
  #response: { id: unknown; key: string; size: number } | undefined;

  constructor(session: SessionBuilder, totals: Totals) {
    this.session = session;
    this.#totals = totals;
  }

  read(type: string | undefined, data: JsonObject, written: number | undefined): void {
    const { session } = this;
    const { content } = data;
    this.#recordsUsage ||= data.usage !== undefined;
    if (type === "user.message") {
      // A message with another source is a skill's text, or a reminder.
      const isPrompt = /^(?:user$|agent-)/.test(name(data.source) ?? "user");
      const joinsTurn = data.isAutopilotContinuation || data.delivery === "steering";
      if (isPrompt && !joinsTurn) session.prompt({ content });
      else session.message("context", { content });
    } else if (type === "system.message") session.message("system", { content });
    else if (type === "system.notification") {
      session.message("context", { content });
      this.#exited(object(data.kind).shellId, number(object(data.kind).exitCode));
    } else if (type === "assistant.turn_start") this.#response = undefined;
    else if (type === "session.usage_record") this.#usage(object(data.usage), written);
    else if (type === "assistant.message") this.#message(data);
    else if (type === "tool.user_requested") this.#usersOwn.add(data.toolCallId);
    else if (type === "tool.execution_complete") this.#result(data);
    else if (type === "permission.completed") this.#approval(data);
    else if (type === "session.compaction_complete") this.#compaction(data);
    else if (type === "session.truncation") {
      session.compaction({
        partial: true,
        tokensBefore: count(data.preTruncationTokensInMessages),
      });
    } else if (type === "abort") session.endTurn("interrupted");
    else if (type === "session.task_complete") {
      if (data.success !== false) this.#mayEnd("completed");
    } else if (data.infoType === "rewind") session.lose(REWOUND);
    else if (type === "session.error") {
      session.error({ error: name(data.errorType) });
      this.#mayEnd("error");
    } else if (!BOOKKEEPING.has(type ?? "")) {
      if (type === undefined || data.content) session.unread(type);
      else session.unknownRecord(type, data);
    }
  }

  /** A response's usage and its message share an id, which some providers use more than once. */
  #keyOf(source: string, id: unknown): string {
    const times = (this.#timesSeen.get(`${source} ${id}`) ?? 0) + 1;
    this.#timesSeen.set(`${source} ${id}`, times);
    return `${id} ${times}`;
  }

  #usage(usage: JsonObject, endTime: number | undefined): void {
    const kind = name(usage.interactionType);
    // A compaction's own event has its usage.
    if (kind?.includes("compaction")) return;
    const isStep = kind === undefined || STEP.test(kind);
    const duration = number(usage.duration);
    const id = asId(usage.apiCallId);
    if (isStep) this.#announced = id;
    this.#totals.request(true);
    const key = this.session.response({
      key: isStep ? this.#keyOf("usage", id) : undefined,
      purpose: isStep ? undefined : "other",
      time: endTime && duration !== undefined ? endTime - duration : undefined,
      endTime,
      model: name(usage.model),
      provider: name(usage.modelProvider),
      usage: usageIn(usage),
    });
    this.#finishes.set(key, finishOf(usage.finishReason));
  }

  #message(data: JsonObject): void {
    const { session } = this;
    const id = asId(data.apiCallId);
    const requests = objects(data.toolRequests);
    if (id === undefined || this.#response?.id !== id) {
      const key = session.response({ key: this.#keyOf("message", id ?? this.#announced) });
      this.#announced = undefined;
      if (!this.#finishes.has(key)) this.#totals.request(false);
      this.#response = { id, key, size: 0 };
    }
    const response = this.#response;
    response.size += sizeOf([data.content, ...requests.map((request) => request.arguments)]);
    session.amend("modelCalls", response.key, {
      model: name(data.model),
      output: count(data.outputTokens),
      outputSize: response.size || EMPTY,
      callsTools: requests.length > 0,
    });
    for (const request of requests) this.#call(request);
    const { items, rawContentBlocks } = object(data.serverTools);
    if (objects(items).length + objects(rawContentBlocks).length > 0) {
      session.unread("serverTools", "assistant.message/", ["toolCalls"]);
    }
    // Earlier releases keep no finish reason.
    const finish =
      this.#finishes.get(response.key) ?? (this.#recordsUsage ? ABSENT : NO_FINISH_REASON);
    if (requests.length === 0 && finish !== "tools") this.#mayEnd(finish);
    else this.isAtWork = true;
  }

  #mayEnd(end: Cell<TurnEnd>): void {
    this.isAtWork = false;
    this.session.mayEndTurn(end);
  }

  #call({ toolCallId: id, name: tool, arguments: input }: JsonObject): void {
    const { shellId, sessionId, new_str: edit, file_text: text } = object(input);
    this.calls.set(id, asId(tool));
    this.#shells.set(id, asId(shellId ?? sessionId));
    const diff = (edit ?? text) !== undefined || undefined;
    this.session.call({ id: asId(id), tool: asId(tool), input, diff });
    this.session.lose(UNASKED);
  }

  #result(data: JsonObject): void {
    const { toolCallId: id } = data;
    if (this.#usersOwn.has(id)) return;
    const result = resultOf(data, this.calls.get(id));
    const key = this.session.result(result);
    // A rule denies a call without asking for permission.
    if (object(data.error).code === "denied" && !this.#decided.has(id)) {
      this.session.approval({ callId: asId(id), decision: "denied", decidedBy: "policy" });
    }
    const shell = result.exitCode === null && shellLeftRunning(data);
    if (shell) this.#running.set(shell, key);
    else if (result.exitCode === undefined) this.#exited(this.#shells.get(id), exitCodeIn(data));
    for (const { path } of objects(data.fileEdits)) {
      this.session.edit({ callId: asId(id), path: name(path), diff: true });
    }
  }

  #exited(shell: unknown, exitCode: number | undefined): void {
    const key = this.#running.get(shell);
    if (key) this.session.amend("toolResults", key, { exitCode });
  }

  #approval({ toolCallId, result }: JsonObject): void {
    const kind = name(object(result).kind) ?? "";
    this.#decided.add(toolCallId);
    if (kind === "cancelled") return;
    const [, decision, decidedBy] = DECISIONS.find(([start]) => kind.startsWith(start)) ?? [];
    this.session.approval({ callId: asId(toolCallId), decision, decidedBy });
  }

  #compaction(data: JsonObject): void {
    const usage = object(data.compactionTokensUsed);
    this.#totals.compaction(usage);
    this.session.sideCall("compaction", { model: name(usage.model), usage: usageIn(usage) });
    if (data.success === false) return;
    this.session.compaction({
      trigger: name(data.trigger),
      tokensBefore: count(data.preCompactionTokens),
      tokensAfter: count(data.postCompactionTokens),
    });
  }
}
