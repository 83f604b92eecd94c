import { describe, expect, test } from "vitest";
import { checkFormat } from "../../src/conformance/check-format.ts";
import { claudeCodeOtel } from "../../src/formats/claude-code/otel/format.ts";
import { auditFiles } from "../support/audit.ts";
import { folderWith } from "../support/files.ts";

const START = Date.UTC(2026, 0, 1);
const nanos = (second) => `${START + second * 1000}000000`;
const attributes = (fields) =>
  Object.entries({ "session.id": "s", ...fields })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({ key, value: { stringValue: String(value) } }));

/** Event n is numbered n and written at second n. A `null` is an event that was lost. */
const logs = (...events) => [
  {
    resourceLogs: [
      {
        scopeLogs: [
          {
            logRecords: events.flat().flatMap((event, index) =>
              event
                ? {
                    timeUnixNano: nanos(index),
                    body: { stringValue: `claude_code.${event.type}` },
                    attributes: attributes({ "event.sequence": index, "prompt.id": "p", ...event }),
                  }
                : [],
            ),
          },
        ],
      },
    ],
  },
];

const spanId = (number) => number && String(number).padStart(16, "0");
const traces = (...spans) => [
  {
    resourceSpans: [
      {
        scopeSpans: [
          {
            spans: spans.map(({ type, id, parent, tries = 0, ...fields }) => ({
              ...{ traceId: "a".repeat(32), spanId: spanId(id), parentSpanId: spanId(parent) },
              ...{
                name: `claude_code.${type}`,
                startTimeUnixNano: nanos(id),
                endTimeUnixNano: nanos(99),
              },
              attributes: attributes(fields),
              events: Array.from({ length: tries }, () => ({ name: "gen_ai.request.attempt" })),
            })),
          },
        ],
      },
    ],
  },
];

const usage = {
  input_tokens: 10,
  cache_read_tokens: 80,
  cache_creation_tokens: 10,
  output_tokens: 5,
};
const prompt = { type: "user_prompt", prompt: "<REDACTED>" };
const request = (id, more = {}) => ({
  ...{ type: "api_request", request_id: id, model: "m", query_source: "sdk", duration_ms: 500 },
  ...{ ...usage, ...more },
});
const llm = (id, requestId, more = {}) => ({
  ...request(requestId),
  type: "llm_request",
  id,
  parent: 1,
  tries: 1,
  ...more,
});
const interaction = { type: "interaction", id: 1 };
const decision = (id, more = {}) => ({
  ...{ type: "tool_decision", tool_use_id: id, tool_name: "Read", request_id: "r1" },
  ...{ decision: "accept", source: "config", ...more },
});
const call = (id, more = {}) => [
  decision(id, more),
  decision(id, { type: "tool_result", success: true, ...more }),
];
const responseBody = (id, ...callIds) => ({
  ...{ type: "api_response_body", request_id: id },
  body: JSON.stringify({
    content: [
      { type: "text", text: "ok" },
      ...callIds.map((id) => ({ type: "tool_use", id, name: "Read", input: {} })),
    ],
  }),
});
const requestBody = (...results) => ({
  type: "api_request_body",
  body: JSON.stringify({
    messages: [
      { role: "user", content: results.map((result) => ({ type: "tool_result", ...result })) },
    ],
  }),
});

async function ask(...files) {
  return (
    await auditFiles(Object.fromEntries(files.map((file, index) => [`${index}.jsonl`, file])))
  ).asked;
}

