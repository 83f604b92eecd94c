import { describe, expect, it } from "vitest";
import { checkFormat } from "../../../src/conformance/check-format.ts";
import { otlpFormat } from "../../../src/formats/otlp/index.ts";
import { auditFiles } from "../../support/audit.ts";
import { folderWith } from "../../support/files.ts";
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
  logEvent,
  logsRequest,
  prompted,
  request,
  says,
  span,
  tool,
  usage,
} from "./spans.ts";

const json = JSON.stringify;
const within = (...spans) => [agent("a", null, 0), chat("m", "a", 1, 100), ...spans];
const verdicts = (asked, ...ids) => ids.map((id) => asked[id].verdict);
const callsAndTokens = (asked) => verdicts(asked, "tool-calls", "token-usage");
const priced = { "gen_ai.request.model": "gpt-4o", "gen_ai.usage.cache_read.input_tokens": 0 };

describe("what is not understood", () => {
  const ran = tool("t", "a", 9, "read", {}, "x");
  const operation = (more) => ({ "gen_ai.operation.name": "ponder", ...more });

  it.each([
    ["a tool's name", operation({ "gen_ai.tool.name": "x" }), ["unknown", "answered"]],
    ["a tool's name in no convention", { "acme.tool_name": "x" }, ["unknown", "answered"]],
    ["tokens in no convention", { "acme.prompt_tokens": 5 }, ["answered", "unknown"]],
    ["only an operation", operation(), ["unknown", "answered"]],
    ["a limit on tokens", { "acme.max_output_tokens": 5 }, ["answered", "answered"]],
  ])("spoils what a span with %s could be", async (_, attributes, expected) => {
    const asked = await askSpans(within(ran, span("s", "a", 20, attributes)));
    expect(callsAndTokens(asked)).toEqual(expected);
  });

  it("takes a known producer's new operation for bookkeeping, and names it", async () => {
    const audit = await auditSpans(within(ran, span("s", "a", 20, operation())), {}, "gen_ai");
    expect(callsAndTokens(audit.asked)).toEqual(["answered", "answered"]);
    expect(audit.log.unknownTypes).toEqual({ "span ponder": 1 });
  });

  it("knows a span that has lost its attributes by its name", async () => {
    const bare = span("s", "a", 20, {}, { name: "execute_tool read" });
    expect((await askSpans(within(ran, bare)))["tool-calls"].atLeast.count).toBe(1);
  });

  it("does not pass over a log record that names a call", async () => {
    const record = logEvent("acme.result", "a", 5, undefined, { tool_name: "shell" });
    const spans = [agent("a", null, 0), chat("m", "a", 1, 9, finishes("stop"))];
    const { asked } = await auditFiles({ "a.jsonl": [request(spans), logsRequest([record])] });
    expect(causes(asked["tool-calls"])).toEqual(["unread"]);
  });

  it("doubts the calls of a response with a part of a new type", async () => {
    const asked = await askSpans([chat("m", null, 0, 9, says({ type: "novel" }))], {}, "gen_ai");
    expect(callsAndTokens(asked)).toEqual(["unknown", "answered"]);
  });

  it.each([
    ["gen_ai.usage.novel_tokens", ["unknown", "unknown"]],
    ["gen_ai.usage.details.novel_tokens", ["answered", "unknown"]],
    ["gen_ai.usage.text.input_tokens", ["answered", "answered"]],
  ])("doubts tokens and cost as far as %s could change them", async (key, expected) => {
    const asked = await askSpans([chat("m", null, 0, 100, { ...priced, [key]: 5 })]);
    expect(verdicts(asked, "token-usage", "cost")).toEqual(expected);
  });
});

describe("no tool was called", () => {
  it.each([
    ["a stranger says nothing of it", "acme", {}, "unknown"],
    ["a finish reason shows it", "acme", finishes("stop"), "answered"],
    ["the content shows it", "acme", says({ type: "text", content: "hi" }), "answered"],
    [
      "Gemini stops",
      "acme",
      { ...finishes("STOP"), "gen_ai.request.model": "gemini-2" },
      "unknown",
    ],
    ["a framework would have recorded one", "pydantic-ai", {}, "answered"],
  ])("where %s", async (_, scope, attributes, verdict) => {
    const spans = [agent("a", null, 0), chat("m", "a", 1, 9, attributes)];
    expect((await askSpans(spans, {}, scope))["tool-calls"].verdict).toBe(verdict);
  });
});

