import { expect, test } from "vitest";
import { auditMapped, draftOf } from "./support.ts";

// One run of three responses and three calls, as loggers with misleading habits would write it.

const TRUTH = {
  "model-calls": { count: 3 },
  "token-usage": { input: 600, output: 24 },
  cost: { usd: 0.06 },
  "tool-calls": { count: 3 },
  "tool-failures": { count: 1 },
  "repeated-calls": { count: 0 },
};

const STEPS = [
  { input_tokens: 100, output_tokens: 9, cost_usd: 0.01, tool: "read", path: "a" },
  { input_tokens: 200, output_tokens: 7, cost_usd: 0.02, tool: "read", path: "b" },
  { input_tokens: 300, output_tokens: 8, cost_usd: 0.03, tool: "bash", path: "c" },
];

const at = (second) => new Date(1.8e12 + second * 1000 + 137).toISOString();

function response(n, more) {
  const { tool, path, ...usage } = STEPS[n];
  return { ts: at(n * 10), event: "llm_call", model: "acme-1", ...usage, ...more };
}

function call(n, more) {
  const { tool, path } = STEPS[n];
  const outcome = { result: `text ${n}`, ok: n !== 1 };
  return { ts: at(n * 10 + 5), event: "tool_call", tool, args: { path }, ...outcome, ...more };
}

const each = (write) => [0, 1, 2].flatMap(write);
const withCalls = (change) => each((n) => [response(n), call(n, change(n, STEPS[n]))]);
const withResponses = (change) => each((n) => [response(n, change(n, STEPS[n])), call(n)]);
const withSecondCallAs = (record) => each((n) => [response(n), n === 1 ? record : call(n)]);

async function ask(log) {
  const files = { "log.jsonl": log };
  const draft = await draftOf(files);
  return { draft, ...(await auditMapped(files, draft)) };
}

/** The questions that the draft leaves unknown. No answer and no lower bound may be false. */
async function unknownIn(log) {
  const { asked, draft } = await ask(log);
  for (const [id, truth] of Object.entries(TRUTH)) {
    const { answer, atLeast } = asked[id];
    if (answer) expect(answer, `${id} through\n${draft}`).toMatchObject(truth);
    for (const [figure, value] of Object.entries(truth)) {
      expect(atLeast?.[figure] ?? 0, `${id} through\n${draft}`).toBeLessThanOrEqual(value);
    }
  }
  return Object.keys(TRUTH).filter((id) => !asked[id].answer);
}

const OF_CALLS = ["tool-calls", "tool-failures", "repeated-calls"];
const OF_MODELS = ["model-calls", "token-usage", "cost"];
const RUNNING = [0.01, 0.03, 0.06];

