import { clock, dollars, FOLDER } from "../story/story.ts";
import {
  addUsage,
  inputOf,
  isoTime,
  NO_USAGE,
  SessionFile,
  SILENT,
  writeSessions,
} from "./writing.ts";

const TOOLS = { read: "Read", edit: "Edit", command: "Bash", spawn: "Agent" };
const VERSION = "2.1.358";
const DECISIONS = { allowed: "accept", denied: "reject" };

const agentIdOf = (session) => (session?.parent ? `a${session.id.slice(-12)}` : undefined);

const usageOf = (usage) => ({
  input_tokens: usage.input - usage.cacheRead - usage.cacheWrite,
  cache_creation_input_tokens: usage.cacheWrite,
  cache_read_input_tokens: usage.cacheRead,
  output_tokens: usage.output,
  output_tokens_details: { thinking_tokens: usage.reasoning },
});

const totalOf = (model, usage) => ({
  inputTokens: usage.input - usage.cacheRead - usage.cacheWrite,
  outputTokens: usage.output,
  thinkingTokens: usage.reasoning,
  cacheReadInputTokens: usage.cacheRead,
  cacheCreationInputTokens: usage.cacheWrite,
  costUSD: dollars({ model, usage }),
});

/** What the model is told, and its structured twin. */
function resultOf({ call, error, exitCode, text }) {
  const { does, target: filePath, child } = call;
  if (error || exitCode) {
    const content = exitCode ? `Exit code ${exitCode}\n${text}` : text;
    return [{ content, is_error: true }, `Error: ${content}`];
  }
  if (does === "command")
    return [
      { content: text, is_error: false },
      { stdout: text, stderr: "", interrupted: false },
    ];
  if (does === "read")
    return [{ content: `1\t${text}` }, { type: "text", file: { filePath, content: text } }];
  if (does === "edit") {
    const structuredPatch = [{ lines: ["-a - b", "+a + b"] }];
    return [{ content: `The file ${filePath} has been updated.` }, { filePath, structuredPatch }];
  }
  const content = [{ type: "text", text: call.background ? "Async agent launched." : text }];
  const agentId = agentIdOf(child);
  const twin = call.background ? { status: "async_launched" } : { status: "completed", content };
  return [{ content }, { ...twin, agentId }];
}

class Transcript extends SessionFile {
  agentId = agentIdOf(this.session);
  sessionId = this.session.root.id;
  file = this.agentId
    ? `${this.sessionId}/subagents/agent-${this.agentId}.jsonl`
    : `${this.sessionId}.jsonl`;
  parentUuid = null;
  /** The process's running totals by model, and those that it last wrote down. */
  totals = {};
  saved = {};
  /** When the process began, and the start and running time that the last one wrote down. */
  #since;
  #clock;
  #lines = 0;
  #request;
  #resend;

