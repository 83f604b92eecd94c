import { describe, expect, test } from "vitest";
import { checkFormat } from "../../../src/conformance/check-format.ts";
import { codexOtel } from "../../../src/formats/codex/otel/format.ts";
import { ask, auditFiles } from "../../support/audit.ts";
import { folderWith } from "../../support/files.ts";
import { custom, exited, message, output, patch, ran, session, usage } from "./build.ts";

const START = Date.UTC(2026, 8, 1);
const nanos = (tenths) => `${START + tenths * 100}000000`;
const listed = (attributes) =>
  Object.entries(attributes).map(([key, value]) => ({ key, value: { stringValue: `${value}` } }));

/** The events as one request of the log exporter, a tenth of a second apart. */
function exported(...events) {
  let results = 0;
  const logRecords = events.flat(9).map(({ name, ...attributes }, index) => ({
    observedTimeUnixNano: nanos(index),
    attributes: listed({
      "event.name": `codex.${name}`,
      "event.timestamp": new Date(START + index * 100).toISOString(),
      "conversation.id": "root",
      model: "gpt-5",
      ...(name === "tool_result" && { tool_result_seq: ++results }),
      ...attributes,
    }),
  }));
  return {
    resourceLogs: [{ scopeLogs: [{ scope: { name: "codex_otel.log_only" }, logRecords }] }],
  };
}

function traced(...spans) {
  const own = spans.map(([name, from, to, attributes], index) => ({
    name,
    traceId: "1".repeat(32),
    spanId: `${index + 1}`.repeat(16),
    startTimeUnixNano: nanos(from),
    endTimeUnixNano: nanos(to),
    attributes: listed({ target: "codex_core::tasks", ...attributes }),
  }));
  return { resourceSpans: [{ scopeSpans: [{ spans: own }] }] };
}

const opening = [{ name: "conversation_starts" }, { name: "user_prompt", prompt: "Do it" }];
const request = (status = 200) => ({ name: "api_request", "http.response.status_code": status });
const counts = (input = 100, more = {}) => ({
  name: "sse_event",
  "event.kind": "response.completed",
  input_token_count: input,
  output_token_count: 5,
  cached_token_count: 0,
  reasoning_token_count: 0,
  tool_token_count: input + 5,
  ...more,
});
const step = [request(), counts()];
const result = (call_id, tool_name, args, text, more = {}) => ({
  name: "tool_result",
  call_id,
  tool_name,
  arguments: typeof args === "string" ? args : JSON.stringify(args),
  output: text,
  success: true,
  ...more,
});
const command = (id, cmd, code, text) => result(id, "exec_command", { cmd }, exited(code, text));
const of = (thread, events) => events.flat().map((one) => ({ ...one, "conversation.id": thread }));
const SOURCE = 'await tools.exec_command({ cmd: "a" }); await tools.exec_command({ cmd: "b" });';
const scripted = [
  [command("exec-1", "a", 0, "x"), command("exec-2", "b", 1, "y")],
  result("s", "exec", SOURCE, "Script completed\n", { duration_ms: 250 }),
];

test("a script's calls count and the script does not, and an exit code is a failure", async () => {
  const asked = await ask([exported(opening, step, scripted, step)]);
  expect(asked["tool-calls"].answer.byTool).toEqual({ exec_command: 2 });
  expect(asked["tool-failures"].answer.count).toBe(1);
});

test("an export and the rollout of its thread agree on their calls", async () => {
  const rollout = session(
    [custom("s", "exec", SOURCE), usage("r1"), ran("exec-1", "a"), ran("exec-2", "b", 1)],
    [output("s", "Script completed\n"), message("assistant", "Done"), usage("r2")],
  );
  const { asked } = await auditFiles({
    "export.jsonl": [exported(opening, request(500), step, scripted, step)],
    "rollout.jsonl": rollout,
  });
  expect(asked["tool-calls"].answer.count).toBe(2);
  expect(asked["model-retries"].answer.count).toBe(1);
});

