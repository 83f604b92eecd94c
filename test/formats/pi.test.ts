import { describe, expect, test } from "vitest";
import { checkFormat } from "../../src/conformance/check-format.ts";
import { pi } from "../../src/formats/pi/index.ts";
import { ask, auditFiles } from "../support/audit.ts";
import { folderWith } from "../support/files.ts";

const START = Date.UTC(2026, 0, 1);
const usage = { input: 10, output: 5, cacheRead: 80, cacheWrite: 10, cost: { total: 0.5 } };
const NOTHING = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cost: { total: 0 } };

const message = (fields) => ({ type: "message", message: fields });
const prompt = (content = "go") => message({ role: "user", content });
const reply = (fields = {}) =>
  message({
    ...{ role: "assistant", model: "m", usage, stopReason: "stop" },
    ...{ content: [{ type: "text", text: "done" }], ...fields },
  });
const failed = (errorMessage) =>
  reply({ stopReason: "error", content: [], usage: NOTHING, errorMessage });
const asks = (id, name, args = {}) =>
  reply({ stopReason: "toolUse", content: [{ type: "toolCall", id, name, arguments: args }] });
const call = (id, name, args, text, more = {}) => [
  asks(id, name, args),
  message({
    ...{ role: "toolResult", toolCallId: id, toolName: name, isError: false },
    ...{ content: [{ type: "text", text }], ...more },
  }),
];

/** Entry n has the id `en` and is written at second n. */
function session(entries, header = {}) {
  const at = (second) => new Date(START + second * 1000).toISOString();
  return [
    { type: "session", version: 3, id: "s", timestamp: at(0), cwd: "/app", ...header },
    ...entries.flat().map((entry, index) => ({
      ...{ id: `e${index + 1}`, parentId: index === 0 ? null : `e${index}` },
      ...{ timestamp: at(index + 1), ...entry },
    })),
  ];
}

describe("calls", () => {
  test("an exit code is read from the marker, and an edit's path is resolved", async () => {
    const asked = await ask(
      session([
        prompt(),
        call("a", "bash", { command: "test" }, "no\n\nCommand exited with code 2", {
          isError: true,
        }),
        call("b", "edit", { path: "a.js" }, "ok", { details: { diff: "+1 x" } }),
        call("c", "read", { path: "a.js" }, "x"),
        reply(),
      ]),
    );
    expect(asked["tool-failures"].answer.count).toBe(1);
    expect(asked["command-exits"].verdict).toBe("answered");
    expect(asked["after-last-edit"].answer.count).toBe(1);
    expect(JSON.stringify(asked["last-edit"].answer)).toContain("/app/a.js");
  });

  test("two results that were cut alike may or may not be equal", async () => {
    const cut = (id) =>
      call(id, "bash", { command: "ls" }, `x\n\n[Showing lines 9-9 of 9. Full output: /tmp/${id}]`);
    const asked = await ask(session([prompt(), cut("a"), cut("b"), reply()]));
    expect(asked["repeated-calls"].answer.count).toBe(1);
    expect(asked["repeat-results"].verdict).toBe("unknown");
  });

  test("a killed run ends on its unfinished call", async () => {
    const asked = await ask(session([prompt(), asks("a", "bash")]));
    expect(asked["unfinished-calls"]).toMatchObject({ soFar: true, answer: { count: 1 } });
    expect(asked["tool-failures"].verdict).toBe("unknown");
  });

  test("an extension's subagent leaves the tree's cost unknown", async () => {
    const asked = await ask(session([prompt(), call("a", "subagent", {}, "ok"), reply()]));
    expect(asked["tree-cost"].verdict).toBe("unknown");
  });
});

