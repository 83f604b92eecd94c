import { describe, expect, test } from "vitest";
import { checkFormat } from "../../../src/conformance/check-format.ts";
import { claudeStream } from "../../../src/formats/claude-code/stream/format.ts";
import { ask, auditFiles } from "../../support/audit.ts";
import { folderWith } from "../../support/files.ts";
import {
  CURRENT,
  EARLY,
  long,
  modelUsage,
  session,
  toolResult,
  toolUse,
  usage,
} from "./builders.ts";

/** Writes the stream of one process. */
class Stream {
  lines = [];
  under = null;
  responses = 0;

  constructor({ id = "root", name = id, version = CURRENT, at = 0 } = {}) {
    Object.assign(this, { id, name, version, clock: at });
    this.init();
  }

  line(type, more) {
    const timestamp =
      this.clock === null ? undefined : new Date(1e12 + this.clock++ * 1000).toISOString();
    const uuid = `${this.name}-${this.lines.length}`;
    this.lines.push({ type, uuid, session_id: this.id, timestamp, ...more });
    return this;
  }

  init() {
    return this.line("system", { subtype: "init", claude_code_version: this.version });
  }

  message(type, message, more) {
    return this.line(type, { message, parent_tool_use_id: this.under, ...more });
  }

  respond(block = { type: "text", text: "Done." }) {
    if (!this.under) this.responses++;
    const id = `msg-${this.name}-${this.lines.length}`;
    const message = { id, model: "model-a", content: [block], stop_reason: null, usage: usage(1) };
    return this.message("assistant", message);
  }

  call(name, input, during = () => {}, twin = undefined) {
    const id = `call-${this.name}-${this.lines.length}`;
    this.respond(toolUse(id, name, input));
    const { under } = this;
    this.under = id;
    during(this);
    this.under = under;
    return this.message(
      "user",
      { content: [toolResult(id, long("ok"))] },
      { tool_use_result: twin },
    );
  }

  result(since, more) {
    return this.line("result", {
      subtype: "success",
      is_error: false,
      num_turns: 1,
      usage: { ...usage(0), input_tokens: this.responses * 1110 - 1010 },
      modelUsage: since,
      model_usage_since_last_result: since,
      ...more,
    });
  }
}

const finished = (options) =>
  new Stream(options).call("Read", { file_path: "a" }).respond().result(modelUsage(2, 90));

describe("tokens", () => {
  test("come from the totals, since each response has a placeholder", async () => {
    const asked = await ask(finished().lines);
    expect(asked["token-usage"].answer).toMatchObject({ input: 2220, output: 90 });
    expect(asked.cost.answer.usd).toBe(0.5);
    expect(asked["costliest-step"].verdict).toBe("unknown");
  });

  test("of another maker's model do not take the price that the client guessed", async () => {
    const lines = JSON.parse(JSON.stringify(finished().lines).replaceAll("model-a", "glm-local"));
    const asked = await ask(lines);
    expect(asked["token-usage"].answer.input).toBe(2220);
    expect(asked.cost.verdict).toBe("unknown");
  });

  test("are a lower bound after a kill", async () => {
    const asked = await ask(finished().lines.slice(0, -1));
    expect(asked["token-usage"]).toMatchObject({ verdict: "unknown", atLeast: { input: 2220 } });
    expect(asked["tool-calls"]).toMatchObject({ soFar: true, answer: { count: 1 } });
  });

  test("add up across a resume and a fork, whose running totals carry on", async () => {
    const later = (options) =>
      new Stream(options).respond().result(modelUsage(1, 5), { modelUsage: modelUsage(3, 95) });
    const { asked } = await auditFiles({
      "b.jsonl": finished().lines,
      "a.jsonl": later({ name: "resumed", at: 60 }).lines,
      "c.jsonl": later({ id: "fork", at: 90 }).lines,
    });
    expect(asked["token-usage"]).toMatchObject({ answer: { output: 100 }, runs: { total: 2 } });
  });

  test.each([
    [EARLY, 90],
    [CURRENT, undefined],
  ])("running totals alone in release %s give %s", async (version, output) => {
    const stream = new Stream({ version }).respond();
    stream.result(undefined, { modelUsage: modelUsage(1, 90) });
    expect((await ask(stream.lines))["token-usage"].answer?.output).toBe(output);
  });

  test("are unknown once a stream broke off, as the totals hold a guess", async () => {
    const content = "Your response above was cut off mid-stream.";
    const stream = new Stream().respond().message("user", { content }, { isSynthetic: true });
    const asked = await ask(stream.respond().result(modelUsage(2, 99)).lines);
    expect(asked["token-usage"]).toMatchObject({ verdict: "unknown", atLeast: { output: 2 } });
  });
});

describe("turns", () => {
  test("results that waited for a background task close their own turns", async () => {
    const stream = new Stream().respond().init().respond();
    stream.responses = 1;
    stream.result(modelUsage(2, 9)).result({}, { is_error: true });
    const endings = (await ask(stream.lines))["turn-endings"];
    expect(endings.answer.byEnding).toEqual({ completed: 1, error: 1 });
  });

  test("a retry and a denial are read from their own lines", async () => {
    const stream = new Stream().line("system", { subtype: "api_retry", error_status: 500 });
    stream.call("Read", {}).respond();
    const permission_denials = [{ tool_use_id: "call-root-2" }];
    const asked = await ask(stream.result(modelUsage(2, 9), { permission_denials }).lines);
    expect(asked["model-retries"].answer.count).toBe(1);
    expect(asked["denied-calls"].answer.byTool).toEqual({ Read: 1 });
  });
});

