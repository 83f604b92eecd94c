import { expect, test } from "vitest";
import { checkFormat } from "../../src/conformance/check-format.ts";
import { qwenCode } from "../../src/formats/qwen-code/index.ts";
import { ask, auditFiles } from "../support/audit.ts";
import { folderWith } from "../support/files.ts";

const usageMetadata = {
  ...{ promptTokenCount: 100, candidatesTokenCount: 5, totalTokenCount: 105 },
  ...{ cachedContentTokenCount: 80, thoughtsTokenCount: 2 },
};

const record = (type, parts, more = {}) => ({ type, message: { parts }, ...more });
const system = (subtype, systemPayload) => ({ type: "system", subtype, systemPayload });
const request = (more = {}) =>
  system("ui_telemetry", {
    uiEvent: {
      ...{ "event.name": "qwen-code.api_response", model: "m", ...more },
      ...{ input_token_count: 100, output_token_count: 5, total_token_count: 105 },
    },
  });
const prompt = () => record("user", [{ text: "go" }]);
const step = (part) => [request(), record("assistant", [part], { model: "m", usageMetadata })];
const reply = () => step({ text: "done" });
const result = (id, name, response, more) =>
  record("tool_result", [{ functionResponse: { id, name, response } }], more);
const call = (id, name, args, response, inside = []) => [
  ...step({ functionCall: { id, name, args } }),
  ...inside,
  result(id, name, response, { toolCallResult: { status: response.error ? "error" : "success" } }),
];
const exited = (code, group) => ({
  error: `Output: no\nExit Code: ${code}\nSignal: (none)\nProcess Group PGID: ${group}`,
});

const at = (seconds) => Date.UTC(2026, 0, 1, 0, 0, seconds);
const transcript = (records, agentId = undefined) =>
  records.flat().map((one, n) => ({
    ...{ uuid: `${agentId}${n}`, parentUuid: n === 0 ? null : `${agentId}${n - 1}` },
    ...{ sessionId: "s", agentId, ...one },
    timestamp: new Date(at(n)).toISOString(),
  }));

const exit = (requests, from = 0, to = 99) => ({
  ...{ sessionId: "s", project: "/p", startTime: at(from), timestamp: at(to) },
  models: { m: { requests, inputTokens: 100 * requests, outputTokens: 5 * requests } },
});
const withExits = async (records, ...exits) =>
  (await auditFiles({ "s.jsonl": transcript(records), "usage_record.jsonl": exits })).asked;

const ofChild = request({ subagent_id: "x" });
const FILES = {
  "usage_record.jsonl": [exit(6)],
  "chats/s.jsonl": transcript([
    prompt(),
    call("a", "run_shell_command", { command: "test" }, exited(2, 41)),
    call("b", "agent", { prompt: "look" }, { output: "seen" }, [ofChild, ofChild]),
    call("c", "run_shell_command", { command: "test" }, exited(2, 42)),
    reply(),
  ]),
  "subagents/s/agent-x.jsonl": transcript(
    [
      prompt(),
      record("assistant", [], { usageMetadata, agentRound: 1 }),
      record("assistant", [
        { functionCall: { id: "d", name: "read_file", args: { file_path: "a" } } },
      ]),
      result("d", "read_file", { error: "no such file" }),
      record("assistant", [{ text: "seen" }], { usageMetadata, agentRound: 2 }),
    ],
    "x",
  ),
  "subagents/s/agent-x.meta.json": [
    { agentId: "x", agentType: "helper", parentSessionId: "s", toolUseId: "b" },
  ],
};

test("the format conforms", async () => {
  const truth = {
    "tool-calls": { count: 4 },
    "tool-failures": { count: 3 },
    "command-exits": { count: 2, nonZero: 2 },
    "repeat-results": { count: 0 },
    "model-calls": { count: 6, byModel: { m: 6 } },
    "token-usage": { input: 600, output: 30 },
    "subagent-usage": { input: 200 },
  };
  expect(await checkFormat(qwenCode, { log: folderWith(FILES), truth })).toEqual([]);
}, 30_000);

test("its files are its own, and a subagent whose transcript is absent leaves totals unknown", async () => {
  const { "subagents/s/agent-x.jsonl": _, ...rest } = FILES;
  expect((await auditFiles(FILES)).log).toMatchObject({
    files: 4,
    producers: [{ name: "Qwen Code" }],
  });
  const { asked } = await auditFiles(rest);
  expect(asked["tool-calls"]).toMatchObject({ verdict: "unknown", atLeast: { count: 3 } });
});

test("a request that only the telemetry has is a side call", async () => {
  const compaction = [request(), system("chat_compression", { info: { originalTokenCount: 9 } })];
  const memories = request({ subagent_name: "managed-auto-memory-extractor" });
  const asked = await withExits([prompt(), compaction, reply(), memories], exit(3));
  expect(asked["model-calls"].answer.count).toBe(1);
  expect(asked["token-usage"].answer).toMatchObject({ input: 300, output: 15 });
  expect(asked.compactions.answer.count).toBe(1);
});

test("a file that is said to be unchanged gave the same result", async () => {
  const read = (id, output) => call(id, "read_file", { file_path: "a" }, { output });
  const again = read("b", "[File a unchanged since last read in this session]");
  const later = read("c", "Wasted call — file a unchanged since it was last read");
  const asked = await ask(transcript([prompt(), read("a", "one"), again, later, reply()]));
  expect(asked["repeat-results"].answer.count).toBe(0);
});

test("the requests of a subagent with no transcript are not part of its parent's turn", async () => {
  const asked = await ask(FILES["chats/s.jsonl"]);
  expect(asked["usage-by-turn"].atLeast).toMatchObject({ largest: 400 });
});

