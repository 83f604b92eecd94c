import { describe, expect, it } from "vitest";
import { auditFiles } from "../../support/audit.ts";
import {
  agent,
  askSpans,
  asks,
  auditSpans,
  causes,
  chat,
  FAILED,
  finishes,
  handsBack,
  prompted,
  span,
  tool,
  usage,
} from "./spans.ts";

const json = JSON.stringify;

const released = (name, version, spans) =>
  auditFiles({
    "a.jsonl": [{ resourceSpans: [{ scopeSpans: [{ scope: { name, version }, spans }] }] }],
  });

it.each([
  [
    "opentelemetry.instrumentation.openai_v2",
    "2.1b0",
    "OpenTelemetry GenAI instrumentation",
    "CAPTURE_MESSAGE_CONTENT",
  ],
  ["opentelemetry.instrumentation.anthropic", "0.47.3", "OpenLLMetry", "TRACELOOP_TRACE_CONTENT"],
  ["pydantic-ai", "1.0.0", "Pydantic AI", "include_content"],
  ["agent_framework", "1.0.0", "Microsoft Agent Framework", "ENABLE_SENSITIVE_DATA"],
  ["gen_ai", undefined, "AI SDK", "recordInputs"],
  ["acme", "3", "acme", "not known"],
])("takes the scope %s %s for %s, and names its switch", async (scope, version, name, advice) => {
  const { log, asked } = await released(scope, version, [chat("m", null, 0, 9)]);
  expect(log.producers).toMatchObject([{ name, known: name !== scope }]);
  expect(asked["model-input"].missing[0].fix).toContain(advice);
});

describe("tokens", () => {
  const tokensOf = async (attributes, scope) =>
    (await askSpans([span("m", null, 0, attributes)], {}, scope))["token-usage"];
  const legacy = (provider, more) => ({
    "ai.operationId": "ai.generateText.doGenerate",
    "ai.model.provider": provider,
    "ai.usage.promptTokens": 10,
    "ai.usage.completionTokens": 5,
    ...more,
  });
  const anthropic = (input_tokens) => ({
    "ai.response.providerMetadata": json({
      anthropic: {
        usage: { input_tokens, cache_read_input_tokens: 70, cache_creation_input_tokens: 20 },
      },
    }),
  });

  it("follow the provider's own usage where the AI SDK passed on a part of it", async () => {
    expect((await tokensOf(legacy("anthropic.messages", anthropic(10)))).answer).toMatchObject({
      input: 100,
      output: 5,
    });
    expect((await tokensOf(legacy("anthropic.messages"))).atLeast.input).toBe(10);
    expect((await tokensOf(legacy("openai.chat"))).answer.input).toBe(10);
  });

  it("are unknown where the provider's usage differs from the attributes", async () => {
    const question = await tokensOf({
      "openinference.span.kind": "LLM",
      "llm.token_count.prompt": 90,
      "llm.token_count.completion": 5,
      "output.value": json({ usage: { prompt_tokens: 100, completion_tokens: 5 } }),
    });
    expect(causes(question)).toEqual(["contradictory"]);
    expect(question.atLeast.input).toBe(90);
  });

  it("include the thoughts that a total shows to stand apart", async () => {
    const counts = { "ai.usage.totalTokens": 18, "ai.usage.reasoningTokens": 3 };
    expect((await tokensOf(legacy("google", counts))).answer.output).toBe(8);
  });

  it("are in doubt once an instrumentation has left the cache out of one input", async () => {
    const cached = (tokens) => ({ "gen_ai.usage.cache_read.input_tokens": tokens });
    const asked = await askSpans([
      chat("m", null, 0, 25, cached(75)),
      chat("n", null, 99, 80, cached(20), { trace: "b" }),
    ]);
    expect(asked["token-usage"].runs.answered).toBe(0);
  });

  it.each([
    ["0.5b0", "unknown"],
    ["0.7b0", "answered"],
  ])("of a stream under google-genai %s are %s", async (version, verdict) => {
    const streamed = chat("m", null, 0, 9, { "code.function.name": "generate_content_stream" });
    const { asked } = await released("opentelemetry.instrumentation.google_genai", version, [
      streamed,
    ]);
    expect(asked["token-usage"].verdict).toBe(verdict);
  });

  it.each([
    [{ input: 20, input_cache_read: 80, output: 5, output_reasoning: 5, total: 110 }],
    [{ input: 100, input_cached_tokens: 80, output: 10, total: 110 }],
    [{ prompt_tokens: 100, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 80 } }],
  ])("are read from Langfuse's %j", async (details) => {
    const attributes = {
      "langfuse.observation.type": "generation",
      "langfuse.observation.usage_details": json(details),
    };
    expect((await tokensOf(attributes)).answer).toMatchObject({
      input: 100,
      output: 10,
      cacheRead: 80,
    });
  });
});