describe("usage", () => {
  test("input includes the cache, and a resent entry counts once", async () => {
    const log = session([prompt(), reply()]);
    const asked = await ask([...log, log.at(-1)]);
    expect(asked["token-usage"].answer).toMatchObject({ input: 100, output: 5, reasoning: null });
    expect(asked.cost.answer.usd).toBe(0.5);
  });

  test("a compaction makes the total a lower bound, unless it carries its usage", async () => {
    const compacted = (more) =>
      ask(session([prompt(), reply(), { type: "compaction", summary: "s", ...more }]));
    expect((await compacted({}))["token-usage"].atLeast.input).toBe(100);
    expect((await compacted({ usage }))["token-usage"].answer.input).toBe(200);
  });

  test("an aborted response keeps its input, and neither its output nor its calls", async () => {
    const aborted = asks("a", "bash");
    aborted.message.stopReason = "aborted";
    const asked = await ask(session([prompt(), aborted]));
    expect(asked["token-usage"]).toMatchObject({ verdict: "unknown", atLeast: { input: 100 } });
    expect(asked["tool-calls"].answer.count).toBe(0);
  });

  test("a cost of zero is no price", async () => {
    const asked = await ask(
      session([prompt(), reply({ usage: { ...usage, cost: { total: 0 } } })]),
    );
    expect(asked.cost.verdict).toBe("unknown");
  });
});

describe("failed requests", () => {
  test("a broken stream that is tried again is a retry, and no drop in the context", async () => {
    const asked = await ask(session([prompt(), reply(), prompt(), failed("terminated"), reply()]));
    expect(asked["model-retries"]).toMatchObject({ verdict: "unknown", atLeast: { count: 1 } });
    expect(asked["cache-breaks"].answer.count).toBe(0);
    expect(asked["token-usage"].verdict).toBe("unknown");
  });

  test("a refusal with no retry ends the turn, and used no tokens", async () => {
    const asked = await ask(session([prompt(), reply(), prompt(), failed("400 {}")]));
    expect(asked["token-usage"]).toMatchObject({ soFar: false, answer: { input: 100 } });
    expect(asked["turn-endings"].answer.byEnding).toEqual({ completed: 1, error: 1 });
  });
});

describe("the tree of entries", () => {
  const source = [prompt(), call("a", "read", {}, "x"), reply()];
  const fork = session([...source, prompt(), call("b", "ls", {}, "y"), reply()], {
    id: "fork",
    parentSession: "/s/2026-01-01T00-00-00-000Z_s.jsonl",
    timestamp: new Date(START + 4500).toISOString(),
  });

  test("a fork does not count what it copied, with or without its source", async () => {
    expect((await ask(fork))["tool-calls"].answer.count).toBe(1);
    const { asked } = await auditFiles({ "a.jsonl": fork, "b.jsonl": session(source) });
    expect(asked["tool-calls"].answer.count).toBe(2);
    expect(asked.subagents.answer.count).toBe(0);
  });

  test("a fork with no time cannot tell its own calls from copies", async () => {
    const [header, ...entries] = fork;
    const asked = await ask([{ ...header, timestamp: "<DATE_TIME>" }, ...entries]);
    expect(asked["tool-calls"]).toMatchObject({ verdict: "unknown", atLeast: { count: 0 } });
  });

  test("an abandoned branch costs tokens, but is not in the context", async () => {
    const long = prompt("x".repeat(4000));
    const asked = await ask(
      session([prompt(), reply(), long, reply(), { ...prompt(), parentId: "e2" }, reply()]),
    );
    expect(asked["token-usage"].answer.input).toBe(300);
    expect(asked["context-composition"].answer.tokens).toBe(4);
  });

  test("a missing entry or header is a loss", async () => {
    const log = session([prompt(), call("a", "read", {}, "x"), reply(), prompt(), reply()]);
    for (const lacking of [log.toSpliced(4, 1), log.slice(1)]) {
      expect((await ask(lacking))["capture-complete"].answer.incomplete).toBe(1);
    }
  });

  test("format 1 has no ids, and so could show no loss", async () => {
    const [header, ...entries] = session(source, { version: undefined });
    const asked = await ask([header, ...entries.map(({ id, parentId, ...entry }) => entry)]);
    expect(asked["tool-calls"].answer.count).toBe(1);
    expect(asked["capture-complete"].verdict).toBe("unknown");
  });
});

test("an empty prompt is not a prompt, and a new type is named", async () => {
  const result = await auditFiles({ "a.jsonl": session([prompt(""), reply(), { type: "novel" }]) });
  expect(result.asked["context-composition"].verdict).toBe("unknown");
  expect(JSON.stringify(result.log)).toContain("novel");
});

