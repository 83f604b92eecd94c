import { expect, test } from "vitest";
import { checkFormat } from "../../src/conformance/check-format.ts";
import { openClaw } from "../../src/formats/openclaw/index.ts";
import { ask, auditFiles } from "../support/audit.ts";
import { folderWith } from "../support/files.ts";
import { openDatabase } from "../support/sqlite.ts";

const CHILD = "0a1b2c3d-0000-4000-8000-000000000001";
const usage = { input: 10, output: 5, cacheRead: 80, cacheWrite: 10, totalTokens: 105 };

const message = (fields) => ({ type: "message", message: fields });
const prompt = (content = "go") => message({ role: "user", content });
const reply = (fields = {}) =>
  message({
    ...{ role: "assistant", model: "m", usage, stopReason: "stop" },
    ...{ content: [{ type: "text", text: "done" }], ...fields },
  });
const call = (id, name, args, details, text = "out") => [
  reply({ stopReason: "toolUse", content: [{ type: "toolCall", id, name, arguments: args }] }),
  message({
    ...{ role: "toolResult", toolCallId: id, toolName: name, isError: false, details },
    content: [{ type: "text", text }],
  }),
];
const spawn = (id, status = "accepted") =>
  call(id, "sessions_spawn", { task: "look", label: id }, { status, childSessionKey: `key:${id}` });

function session(entries, id = "s") {
  const at = (second) => new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString();
  return [
    { type: "session", version: 3, id, timestamp: at(0), cwd: "/app" },
    ...[{ type: "custom", customType: "model-snapshot" }, ...entries.flat()].map((entry, n) => ({
      ...{ id: `${id}${n + 1}`, parentId: n === 0 ? null : `${id}${n}` },
      ...{ timestamp: at(n + 1), ...entry },
    })),
  ];
}

const WORK = [
  prompt(),
  call("a", "exec", { command: "test" }, { status: "completed", exitCode: 2 }),
  call("b", "read", { path: "a.js" }, { status: "error", error: "no such file" }),
  call("c", "write", { path: "a.js", content: "x" }),
  call("d", "read", { path: "a.js" }, undefined, "x"),
  reply(),
  reply({ provider: "openclaw", model: "delivery-mirror", usage: { input: 0, output: 0 } }),
];

const TRUTH = {
  "tool-calls": { count: 4 },
  "tool-failures": { count: 2 },
  "command-exits": { count: 1, nonZero: 1 },
  "repeat-results": { count: 1 },
  "model-calls": { count: 5 },
  "token-usage": { input: 500, output: 25 },
  "turn-endings": { byEnding: { completed: 1 } },
};

function expectTruth(asked) {
  for (const [id, figures] of Object.entries(TRUTH))
    expect(asked[id].answer).toMatchObject(figures);
}

test("the format conforms", async () => {
  const log = folderWith({ "a.jsonl": session(WORK) });
  expect(await checkFormat(openClaw, { log, truth: TRUTH })).toEqual([]);
});

test("a transcript is not taken for pi's, whose header it has", async () => {
  const { log, asked } = await auditFiles({ "a.jsonl": session(WORK) });
  expect(log.producers).toMatchObject([{ name: "OpenClaw", known: true }]);
  expectTruth(asked);
});

test("an exported trajectory counts each call and response once", async () => {
  const events = session(WORK)
    .slice(1)
    .flatMap(({ type, id, parentId, timestamp, ...data }) => {
      const event = { traceSchema: "openclaw-trajectory", sessionId: "s", ts: timestamp };
      const entry = { ...event, source: "transcript", entryId: id, parentEntryId: parentId };
      return [
        { ...event, source: "runtime", type: "trace.artifacts", data: { usage } },
        { ...entry, type: `session.${type}`, data },
        { ...entry, type: "tool.call", data: { toolCallId: "a" } },
      ];
    });
  const runtime = (type, data) => ({ ...events[0], type, data });
  const ended = (output) => [
    runtime("model.completed", { usage: { output } }),
    runtime("session.ended"),
  ];
  expectTruth(await ask([...events, ...ended(25)]));
  const withOtherBranch = await ask([...events, ...ended(25), ...ended(5)]);
  expect(withOtherBranch["token-usage"]).toMatchObject({
    verdict: "unknown",
    atLeast: { output: 25 },
  });
});