const toolMessage = (name, content, status = "success") => ({
  kwargs: { name, content, status, tool_call_id: name },
});

it("reads a Langfuse tool, which fails by its level", async () => {
  const observed = (type, more) => ({ "langfuse.observation.type": type, ...more });
  const asked = await askSpans([
    span("graph", "unexported", 0, observed("span", { "langfuse.internal.is_app_root": true })),
    span("pay", "graph", 1, observed("tool", { "langfuse.observation.level": "ERROR" })),
    span(
      "look",
      "graph",
      9,
      observed("tool", { "langfuse.observation.output": json(toolMessage("look", "x")) }),
    ),
  ]);
  expect(asked["tool-failures"].answer).toMatchObject({ calls: 2, byTool: { pay: 1 } });
});

it("nests OpenLLMetry's spans for LangChain.js by time, and names tools by their results", async () => {
  const task = (id, at, output, more) =>
    span(
      id,
      "root",
      at,
      {
        "gen_ai.operation.name": "execute_tool",
        "traceloop.span.kind": "task",
        "traceloop.entity.name": "DynamicStructuredTool",
        "traceloop.entity.input": json({ args: [json({ at })] }),
        "traceloop.entity.output": output && json(output),
      },
      more,
    );
  const node = {
    "traceloop.span.kind": "workflow",
    "traceloop.entity.output": json({ messages: [toolMessage("pay", "no", "error")] }),
  };
  const asked = await askSpans(
    [
      span("root", null, 0, {}, { lasts: 999 }),
      chat("m1", "root", 1, 100),
      task("t1", 10, toolMessage("research", "done"), { lasts: 80 }),
      chat("m2", "root", 20, 50),
      task("t2", 30, toolMessage("look", "x")),
      span("node", "root", 99, node, { lasts: 20 }),
      task("t3", 100, undefined, FAILED),
    ],
    {},
    "@traceloop/instrumentation-langchain",
  );
  expect(asked["tool-calls"].answer.byTool).toEqual({ research: 1, look: 1, pay: 1 });
  expect(asked["subagent-usage"].answer.input).toBe(50);
});

describe("Mastra", () => {
  const typed = (type, more) => ({ "mastra.span.type": type, ...more });
  const run = (stepAttributes) => [
    span("a", null, 0, typed("agent_run"), { lasts: 99 }),
    span(
      "g",
      "a",
      1,
      typed("model_generation", { "gen_ai.request.model": "m", ...usage(300, 20) }),
      { lasts: 90 },
    ),
    ...[100, 200].map((input) =>
      span(`s${input}`, "g", input / 5, typed("model_step", stepAttributes(input))),
    ),
    span("t", "s100", 22, typed("tool_call", { "gen_ai.tool.name": "look" })),
    span("c", "s100", 21, typed("model_chunk", { "mastra.metadata.toolName": "look" })),
  ];

  it("has a request for each step, with the usage in its body", async () => {
    const asked = await askSpans(
      run((input) => ({ body: json({ usage: { prompt_tokens: input, completion_tokens: 10 } }) })),
    );
    expect(asked["context-growth"].answer.peak).toBe(200);
    expect(asked["tool-calls"].answer.count).toBe(1);
  });

  it("knows the span that maps a tool's result for the model", async () => {
    const mapping = typed("mapping", { "gen_ai.operation.name": "mapping" });
    const asked = await askSpans([...run(() => ({})), span("m", "g", 23, mapping)]);
    expect(asked["tool-calls"].answer.count).toBe(1);
  });

  it("gives only the total where its steps have no usage", async () => {
    const asked = await askSpans(run(() => ({})));
    expect(asked["model-calls"].atLeast.count).toBe(2);
    expect(asked["token-usage"].answer).toMatchObject({ input: 300, output: 20 });
    expect(asked["context-growth"].verdict).toBe("unknown");
  });
});