describe("a turn", () => {
  const ending = async (spans) => (await askSpans(spans))["turn-endings"].answer?.byEnding;
  const thrown = (type) => ({ ...FAILED, events: [["exception", { "exception.type": type }]] });

  it.each([
    ["stop", { completed: 1 }],
    ["FinishReason.MAX_TOKENS", { limit: 1 }],
    ["error", { error: 1 }],
    ["novel", undefined],
    ["tool_calls", undefined],
    [undefined, undefined],
  ])("ends as the finish reason %s says", async (reason, expected) => {
    const last = chat("m", "a", 1, 9, reason && finishes(reason));
    expect(await ending([agent("a", null, 0), last])).toEqual(expected);
  });

  it("is not counted again for each trace that its requests have", async () => {
    const asked = await askSpans(
      ["tool_calls", "tool_calls", "stop"].map((reason, at) =>
        chat(
          "m",
          null,
          99 * at,
          9,
          { "session.id": "s", ...finishes(reason) },
          { trace: `t${at}` },
        ),
      ),
    );
    expect(asked["turn-endings"].atLeast.count).toBe(1);
  });

  it("is interrupted by a cancellation", async () => {
    const spans = [agent("a", null, 0, {}, thrown("asyncio.CancelledError")), chat("m", "a", 1, 9)];
    expect(await ending(spans)).toEqual({ interrupted: 1 });
  });

  it("pauses for a person without a failure, and makes the call once", async () => {
    const conversation = { "gen_ai.conversation.id": "c" };
    const resumed = { trace: "next" };
    const asked = await askSpans([
      agent("a", null, 0, conversation, { lasts: 50 }),
      chat("m", "a", 1, 9, asks("t", "pay", { n: 1 })),
      tool("t", "a", 9, "pay", { n: 1 }, undefined, thrown("langgraph.errors.GraphInterrupt")),
      agent("a", null, 900, conversation, resumed),
      tool("t", "a", 901, "pay", { n: 1 }, "paid", resumed),
      chat("m", "a", 920, 9, finishes("stop"), resumed),
    ]);
    expect(asked["tool-failures"].answer).toMatchObject({ count: 0, calls: 1 });
  });
});

describe("a healthy tool span", () => {
  const failures = async (result, options, ...more) =>
    (await askSpans(within(tool("t", "a", 9, "get", {}, result), ...more), options))[
      "tool-failures"
    ];

  it("has failed if its result has MCP's flag", async () => {
    expect((await failures(json({ content: [], isError: true }))).answer.count).toBe(1);
  });

  it("has failed if the MCP span inside it has", async () => {
    const attributes = { "mcp.method.name": "tools/call", "error.type": "tool_error" };
    const inner = span("s", "t", 10, attributes, { name: "tools/call get" });
    expect((await failures("x", {}, inner)).answer).toMatchObject({ count: 1, calls: 1 });
  });

  it("is in doubt with an exit code in its result, until the settings explain it", async () => {
    const result = json({ exit_code: 2 });
    expect(causes(await failures(result))).toEqual(["unexplained"]);
    const tools = { get: { does: "command", exitCode: "exit_code" } };
    expect((await failures(result, { tools })).answer.count).toBe(1);
  });

  it("is in doubt if the agent stopped with it, and it has no result", async () => {
    const asking = chat("m", "a", 1, 9, asks("t", "get", {}));
    const asked = await askSpans([agent("a", null, 0), asking, tool("t", "a", 9, "get", {})]);
    expect(verdicts(asked, "tool-failures", "unfinished-calls")).toEqual(["unknown", "unknown"]);
  });

  it("is in doubt if the rest of its result was cut off", async () => {
    expect(causes(await failures('{"content":[{"te'))).toEqual(["capped"]);
  });
});