test.each([
  ["a tool", [prompt(), call("a", "pdf", { pdf: "a.pdf" }, { model: "p/m" })], "unknown"],
  ["an attachment", [prompt("[Image]\nUser text:\nlook\nDescription:\nA cat.")], "unknown"],
  ["nothing", [prompt("[Image]"), call("a", "session_status", {}, { model: "p/m" })], "answered"],
])("tokens are a bound only if another model was asked, as for %s", async (_, work, verdict) => {
  const asked = await ask(session([...work, reply()]));
  expect([asked["token-usage"].verdict, asked["model-calls"].verdict]).toEqual([
    verdict,
    "answered",
  ]);
});

test("a command that ran on gets the exit code that a later look shows", async () => {
  const ended = { status: "failed", sessionId: "p", exitCode: 3 };
  const asked = await ask(
    session([
      prompt(),
      call("a", "exec", { command: "slow" }, { status: "running", sessionId: "p" }),
      call("b", "process", { action: "poll" }, ended),
      call("c", "process", { action: "log" }, ended),
      reply(),
    ]),
  );
  expect(asked["command-exits"].answer).toMatchObject({ count: 1, byCode: { 3: 1 } });
  expect(asked["tool-failures"].answer.byTool).toEqual({ exec: 1 });
});

test("a patch names the files that it changed", async () => {
  const summary = { added: ["a.js"], modified: ["b.js"], deleted: [] };
  const asked = await ask(
    session([prompt(), call("a", "apply_patch", { input: "x" }, { summary }), reply()]),
  );
  expect(asked["last-edit"].answer.paths).toEqual(["/app/a.js", "/app/b.js"]);
});

test("a call through the dispatcher is one call of its tool, and a script's calls count", async () => {
  const result = { content: [{ type: "text", text: "no" }], details: { status: "error" } };
  const nested = (parentToolCallId, toolName) =>
    message({
      ...{ role: "custom", customType: "openclaw.nested-tool.v1", content: "" },
      details: {
        parentToolCallId,
        toolCallId: toolName,
        toolName,
        input: {},
        result,
        isError: true,
      },
    });
  const [asks, answer] = call("a", "tool_call", { id: "openclaw:core:pdf", args: {} }, { result });
  const [runs, ran] = call("b", "script", { code: "x" });
  const asked = await ask(
    session([prompt(), asks, nested("a", "pdf"), answer, runs, nested("b", "read"), ran, reply()]),
  );
  expect(asked["tool-calls"].answer.byTool).toEqual({ pdf: 1, script: 1, read: 1 });
  expect(asked["tool-failures"].answer.byTool).toEqual({ pdf: 1, read: 1 });
});

test.each([
  `[System Message] [sessionId: ${CHILD}] A subagent task "a" just completed successfully.`,
  `source: subagent\nsession_key: key:a\nsession_id: ${CHILD}\ntype: subagent task`,
])("a subagent is tied to its call by the report %#", async (report) => {
  const parent = session([
    prompt(),
    spawn("a"),
    spawn("b", "forbidden"),
    reply(),
    prompt(report),
    reply(),
  ]);
  const { asked } = await auditFiles({
    "a.jsonl": parent,
    "b.jsonl": session([prompt(), reply()], CHILD),
  });
  expect(asked.subagents.answer.count).toBe(1);
  expect(asked["model-calls"].answer.count).toBe(5);
  expect((await ask(parent))["model-calls"]).toMatchObject({
    verdict: "unknown",
    atLeast: { count: 4 },
  });
});