describe("pi 1.x", () => {
  const system = message({ role: "system", content: "Be brief", toolsAdded: [{ name: "read" }] });

  test("a usage entry is a side call, with its own model", async () => {
    const warm = { type: "usage", kind: "cache_warm", model: "m", usage };
    const asked = await ask(session([system, prompt(), reply(), warm]));
    expect(asked["token-usage"].answer).toMatchObject({ input: 200, output: 10 });
    expect(asked.cost.answer.usd).toBe(1);
    expect(asked["model-calls"].answer.count).toBe(1);
  });

  test("the calls of a script count, and an incomplete list is a lower bound", async () => {
    const calls = [
      { id: "a/1", name: "read", arguments: { path: "x" }, status: "ok" },
      {
        id: "a/2",
        name: "powershell",
        arguments: {},
        status: "error",
        error: "Command exited with code 3",
      },
    ];
    const script = (complete) =>
      ask(
        session([
          prompt(),
          call("a", "codemode", {}, "ok", { nestedCalls: { calls, complete } }),
          reply(),
        ]),
      );
    const whole = await script(true);
    expect(whole["tool-calls"].answer.count).toBe(3);
    expect(whole["tool-failures"].answer.count).toBe(1);
    expect((await script(false))["tool-calls"]).toMatchObject({
      verdict: "unknown",
      atLeast: { count: 3 },
    });
  });

  test("a retry counts, though a context edit hides it from the model", async () => {
    const edit = { type: "context_edit", targetId: "e3", replacement: null };
    const asked = await ask(session([system, prompt(), failed("500 oops"), edit, reply()]));
    expect(asked["model-retries"].answer.count).toBe(1);
    expect(asked["model-input"].verdict).toBe("answered");
  });
});

test("a record of an unknown type spoils only what it could be", async () => {
  const having = (entry) => ask(session([prompt(), reply(), { type: "novel", ...entry }]));
  const verdicts = ({ "tool-calls": calls, "token-usage": tokens }) => [
    calls.verdict,
    tokens.verdict,
  ];
  expect(verdicts(await having({ colour: "red" }))).toEqual(["answered", "answered"]);
  expect(verdicts(await having({ data: { inputTokens: 5 } }))).toEqual(["answered", "unknown"]);
  expect(verdicts(await having({ data: { callId: "x" } }))).toEqual(["unknown", "unknown"]);
});

test("the format conforms", async () => {
  const failure = { isError: true };
  const entries = [
    prompt(),
    call("a", "bash", { command: "test" }, "no\n\nCommand exited with code 2", failure),
    call("b", "read", { path: "a.js" }, "one"),
    call("c", "edit", { path: "a.js" }, "ok", { details: { diff: "+1 x" } }),
    call("d", "read", { path: "a.js" }, "two"),
    reply({ stopReason: "length" }),
  ];
  const truth = {
    "tool-calls": { count: 4 },
    "tool-failures": { count: 1 },
    "repeated-calls": { count: 1 },
    "repeat-results": { count: 1 },
    "model-calls": { count: 5 },
    "token-usage": { input: 500, output: 25 },
    "turn-endings": { byEnding: { limit: 1 } },
  };
  const log = folderWith({ "a.jsonl": session(entries) });
  expect(await checkFormat(pi, { log, truth })).toEqual([]);
});

test("a header that pi would not write leaves the counts of what is not shown unknown", async () => {
  const entries = [prompt(), call("a", "delegate", { task: "look" }, "ok"), reply()];
  const verdicts = async (header) => {
    const asked = await ask(session(entries, header));
    return ["tool-calls", "compactions"].map((id) => asked[id].verdict);
  };
  expect(await verdicts({})).toEqual(["answered", "answered"]);
  for (const header of [{ version: 4 }, { title: "Tidy up" }]) {
    expect((await verdicts(header))[1]).toBe("unknown");
  }
});

test.each([
  ["output", call("a", "bash", { command: "make" }, "[REDACTED]", { isError: true })],
  ["tool's name", call("a", "[REDACTED]", { command: "make" }, "fine")],
])("a call whose %s is masked may have had an exit code", async (_, masked) => {
  const asked = await ask(session([prompt(), masked, reply()]));
  expect(asked["command-exits"].verdict).toBe("unknown");
});
