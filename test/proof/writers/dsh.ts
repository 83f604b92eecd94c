import { clock, FOLDER } from "../story/story.ts";
import { inputOf, SessionFile, SILENT, writeSessions } from "./writing.ts";

const TOOLS = { read: "read", edit: "edit", command: "bash", spawn: "subagent" };
const PROVIDER = "local";

const text = (words) => [{ type: "text", text: words }];

const argumentsOf = (call) => JSON.stringify(inputOf(call));

const usageOf = ({ usage }) => ({
  inputTokens: usage.input - usage.cacheRead - usage.cacheWrite,
  outputTokens: usage.output,
  cacheReadTokens: usage.cacheRead,
  cacheWriteTokens: usage.cacheWrite,
  reasoningTokens: usage.reasoning,
});

function resultText({ call, error, exitCode, text: words }) {
  if (call.background) return `started subagent ${call.child.id}`;
  if (error) return `Error: ${words}`;
  return exitCode ? `${words}\n[exit code: ${exitCode}]` : words;
}

class DshSession extends SessionFile {
  file = `${this.session.id}/session.jsonl`;
  seq = 0;
  place = { turn: 0, step: 0 };
  /** The numbers of the messages in the context. */
  surface = [];
  #stage = "between steps";
  #unanswered = new Map();
  #last;
  #model;