test("a broken stream is a failed attempt whose tokens are not known", async () => {
  const broken = { name: "sse_event", "event.kind": "response.completed", "error.message": "gone" };
  const asked = await ask([exported(opening, request(), broken, step)]);
  expect(asked["model-retries"].answer.count).toBe(1);
  expect(asked["token-usage"]).toMatchObject({ verdict: "unknown", atLeast: { input: 100 } });
});

test("a spawn's message ties a child to its call", async () => {
  const sent = { sender_thread_id: "root", receiver_thread_id: "child", kind: "spawn" };
  const spawn = [
    result("c", "spawn_agent", { message: "Go" }, '{"task_name":"/root/a"}'),
    { name: "agent_communication", ...sent },
  ];
  const asked = await ask([exported(opening, step, spawn, of("child", [opening[0], step]), step)]);
  expect(asked["spawned-by"].answer.sessions).toMatchObject([{ id: "child", spawnCall: "c" }]);
  expect(asked["subagent-usage"].answer.input).toBe(100);
});

test("a reviewer that names no parent leaves no proof that no subagent ran", async () => {
  const work = { ...command("c", "ls", 0, "x"), agent_name: "other" };
  const asked = await ask([exported(opening, step, of("other", [opening, step, work, step]))]);
  expect(asked.subagents.runs.answered).toBe(0);
});

describe("a reviewer that calls no tool", () => {
  const opened = { name: "startup_phase", "startup.phase": "thread_start_total" };
  const unasking = { name: "conversation_starts", approval_policy: "never" };
  const own = [opening[0], opened, opening[1], step];
  const reviewer = of("other", [unasking, opening[1], step]);

  test.each([
    ["session_task.review", "thread.id"],
    ["guardian_review", "thread_id"],
  ])("is a subagent of the thread whose %s span waited for it", async (span, key) => {
    const logs = exported(own, reviewer);
    const events = logs.resourceLogs[0].scopeLogs[0].logRecords;
    Object.assign(events.at(-3), { traceId: "1".repeat(32) });
    const asked = await ask([logs, traced([span, 5.5, 9, { [key]: "root" }])]);
    expect(asked["subagent-usage"]).toMatchObject({ runs: { total: 1 }, answer: { input: 100 } });
  });

  test("leaves unknown whose it is, without traces", async () => {
    const asked = await ask([exported(own, reviewer)]);
    expect(asked.subagents.runs.answered).toBe(0);
    expect(asked["token-usage"].atLeast.input).toBe(200);
  });

  test("is not a fork whose results say that it is a root", async () => {
    const work = { ...command("c", "ls", 0, "x"), agent_name: "/root" };
    const fork = of("fork", [unasking, opening[1], step, work, step]);
    expect((await ask([exported(own, fork)])).subagents.runs.answered).toBe(2);
  });

  test("is not a thread that a user opened, nor one that was never asked", async () => {
    const others = [of("other", [unasking, opened, opening[1], step]), of("idle", [unasking])];
    expect((await ask([exported(own, others)])).subagents.runs).toEqual({ answered: 2, total: 2 });
  });
});

test("an event that names no thread may be any thread's", async () => {
  const stray = { ...command("c", "ls", 0, "x"), "conversation.id": "" };
  expect((await ask([exported(opening, step, stray)]))["tool-calls"].verdict).toBe("unknown");
});

test("a summary is told from a step by its span, and is in doubt without it", async () => {
  const logs = exported(opening, step, command("c", "ls", 0, "x"), step, step);
  const spans = traced(
    ["codex.compaction", 4.5, 6.5, { "conversation.id": "root" }],
    ["session_task.turn", 1, 9, { "thread.id": "root" }],
  );
  const [alone, both] = [await ask([logs]), await ask([logs, spans])];
  expect([alone.compactions.verdict, alone["model-calls"].verdict]).toEqual(["unknown", "unknown"]);
  expect([both.compactions.answer.count, both["model-calls"].answer.count]).toEqual([1, 2]);
  expect(both["token-usage"].answer.input).toBe(300);
});