describe("cost", () => {
  const costOf = async (attributes) =>
    (await askSpans([chat("m", null, 0, 1000, { ...priced, ...attributes })])).cost;

  it.each(["gen_ai.usage.cost", "operation.cost", "gen_ai.cost.total_cost"])(
    "is what %s says, unless that is zero",
    async (key) => {
      expect((await costOf({ [key]: 0.5 })).answer.usd).toBe(0.5);
      expect((await costOf({ [key]: 0 })).answer.usd).toBe((await costOf({})).answer.usd);
    },
  );

  it("follows the service tier", async () => {
    const at = (tier) =>
      costOf({ "gen_ai.request.model": "gpt-5", "openai.response.service_tier": tier });
    expect((await at("flex")).answer.usd).toBeCloseTo((await at("default")).answer.usd / 2, 8);
    expect((await at("novel")).verdict).toBe("unknown");
  });

  it("is a lower bound after a hosted tool, whose call is a call", async () => {
    const searched = says({ type: "server_tool_call", id: "s", name: "web_search" });
    const asked = await askSpans([chat("m", null, 0, 1000, { ...priced, ...searched })]);
    expect(asked["tool-calls"].answer.byTool).toEqual({ web_search: 1 });
    expect(asked["unfinished-calls"].answer.count).toBe(0);
    expect(asked.cost.verdict).toBe("unknown");
  });
});

describe("what was left out", () => {
  it.each([
    ["ot=th:c", "unknown"],
    ["acme=1,ot=rv:12;th:08", "unknown"],
    ["ot=th:0", "answered"],
  ])("under the trace state %s leaves totals %s", async (traceState, verdict) => {
    const audit = await auditSpans([chat("m", null, 0, 9, {}, { traceState })]);
    expect(audit.asked["token-usage"].verdict).toBe(verdict);
  });

  it("shows in the count of dropped events", async () => {
    const more = { events: [["gen_ai.user.message", { content: "hi" }]], droppedEventsCount: 3 };
    const asked = await askSpans([chat("m", null, 0, 9, {}, more)]);
    expect(causes(asked["model-input"])).toEqual(["dropped"]);
  });

  it("shows in a conversation whose history has a turn that no trace has", async () => {
    const turn = (number) => {
      const history = Array.from({ length: 2 * number - 1 }, (_, at) => ({
        role: at % 2 ? "assistant" : "user",
        content: "text",
      }));
      const attributes = { "gen_ai.conversation.id": "c", "gen_ai.input.messages": json(history) };
      return chat("m", null, 1000 * number, 9, attributes, { trace: `t${number}` });
    };
    expect((await askSpans([2, 3, 4].map(turn)))["token-usage"].answer.input).toBe(27);
    expect(causes((await askSpans([2, 4].map(turn)))["token-usage"])).toEqual(["lost"]);
  });

  it("shows where a framework's agent has none of its tool spans", async () => {
    const spans = [
      agent("a", null, 0),
      chat("m", "a", 1, 9, asks("t", "read", {})),
      chat("n", "a", 99, 9),
    ];
    expect(causes((await askSpans(spans, {}, "gen_ai"))["token-usage"])).toEqual(["lost"]);
  });

  it("shows where an agent has an answer and its last response asks for a tool", async () => {
    const asked = await askSpans([
      agent("a", null, 0, finishes("stop")),
      chat("m", "a", 1, 9, finishes("tool_calls")),
      tool("t", "a", 9, "read", {}, "x"),
    ]);
    expect(causes(asked["model-calls"])).toEqual(["lost"]);
  });

  it("spoils only the calls where the next request follows a call with no span at once", async () => {
    const steps = [1, 7].map((at) => chat(`m${at}`, "a", at, at, finishes("tool_calls")));
    const asked = await askSpans([agent("a", null, 0), ...steps, tool("t", "a", 20, "read")]);
    expect(callsAndTokens(asked)).toEqual(["unknown", "answered"]);
  });
});

