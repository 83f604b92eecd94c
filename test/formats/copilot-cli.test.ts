import { describe, expect, test } from "vitest";
import { checkFormat } from "../../src/conformance/check-format.ts";
import { copilotCli } from "../../src/formats/copilot-cli/index.ts";
import { ask } from "../support/audit.ts";
import { folderWith } from "../support/files.ts";

const tokens = (times = 1) => ({
  ...{ inputTokens: 100 * times, outputTokens: 5 * times, reasoningTokens: times },
  ...{ cacheReadTokens: 80 * times, cacheWriteTokens: 0 },
});

const event = (type, data = {}) => ({ type, data });
const prompt = (more = {}) => event("user.message", { content: "go", ...more });
let requests = 0;
const step = (toolRequests, finishReason, apiCallId = `r${++requests}`) => [
  event("assistant.turn_start"),
  event("session.usage_record", {
    usage: {
      model: "m",
      ...tokens(),
      apiCallId,
      cost: 1,
      duration: 9,
      maxPromptTokens: 900,
      finishReason,
    },
  }),
  event("assistant.message", { content: "so", toolRequests, apiCallId }),
];
const reply = () => step([], "stop");
const call = (toolCallId, name, args, outcome = {}, inside = []) => [
  ...step([{ toolCallId, name, arguments: args }], "tool_calls"),
  event("tool.execution_start", { toolCallId, toolName: name, arguments: args }),
  ...inside,
  event("tool.execution_complete", {
    toolCallId,
    success: true,
    result: { content: "out" },
    ...outcome,
  }),
];
const said = (content) => ({ result: { content } });
const shutdown = (count) =>
  event("session.shutdown", { modelMetrics: { m: { requests: { count }, usage: tokens(count) } } });

const session = (events) =>
  [event("session.start", { sessionId: "s" }), ...events.flat()].map((one, n) => ({
    ...{ ...one, id: `e${n}`, parentId: n === 0 ? null : `e${n - 1}` },
    timestamp: new Date(Date.UTC(2026, 0, 1, 0, 0, n)).toISOString(),
  }));

test("the format conforms", async () => {
  const child = [
    event("subagent.started", { toolCallId: "c" }),
    prompt({ source: "agent-s" }),
    ...reply(),
    event("subagent.completed", { toolCallId: "c" }),
  ];
  const failing = (shell) => ({
    ...said(`no\n<shellId: ${shell} completed with exit code 2>`),
    shellExecution: { exitCode: 2 },
  });
  const events = [
    prompt(),
    call("a", "bash", { command: "test", description: "Test" }, failing(0)),
    call(
      "b",
      "view",
      { path: "a.js" },
      { success: false, result: undefined, error: { message: "no" } },
    ),
    call(
      "c",
      "task",
      { prompt: "look" },
      {},
      child.map((one) => ({ ...one, agentId: "x" })),
    ),
    call("d", "bash", { command: "test", description: "Again" }, failing(1)),
    step([], "length"),
    shutdown(6),
  ];
  const truth = {
    "tool-calls": { count: 4 },
    "tool-failures": { count: 3 },
    "repeated-calls": { count: 1 },
    "repeat-results": { count: 0 },
    "model-calls": { count: 6 },
    "token-usage": { input: 600, output: 30 },
    "subagent-usage": { input: 100 },
    "turn-endings": { byEnding: { completed: 1, limit: 1 } },
  };
  const log = folderWith({ "events.jsonl": session(events) });
  expect(await checkFormat(copilotCli, { log, truth })).toEqual([]);
}, 30_000);

test("a command that ran on gets its exit code, and the user's own is no call", async () => {
  const asked = await ask(
    session([
      event("tool.user_requested", { toolCallId: "u" }),
      call("u", "bash", { command: "ls" }).slice(3),
      prompt(),
      call("a", "bash", { command: "slow" }, said("<command with shellId: 7 is still running>")),
      call("b", "read_bash", { shellId: "7" }, said("<shellId: 7 completed with exit code 3>")),
      reply(),
    ]),
  );
  expect(asked["tool-calls"].answer.count).toBe(2);
  expect(asked["command-exits"].answer).toMatchObject({ count: 1, byCode: { 3: 1 } });
});

