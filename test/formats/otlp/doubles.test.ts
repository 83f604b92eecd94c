import { describe, expect, it } from "vitest";
import { auditFiles } from "../../support/audit.ts";
import {
  agent,
  askSpans,
  asks,
  causes,
  chat,
  finishes,
  logEvent,
  logsRequest,
  prompted,
  request,
  says,
  span,
  tool,
  usage,
} from "./spans.ts";

const id = (text) => ({ "gen_ai.response.id": text });

/** One file for each instrumentation, by its scope. */
const auditScopes = (scopes) =>
  auditFiles(
    Object.fromEntries(
      Object.entries(scopes).map(([scope, spans]) => [`${scope}.jsonl`, [request(spans, scope)]]),
    ),
  );

const loop = (more = {}, prefix = "") => [
  agent(`${prefix}a`, "app", 0, {}, more),
  chat(`${prefix}m1`, `${prefix}a`, 10, 100, asks("t", "read", { n: 1 }), more),
  tool(`${prefix}t`, `${prefix}a`, 200, "read", { n: 1 }, "x", {
    ...more,
    also: { "gen_ai.tool.call.id": "t" },
  }),
  chat(`${prefix}m2`, `${prefix}a`, 400, 200, finishes("stop"), more),
  span("app", null, 0, {}, { lasts: 1000, ...more }),
];
const figures = ({ asked, log }) => [
  log.runs,
  ...["model-calls", "tool-calls", "turn-endings"].map((one) => asked[one].answer?.count),
  asked["token-usage"].answer?.input,
];

describe("a second instrumentation", () => {
  const client = (parent, first, second) => [
    chat("c1", parent, 11, 100, asks("t", "read", { n: 1 }), { lasts: 3, trace: first }),
    chat(
      "c2",
      parent,
      401,
      200,
      { "gen_ai.response.model": "m-0101" },
      { lasts: 3, trace: second },
    ),
  ];

  it.each([
    ["of the client, beside the agent", client("app")],
    ["of the client, in the agent", client("a")],
    ["of the client, in its model spans", client("m1").slice(0, 1)],
    ["of the client, with a trace for each request", client(null, "one", "two")],
    ["of the whole agent, in its trace", loop({}, "b").slice(0, -1)],
    ["of the whole agent, in another trace", loop({ trace: "other" })],
    [
      "of an MCP server, in a trace of its own",
      [
        span(
          "s",
          null,
          201,
          { "mcp.method.name": "tools/call", "gen_ai.tool.name": "read" },
          { lasts: 2, trace: "mcp" },
        ),
      ],
    ],
  ])("%s adds nothing, and is named", async (_, second) => {
    const audit = await auditScopes({ framework: loop(), second });
    expect(figures(audit)).toEqual([1, 2, 1, 1, 300]);
    expect(JSON.stringify(audit)).toContain("from framework and second");
  });

  it("is known by a response's id, though its clock differs", async () => {
    const response = id("chatcmpl-0123456789abcdef");
    const { asked } = await auditScopes({
      client: [chat("m", null, 0, 100, response)],
      gateway: [chat("m", null, 9000, 100, response, { trace: "far" })],
    });
    expect(asked["token-usage"].answer.input).toBe(100);
  });

  it("has one span for each of two like calls", async () => {
    const both = (prefix) =>
      ["x", "y"].map((trace) => chat(prefix, null, 0, 100, {}, { trace: prefix + trace }));
    const { asked } = await auditScopes({ one: both("a"), two: both("b") });
    expect(asked["token-usage"].answer.input).toBe(200);
  });
});

it("counts a model span once with the log records of its request and its response", async () => {
  const details = (spanId, at, attributes) => ({
    ...logEvent("gen_ai.client.inference.operation.details", spanId, at, undefined, {
      "gen_ai.operation.name": "chat",
      ...attributes,
    }),
    ...(spanId === "none" && { traceId: undefined, spanId: undefined }),
  });
  const logs = logsRequest([details("m", 1, prompted("go")), details("none", 6, usage(100))]);
  const audit = await auditFiles({ "a.jsonl": [request([chat("m", null, 0, 100)]), logs] });
  expect(audit.asked["token-usage"].answer.input).toBe(100);
  expect(audit.asked["model-input"].answer.count).toBe(1);
  expect(audit.warnings).toEqual([]);
});

describe("two like spans of one instrumentation", () => {
  const twice = async (first, second) =>
    (
      await askSpans([
        agent("a", null, 0),
        chat("m", "a", 1, 100, first),
        chat("n", "a", 2, 100, second),
      ])
    )["token-usage"];

  it("are two calls if their ids differ, and one if they do not", async () => {
    expect((await twice(id("r1"), id("r2"))).answer.input).toBe(200);
    expect((await twice(id("r1"), id("r1"))).answer.input).toBe(100);
  });

  it("give the smaller bound without ids", async () => {
    const question = await twice();
    expect(causes(question)).toEqual(["doubled"]);
    expect(question.atLeast.input).toBe(100);
  });
});

