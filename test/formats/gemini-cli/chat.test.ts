import { expect, test } from "vitest";
import { checkFormat } from "../../../src/conformance/check-format.ts";
import { geminiCli } from "../../../src/formats/gemini-cli/index.ts";
import { ask, auditFiles } from "../../support/audit.ts";
import { folderWith } from "../../support/files.ts";
import { call, chat, header, reply, shell, step, tokens, user } from "./build.ts";

const askOf = async (files) => (await auditFiles(files)).asked;
const read = (id, output = "x") => call(id, "read_file", { file_path: "a.js" }, output);
const asDocument = (messages, top = header()) => JSON.stringify({ ...top, messages }, null, 2);

test("a response counts once, with its thoughts, and the total is only a lower bound", async () => {
  const asked = await ask(chat(step("g", read("c"))));
  expect(asked["tool-calls"].answer.count).toBe(1);
  expect(asked["token-usage"]).toMatchObject({
    verdict: "unknown",
    atLeast: { input: 200, output: 30, cacheRead: 80, reasoning: 10 },
  });
});

test("a response's largest counts stand", async () => {
  const counts = [9, 9, 159].map((output) =>
    reply("g", { tokens: tokens({ output, thoughts: 0 }) }),
  );
  const asked = await ask([header(), user("u"), ...counts]);
  expect(asked["token-usage"].atLeast.output).toBe(159);
});

test.each([
  ["more cache than input", tokens({ input: 25, cached: 75 })],
  ["zeros", tokens({ input: 0, output: 0, cached: 0, thoughts: 0 })],
  ["a cut stream", null],
])("usage of %s is no measurement", async (_, used) => {
  const asked = await ask(chat(reply("g", { tokens: used })));
  expect(asked["context-growth"].verdict).toBe("unknown");
});

test("what a compaction removes still counts, and what it copies does not", async () => {
  const asked = await ask(
    chat(step("g", read("c")), [
      { $set: { sessionId: "root" } },
      user("s", "<state_snapshot>so far</state_snapshot>"),
      { id: "k1", type: "gemini", content: [{ text: "Got it." }] },
      user("k2"),
      { id: "k3", type: "gemini", content: [{ functionCall: { id: "c", name: "read_file" } }] },
      { $patch: { removeIds: ["u1", "g"] } },
    ]),
  );
  expect(asked.compactions.answer.count).toBe(1);
  expect(asked["tool-calls"].answer.count).toBe(1);
  expect(asked["turn-endings"].atLeast.count).toBe(1);
  expect(asked["token-usage"].atLeast.input).toBe(200);
});

test.each([
  ["an exit code", shell("c", "no", "\nExit Code: 2"), 1],
  ["a signal", shell("c", "no", "\nSignal: 9"), 1],
  ["the older, full form", shell("c", "ok", "\nError: (none)\nExit Code: 0\nSignal: (none)"), 0],
  ["a line that the command printed", shell("c", "log\nExit Code: 2"), 0],
  ["a cancelled call", shell("c", "", "", { status: "cancelled", result: null }), 1],
])("failures follow from %s", async (_, made, count) => {
  expect((await ask(chat(step("g", made))))["tool-failures"].answer.count).toBe(count);
});

test("a command's result in an unknown form is not taken for success", async () => {
  const made = call("c", "run_shell_command", { command: "make" }, "[redacted]");
  expect((await ask(chat(step("g", made))))["tool-failures"].verdict).toBe("unknown");
});

test("repeats are compared without descriptions and process ids, and as first written", async () => {
  const masked = reply("g1", { toolCalls: [shell("a", "<tool_output_masked>")] });
  const asked = await ask(
    chat(step("g1", shell("a", "ok")), step("g2", shell("bb", "ok")), masked),
  );
  expect(asked["repeated-calls"].answer.count).toBe(1);
  expect(asked["repeat-results"].answer.count).toBe(0);
});

test("results that were shortened cannot be compared", async () => {
  const long = (id) => step(id, read(id, `Output too large. For full output see: ${id}.txt`));
  expect((await ask(chat(long("a"), long("b"))))["repeat-results"].verdict).toBe("unknown");
});