  #line(event, type, more, options) {
    const { parentUuid, sessionId, agentId } = this;
    this.#since ??= clock(event);
    const uuid = `${this.session.id}-${this.#lines++}`;
    const stamp = { uuid, timestamp: isoTime(event), cwd: FOLDER, sessionId, version: VERSION };
    this.put(
      event,
      { parentUuid, isSidechain: !!agentId, agentId, type, ...stamp, ...more },
      options,
    );
    if (!options?.file) this.parentUuid = uuid;
    return uuid;
  }

  #user(event, content, more, options) {
    const message = { role: "user", content };
    this.#line(event, "user", { promptId: event.turn.id, message, ...more }, options);
  }

  #assistant(event, response, block, tells) {
    const { id, model, usage, text } = response;
    const stop_reason = text ? "end_turn" : "tool_use";
    const message = { id: `msg_${id}`, role: "assistant", model, content: [block], stop_reason };
    const links = { requestId: `req_${id}`, requestRef: this.#request };
    this.#line(
      event,
      "assistant",
      { message: { ...message, usage: usageOf(usage) }, ...links },
      { tells },
    );
  }

  #ask(event) {
    const { sessionId, agentId } = this;
    const stamp = { sessionId, agentId, timestamp: isoTime(event), version: VERSION };
    if (!this.#request) {
      const shape = { system: [{ type: "text", text: "You are an agent." }] };
      this.put(event, { type: "api-request-shape", ...stamp, shapeHash: "5a", shape }, SILENT);
    }
    const params = { model: event.model ?? "big" };
    const request = {
      id: `ask-${event.id}`,
      base: this.#request,
      querySource: "sdk",
      shapeHash: "5a",
      params,
    };
    this.put(
      event,
      { type: "api-request", ...stamp, ...request },
      { tells: [event, this.#resend] },
    );
    this.#request = request.id;
    this.#resend = undefined;
  }

  #spend({ model, usage }) {
    const root = this.writers.get(this.session.root);
    root.totals = { ...root.totals, [model]: addUsage(root.totals[model] ?? NO_USAGE, usage) };
  }

  start(event) {
    const { spawn, parent, source, depth } = this.session;
    if (spawn) {
      const links = { toolUseId: spawn.id, parentAgentId: agentIdOf(parent), spawnDepth: depth };
      const file = this.file.replace(/jsonl$/, "meta.json");
      this.put(
        event,
        { agentType: "general-purpose", description: "Look", ...links },
        { file, ...SILENT },
      );
    }
    const origin = source && this.writers.get(source);
    if (!origin) return;
    for (const { record, tells } of origin.written.filter(({ record }) => record.uuid)) {
      const requestSessionId = record.type === "assistant" ? source.id : undefined;
      const copy = { ...record, sessionId: this.sessionId, requestSessionId };
      this.put(event, copy, { tells: [event, ...tells], original: record });
    }
    Object.assign(this, {
      parentUuid: origin.parentUuid,
      totals: origin.saved,
      saved: origin.saved,
    });
    this.#clock = origin.#clock;
  }

  /** What a killed process spent is in no total. */
  resume() {
    this.totals = this.saved;
    this.#since = undefined;
  }

  prompt(event) {
    this.#user(event, event.text, {}, { tells: [event, event.turn] });
  }

  refusal(event) {
    this.#ask(event);
    if (!event.resend || this.agentId) return;
    const error = { subtype: "api_error", error: { status: event.status }, retryAttempt: 1 };
    this.#line(event, "system", error, { tells: [event, event.resend] });
  }

  resend(event) {
    this.#resend = event;
  }

  response(event) {
    this.#ask(event);
    this.#spend(event);
    const { text } = event;
    const block = text ? { type: "text", text } : { type: "thinking", thinking: "Let me see." };
    this.#assistant(event, event, block, [event]);
  }

  call(call) {
    const block = { type: "tool_use", id: call.id, name: TOOLS[call.does], input: inputOf(call) };
    this.#assistant(call, call.response, block, [call, call.response]);
  }

  result(event) {
    const [told, twin] = resultOf(event);
    const decision = DECISIONS[event.decision];
    this.#user(event, [{ type: "tool_result", tool_use_id: event.call.id, ...told }], {
      toolUseResult: this.agentId && !told.is_error ? undefined : twin,
      permissionDecision: decision && { decision, source: "config" },
    });
  }

  compaction(event) {
    this.#spend(event);
    const file = `${this.sessionId}/subagents/model-calls/calls.jsonl.record`;
    const sideCall = (parentUuid, half) => {
      const attachment = { type: "model_call", source: "compact", ...half };
      const line = { parentUuid, isSidechain: true, agentId: "model-calls", attachment };
      return this.#line(event, "attachment", line, { file });
    };
    const sent = sideCall(null, { sent: { model: event.model } });
    const came = { requestId: `req_${event.id}`, isAnswered: true, stop_reason: "end_turn" };
    sideCall(sent, { came: { ...came, usage: usageOf(event.usage) } });
    this.#line(event, "system", {
      subtype: "compact_boundary",
      parentUuid: null,
      logicalParentUuid: this.parentUuid,
      compactMetadata: { trigger: "auto", preTokens: 9000, postTokens: 900 },
    });
    this.#user(event, "This session is being continued from a summary.", {
      isCompactSummary: true,
    });
  }

  end(event) {
    if (event.reason === "completed") {
      this.written.at(-1).tells.push(event);
      return;
    }
    const content = [{ type: "text", text: "API Error: 401" }];
    const message = { id: event.id, role: "assistant", model: "<synthetic>", content };
    this.#line(
      event,
      "assistant",
      {
        message: { ...message, stop_reason: "stop_sequence", usage: usageOf(NO_USAGE) },
        isApiErrorMessage: true,
        apiErrorStatus: 401,
      },
      { tells: [event, ...this.written.at(-1).tells] },
    );
  }

  exit(event) {
    this.saved = this.totals;
    const { startTime = this.#since, totalDuration = 0 } = this.#clock ?? {};
    this.#clock = { startTime, totalDuration: totalDuration + clock(event) - this.#since };
    this.#since = undefined;
    const totals = Object.entries(this.totals).map(([model, usage]) => [
      model,
      totalOf(model, usage),
    ]);
    this.put(event, {
      type: "cost-state",
      sessionId: this.sessionId,
      totalCostUSD: totals.reduce((sum, [, { costUSD }]) => sum + costUSD, 0),
      modelUsage: Object.fromEntries(totals),
      ...this.#clock,
      hasUnknownModelCost: false,
    });
  }
}