test.each([
  ["nothing misleads", withCalls(() => ({})), []],
  ["the arguments are in kwargs", withCalls((_, { path }) => ({ args: [], kwargs: { path } })), []],
  [
    "running totals come before the usage",
    each((n) => [{ totals: { input_tokens: [100, 300, 600][n] }, ...response(n) }, call(n)]),
    [],
  ],
  [
    "the cost of the input is given apart",
    withResponses((_, { cost_usd }) => ({
      cost_usd: undefined,
      cost_in_usd: 0.001,
      cost_out_usd: cost_usd - 0.001,
    })),
    ["cost"],
  ],
  ...Object.entries({
    "an argument stands beside the others": (_, { path }) => ({ args: { mode: "r" }, path }),
    "only the names of the arguments are kept": () => ({ args: ["path"] }),
    "the arguments are left empty": () => ({ args: {} }),
    "an argument is cut with an ellipsis": () => ({ args: { path: "/home/me/projects/long/pa…" } }),
    "an argument is printed as [Object]": () => ({ args: { options: "[Object]" } }),
  }).map(([name, change]) => [name, withCalls(change), ["repeated-calls"]]),
  ...Object.entries({
    "a failure is only in the result's words": (n) => ({ result: n === 1 ? "Error: gone" : "x" }),
    "a failure is only in the level": (n) => ({ level: n === 1 ? "error" : "info" }),
    "a failure is only an HTTP status": (n) => ({ result: { status_code: n === 1 ? 500 : 200 } }),
  }).map(([name, change]) => [
    name,
    withCalls((n) => ({ ...change(n), ok: true })),
    ["tool-failures"],
  ]),
  ...Object.entries({
    "the cost is a running total": (n) => ({ cost_usd: RUNNING[n] }),
    "the cost is in cents": (n) => ({ cost_usd: undefined, cost: n + 1, cost_unit: "cents" }),
    "only a part of the cost is given": () => ({ cost_usd: undefined, input: { cost: 0.001 } }),
  }).map(([name, change]) => [name, withResponses(change), ["cost"]]),
  [
    "the tokens are estimates",
    withResponses((n) => ({ input_tokens: 50 + n, estimated: true })),
    ["token-usage", "cost"],
  ],
  ...Object.entries({
    "a call that throws leaves only an error": withSecondCallAs({ event: "error", message: "x" }),
    "a refused call has a type of its own": withSecondCallAs({ event: "blocked", name: "read" }),
    "a record is named after its tool": withSecondCallAs({ event: "web_search", query: "x" }),
    "the run's end counts more calls": withSecondCallAs({ event: "run_end", tool_calls: 3 }),
    "the program logs its own steps as actions": [
      ...each((n) => response(n)),
      ...["plan", "check", "plan", "report"].map((action) => ({ action, status: "success" })),
    ],
    "two loggers write each call": each((n) => [response(n), call(n), call(n, { ts: at(99) })]),
  }).map(([name, log]) => [name, log, OF_CALLS]),
  ...Object.entries({
    "the run's end counts more responses": { event: "run_end", llm_calls: 3 },
    "a side call has a type of its own": { event: "classify", model: "acme-1", tokens: 308 },
    "a record adds up several responses": response(2, { event: "usage", llm_calls: 4 }),
  }).map(([name, last]) => [
    name,
    [response(0), response(1), ...each((n) => call(n)), last],
    OF_MODELS,
  ]),
])("a draft says nothing false where %s", async (_, log, unknown) => {
  expect(await unknownIn(log)).toEqual(unknown);
});

test("the same usage at other times, or of other models, is that of other calls", async () => {
  const again = (seconds, more) => response(0, { ts: at(seconds), ...more });
  const log = [response(0), again(1, { model: "acme-2" }), response(1), again(3600)];
  expect((await ask(log)).asked["model-calls"].answer.count).toBe(4);
});

test("a log of prompts and responses with no usage gets a rule to switch on", async () => {
  const log = each((n) => ({ model: "acme-1", prompt: `Ask ${n}`, latency_ms: 90 }));
  const { draft, asked } = await ask(log);
  expect(draft).toContain("# modelCall:");
  expect(asked["model-calls"].verdict).toBe("unknown");
});

function conversation(n, more) {
  const id = `c${n}`;
  const asking = { id, function: { name: "bash", arguments: '{"command":"ls"}' } };
  const usage = { prompt_tokens: 100, completion_tokens: 9 };
  const extra = { actions: [{ command: "ls", tool_call_id: id }] };
  const messages = [
    { role: "assistant", content: "How can I help?" },
    { role: "user", content: `List folder ${n}` },
    { role: "assistant", model: "acme-1", usage, tool_calls: [asking], extra },
    { role: "tool", tool_call_id: id, content: "a.txt", returncode: 2 },
  ];
  return { ...more, messages };
}

test.each([
  ["a setting has a type", () => ({ config: { memory: { type: "plain" } } })],
  ["each has the same type", () => ({ type: "trajectory" })],
  ["they are trials of one task", (trial) => ({ task_id: "t", trial })],
  ["each lists the actions that were expected", () => ({ actions: [{ action: "rm", args: {} }] })],
])("conversations of a line each are runs of their own where %s", async (_, more) => {
  const lines = each((n) => conversation(n, more(n)));
  const { log, asked, draft } = await ask(lines);
  const figures = (id) => asked[id].answer ?? asked[id].atLeast;
  expect(log.runs, draft).toBe(3);
  expect(figures("tool-calls").byTool, draft).toEqual({ bash: 3 });
  expect(figures("command-exits")).toMatchObject({ count: 3, nonZero: 3 });
  expect(figures("model-calls").count).toBe(3);
});

test("a call whose results contradict each other may have been a command", async () => {
  const log = [
    { type: "call", id: "c", tool: "sh" },
    ...[undefined, 1].map((exit) => ({ type: "result", id: "c", exit })),
  ];
  const events = {
    toolCall: { when: "call", id: "id", tool: "tool" },
    toolResult: { when: "result", id: "id", exitCode: "exit" },
  };
  const { asked } = await auditMapped({ "log.jsonl": log }, { type: "type", events });
  expect(asked["command-exits"].verdict).toBe("unknown");
});