describe("spans inside each other", () => {
  it("are unknown where their counts differ, with the lower one as the bound", async () => {
    const asked = await askSpans([chat("outer", null, 0, 90), chat("inner", "outer", 1, 100)]);
    expect(causes(asked["token-usage"])).toEqual(["contradictory"]);
    expect(asked["token-usage"].atLeast.input).toBe(90);
  });

  it("are each a call where a tool runs another with a like name", async () => {
    const inner = [2, 3].map((at) => tool(`t${at}`, "t", at, "search", { at }, "x"));
    const asked = await askSpans([
      chat("m", null, 0, 9),
      tool("t", "m", 1, "deep_search", {}),
      ...inner,
    ]);
    expect(asked["tool-calls"].answer.count).toBe(3);
  });

  it("count a batch of embeddings by its requests", async () => {
    const embeds = (tokens) => ({
      "gen_ai.operation.name": "embeddings",
      "gen_ai.usage.input_tokens": tokens,
    });
    const requests = [1, 2].map((at) => span(`e${at}`, "all", at, embeds(50)));
    const asked = await askSpans([span("all", null, 0, embeds(100)), ...requests], {}, "gen_ai");
    expect(asked["token-usage"].answer.input).toBe(100);
  });

  it("do not take a span around a whole tool loop for one request", async () => {
    const whole = chat("m", null, 0, 900, finishes("stop"), { lasts: 99 });
    const asked = await askSpans([whole, tool("t", "m", 9, "read", {}, "x")]);
    expect(asked["model-calls"].atLeast.count).toBe(1);
    expect(asked["context-growth"].atLeast?.peak ?? 0).toBe(0);
    expect(asked["tool-calls"].answer.count).toBe(1);
  });
});

describe("a subagent in a trace of its own", () => {
  const subagents = async (answer) => {
    const own = { trace: "own", lasts: 10 };
    const asked = await askSpans(
      [
        agent("a", null, 0),
        chat("m", "a", 1, 100),
        tool("t", "a", 10, "delegate", {}, "found", { lasts: 20 }),
        agent("b", null, 12, {}, own),
        chat("n", "b", 13, 50, says({ type: "text", content: answer }), { trace: "own" }),
      ],
      {},
      "gen_ai",
    );
    expect(asked["token-usage"].answer.input).toBe(150);
    return asked.subagents;
  };

  it("belongs to the call that lasts through it and returns its answer", async () => {
    expect((await subagents("found")).answer.count).toBe(1);
  });

  it("is unknown where only the times fit", async () => {
    expect((await subagents("other")).verdict).toBe("unknown");
  });
});

describe("overlapping tool spans with one call id", () => {
  const calls = async (laterMs) => {
    const also = { "gen_ai.tool.call.id": "call_of_a_long_and_random_id" };
    const first = tool("t", "a", 1, "find", {}, "x", { also, lasts: 900 });
    const startTimeUnixNano = `${BigInt(first.startTimeUnixNano) + BigInt(laterMs * 1e6)}`;
    const second = tool("u", "a", 1, "find", {}, "x", { also, lasts: 900, startTimeUnixNano });
    return (await askSpans([agent("a", null, 0), first, second]))["tool-calls"];
  };

  it("are one call if they begin together, and otherwise one or two", async () => {
    expect((await calls(1)).answer.count).toBe(1);
    expect(await calls(20)).toMatchObject({ verdict: "unknown", atLeast: { count: 1 } });
  });
});

it("a model call inside a tool, where agents have no spans, may be a step", async () => {
  const root = span("r", null, 0);
  const asked = await askSpans([
    root,
    chat("m", "r", 1, 100),
    tool("t", "r", 2, "sum", {}, "x"),
    chat("n", "t", 2, 50),
  ]);
  expect(asked["model-calls"]).toMatchObject({ verdict: "unknown", atLeast: { count: 1 } });
  expect(asked["token-usage"].answer.input).toBe(150);
});

it("two spellings of a count on one span must agree", async () => {
  const tokensWith = async (tokens) =>
    (await askSpans([chat("m", null, 0, 100, { "gen_ai.usage.prompt_tokens": tokens })]))[
      "token-usage"
    ];
  expect((await tokensWith(100)).answer.input).toBe(100);
  expect(causes(await tokensWith(70))).toEqual(["contradictory"]);
  expect((await tokensWith(70)).atLeast.input).toBe(70);
});

it.each([
  [{ "operation.cost": 0.5001 }, { answer: { usd: 0.5 } }],
  [{ "operation.cost": 0 }, { answer: { usd: 0.5 } }],
  [{ "gen_ai.usage.input_cost": 0.1, "gen_ai.usage.output_cost": 0.2 }, { answer: { usd: 0.5 } }],
  [{ "operation.cost": 0.25 }, { verdict: "unknown", atLeast: { usd: 0.25 } }],
  [{ "gen_ai.usage.input_cost": 0.4, "gen_ai.usage.output_cost": 0.2 }, { verdict: "unknown" }],
])("a cost of 0.5 beside %j gives %j", async (more, result) => {
  const priced = { "gen_ai.request.model": "gpt-4o", "gen_ai.usage.cache_read.input_tokens": 0 };
  const asked = await askSpans([
    chat("m", null, 0, 100, { ...priced, "gen_ai.usage.cost": 0.5, ...more }),
  ]);
  expect(asked.cost).toMatchObject(result);
});

it.each([
  [{ input: 20, input_tokens: 20 }, { answer: { input: 20 } }],
  [{ input: 20, input_tokens: 0 }, { answer: { input: 20 } }],
  [{ input: 20, input_cached_tokens: 80, cache_read_input_tokens: 80 }, { answer: { input: 100 } }],
  [{ input: 20, input_tokens: 100, input_cache_read: 80 }, { answer: { input: 100 } }],
  [
    { input: 20, input_tokens: 30 },
    { verdict: "unknown", atLeast: { input: 20 } },
  ],
])("Langfuse's usage %j gives %j", async (details, result) => {
  const attributes = {
    "langfuse.observation.type": "generation",
    "langfuse.observation.usage_details": JSON.stringify({ ...details, output: 5 }),
  };
  expect((await askSpans([span("m", null, 0, attributes)]))["token-usage"]).toMatchObject(result);
});