describe("loss and order", () => {
  test.each([
    ["its first line", 0, 1],
    ["a response with its result", 1, 2],
    ["a result", 2, 1],
  ])("a stream without %s is incomplete", async (_, at, count) => {
    const asked = await ask(finished().lines.toSpliced(at, count));
    expect(asked["capture-complete"].answer.incomplete).toBe(1);
  });

  test("files with no times have no order", async () => {
    const edit = new Stream({ at: null }).call("Edit", { file_path: "/a" }).respond();
    const { asked } = await auditFiles({
      "a.jsonl": edit.result(modelUsage(2, 9)).lines,
      "b.jsonl": finished({ name: "resumed", at: null }).lines,
    });
    expect(asked["tool-calls"].answer.count).toBe(2);
    expect(asked["after-last-edit"].verdict).toBe("unknown");
  });
});

describe("subagents", () => {
  const delegating = (told) => {
    const twin = { status: "completed", agentId: "a1", totalToolUseCount: told, usage: usage(30) };
    const stream = new Stream().call("Agent", {}, (child) => child.call("Read", {}), twin);
    return stream.respond().result(modelUsage(4, 99)).lines;
  };

  test("the last response, which the stream omits, is known from the parent's result", async () => {
    const asked = await ask(delegating(1));
    expect(asked["tool-calls"].answer.count).toBe(2);
    expect(asked["model-calls"].answer.count).toBe(4);
    expect(asked["subagent-usage"].atLeast).toMatchObject({ input: 2220, output: 31 });
  });

  test("a subagent's work is a turn, as in the transcript", async () => {
    const asked = await ask(delegating(1));
    expect(asked["turn-endings"].answer).toEqual({ count: 2, byEnding: { completed: 2 } });
  });

  test("calls that the stream omits make the count a lower bound", async () => {
    const asked = await ask(delegating(5));
    expect(asked["tool-calls"].verdict).toBe("unknown");
    expect(asked["token-usage"].answer.output).toBe(99);
  });
});

test("a stream and the transcript of its session are one run", async () => {
  const { asked } = await auditFiles({
    "stream.jsonl": new Stream().respond().result(modelUsage(1, 20)).lines,
    "transcript.jsonl": session().say().lines,
  });
  expect(asked["token-usage"]).toMatchObject({ answer: { output: 20 }, runs: { total: 1 } });
});

test.each([
  ["a reason that is not known", { terminal_reason: "novel" }, undefined],
  ["a hook", { terminal_reason: "hook_stopped" }, { blocked: 1 }],
  ["a refusal", { stop_reason: "refusal", is_error: true }, { blocked: 1 }],
])("a turn that ends by %s is not completed", async (_, more, byEnding) => {
  const asked = await ask(new Stream().respond().result(modelUsage(1, 9), more).lines);
  expect(asked["turn-endings"].answer?.byEnding).toEqual(byEnding);
});

test("the model call behind a web search is in the totals, and is no loss", async () => {
  const asked = await ask(
    new Stream().call("WebSearch", {}).respond().result(modelUsage(3, 9)).lines,
  );
  expect(asked["model-calls"].answer).toMatchObject({ count: 2, sideCalls: { other: 1 } });
});

test("the totals leave out an attempt that was declined", async () => {
  const stream = new Stream().respond({ type: "fallback" }).result(modelUsage(1, 9));
  const asked = await ask(stream.lines);
  expect(asked["model-retries"].answer.byError).toEqual({ refusal: 1 });
  expect(asked["token-usage"].verdict).toBe("unknown");
});

test("another program's stream is not vouched for, and its cache is not added to its input", async () => {
  const stream = new Stream({ version: null }).respond().result();
  Object.assign(stream.lines[0], { claude_code_version: undefined, mcp_servers: [] });
  stream.lines[1].message.usage = { input_tokens: 1100, cache_read_input_tokens: 1000 };
  const asked = await ask(stream.lines);
  expect(asked["token-usage"].atLeast.input).toBe(1100);
  expect(asked.compactions.verdict).toBe("unknown");
});

test("the format conforms", async () => {
  const stream = new Stream().call("Read", { file_path: "a" }).call("Read", { file_path: "a" });
  stream.lines.at(-1).message.content[0].content = "other";
  stream.call("Bash", { command: "make" });
  Object.assign(stream.lines.at(-1).message.content[0], { content: "Exit code 2", is_error: true });
  stream.respond().result(modelUsage(4, 90), { terminal_reason: "completed" });
  const truth = {
    "tool-calls": { count: 3 },
    "tool-failures": { count: 1 },
    "repeat-results": { count: 1 },
    "model-calls": { count: 4 },
    "token-usage": { input: 4440, output: 90 },
    "turn-endings": { byEnding: { completed: 1 } },
  };
  const log = folderWith({ "a.jsonl": stream.lines });
  expect(await checkFormat(claudeStream, { log, truth })).toEqual([]);
});