it("the format conforms", async () => {
  const step = (at, id, path) =>
    chat(`m${at}`, "a", at, 100, {
      ...prompted("go"),
      ...asks(id, "read", { path }),
      ...finishes("tool_calls"),
    });
  const spans = [
    step(100, "t1", "a"),
    tool("t1", "a", 150, "read", { path: "a" }, "one"),
    step(200, "t2", "b"),
    tool("t2", "a", 250, "read", { path: "b" }, undefined, {
      ...FAILED,
      also: { "error.type": "E" },
    }),
    step(300, "t3", "a"),
    tool("t3", "a", 350, "read", { path: "a" }, "two"),
    chat("last", "a", 400, 100, {
      ...says({ type: "text", content: "so" }),
      ...finishes("length"),
    }),
    agent("a", null, 0, usage(400, 40)),
  ];
  const truth = {
    "tool-calls": { count: 3 },
    "tool-failures": { count: 1 },
    "repeated-calls": { count: 1 },
    "repeat-results": { count: 1 },
    "model-calls": { count: 4 },
    "token-usage": { input: 400, output: 40 },
    "turn-endings": { byEnding: { limit: 1 } },
  };
  const log = folderWith({ "a.jsonl": [request(spans)] });
  expect(await checkFormat(otlpFormat, { log, truth })).toEqual([]);
});

describe("a trace in which only model calls have spans", () => {
  const job = span("job", null, 0, {}, { lasts: 100 });
  const step = (at, ...attributes) =>
    chat(`m${at}`, "job", at, 100 + at, Object.assign({}, ...attributes), { lasts: 2 });
  const read = (id) => asks(id, "read", { path: "a" });
  const answer = { ...says({ type: "text", content: "so" }), ...finishes("stop") };
  const OF_RESPONSES_API = { "gen_ai.response.id": "resp_1" };

  it("keeps a loop that runs during another's call apart from it", async () => {
    const asked = await askSpans([
      job,
      step(10, prompted("mend"), read("a")),
      step(20, handsBack("a", "x"), asks("b", "delegate", {})),
      step(30, prompted("look"), read("c")),
      step(40, handsBack("c", "x"), answer),
      step(50, handsBack("b", "so"), answer),
    ]);
    expect(asked["repeated-calls"].answer.count).toBe(0);
    expect(asked["usage-by-turn"].answer).toMatchObject({ largest: 380, count: 2 });
    expect(asked["tool-calls"].answer.count).toBe(3);
    expect(asked["spawned-by"]).toMatchObject({ verdict: "unknown", exact: [] });
  });

  it("has lost a response, if a result comes back that none asked for", async () => {
    const first = step(10, prompted("mend"), read("a"));
    const asked = await askSpans([job, first, step(30, handsBack("b", "x"), answer)]);
    expect(callsAndTokens(asked)).toEqual(["unknown", "unknown"]);
  });

  it.each([
    ["the Responses API", { ...finishes("stop"), ...OF_RESPONSES_API }, "test"],
    ["Ollama", { ...finishes("stop"), "gen_ai.provider.name": "ollama" }, "test"],
    ["a text alone", { ...answer, ...OF_RESPONSES_API }, "@traceloop/instrumentation-openai"],
  ])("does not prove by the stop of %s that nothing ran or changed", async (_, said, scope) => {
    const settings = { tools: { write: { does: "edit", path: "path" } } };
    const asked = await askSpans([job, step(10, said)], settings, scope);
    expect(verdicts(asked, "tool-calls", "files-changed")).toEqual(["unknown", "unknown"]);
  });
});

it("doubts the tokens where a span that is not understood has them in an event", async () => {
  const events = [["metadata", { prompt_tokens: 5 }]];
  const asked = await askSpans(within(span("s", "a", 20, {}, { events })));
  expect(asked["token-usage"].verdict).toBe("unknown");
});