/** A zstd frame of one block that is stored as it is. */
function zstdFrame(text) {
  const frame = Buffer.concat([Buffer.from("28b52ffd0058000000", "hex"), Buffer.from(text)]);
  frame.writeUIntLE((text.length << 3) | 1, 6, 3);
  return frame;
}

const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const cold = (entries) => [
  { kind: "header", version: 1, sessionId: entries[0].id, generation: "g" },
  ...entries.map((entry, seq) => ({
    kind: "event",
    row: { seq, event_json: JSON.stringify(entry) },
  })),
  { kind: "identity", row: { seq: 1 } },
];

test("the store is read with its compressed entries, its subagents and its archives", async () => {
  const store = openDatabase(
    "openclaw-agent.sqlite",
    `create table session_windows (session_id, session_key);
     create table session_transcript_cold_archives (session_id, archive_blob);
     create table session_transcript_archives (session_id, encoding, archive_blob);
     create table transcript_events (session_id, seq, event_json, event_zstd)`,
  );
  store.insert("session_windows", CHILD, "key:a");
  const sessions = { s: [prompt(), spawn("a"), reply()], [CHILD]: [prompt(), reply()] };
  for (const [id, entries] of Object.entries(sessions)) {
    for (const [seq, entry] of session(entries, id).entries()) {
      const text = JSON.stringify(entry);
      store.insert(
        "transcript_events",
        id,
        seq,
        ...(seq % 2 ? [null, zstdFrame(text)] : [text, null]),
      );
    }
  }
  const { asked } = await auditFiles(store.files());
  expect(asked["spawned-by"].answer.sessions).toMatchObject([{ id: CHILD, spawnCall: "a" }]);
  expect(asked["token-usage"].answer).toMatchObject({ input: 300, output: 15 });

  const done = (id) => session([prompt(), reply()], id);
  store.insert("session_transcript_cold_archives", "idle", zstdFrame(lines(cold(done("idle")))));
  store.insert("session_transcript_cold_archives", "filed", null);
  store.insert(
    "session_transcript_archives",
    "reset",
    "identity",
    Buffer.from(lines(done("reset"))),
  );
  store.insert("session_transcript_archives", "gone", "zstd", zstdFrame(lines(done("gone"))));
  const files = {
    "cold/a.jsonl.zst": zstdFrame(lines(cold(done("filed")))),
    "gone.jsonl.deleted": done("gone"),
  };
  expect((await auditFiles(store.files())).asked["token-usage"]).toMatchObject({
    verdict: "unknown",
    atLeast: { input: 600 },
  });
  const archived = await auditFiles({ ...store.files(), ...files });
  expect(archived).toMatchObject({ warnings: [], log: { runs: 5 } });
  expect(archived.asked["token-usage"].answer).toMatchObject({ input: 700, output: 35 });

  store.insert("transcript_events", "s", 9, null, Buffer.from("28b52ffdffffffffffffffff", "hex"));
  expect((await auditFiles({ ...store.files(), ...files })).asked["token-usage"].verdict).toBe(
    "unknown",
  );
});

test.each([
  ["KEY=sk-abc…wxyz", "unknown"],
  ['"password": "***"', "unknown"],
  ["Loading… done: ***bold***", "answered"],
])("the comparison of two results %j is %s", async (text, verdict) => {
  const reads = ["a", "b"].map((id) => call(id, "read", { path: ".env" }, undefined, text));
  const asked = await ask(session([prompt(), ...reads, reply()]));
  expect(asked["repeat-results"].verdict).toBe(verdict);
});

test.each([
  ["curl -H 'Authorization: Bearer sk-abc…wxyz' host", "unknown"],
  ['login --json \'{"password": "***"}\'', "unknown"],
  ["echo Loading… done", "answered"],
])("whether two commands %j repeat is %s", async (command, verdict) => {
  const runs = ["a", "b"].map((id) => call(id, "exec", { command }));
  const asked = await ask(session([prompt(), ...runs, reply()]));
  expect(asked["repeated-calls"].verdict).toBe(verdict);
});