describe("Google ADK", () => {
  const own = (key, value) => ({ [`gcp.vertex.agent.${key}`]: json(value) });
  const run = (response, args, result) => {
    const marks = { ...own("llm_request", {}), ...own("event_id", 1) };
    const request = {
      ...marks,
      "gen_ai.request.model": "gemini-2",
      ...usage(100),
      ...own("llm_response", response),
    };
    const also = { ...marks, ...own("tool_call_args", args), ...own("tool_response", result) };
    const calls = [10, 20].map((at) =>
      tool(`t${at}`, "a", at, "look", undefined, undefined, { also }),
    );
    return askSpans([agent("a", null, 0), span("call_llm", "a", 1, request), ...calls]);
  };

  it("has its content and its thoughts in attributes of its own", async () => {
    const usage_metadata = {
      prompt_token_count: 100,
      candidates_token_count: 10,
      thoughts_token_count: 5,
    };
    const asked = await run({ usage_metadata }, { n: 1 }, { result: 2 });
    expect(asked["token-usage"].answer.output).toBe(15);
    expect(asked["repeated-calls"].answer.count).toBe(1);
  });

  it("writes empty objects with content off, which are no repeats", async () => {
    const asked = await run({}, {}, {});
    expect(asked["repeated-calls"].verdict).toBe("unknown");
    expect(asked["token-usage"].atLeast.output).toBe(10);
  });
});

it("reads a Strands tool from its events, and does not trust an agent's running total", async () => {
  const mark = { "gen_ai.event.start_time": "now" };
  const events = [
    ["gen_ai.tool.message", { content: json({ n: 1 }) }],
    ["gen_ai.choice", { message: json([{ text: "no" }]) }],
  ];
  const more = { events, status: { code: 1 }, also: { ...mark, "gen_ai.tool.status": "error" } };
  const asked = await askSpans([
    agent("a", null, 0, { ...mark, ...usage(900) }),
    chat("m", "a", 1, 100, mark),
    ...[10, 20].map((at) => tool(`t${at}`, "a", at, "look", undefined, undefined, more)),
  ]);
  expect(asked["tool-failures"].answer.count).toBe(2);
  expect(asked["repeat-results"].answer).toMatchObject({ count: 0, repeats: 1 });
  expect(asked["token-usage"].answer.input).toBe(100);
});

it("takes the ended copy of a span, and calls beside a streaming agent's span for its own", async () => {
  const spans = [
    span("app", null, 0),
    agent("a", "app", 1),
    chat("m", "app", 2, 100, finishes("stop")),
  ];
  const begun = spans.map(({ endTimeUnixNano: _, ...one }) => ({
    ...one,
    attributes: one.attributes.slice(0, 1),
  }));
  const asked = await askSpans([...begun, ...spans]);
  expect(asked["model-calls"].answer).toMatchObject({ count: 1, sideCalls: {} });
  expect(asked["token-usage"].answer.input).toBe(100);
  expect(causes((await askSpans([begun[1], spans[2]].concat(spans[0])))["token-usage"])).toContain(
    "pending",
  );
});

describe("OpenInference", () => {
  const kind = (name, more) => ({ "openinference.span.kind": name, ...more });

  it("takes a handoff for one call, and the next agent for the same turn", async () => {
    const call = "llm.output_messages.0.message.tool_calls.0.tool_call.function.name";
    const { asked } = await auditSpans(
      [
        span("flow", null, 0, kind("AGENT"), { lasts: 99 }),
        span("front", "flow", 1, kind("AGENT"), { lasts: 20 }),
        span("m", "front", 2, kind("LLM", { [call]: "transfer_to_desk" })),
        span("h", "front", 9, kind("TOOL"), { name: "handoff to desk" }),
        span("desk", "flow", 30, kind("AGENT", { "graph.node.parent_id": "front" })),
        span("n", "desk", 31, kind("LLM", { "llm.finish_reason": "stop" })),
      ],
      {},
      "openinference.instrumentation.openai_agents",
    );
    expect(asked["tool-calls"].answer.byTool).toEqual({ transfer_to_desk: 1 });
    expect(asked.subagents.answer.count).toBe(0);
    expect(asked["turn-endings"].answer.byEnding).toEqual({ completed: 1 });
  });

  it("takes an agent's cost where no request has a span, unless another turn lacks one", async () => {
    const turn = (trace, cost) =>
      span("a", null, 0, kind("AGENT", { "session.id": "s", "llm.cost.total": cost }), { trace });
    expect((await askSpans([turn("1", 0.25), turn("2", 0.5)])).cost.answer.usd).toBe(0.75);
    expect((await askSpans([turn("1", 0.25), turn("2")])).cost.verdict).toBe("unknown");
  });
});