test("a denial counts once, whether or not permission was asked", async () => {
  const denied = { success: false, result: undefined, error: { code: "denied", message: "no" } };
  const refusal = { toolCallId: "b", result: { kind: "denied-interactively-by-user" } };
  const asked = await ask(
    session([
      prompt(),
      call("a", "bash", { command: "rm a" }, denied),
      call("b", "bash", { command: "rm b" }, denied, [event("permission.completed", refusal)]),
      reply(),
    ]),
  );
  expect(asked["denied-calls"].answer.count).toBe(2);
});

test("only a response that holds a hosted tool's work puts the calls in doubt", async () => {
  const verdict = async (serverTools) => {
    const answer = event("assistant.message", { content: "so", serverTools });
    return (await ask(session([prompt(), answer])))["tool-calls"].verdict;
  };
  expect(await verdict({ provider: "p" })).toBe("answered");
  expect(await verdict({ provider: "p", items: [{ type: "web_search_call" }] })).toBe("unknown");
});

test("the scores by which a model was chosen are no call", async () => {
  const routed = event("session.auto_mode_resolved", { categoryScores: { tool_use: 0.4 } });
  const asked = await ask(session([routed, prompt(), reply()]));
  expect(asked["tool-calls"].answer.count).toBe(0);
});

test("a rewind leaves only lower bounds", async () => {
  const rewind = event("session.info", { infoType: "rewind" });
  const asked = await ask(session([prompt(), reply(), rewind, prompt(), reply()]));
  expect(asked["model-calls"]).toMatchObject({ verdict: "unknown", atLeast: { count: 2 } });
});

test.each([
  [
    "a finished task",
    [call("b", "task_complete", {}), event("session.task_complete")],
    "completed",
  ],
  ["a steering message", [prompt({ delivery: "steering" }), reply()], "completed"],
])("with %s, the one turn is over", async (_, rest, ending) => {
  const asked = await ask(session([prompt(), call("a", "view", {}), ...rest, shutdown(2)]));
  expect(asked["turn-endings"]).toMatchObject({
    soFar: false,
    answer: { count: 1, byEnding: { [ending]: 1 } },
  });
});

test("a session that was shut down during a call is over, and its totals count", async () => {
  const toolRequests = [{ toolCallId: "a", name: "view", arguments: {} }];
  const asking = event("assistant.message", { model: "m", toolRequests });
  const used = (await ask(session([prompt(), asking, shutdown(1)])))["token-usage"];
  expect(used).toMatchObject({ soFar: false, answer: { input: 100 } });
});

describe("a release with no usage records", () => {
  const answer = (more = {}) =>
    event("assistant.message", { model: "m", content: "so", outputTokens: 5, ...more });
  const tokensOf = async (...events) => (await ask(session(events)))["token-usage"];

  test("has its tokens from the last shutdown, with those of compactions", async () => {
    const compaction = event("session.compaction_complete", { compactionTokensUsed: tokens(3) });
    const used = await tokensOf(
      prompt(),
      answer(),
      shutdown(1),
      prompt(),
      compaction,
      answer(),
      shutdown(2),
    );
    expect(used.answer).toMatchObject({ input: 500, output: 25 });
  });

  test("has unknown tokens where the totals do not cover every response", async () => {
    const first = [prompt(), answer(), shutdown(1), prompt(), answer()];
    expect((await tokensOf(first)).verdict).toBe("unknown");
    expect((await tokensOf(first, shutdown(1))).verdict).toBe("unknown");
  });

  test("has only a lower bound of Claude's input where the totals show no cache", async () => {
    const usage = { ...tokens(), cacheReadTokens: 0 };
    const modelMetrics = { "claude-x": { requests: { count: 1 }, usage } };
    const used = await tokensOf(prompt(), answer(), event("session.shutdown", { modelMetrics }));
    expect(used.verdict).toBe("unknown");
  });

  test("counts the pieces of a response once, and finds a subagent by its call", async () => {
    const asked = await ask(
      session([
        prompt(),
        answer({ apiCallId: "1" }),
        answer({
          apiCallId: "1",
          toolRequests: [{ toolCallId: "a", name: "task", arguments: {} }],
        }),
        answer({ parentToolCallId: "a" }),
        event("tool.execution_complete", { toolCallId: "a", success: true, ...said("out") }),
        answer({ apiCallId: "2" }),
      ]),
    );
    expect(asked["model-calls"].answer.count).toBe(3);
    expect(asked["spawned-by"].answer.sessions).toMatchObject([{ spawnCall: "a" }]);
  });
});