describe("requests", () => {
  const events = logs(prompt, request("r1"));
  const spans = traces(interaction, llm(2, "r1", { tries: 2, stop_reason: "end_turn" }));

  test("an event and a span of one request count once, together, alone or resent", async () => {
    for (const files of [[events, spans], [events], [spans], [events, spans, events, spans]]) {
      const asked = await ask(...files);
      expect(asked["token-usage"].answer).toMatchObject({ input: 100, output: 5 });
      expect(asked["usage-by-turn"].answer.count).toBe(1);
    }
  });

  test("they count once where the events have no request id", async () => {
    expect((await ask(logs(prompt, request(undefined)), spans))["token-usage"].answer.input).toBe(
      100,
    );
  });

  test("they count once where the events, or the spans too, name no session", async () => {
    const nameless = (file) => JSON.parse(JSON.stringify(file).replaceAll("session.id", "other"));
    expect((await ask(nameless(events), nameless(spans)))["token-usage"].answer.input).toBe(100);
    expect((await ask(nameless(events), spans))["token-usage"].atLeast.input).toBe(100);
  });

  test("retries show only in spans", async () => {
    expect((await ask(events, spans))["model-retries"].answer.count).toBe(1);
    expect((await ask(events))["model-retries"].missing[0].reason).toBe("not-captured");
  });

  test("the output of a stream that broke off is not believed", async () => {
    const asked = await ask(
      logs(prompt, request("r1", { request_status: "failed" }), request("r2")),
    );
    expect(asked["token-usage"]).toMatchObject({
      verdict: "unknown",
      atLeast: { input: 200, output: 5 },
    });
  });

  describe("a stream that broke off and was sent again", () => {
    const events = logs(prompt, null, request("r1", { request_status: "failed" }), request("r2"));
    const summed = { input_tokens: 20, cache_read_tokens: 160, output_tokens: 70 };
    const spans = traces(interaction, llm(2, "r2", { tries: 2, attempt: 1, ...summed }));

    test("is one failed attempt, though an event and a span show it", async () => {
      const asked = await ask(events, spans);
      expect(asked["failed-attempts"].atLeast.count).toBe(1);
      expect(asked["token-usage"].atLeast).toMatchObject({ input: 200, output: 5 });
    });

    test("leaves the counts of the span alone unknown", async () => {
      const asked = await ask(spans);
      expect([asked["token-usage"].verdict, asked["context-growth"].verdict]).toEqual([
        "unknown",
        "unknown",
      ]);
    });
  });

  test("a step that was not streamed follows a stream that failed", async () => {
    const tokens = async (more) =>
      (await ask(logs(prompt, request("r1", { canonical_model: "m", ...more }))))["token-usage"];
    expect(await tokens({})).toMatchObject({ verdict: "unknown", atLeast: { input: 100 } });
    expect((await tokens({ ttft_ms: 5 })).verdict).toBe("answered");
  });

  test("an attempt that a model declined is a retry whose tokens are not known", async () => {
    const refusal = { type: "api_refusal", request_id: "r1", server_fallback_hop: true };
    const asked = await ask(
      logs(prompt, refusal, request("r1")),
      traces(interaction, llm(2, "r1")),
    );
    expect(asked["model-retries"].answer.count).toBe(1);
    expect(asked["token-usage"]).toMatchObject({ verdict: "unknown", atLeast: { input: 100 } });
  });

  test.each([
    ["a model of another maker", { model: "local-7b" }],
    ["a model that Claude Code does not know", { canonical_model: "claude-next", ttft_ms: 5 }],
    ["more than the list price", { model: "claude-sonnet-4-5" }],
  ])("its own estimate for %s is no cost", async (_, more) => {
    const asked = await ask(logs(prompt, request("r1", { cost_usd: 0.5, ...more })));
    expect(asked.cost.verdict).toBe("unknown");
  });

  test.each([
    ["an advisor's", 0.5, "unknown"],
    ["that of cache writes kept for an hour", 0.00645, "answered"],
  ])("a cost above the list price that may be %s", async (_, cost_usd, verdict) => {
    const counts = { input_tokens: 100, output_tokens: 10, cache_creation_tokens: 1000 };
    const priced = { model: "claude-sonnet-4-5", ...counts, cache_read_tokens: 0, cost_usd };
    const asked = await ask(logs(prompt, request("r1", priced)));
    const { answer, atLeast, ...usage } = asked["token-usage"];
    expect([usage.verdict, (answer ?? atLeast).input]).toEqual([verdict, 1100]);
  });

  test("a compaction's request is in the total, and is no step", async () => {
    const asked = await ask(
      logs(prompt, request("r1"), request("r2", { query_source: "compact" }), {
        type: "compaction",
      }),
    );
    expect(asked["model-calls"].answer).toMatchObject({ count: 1, sideCalls: { compaction: 1 } });
    expect(asked["token-usage"].answer.input).toBe(200);
  });
});

describe("calls", () => {
  test("without bodies, refused calls may be missing", async () => {
    const asked = await ask(logs(prompt, request("r1"), call("a", { success: false })));
    expect(asked["tool-failures"]).toMatchObject({ verdict: "unknown", atLeast: { count: 1 } });
    expect(asked["denied-calls"].verdict).toBe("unknown");
    expect(asked.approvals.answer.byDecider).toEqual({ policy: 1 });
  });

  test("bodies show a refused call, and every result", async () => {
    const results = [
      { tool_use_id: "a", content: "x" },
      { tool_use_id: "b", content: "no", is_error: true },
    ];
    const asked = await ask(
      logs(prompt, request("r1"), responseBody("r1", "a", "b"), call("a"), requestBody(...results)),
    );
    expect(asked["tool-failures"].answer).toMatchObject({ count: 1, calls: 2 });
    expect(asked["repeat-results"].answer.count).toBe(1);
  });

  test("a body shows no refused call where the events have no call ids", async () => {
    const asked = await ask(
      logs(prompt, request("r1"), responseBody("r1", "a", "b"), call(undefined)),
    );
    expect(asked["tool-calls"]).toMatchObject({ verdict: "unknown", atLeast: { count: 1 } });
  });

  test("arguments that the exporter shortened are not taken for equal", async () => {
    const read = (size) =>
      logs(
        prompt,
        request("r1"),
        ...["a", "b"].map((id) => call(id, { tool_input: '{"a":1}', tool_input_size_bytes: size })),
      );
    expect((await ask(read(7)))["repeated-calls"].atLeast.count).toBe(1);
    expect((await ask(read(900)))["repeated-calls"].atLeast?.count ?? 0).toBe(0);
  });

  test("a killed run still tells where it got stuck", async () => {
    const asked = await ask(logs(prompt, request("r1"), decision("a")));
    expect(asked["unfinished-calls"]).toMatchObject({ soFar: true, answer: { count: 1 } });
  });
});