test("an edit's path is the one that was really changed", async () => {
  const resultDisplay = { filePath: "/app/a.js", fileDiff: "@@" };
  const made = call("c", "replace", { file_path: "a.js" }, "ok", { resultDisplay });
  const asked = await ask(chat(step("g", made)));
  expect(JSON.stringify(asked["files-changed"].answer)).toContain("/app/a.js");
});

test("text does not end a turn if calls follow it", async () => {
  const killed = step("g", read("c"), "I will look").slice(0, 2);
  const asked = await ask([header(), user("u"), ...killed]);
  expect(asked["unfinished-calls"]).toMatchObject({ soFar: true, answer: { count: 1 } });
});

test("a rewound prompt ends its turn for no known reason", async () => {
  const asked = await ask([...chat(), user("u2"), { $rewindTo: "u2" }]);
  expect(asked["turn-endings"]).toMatchObject({ verdict: "unknown", soFar: false });
});

test("a result whose call is gone is a sign of loss", async () => {
  const result = { id: "r", type: "user", content: [{ functionResponse: { id: "gone" } }] };
  expect((await ask(chat(result)))["tool-calls"].verdict).toBe("unknown");
});

const spawn = (more) => step("g", call("s", "invoke_agent", { prompt: "Look" }, "ok", more));
const finish = step("g", call("f", "complete_task", {}, "ok"));
const child = [header("child", "subagent"), user("u1"), ...finish];

test.each([
  ["its folder", "chats/root/child.jsonl", {}],
  ["the call that names it", "moved.jsonl", { agentId: "child" }],
])("a subagent is found by %s", async (_, path, link) => {
  const asked = await askOf({ "chats/session-1.jsonl": chat(spawn(link)), [path]: child });
  expect(asked.subagents).toMatchObject({ answer: { count: 1 }, runs: { total: 1 } });
  expect(asked["tool-calls"]).toMatchObject({ answer: { count: 2 }, soFar: false });
  expect(asked["subagent-usage"]).toMatchObject({ verdict: "unknown", atLeast: { input: 100 } });
});

test("an absent subagent leaves lower bounds", async () => {
  const asked = await ask(chat(spawn({ agentId: "child" })));
  expect(asked["tool-calls"]).toMatchObject({ verdict: "unknown", atLeast: { count: 1 } });
});

test("a document and the journal that resumed it are one session", async () => {
  const messages = [user("u1"), step("g", read("c"))[2], reply("last")];
  const asked = await askOf({
    "session-1.json": asDocument(messages),
    "session-1.jsonl": [header(), ...messages, user("u2"), reply("more")],
  });
  expect(asked["tool-calls"].answer.count).toBe(1);
  expect(asked["token-usage"].atLeast.input).toBe(300);
});

test("a document's silent response stands for calls that were never written", async () => {
  const asked = await askOf({ "chat.json": asDocument([user("u"), reply("g", { content: "" })]) });
  expect(asked["tool-calls"]).toMatchObject({ verdict: "unknown", soFar: true });
});

test("unknown types are named, and no text of the log is shown", async () => {
  const error = { id: "e", type: "error", content: "hush" };
  const records = chat(step("g", shell("c", "hush")), user("u2", "hush"), error, {
    id: "n",
    type: "novelty",
  });
  const report = JSON.stringify(await auditFiles({ "log.jsonl": records }));
  expect(report).toContain("novelty");
  expect(report).not.toContain("hush");
});

test("a subagent that lost its first lines is still one subagent", async () => {
  const asked = await askOf({
    "chats/session-1.jsonl": chat(spawn({ agentId: "child" })),
    "chats/root/child.jsonl": child.slice(2),
  });
  expect(asked.subagents.answer.count).toBe(1);
  expect(asked["subagent-usage"].verdict).toBe("unknown");
});

test("a call with no name may be a command that failed", async () => {
  const asked = await ask(chat(step("g", shell("c", "no", "\nExit Code: 1", { name: "" }))));
  expect(asked["tool-failures"].verdict).toBe("unknown");
});

test("the steps' models are known, though side calls are not logged", async () => {
  const asked = await ask(chat());
  expect(asked["model-calls"].answer.byModel).toEqual({ "gemini-2.5-pro": 1 });
});