  #emit(event, type, data, { surfaceOp, sourceEventSeqs, ...options } = {}) {
    if (surfaceOp) this.surface.push(this.seq);
    const record = { type, seq: this.seq++, time: clock(event), data, sourceEventSeqs, surfaceOp };
    this.put(event, record, options);
    this.#last = event;
  }

  #chunk(event, chunk) {
    this.#emit(event, "assistant/chunk", { ...this.place, chunk });
  }

  #endStep(event) {
    if (this.#stage !== "between steps") this.#emit(event, "step/end", this.place, SILENT);
    this.#stage = "between steps";
  }

  #request(event) {
    if (this.#stage === "asking") return;
    this.#endStep(event);
    this.place = { ...this.place, step: this.place.step + 1 };
    this.#emit(event, "step/start", this.place, SILENT);
    this.#stage = "asking";
  }

  start(event) {
    const { id, parent, source, depth } = this.session;
    const origin = source && this.writers.get(source);
    this.put(event, {
      type: "session",
      version: 0,
      id,
      createdAt: clock(event),
      cwd: FOLDER,
      parentSession: (parent ?? source)?.id,
      origin: parent && "subagent",
      seedLength: origin?.seq,
      delegationDepth: depth,
    });
    if (!origin) return;
    for (const { record, tells } of origin.written.slice(1))
      this.put(event, { ...record }, { tells, original: record });
    Object.assign(this, { seq: origin.seq, place: origin.place, surface: [...origin.surface] });
    this.#emit(event, "session/end-seed", {}, SILENT);
  }

  /** On resuming, dsh closes what the kill left open, at the last real time. */
  resume(resume) {
    const at = this.#last;
    const error = { name: "ToolOutcomeUnknownError", code: "TOOL_OUTCOME_UNKNOWN" };
    const from = this.written.length;
    for (const call of [...this.#unanswered.keys()])
      this.#result(at, call, "The outcome is unknown.", { error }, SILENT);
    this.#endStep(at);
    const reason = { kind: "interrupted" };
    this.#emit(at, "turn/end", { turn: this.place.turn, reason }, { tells: [resume] });
    this.#emit(resume, "session/end-seed", {}, SILENT);
    for (const entry of this.written.slice(from)) entry.time = resume.time;
  }

  turn(event) {
    this.place = { turn: this.place.turn + 1, step: 0 };
    this.#emit(event, "turn/start", { turn: this.place.turn });
  }

  prompt(event) {
    const { spawn } = this.session;
    if (spawn) {
      const descriptor = { version: 2, mode: "one-shot", provider: "spawn", label: "Look" };
      this.#emit(event, "subagent/descriptor", descriptor, SILENT);
    }
    this.#request(event);
    const content = text(spawn?.target ?? event.text);
    const message = { content, source: { kind: "user" }, role: "user", id: event.id };
    this.#emit(event, "user/message", message, { surfaceOp: "append" });
    if (!this.#model) this.#route(event, "big");
  }

  #route(event, model) {
    this.#model = model;
    const config = { provider: PROVIDER, model };
    const header = { config, system: "You are an agent.", tools: [{ name: "read" }] };
    this.#emit(event, "request/header", { header }, SILENT);
    this.#emit(event, "request/context", { ...config, contextWindow: 100_000 }, SILENT);
  }

  title(event) {
    const route = { provider: PROVIDER, model: event.model };
    this.#emit(event, "session/title-llm-request", { route });
    const source = { kind: "provider", model: route };
    this.#emit(event, "session/title", { title: "A task", source });
  }

  refusal(event) {
    this.#request(event);
    const failure = { message: "Refused", code: "SERVER", status: event.status };
    this.#chunk(event, { type: "finish", reason: { kind: "error", failure } });
  }

  resend(event) {
    const retry = { retryId: event.id, ...this.place, retry: 1 };
    const failure = { message: "Refused", code: "SERVER", status: event.refusal.status };
    this.#emit(event, "llm/retry", { ...retry, delayMs: 100, failure });
    this.#emit(event, "llm/retry-started", retry);
  }

  response(event) {
    this.#request(event);
    const { calls, model, id } = event;
    const usage = usageOf(event);
    if (model !== this.#model) this.#route(event, model);
    this.#chunk(event, { type: "usage", usage });
    this.#chunk(event, { type: "finish", reason: { kind: event.text ? "stop" : "tool-calls" } });
    const blocks = calls.map((call) => ({
      type: "tool-call",
      id: call.id,
      name: TOOLS[call.does],
      arguments: argumentsOf(call),
    }));
    const source = { kind: "model", provider: PROVIDER, model };
    const message = {
      role: "assistant",
      content: event.text ? text(event.text) : blocks,
      source,
      id,
    };
    const options = { surfaceOp: "append", tells: [event, ...calls] };
    this.#emit(event, "assistant/message", { ...this.place, message, usage }, options);
    this.#stage = "answered";
  }

  call(call) {
    this.#unanswered.set(call, this.seq);
    const data = { callId: call.id, name: TOOLS[call.does], arguments: argumentsOf(call) };
    this.#emit(call, "tool/call", { ...this.place, ...data });
  }

  #result(event, call, words, more, options) {
    const id = event.kind === "result" ? event.id : `interrupted-tool-result-${call.id}`;
    const isError = more.error !== undefined;
    const content = [{ type: "tool-result", toolCallId: call.id, content: text(words), isError }];
    const message = { source: { kind: "tool", callId: call.id }, content, role: "user", id };
    const sourceEventSeqs = [this.#unanswered.get(call)];
    this.#unanswered.delete(call);
    const data = { ...this.place, message, ...more };
    this.#emit(event, "tool/result", data, { surfaceOp: "append", sourceEventSeqs, ...options });
  }

  result(event) {
    const { call } = event;
    const more = {};
    if (event.error) more.error = { name: "FsError", code: "FS_NOT_FOUND" };
    else if (call.does === "edit")
      more.meta = { diffs: [{ path: call.target, oldText: "a - b", newText: "a + b" }] };
    this.#result(event, call, resultText(event), more);
  }

  compaction(event) {
    this.#endStep(event);
    const shadowedSeqs = this.surface.splice(0);
    const range = { start: shadowedSeqs[0], end: shadowedSeqs.at(-1) };
    const marker = { compactionId: event.id, turn: this.place.turn };
    const summary = text("So far, so good.");
    this.#emit(event, "compaction/start", marker);
    this.#emit(event, "compaction/summary", {
      compactionId: event.id,
      summary,
      llmStreamCall: true,
      shadowedRange: range,
      shadowedSeqs,
      provider: PROVIDER,
      model: event.model,
      usage: usageOf(event),
    });
    const message = {
      content: summary,
      source: { kind: "plugin", plugin: "compact" },
      role: "user",
    };
    this.#emit(event, "user/message", message, { surfaceOp: { op: "replace", ...range } });
    this.#emit(event, "compaction/end", marker);
  }

  end(event) {
    this.#endStep(event);
    this.#emit(event, "turn/end", { turn: this.place.turn, reason: { kind: event.reason } });
  }
}

export const dsh = {
  id: "dsh",
  tools: TOOLS,
  can: [
    ...["read", "exitCode", "foreground", "background", "compaction", "title", "models"],
    ...["failedTurn", "resume", "fork"],
  ],
  write: (story) => writeSessions(story, DshSession),
  evidence: {
    "tool-arguments": /\barguments$/,
    "tool-result": /content\.content\.text$/,
    "input-tokens": /inputTokens$/,
    "output-tokens": /outputTokens$/,
    "reasoning-tokens": /reasoningTokens$/,
    "model-name": /\.model$/,
  },
  saysByAbsence: /cache(Read|Write)Tokens$/,
  placing: /^(seq|time|id|type|data|createdAt|parentSession|seedLength|origin)$|\.(turn|callId)$/,
  lacks: ["shutdown-marker", "spawn-link"],
};