/** Only the next line of the conversation names a line, and a compaction may name one that never was. */
function leavesNoSign(entry, kept, { entries }) {
  const next = entries
    .slice(entries.indexOf(entry))
    .find((later) => later.file === entry.file && later.record.uuid && kept.has(later));
  return !next || entry.record.type === "cost-state" || next.record.subtype === "compact_boundary";
}

/**
 * A `cost-state` line that was moved behind later work is what a further process writes if it exits
 * at once. Its totals show the move only where they should have covered all of the work.
 */
function readsAs(events, { lines, kinds }) {
  const mayFallShort =
    kinds.some((kind) => kind !== "reorder") ||
    events.some(({ kind, session }) => kind === "resume" || session.source);
  if (!kinds.includes("reorder") || !mayFallShort) return undefined;
  const closing = new Map();
  for (const { entry } of lines.filter(({ record }) => !record.isSidechain)) {
    const [event] = entry.tells;
    if (event?.kind === "exit") closing.set(entry.file, event);
    else if (entry.record.uuid) closing.delete(entry.file);
  }
  const isMoved = (exit) =>
    events.includes(exit) && events.findLast(({ session }) => session === exit.session) !== exit;
  const exits = [...closing.values()].filter(isMoved);
  if (exits.length === 0) return undefined;
  return [...events.filter((event) => !exits.includes(event)), ...exits];
}

export const claudeCode = {
  id: "claude-code",
  tools: TOOLS,
  can: [
    ...["read", "exitCode", "foreground", "background", "compaction", "models"],
    ...["failedTurn", "resume", "fork", "exit", "allow", "deny"],
  ],
  write: (story) => writeSessions(story, Transcript),
  evidence: {
    "tool-arguments": /content\.input$/,
    "tool-result": /(content\.content|stdout|file\.content)$/,
    "input-tokens": /\.input_tokens$/,
    "output-tokens": /\.output_tokens$/,
    "reasoning-tokens": /thinking_tokens$/,
    "model-name": /\.model$/,
  },
  saysByAbsence: /(stop_reason|requestSessionId)$/,
  leavesNoSign,
  readsAs,
  placing:
    /(uuid|Uuid|timestamp|sessionId|agentId|requestRef|base|is_error|totalDuration|\bid)$|^(type|message)$/,
  lacks: ["approval-decision"],
  // No line says whether a subagent's failed request was refused, or used tokens.
  lacksAfter: ({ kind, session }) =>
    kind === "refusal" && session.parent && ["input-tokens", "output-tokens"],
};