describe("subagents", () => {
  const spawn = { tool_name: "Agent", tool_use_id: "a" };

  test("a child is known by its agent id, and tied to its call by the spans", async () => {
    const asked = await ask(
      traces(
        interaction,
        llm(2, "r1"),
        { type: "tool", id: 3, parent: 1, ...spawn },
        { type: "tool.execution", id: 4, parent: 3, success: true, ...spawn },
        llm(5, "r2", { parent: 4, agent_id: "c", stop_reason: "end_turn" }),
      ),
    );
    expect(asked["subagent-usage"].answer.input).toBe(100);
    expect(asked["spawned-by"].answer.count).toBe(1);
  });

  test("without agent ids, a child's steps do not pass for the root's", async () => {
    const asked = await ask(
      logs(prompt, request("r1"), request("r2", { query_source: "agent:x" }), call("a", spawn)),
    );
    expect(asked["subagent-usage"].verdict).toBe("unknown");
    expect(asked["context-growth"].verdict).toBe("unknown");
  });
});

describe("losses", () => {
  test("a gap in the sequence leaves a lower bound, and a new process does not", async () => {
    const asked = await ask(logs(prompt, request("r1"), null, request("r3")));
    expect(asked["token-usage"]).toMatchObject({ verdict: "unknown", atLeast: { input: 200 } });
    const resumed = logs(
      prompt,
      request("r1"),
      { ...prompt, "event.sequence": 0 },
      request("r2", { "event.sequence": 1 }),
    );
    expect((await ask(resumed))["token-usage"].answer.input).toBe(200);
  });

  test("a session may take over the sequence of the one before it", async () => {
    const next = { "session.id": "t" };
    const asked = await ask(
      logs(prompt, request("r1"), { ...prompt, ...next }, request("r2", next)),
    );
    expect(asked["token-usage"].runs).toEqual({ answered: 2, total: 2 });
  });

  test("a span whose parent never came leaves a lower bound", async () => {
    expect((await ask(traces(llm(2, "r1"))))["token-usage"].verdict).toBe("unknown");
  });
});

test("a transcript and its export count nothing twice", async () => {
  const line = (uuid, parentUuid, type, message) => ({
    ...{ type, uuid, parentUuid, message, sessionId: "s", version: "2.1.0" },
    ...{ requestId: "r1", timestamp: new Date(START).toISOString() },
  });
  const tokens = {
    input_tokens: 10,
    cache_read_input_tokens: 80,
    cache_creation_input_tokens: 10,
    output_tokens: 5,
  };
  const content = [{ type: "text", text: "ok" }];
  const transcript = [
    line("u1", null, "user", { role: "user", content: "go" }),
    line("u2", "u1", "assistant", {
      id: "m1",
      role: "assistant",
      model: "m",
      stop_reason: "end_turn",
      usage: tokens,
      content,
    }),
  ];
  const asked = await ask(
    transcript,
    logs(prompt, request("r1", { model: "claude-m", cost_usd: 0.5 })),
  );
  expect(asked["token-usage"]).toMatchObject({ runs: { total: 1 }, answer: { input: 100 } });
  expect(asked["tool-calls"].answer.count).toBe(0);
  expect(asked.cost.answer.usd).toBe(0.5);
});

test("a stop reason that is not known does not complete a turn", async () => {
  const asked = await ask(traces(interaction, llm(2, "r1", { stop_reason: "novel" })));
  expect(asked["turn-endings"].verdict).toBe("unknown");
});

test("the format conforms", async () => {
  const events = logs(
    prompt,
    request("r1"),
    responseBody("r1", "a", "b"),
    call("a"),
    call("b", { success: false }),
    requestBody(
      { tool_use_id: "a", content: "x" },
      { tool_use_id: "b", content: "no", is_error: true },
    ),
    request("r2"),
    responseBody("r2"),
  );
  const spans = traces(interaction, llm(2, "r1"), llm(8, "r2", { stop_reason: "max_tokens" }));
  const truth = {
    "tool-calls": { count: 2 },
    "tool-failures": { count: 1 },
    "repeat-results": { count: 1 },
    "model-calls": { count: 2 },
    "token-usage": { input: 200, output: 10 },
    "turn-endings": { byEnding: { limit: 1 } },
  };
  const log = folderWith({ "logs.jsonl": events, "traces.jsonl": spans });
  expect(await checkFormat(claudeCodeOtel, { log, truth })).toEqual([]);
});

test("sampled spans with no events may lack turns", async () => {
  const spans = traces({ ...interaction, SampleRate: 4 }, llm(2, "r1"));
  const tokens = (await auditFiles({ "traces.jsonl": spans })).asked["token-usage"];
  expect(tokens).toMatchObject({ verdict: "unknown", atLeast: { input: 100 } });
  expect(tokens.missing.map(({ cause }) => cause)).toContain("sampled");
});
