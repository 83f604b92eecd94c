import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { audit } from "../../src/audit/auditor.ts";
import { checkFormat } from "../../src/conformance/check-format.ts";
import { openCode } from "../../src/formats/opencode/index.ts";
import { ask, auditFiles, byId } from "../support/audit.ts";
import { folderWith } from "../support/files.ts";
import { openDatabase } from "../support/sqlite.ts";

const START = Date.UTC(2026, 0, 1);
const TOKENS = { total: 107, input: 10, output: 5, reasoning: 2, cache: { read: 80, write: 10 } };
const text = (words, more = {}) => ({ type: "text", text: words, ...more });

const prompt = (parts = [text("go")]) => ({ info: { role: "user" }, parts });
const step = (parts, info = {}, tokens = TOKENS) => ({
  info: { role: "assistant", modelID: "m", finish: "tool-calls", ...info },
  parts: [{ type: "step-start" }, ...parts, { type: "step-finish", tokens, cost: 0 }],
});
const reply = (info = {}, tokens = TOKENS) =>
  step([text("done")], { finish: "stop", ...info }, tokens);
const tool = (callID, name, input, state = {}) => ({
  ...{ type: "tool", callID, tool: name },
  state: { status: "completed", input, output: "out", ...state },
});

/** As `opencode export` prints it. Message n is written at second n. */
function exported(messages, info = {}) {
  const { id = "ses_a" } = info;
  const output = messages
    .flatMap(({ parts }) => parts)
    .reduce((sum, part) => sum + (part.tokens?.output ?? 0), 0);
  return {
    info: { id, directory: "/app", time: { created: START }, tokens: { output }, ...info },
    messages: messages.map((message, n) => ({
      info: {
        ...{ id: `${id}_${n}`, parentID: n > 0 ? `${id}_0` : undefined, ...message.info },
        time: { created: START + n * 1000, completed: START + n * 1000 + 500 },
      },
      parts: message.parts.map((part, m) => ({ id: `${id}_${n}_${m}`, ...part })),
    })),
  };
}

const PARENT = exported([
  prompt(),
  step([tool("a", "bash", { command: "test" }, { metadata: { exit: 2 } })]),
  step([
    tool("b", "read", { filePath: "a.js" }, { status: "error", output: undefined, error: "no" }),
  ]),
  step([tool("c", "task", { prompt: "look" }, { metadata: { sessionId: "ses_b" } })]),
  step([tool("d", "read", { filePath: "a.js" })]),
  reply(),
]);
const CHILD = exported([prompt(), reply()], { id: "ses_b", parentID: "ses_a" });

const TRUTH = {
  "tool-calls": { count: 4 },
  "tool-failures": { count: 2 },
  "command-exits": { count: 1, nonZero: 1 },
  "repeat-results": { count: 1 },
  "model-calls": { count: 6 },
  "subagent-usage": { input: 100, output: 7 },
  "turn-endings": { byEnding: { completed: 2 } },
};

test("the format conforms", async () => {
  const log = folderWith({ "a.json": JSON.stringify(PARENT, null, 2), "b.json": [CHILD] });
  expect(await checkFormat(openCode, { log, truth: TRUTH })).toEqual([]);
});

test("tokens are a lower bound, since the title's are not recorded", async () => {
  const asked = await ask([PARENT, CHILD]);
  expect(asked["token-usage"]).toMatchObject({
    verdict: "unknown",
    atLeast: { input: 600, output: 42 },
  });
});

test("so are a subagent's, where its prompt was given a title", async () => {
  const titled = { ...prompt(), info: { role: "user", summary: { title: "Look" } } };
  const asked = await ask([
    PARENT,
    exported([titled, reply()], { id: "ses_b", parentID: "ses_a" }),
  ]);
  expect(asked["subagent-usage"]).toMatchObject({ verdict: "unknown", atLeast: { input: 100 } });
});

test("a message that is missing shows in the session's total", async () => {
  const asked = await ask([{ ...PARENT, messages: PARENT.messages.toSpliced(1, 1) }, CHILD]);
  expect(asked["tool-calls"]).toMatchObject({ verdict: "unknown", atLeast: { count: 3 } });
});

test("an earlier release's output already has its reasoning", async () => {
  const asked = await ask([exported([prompt(), reply({}, { ...TOKENS, total: 105 })])]);
  expect(asked["token-usage"].atLeast.output).toBe(5);
});

test("reasoning that was not counted apart is not 0", async () => {
  const tokens = { ...TOKENS, total: 105, reasoning: 0 };
  const share = async (type) => {
    const answer = step([text("so", { type })], { finish: "stop" }, tokens);
    return (await ask([exported([prompt(), answer])]))["reasoning-share"].verdict;
  };
  expect([await share("text"), await share("reasoning")]).toEqual(["answered", "unknown"]);
});