it("asks for the HTTP status of a failed request that has no usage", async () => {
  const request = { "gen_ai.operation.name": "chat", "gen_ai.request.model": "m" };
  const usageWith = async (more) => {
    const failed = span("f", "a", 1, { ...request, ...more }, FAILED);
    return (await askSpans([agent("a", null, 0), failed, chat("m", "a", 10, 100)]))["token-usage"];
  };
  expect((await usageWith({})).missing[0].fix).toContain("HTTP status");
  expect((await usageWith({ "http.response.status_code": 429 })).answer.input).toBe(100);
});

it("reads Genkit's actions, and takes the cache from the provider's response", async () => {
  const action = (id, at, type, name, input, output, more) =>
    span(
      id,
      id === "flow" ? null : "flow",
      at,
      {
        "genkit:metadata:subtype": type,
        "genkit:name": name,
        "genkit:input": JSON.stringify(input),
        "genkit:output": JSON.stringify(output),
      },
      more,
    );
  const raw = {
    usage: {
      input_tokens: 5,
      output_tokens: 2,
      cache_read_input_tokens: 90,
      cache_creation_input_tokens: 0,
    },
  };
  const model = (id, at, part) =>
    action(
      id,
      at,
      "model",
      "anthropic/claude-x",
      { messages: [] },
      {
        finishReason: "stop",
        message: { role: "model", content: [part] },
        usage: { inputTokens: 5, outputTokens: 2 },
        raw,
      },
    );
  const spans = [
    action("flow", 0, "flow", "main", "go", "so", { lasts: 99 }),
    model("m1", 10, { toolRequest: { name: "read", ref: "a", input: { path: "a" } } }),
    action("t", 20, "tool", "read", { path: "a" }, "x"),
    model("m2", 30, { text: "so" }),
  ];
  const asked = await askSpans(spans);
  expect(asked["tool-calls"].answer).toEqual({ count: 1, byTool: { read: 1 } });
  expect(asked["token-usage"].answer).toMatchObject({ input: 190, output: 4 });
});

describe("Anthropic's SDK", () => {
  const CLAUDE = {
    "gen_ai.provider.name": "anthropic",
    "gen_ai.request.model": "claude-sonnet-4-5",
  };
  const create = (attributes) =>
    chat(
      "m",
      null,
      10,
      1000,
      { ...CLAUDE, "anthropic.message.stop_reason": "end_turn", ...attributes },
      { name: "anthropic.messages.create" },
    );
  const ask = (...spans) => askSpans(spans, {}, "com.anthropic.sdk.typescript");

  it("prices an hour's cache, and takes no count of tokens for a response", async () => {
    const cached = {
      "gen_ai.usage.cache_read.input_tokens": 0,
      "gen_ai.usage.cache_write.input_tokens": 1000,
      "anthropic.usage.cache_creation.ephemeral_1h_input_tokens": 1000,
    };
    const more = { name: "anthropic.messages.count_tokens", trace: "other" };
    const asked = await ask(span("c", null, 0, CLAUDE, more), create(cached));
    expect(asked.cost.answer.usd).toBeCloseTo((1000 * 6 + 10 * 15) / 1e6, 8);
    expect(asked["model-calls"].answer.count).toBe(1);
    expect(asked["turn-endings"].answer.byEnding).toEqual({ completed: 1 });
  });

  it("doubts tokens beside those of a compaction, and content that was shortened", async () => {
    const more = {
      "anthropic.usage.compaction.input_tokens": 9,
      "anthropic.content.truncated": true,
    };
    const asked = await ask(create({ ...prompted("the end"), ...more }));
    expect(asked["token-usage"]).toMatchObject({ verdict: "unknown", atLeast: { input: 1000 } });
    expect(asked["model-input"].verdict).toBe("unknown");
  });
});