test("a command that runs on has an exit code only if a poll sees it", async () => {
  const running = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n";
  const start = [opening, step, result("c", "exec_command", { cmd: "make" }, running), step];
  const poll = [result("p", "write_stdin", { session_id: 7 }, exited(3)), step];
  expect((await ask([exported(start)]))["tool-failures"].verdict).toBe("unknown");
  const { byTool } = (await ask([exported(start, poll)]))["tool-failures"].answer;
  expect(byTool).toEqual({ exec_command: 1 });
});

test("the advice names Codex's own settings", async () => {
  const cut = (id) => command(id, "ls", 0, "x\n[... telemetry preview truncated ...]");
  const masked = [opening[0], { name: "user_prompt", prompt: "[REDACTED]" }];
  const asked = await ask([exported(masked, step, cut("a"), cut("b"), step)]);
  expect(JSON.stringify(asked["repeat-results"].missing)).toContain("tool_result.max_bytes");
  expect(JSON.stringify(asked["outcome-was-right"].missing)).toContain("log_user_prompt");
});

test("a denial counts once, with or without an event of its own", async () => {
  const refused = (id, text) => result(id, "exec_command", { cmd: id }, text, { success: false });
  const decision = { name: "tool_decision", call_id: "a", decision: "denied", source: "User" };
  const calls = [
    decision,
    refused("a", "rejected by user"),
    refused("b", "rejected by configuration"),
  ];
  expect((await ask([exported(opening, step, calls, step)]))["denied-calls"].answer.count).toBe(2);
});

test("over a WebSocket, a warm-up is no step and a hosted search may be missing", async () => {
  const sent = { name: "websocket_request" };
  const warmUp = [sent, counts(50, { output_token_count: 0, tool_token_count: 50 })];
  const asked = await ask([exported(opening[0], warmUp, opening[1], sent, counts())]);
  expect(asked["model-calls"].answer.count).toBe(1);
  expect(asked["tool-calls"].verdict).toBe("unknown");
});

test("spans without the log events prove nothing", async () => {
  const asked = await ask([traced(["session_task.turn", 1, 9, { "thread.id": "root" }])]);
  expect(JSON.stringify(asked["tool-calls"].missing)).toContain("`exporter`");
});

test("the format conforms", async () => {
  const applied = "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess.";
  const decided = (call_id) => ({ name: "tool_decision", call_id, decision: "approved" });
  const events = [
    [
      opening,
      request(500),
      { ...request(), attempt: 1 },
      counts(),
      decided("a"),
      command("a", "test", 2, "no"),
    ],
    [step, decided("b"), result("b", "apply_patch", patch("a.js"), applied)],
    [step, decided("c"), command("c", "test", 0, "yes"), step],
  ];
  const truth = {
    "tool-calls": { count: 3 },
    "tool-failures": { count: 1 },
    "repeated-calls": { count: 1 },
    "repeat-results": { count: 1 },
    "model-calls": { count: 4 },
    "model-retries": { count: 1 },
    "token-usage": { input: 400, output: 20 },
  };
  const log = folderWith({ "logs.jsonl": [exported(events)] });
  expect(await checkFormat(codexOtel, { log, truth })).toEqual([]);
});

describe("the numbers of results", () => {
  const work = (thread, ...numbers) =>
    of(thread, [
      opening,
      ...numbers.map((n) => [...step, { ...command(`${n}`, "ls", 0, "x"), tool_result_seq: n }]),
      step,
    ]);
  const answered = async (...events) => (await ask([exported(events)]))["tool-calls"].runs.answered;

  test("a thread may count on from another of its process", async () => {
    expect(await answered(work("a", 1, 2), work("b", 3, 4))).toBe(2);
  });

  test("another process neither hides a gap nor suffers from it", async () => {
    expect(await answered(work("a", 1, 2, 3, 4), work("b", 1, 3))).toBe(1);
    expect(await answered(work("a", 1, 2), work("b", 1, 3))).toBe(1);
    expect(await answered(work("a", 1), work("b", 1, 3))).toBe(1);
  });
});

test("a script whose text is masked is no call beside those that it made", async () => {
  const script = result("s", "exec", "[REDACTED]", "Script completed");
  const asked = await ask([exported(opening, step, command("exec-1", "a", 0, "x"), script, step)]);
  expect(asked["tool-calls"].answer.count).toBe(1);
});