test("a compaction is no turn and no step, and the user's own command is no call", async () => {
  const asked = await ask([
    exported([
      prompt(),
      step([tool("a", "read", { filePath: "a.js" })]),
      prompt([{ type: "compaction" }]),
      reply({ summary: true }),
      prompt([text("Continue", { synthetic: true })]),
      reply(),
      { info: { role: "assistant" }, parts: [tool("b", "bash", { command: "ls" })] },
    ]),
  ]);
  expect(asked.compactions.answer.count).toBe(1);
  expect(asked["model-calls"].answer.count).toBe(2);
  expect(asked["tool-calls"].answer.count).toBe(1);
  expect(asked["turn-endings"].answer.byEnding).toEqual({ completed: 1 });
});

test("a fork's copied messages are not its own work", async () => {
  const messages = [prompt(), reply(), prompt(), reply()];
  const asked = await ask([exported(messages, { time: { created: START + 1500 } })]);
  expect(asked["token-usage"].answer).toMatchObject({ input: 100 });
});

test("each pass that clears old results is a compaction", async () => {
  const cleared = (id, at) =>
    step([tool(id, "read", { filePath: id }, { time: { compacted: START + at } })]);
  const messages = [
    prompt(),
    cleared("a", 4601),
    cleared("b", 4600),
    cleared("c", 6600),
    reply(),
    prompt(),
    reply(),
  ];
  const asked = await ask([exported(messages)]);
  expect(asked.compactions.answer.count).toBe(2);
});

describe("the folder of earlier releases", () => {
  const files = Object.fromEntries(
    [PARENT, CHILD].flatMap(({ info, messages }) => [
      [`session/p/${info.id}.json`, [{ ...info, version: "1.1.0" }]],
      ...messages.flatMap(({ info: { id, parentID, ...message }, parts }) => {
        const [sessionID, messageID] = [info.id, `msg_${id}`];
        return [
          [
            `message/${id}.json`,
            [{ ...message, id: messageID, sessionID, parentID: parentID && `msg_${parentID}` }],
          ],
          ...parts.map((part) => [
            `part/${part.id}.json`,
            [{ ...part, id: `prt_${part.id}`, sessionID, messageID }],
          ]),
        ];
      }),
    ]),
  );

  test("gives what an export does", async () => {
    const { asked } = await auditFiles(files);
    for (const [id, figures] of Object.entries(TRUTH))
      expect(asked[id].answer).toMatchObject(figures);
  });

  test.each(["part/", "message/", "session/", "part/ses_a_1_1", "message/ses_a_1"])(
    "has no count of calls without %s",
    async (lost) => {
      const rest = Object.entries(files).filter(([name]) => !name.startsWith(lost));
      const { asked } = await auditFiles(Object.fromEntries(rest));
      expect(asked["tool-calls"].verdict).toBe("unknown");
    },
  );
});

describe("the store", () => {
  function storeWith(...sessions) {
    const store = openDatabase(
      "opencode.db",
      `create table session (id, parent_id, time_created, tokens_output);
       create table message (id, session_id, time_created, data);
       create table part (id, message_id, data)`,
    );
    const add = ({ info, messages }) => {
      store.insert("session", info.id, info.parentID ?? null, START, info.tokens.output);
      for (const { info: message, parts } of messages) {
        store.insert("message", message.id, info.id, message.time.created, JSON.stringify(message));
        for (const part of parts) store.insert("part", part.id, message.id, JSON.stringify(part));
      }
    };
    sessions.forEach(add);
    return { ...store, add };
  }

  test("is read from its write-ahead log, and is left as it was", async () => {
    const files = { ...storeWith(PARENT, CHILD).files(), "opencode.db-shm": Buffer.alloc(9) };
    const folder = folderWith(files);
    const result = await audit(join(folder, "opencode.db*"));
    for (const [id, figures] of Object.entries(TRUTH)) {
      expect(byId(result)[id].answer).toMatchObject(figures);
    }
    expect(result).toMatchObject({ warnings: [], log: { files: 1, skippedFiles: 0 } });
    const left = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "hex")]);
    expect(left.sort()).toEqual(
      Object.entries(files)
        .map(([name, bytes]) => [name, bytes.toString("hex")])
        .sort(),
    );
  });

  test("counts once beside an export of it", async () => {
    const { asked } = await auditFiles({ ...storeWith(PARENT, CHILD).files(), "a.json": [PARENT] });
    expect(asked["model-calls"].answer.count).toBe(6);
  });

  test("is read again when only its write-ahead log has changed", async () => {
    const store = storeWith(PARENT, CHILD);
    const folder = folderWith(store.files());
    const responses = async () =>
      byId(await audit(folder, { cache: true }))["model-calls"].answer.count;
    await new Promise((resolve) => setTimeout(resolve, 50));
    expect(await responses()).toBe(6);
    store.add(exported([prompt(), reply()], { id: "ses_c" }));
    writeFileSync(join(folder, "opencode.db-wal"), store.files()["opencode.db-wal"]);
    expect(await responses()).toBe(7);
  });

  test("says why it cannot be read", async () => {
    const bare = storeWith(PARENT).files()["opencode.db"];
    await expect(auditFiles({ "opencode.db": bare })).rejects.toThrow("no such table: session");
    await expect(auditFiles({ "opencode.db": gzipSync(bare) })).rejects.toThrow("unpack it");
  });
});