describe("OpenLIT", () => {
  const priced = (cost, more = {}) => ({
    "gen_ai.request.model": "gpt-5",
    "gen_ai.usage.cache_read.input_tokens": 8000,
    "gen_ai.usage.cost": cost,
    ...more,
  });
  const ask = (attributes) =>
    askSpans([chat("m", null, 0, 10_000, attributes)], {}, "@openlit/instrumentation-openai");

  it("has its cost held against the list price", async () => {
    expect((await ask(priced(0.0036))).cost.answer.usd).toBe(0.0036);
    const withoutCache = await ask(priced(0.0126));
    expect(withoutCache.cost).toMatchObject({ verdict: "unknown", atLeast: { usd: 0.0036 } });
  });

  it("does not settle Claude's cache by a second copy of the count", async () => {
    const claude = { "gen_ai.request.model": "claude-sonnet-4-5" };
    const spans = [
      chat("m", null, 0, 10_000, priced(1, claude)),
      chat("n", "m", 1, 10_000, claude),
    ];
    const asked = await askSpans(spans, {}, "@openlit/instrumentation-anthropic");
    expect(asked["token-usage"]).toMatchObject({ verdict: "unknown", atLeast: { input: 10_000 } });
  });

  it("does not end a turn with a stream of the Responses API, whose calls it leaves out", async () => {
    const streamed = { "gen_ai.request.is_stream": true, "gen_ai.response.id": "resp_1" };
    const asked = await ask({ ...streamed, ...finishes("completed") });
    expect(asked["turn-endings"].verdict).toBe("unknown");
  });
});

describe("a coding agent that follows the conventions", () => {
  const run = (name, args, results) => [
    agent("a", null, 0, { "session.id": "s", ...finishes("stop") }),
    chat("m", "a", 1, 100),
    ...results.map((result, n) => tool(`t${n}`, "a", 10 + 10 * n, name, args, result)),
  ];

  it("has Copilot CLI's commands compared without the number of their shell", async () => {
    const results = [1, 2].map((n) => `no\n<shellId: ${n} completed with exit code 3>`);
    const asked = await askSpans(run("bash", { command: "x" }, results), {}, "github.copilot");
    expect(asked["repeat-results"].answer).toMatchObject({ count: 0, repeats: 1 });
    expect(asked["command-exits"].answer).toMatchObject({ count: 2, nonZero: 2 });
  });

  it("has Qwen Code's unchanged files and side calls told apart", async () => {
    const results = ["one", "[File a unchanged since last read]"].map((output) => json({ output }));
    const aside = chat(
      "s",
      null,
      2000,
      900,
      { "llm_request.context": "standalone", "session.id": "s" },
      { trace: "b" },
    );
    const spans = [...run("read_file", { file_path: "a" }, results), aside];
    const asked = await askSpans(spans, {}, "qwen-code");
    expect(asked["repeat-results"].answer).toMatchObject({ count: 0, repeats: 1 });
    expect(asked["model-calls"].answer.count).toBe(1);
    expect(asked["token-usage"].answer.input).toBe(1000);
    expect(asked["turn-endings"].answer.count).toBe(1);
  });
});

it("does not take each step of a loop around the AI SDK for a turn", async () => {
  const step = (trace, at, attributes) => [
    agent("a", null, at, {}, { trace, lasts: 50 }),
    chat("m", "a", at + 1, 100 + at, attributes, { trace }),
  ];
  const spans = [
    ...step("one", 0, { ...prompted("go"), ...asks("c", "read", {}) }),
    ...step("two", 100, { ...handsBack("c", "seen"), ...finishes("stop") }),
  ];
  const asked = await askSpans(spans, {}, "gen_ai");
  expect(asked["usage-by-turn"]).toMatchObject({ verdict: "unknown", atLeast: { count: 1 } });
  expect(asked["context-growth"].verdict).toBe("unknown");
  expect(asked["token-usage"].answer.input).toBe(300);
});

it("joins the steps of such a loop where they share a trace", async () => {
  const spans = [
    span("job", null, 0, {}, { lasts: 200 }),
    agent("a", "job", 1, finishes("tool-calls"), { lasts: 50 }),
    chat("m", "a", 2, 100, { ...prompted("go"), ...asks("c", "read", {}) }),
    tool("c", "a", 10, "read", {}, "seen"),
    agent("b", "job", 100, finishes("stop"), { lasts: 50 }),
    chat("n", "b", 101, 200, { ...handsBack("c", "seen"), ...finishes("stop") }),
  ];
  const asked = await askSpans(spans, {}, "gen_ai");
  expect(asked["usage-by-turn"].answer).toMatchObject({ count: 1, largest: 300 });
  expect(asked["turn-endings"].answer.byEnding).toEqual({ completed: 1 });
});