test("input already holds the cache", async () => {
  const asked = await ask(chat(reply("g", { tokens: tokens({ input: 1000, cached: 900 }) })));
  expect(asked["token-usage"].atLeast).toMatchObject({ input: 1100, cacheRead: 940 });
});

test("an emptied prompt is not a prompt", async () => {
  const asked = await ask(chat(reply("g"), user("u2", "")));
  expect(asked["outcome-was-right"].missing).toContainEqual(
    expect.objectContaining({ evidence: "prompt", cause: "empty" }),
  );
});

test("an answer is over, but only the log's word says how", async () => {
  const endings = async (...records) => (await ask(records))["turn-endings"];
  const cancelled = { id: "i", type: "info", content: "Request cancelled." };
  expect(await endings(...chat())).toMatchObject({ verdict: "unknown", soFar: false });
  expect((await endings(...chat(), cancelled)).answer.byEnding).toEqual({ interrupted: 1 });
  const finished = await endings(header(), user("u"), ...finish, { $set: { summary: "ok" } });
  expect(finished.answer.byEnding).toEqual({ completed: 1 });
});

test.each([
  ["a status that is new", call("c", "read_file", {}, "x", { status: "deferred" })],
  ["a failure in a tool's own words", call("c", "lookup", {}, '{"exit_code":2}')],
])("%s is not taken for success", async (_, made) => {
  expect((await ask(chat(step("g", made))))["tool-failures"].verdict).toBe("unknown");
});

test("redacted results are not equal", async () => {
  const masked = (id) => step(id, read(id, "[REDACTED]"));
  expect((await ask(chat(masked("a"), masked("b"))))["repeat-results"].verdict).toBe("unknown");
});

test("a total that is not the sum of its parts is no measurement", async () => {
  const asked = await ask(chat(reply("g", { tokens: tokens({ total: 900 }) })));
  expect(asked["context-growth"].verdict).toBe("unknown");
});

test("the format conforms", async () => {
  const results = (id) => ({ id: `r${id}`, type: "user", content: [{ functionResponse: { id } }] });
  const records = chat(
    [...step("g1", shell("a", "no", "\nExit Code: 2")), results("a")],
    [...step("g2", shell("b", "yes")), results("b")],
  ).concat({ id: "i", type: "info", content: "Request cancelled." });
  const ids = records.map(({ id }) => id);
  const dated = records.map((record) => ({
    ...record,
    timestamp: 1.79e12 + ids.indexOf(record.id),
  }));
  // Without the last response, the user cancelled its request.
  const undetectable = ["lose a.jsonl:11"];
  const log = folderWith({ "a.jsonl": dated });
  const truth = {
    "tool-calls": { count: 2 },
    "tool-failures": { count: 1 },
    "repeat-results": { count: 1 },
    "model-calls": { count: 3 },
    "costliest-step": { tokens: 115 },
    "turn-endings": { byEnding: { interrupted: 1 } },
  };
  expect(await checkFormat(geminiCli, { log, truth, undetectable })).toEqual([]);
});

test("a message of an unknown type that is written again with calls may have made them", async () => {
  const renamed = step("g", read("c")).map((one) =>
    one.id === "g" ? { ...one, type: "model" } : one,
  );
  expect((await ask(chat(renamed)))["tool-calls"].verdict).toBe("unknown");
});

test("a masked message may be a compaction's summary, and what follows it a copy", async () => {
  const copy = { id: "k", type: "gemini", content: "[REDACTED]" };
  const asked = await ask(
    chat(reply("g"), { $set: { sessionId: "root" } }, user("s", "[REDACTED]"), copy),
  );
  expect(asked.compactions.verdict).toBe("unknown");
  expect(asked["turn-endings"].atLeast.count).toBe(1);
  expect((asked["model-calls"].answer ?? asked["model-calls"].atLeast).count).toBe(2);
});

test("calls that were masked whole are not none", async () => {
  const asked = await ask(chat(reply("g", { toolCalls: "[REDACTED]" })));
  expect(asked["tool-calls"].verdict).toBe("unknown");
});