test("a turn that ends in a text is over, for a reason that is not known", async () => {
  const { asked } = await auditFiles(FILES);
  expect(asked["turn-endings"]).toMatchObject({ verdict: "unknown", atLeast: { count: 2 } });
  expect(asked["token-usage"].soFar).toBe(false);
});

test("only the totals at exit show whether the chat has every request", async () => {
  const usage = async (...exits) =>
    (await withExits([prompt(), reply(), prompt(), reply()], ...exits))["token-usage"];
  const unknown = { verdict: "unknown", atLeast: { input: 200 } };
  expect((await usage(exit(2))).answer.input).toBe(200);
  expect((await usage(exit(3))).answer).toMatchObject({ input: 300, output: 15 });
  expect((await usage(exit(1, 0, 2), exit(2, 3))).answer.input).toBe(200);
  expect(await usage()).toMatchObject(unknown);
  // The first process was killed, and then the second.
  expect(await usage(exit(2, 3))).toMatchObject(unknown);
  expect(await usage(exit(1, 0, 2))).toMatchObject(unknown);
  // The second process does not know of the first one's extra request.
  expect(await usage(exit(2, 0, 2), exit(2, 3))).toMatchObject(unknown);
});

test("requests that may be missing leave the steps answered, and other sessions' totals are no runs", async () => {
  const other = { ...exit(9), sessionId: "other" };
  const asked = await withExits([prompt(), reply(), reply()], other);
  expect(asked["model-calls"]).toMatchObject({ answer: { count: 2 }, runs: { total: 1 } });
  expect(asked["context-growth"].verdict).toBe("answered");
  expect((await withExits([prompt(), reply()], exit(3)))["model-calls"].answer.count).toBe(1);
});

const ofAgent = (id) => {
  const prompt_id = `s#${id}#0`;
  const wrote = {
    function_name: "write_file",
    function_args: { file_path: "/m.md", content: "x" },
  };
  const uiEvent = { "event.name": "qwen-code.tool_call", prompt_id, status: "success", ...wrote };
  return [request({ prompt_id }), system("ui_telemetry", { uiEvent }), request({ prompt_id })];
};

test("the calls of the memory agent count, and it stands in for no absent subagent", async () => {
  const memories = ofAgent("managed-auto-memory-extractor-85fb");
  const asked = await withExits([prompt(), reply(), memories], exit(3));
  expect(asked["tool-calls"].answer).toEqual({ count: 1, byTool: { write_file: 1 } });
  expect(asked["files-changed"].answer.count).toBe(1);
  expect(asked["subagent-usage"].answer.input).toBe(200);
  expect(asked["spawned-by"].answer.count).toBe(0);
  const spawn = call("b", "agent", { prompt: "look" }, { output: "seen" });
  const lacking = await withExits([prompt(), spawn, reply(), memories], exit(4));
  expect(lacking["tool-calls"].verdict).toBe("unknown");
});

test("the calls of any other agent with no transcript make the count a bound", async () => {
  const asked = await withExits([prompt(), ofAgent("worker-1"), reply()], exit(3));
  expect(asked["tool-calls"].verdict).toBe("unknown");
});

test("a count of reasoning that follows from the length of its text is an estimate", async () => {
  const thinking = (text) => step({ text, thought: true });
  const share = async (...texts) =>
    (await withExits([prompt(), ...texts.map(thinking)], exit(texts.length)))["token-usage"].answer;
  expect(await share("8 chars.")).toMatchObject({ output: 5, reasoning: null });
  expect(await share("8 chars.", "far more than eight chars")).toMatchObject({ reasoning: 4 });
});

test("cache writes with a rate of their own leave the cost a bound", async () => {
  const model = "claude-sonnet-4-5";
  const said = record("assistant", [{ text: "done" }], { model, usageMetadata });
  const asked = await withExits([prompt(), request({ model }), said], exit(1));
  expect(asked["token-usage"].answer).toMatchObject({ input: 100, cacheWrite: null });
  expect(asked.cost.verdict).toBe("unknown");
});

test("telemetry in a file of its own is joined to its chat", async () => {
  const event = (uiEvent) => system("ui_telemetry", { uiEvent });
  const refused = () => event({ "event.name": "qwen-code.api_error", status_code: 429 });
  const records = transcript([
    prompt(),
    record("system", [{ text: "yolo" }], { subtype: "permission_context_snapshot" }),
    event({ "event.name": "request_lifecycle" }),
    refused(),
    call("a", "tool_call", { name: "edit", arguments: { file_path: "a" } }, { output: "ok" }),
    request({ prompt_id: "compaction" }),
    prompt(),
    refused(),
  ]);
  const isEvent = ({ subtype }) => subtype === "ui_telemetry";
  const chat = records
    .filter((one) => !isEvent(one))
    .map((one, n, all) => ({ ...one, parentUuid: all[n - 1]?.uuid ?? null }));
  const beside = { "s.telemetry.json": records.filter(isEvent), "usage_record.jsonl": [exit(2)] };
  const { asked } = await auditFiles({ "s.jsonl": chat, ...beside });
  expect(asked["tool-calls"].answer.byTool).toEqual({ edit: 1 });
  expect(asked["usage-by-turn"].answer.largest).toBe(200);
  expect(asked["model-retries"].atLeast.count).toBe(1);
  expect(asked["turn-endings"].atLeast).toMatchObject({ count: 2, byEnding: { error: 1 } });
  const other = transcript([prompt(), reply()]).map((one) => ({ ...one, sessionId: "t" }));
  const withoutChat = await auditFiles({ "t.jsonl": other, ...beside });
  expect(withoutChat.asked["tool-calls"].verdict).toBe("unknown");
});