/** The three responses, summed up in two records. */
const inTwoSums = (more) => [
  response(0, {
    event: undefined,
    input_tokens: 300,
    output_tokens: 16,
    cost_usd: 0.03,
    ...more(0),
  }),
  response(2, { event: undefined, ...more(1) }),
];
const CALLS = each((n) => call(n));

test.each(
  Object.entries({
    "says how many it sums": inTwoSums((n) => ({ requests: 2 - n })),
    "is dated by the day": inTwoSums((n) => ({ ts: `2027-01-0${n + 1}` })),
    "ends a turn": inTwoSums(() => ({ event: "turn_finished" })),
    "holds a question and its tools' results": inTwoSums((n) => ({
      query: `Ask ${n}`,
      tool_calls: n === 0 ? CALLS.slice(0, 2) : CALLS.slice(2),
    })),
    "is the only answer, after all the calls": [
      ...CALLS,
      response(2, { event: "assistant", ts: at(99), input_tokens: 600, output_tokens: 24 }),
    ],
  }),
)("a record with usage is not counted as one response if it %s", async (_, log) => {
  expect(await unknownIn(log)).toContain("model-calls");
});

test("the one record that sums a run gives its tokens", async () => {
  const stats = { input_tokens: 600, output_tokens: 24, cost_usd: 0.06 };
  expect(await unknownIn([...CALLS, { event: "result", stats }])).toEqual(["model-calls"]);
});

test("a record that may be a call of a tool and of a model leaves both counts unknown", async () => {
  const asking = response(0, { event: "tool_request", requested: ["read"] });
  const unknown = await unknownIn([asking, response(1), response(2)]);
  expect(unknown).toEqual(expect.arrayContaining(["token-usage", "tool-calls"]));
});

const askFor = (n) => ({ id: `c${n}`, name: STEPS[n].tool, args: { path: STEPS[n].path } });
const answerTo = (n) => ({ tool_call_id: `c${n}`, content: "x", is_error: n === 1 });

test.each(
  Object.entries({
    "names its tool": (n) => [{ event: "tool", name: STEPS[n].tool, ...answerTo(n) }],
    "follows the end of its streamed arguments": (n) => [
      { event: "tool_input_end", tool_call_id: `c${n}` },
      { event: n === 1 ? "tool_error" : "tool_result", tool_call_id: `c${n}`, content: "x" },
    ],
  }),
)("a result is joined to its call though it %s", async (_, write) => {
  expect(
    await unknownIn(each((n) => [response(n, { tool_calls: [askFor(n)] }), ...write(n)])),
  ).toEqual([]);
});

test("a proxy's requests give their tokens, though each has a trace of its own", async () => {
  const before = (n) => [0, 1].slice(0, n).map((k) => ({ role: "tool", ...answerTo(k) }));
  const log = each((n) =>
    response(n, {
      trace_id: `t${n}`,
      messages: [{ role: "user", content: "Go" }, ...before(n)],
      tool_calls: [askFor(n)],
    }),
  );
  expect(await unknownIn(log)).toEqual(["tool-failures"]);
});

test("counts are found inside a request's `input`", async () => {
  const moved = (_, { input_tokens }) => ({ input_tokens: undefined, input: { input_tokens } });
  expect(await unknownIn(withResponses(moved))).toEqual([]);
});

test("calls are not passed over where some name their tool under another key", async () => {
  const renamed = (n) => call(n, { event: undefined, tool: undefined, tool_name: STEPS[n].tool });
  const log = [
    response(0, { event: undefined }),
    renamed(0),
    renamed(1),
    call(2, { event: undefined }),
  ];
  const { asked } = await ask(log);
  expect(asked["tool-calls"]).toMatchObject({ verdict: "unknown", atLeast: { count: 2 } });
});

test("an id inside a result is not taken for the call's", async () => {
  const log = withCalls(() => ({ result: { id: 7 } }));
  expect(await unknownIn(log)).toEqual([]);
});

test.each([
  [undefined, undefined],
  ["pending", 1],
])("a call's only record with the status %s leaves %s calls unfinished", async (status, count) => {
  const log = [status, "ok"].map((state) => ({ tool: "ls", state }));
  const events = { toolCall: { tool: "tool", status: "state" } };
  const { asked } = await auditMapped({ "log.jsonl": log }, { events });
  expect(asked["unfinished-calls"].answer?.count).toBe(count);
});