describe("a tool loop in which each request is a trace of its own", () => {
  const step = (at, ...attributes) =>
    chat(`m${at}`, null, at, at, Object.assign({}, ...attributes), { trace: `t${at}` });
  const answer = { ...says({ type: "text", content: "so" }), ...finishes("stop") };
  const loop = (a, b) => [
    step(100, prompted("mend"), asks(a, "read", { path: "a" })),
    step(200, handsBack(a, "old"), asks(b, "read", { path: "a" })),
    step(3000, handsBack(b, "new"), answer),
  ];
  const COMPARED = ["repeated-calls", "usage-by-turn", "context-growth"];

  it("is one run, by the ids of its calls", async () => {
    const spans = [
      ...loop("call_0000000000a", "call_0000000000b"),
      step(150, prompted("hi"), answer),
    ];
    const { asked, log } = await auditSpans(spans);
    expect(log.runs).toBe(2);
    expect(asked["repeat-results"].answer).toMatchObject({ count: 1, repeats: 1 });
    expect(asked["usage-by-turn"].answer).toMatchObject({ largest: 3300, count: 2 });
    expect(asked["turn-endings"].answer.byEnding).toEqual({ completed: 2 });
  });

  it.each([
    ["ids that may come again", loop("a", "b")],
    ["no content", [step(100, finishes("tool_calls")), step(3000, finishes("stop"))]],
  ])("with %s, has its tokens counted and its steps not compared", async (_, spans) => {
    const asked = await askSpans(spans);
    expect(verdicts(asked, ...COMPARED)).toEqual(["unknown", "unknown", "unknown"]);
    expect(asked["token-usage"].verdict).toBe("answered");
  });
});

it("does not say that no command ran, until the settings say what each tool does", async () => {
  const kind = (name, more) => ({ "openinference.span.kind": name, ...more });
  const spans = [
    span("a", null, 0, kind("AGENT")),
    span("t", "a", 1, kind("TOOL", { "tool.name": "run", "output.value": "exit 0" })),
  ];
  const asked = await askSpans(spans, {}, "openinference.instrumentation.agno");
  expect(verdicts(asked, "command-exits", "tool-failures")).toEqual(["unknown", "answered"]);
  const tools = { run: { does: "read" } };
  const told = await askSpans(spans, { tools }, "openinference.instrumentation.agno");
  expect(told["command-exits"].answer.count).toBe(0);
});

it("doubts a command whose exit code would be in a result that is not recorded", async () => {
  const tools = { run: { does: "command", exitCode: "code" } };
  const asked = await askSpans(within(tool("t", "a", 20, "run")), { tools });
  expect(asked["tool-failures"].verdict).toBe("unknown");
});

it("doubts the turns where a model is called inside a span that may be a tool's", async () => {
  const asked = await askSpans([
    agent("a", null, 0),
    span("t", "a", 10, { "tool.name": "delegate" }, { lasts: 20 }),
    chat("m1", "t", 12, 100, finishes("stop")),
    chat("m2", "a", 40, 200, finishes("stop")),
  ]);
  expect(asked["turn-endings"]).toMatchObject({ verdict: "unknown", atLeast: { count: 1 } });
});

it("reads a tool's result that its span holds as a message", async () => {
  const said = (content) => JSON.stringify([{ role: "tool", content }]);
  const also = {
    "gen_ai.input.messages": said("{}"),
    "gen_ai.output.messages": said('{"isError":true}'),
  };
  const asked = await askSpans(within(tool("t", "a", 20, "run", undefined, undefined, { also })));
  expect(asked["tool-failures"].answer.count).toBe(1);
});

it("takes a request's content from an event that names no operation", async () => {
  const event = logEvent(
    "gen_ai.client.inference.operation.details",
    "m",
    1,
    undefined,
    prompted("go"),
  );
  const records = [request([chat("m", null, 0, 100)]), logsRequest([event])];
  const { asked } = await auditFiles({ "a.jsonl": records });
  expect(asked["model-input"].answer.count).toBe(1);
});

it("does not take a lone request whose content was dropped for a completed turn", async () => {
  const more = { droppedAttributesCount: 9, status: { code: 1 } };
  const asked = await askSpans([chat("m", null, 0, 100, {}, more)]);
  expect(asked["turn-endings"].verdict).toBe("unknown");
});
