import { describe, expect, test } from "vitest";
import { checkFormat } from "../../../src/conformance/check-format.ts";
import { claudeCode } from "../../../src/formats/claude-code/transcript/format.ts";
import { ask, auditFiles } from "../../support/audit.ts";
import { folderWith } from "../../support/files.ts";
import { early, modelUsage, session, Transcript } from "./builders.ts";

test("the format conforms", async () => {
  const log = session().read("a", "1\tone").call("Bash", { command: "make" });
  log.result("Exit code 2", { error: true }).edit("/work/a").read("a", "1\ttwo");
  log.say("Half", { stop: "max_tokens" }).exit(modelUsage(5, 100));
  const truth = {
    "tool-calls": { count: 4 },
    "tool-failures": { count: 1 },
    "repeat-results": { count: 1 },
    "model-calls": { count: 5 },
    "token-usage": { input: 5550, output: 100 },
    "turn-endings": { byEnding: { limit: 1 } },
  };
  expect(
    await checkFormat(claudeCode, { log: folderWith({ "a.jsonl": log.lines }), truth }),
  ).toEqual([]);
});

describe("a log that only resembles a transcript", () => {
  test("is not recognised if its messages are not those of the API", () => {
    const line = { uuid: "b", parentUuid: "a", sessionId: "s", isSidechain: true };
    const records = [
      { ...line, type: "user", message: { role: "user", parts: [{ text: "Go." }] } },
      { ...line, type: "system", subtype: "ui_telemetry", systemPayload: {} },
      { agentType: "general-purpose", parentSessionId: "s" },
    ];
    expect(records.filter((one) => claudeCode.recognises(one, "agent-a.meta.json"))).toEqual([]);
  });

  test.each([
    ["its release is none of Claude Code's", { version: "0.24.4" }],
    ["it has another program's keys", { version: "1.0.0", responseGroupId: "g" }],
  ])("is not vouched for if %s", async (_, common) => {
    const { lines } = session().read("a").say();
    const asked = await ask(lines.map((line) => ({ ...line, ...common })));
    expect(asked["tool-calls"].answer.count).toBe(1);
    expect(asked.compactions.verdict).toBe("unknown");
  });
});

test.each([
  ["a block", "tool-calls", (log) => log.respond({ type: "novel" }).say()],
  [
    "a stop reason",
    "turn-endings",
    (log) => log.say("", { stop: "novel" }).system("turn_duration"),
  ],
  [
    "a subtype with usage",
    "token-usage",
    (log) => log.system("novel", { usage: { input: 5 } }).say(),
  ],
  [
    "an MCP result's `error`",
    "tool-failures",
    (log) => log.call("mcp__a__b", {}).result('{"error":"no"}').say(),
  ],
])("%s that is not understood leaves %s unknown", async (_, question, finish) => {
  expect((await ask(finish(session()).lines))[question].verdict).toBe("unknown");
});

test("an MCP result that says `isError` is a failure", async () => {
  const log = session()
    .call("mcp__a__b", {})
    .result([{ type: "text", text: '{"isError":true}' }]);
  expect((await ask(log.say().lines))["tool-failures"].answer.count).toBe(1);
});

test("what a person types during a turn is a prompt, and the limit on turns ends one", async () => {
  const attachment = { type: "queued_command", commandMode: "prompt", prompt: "Also this." };
  const log = session().read("a").line("attachment", { attachment });
  const asked = await ask(
    log.line("attachment", { attachment: { type: "max_turns_reached" } }).lines,
  );
  expect(asked["outcome-was-right"].facts).toMatchObject({ prompts: 2, byEnding: { limit: 1 } });
});

describe("lost lines show", () => {
  const isIncomplete = async (...logs) => {
    const { asked } = await auditFiles(
      Object.fromEntries(logs.map((lines, at) => [`${at}.jsonl`, lines])),
    );
    return asked["tool-calls"].verdict === "unknown" || asked["model-calls"].verdict === "unknown";
  };
  const forked = () => session().say().fork("fork").user("More.");

  test("in totals above those of a turn that is open", async () => {
    expect(await isIncomplete(session().read("a").exit(modelUsage(1, 20)).lines)).toBe(false);
    expect(await isIncomplete(session().read("a").exit(modelUsage(3, 60)).lines)).toBe(true);
  });

  test("in a fork that shut down with its turn open", async () => {
    expect(await isIncomplete(forked().read("a").exit(modelUsage(4, 80)).lines)).toBe(true);
  });

  test("in a subagent that began later, on a call that is not there", async () => {
    const { asked } = await auditFiles({
      "root.jsonl": session().say().lines,
      "root/subagents/agent-a1.jsonl": session({ agentId: "a1", at: 60 }).say().lines,
      "root/subagents/agent-a1.meta.json": [{ agentType: "Plan", toolUseId: "lost" }],
    });
    expect(asked["tool-calls"].verdict).toBe("unknown");
  });

  test("in bookkeeping that names the last line", async () => {
    const log = early().say().user("More.").read("a").say();
    log.aside("last-prompt", { leafUuid: log.tip });
    expect(await isIncomplete(log.lines)).toBe(false);
    expect(await isIncomplete(log.lines.toSpliced(2, 4))).toBe(true);
  });

  test("in a fork's request that builds on one lost before a compaction", async () => {
    const log = forked().compact("lost").say();
    log.lines.find(({ type }) => type === "api-request").base = "lost";
    expect(await isIncomplete(log.lines)).toBe(true);
  });

  test("two requests at the end of a file are no proof of a retry", async () => {
    const retries = (await ask(forked().request().request().lines))["model-retries"];
    expect(retries).toMatchObject({ verdict: "unknown", atLeast: { count: 0 } });
  });

  test("in responses without requests, where a fork does not name its source", async () => {
    const lines = forked()
      .say()
      .lines.map((line) => ({ ...line, requestSessionId: undefined }));
    expect(await isIncomplete(lines)).toBe(true);
  });
});

test("a branch names its source on each line that it copied", async () => {
  const log = early().read("a").say().fork("branch");
  for (const line of log.lines) line.forkedFrom = { sessionId: "root" };
  expect((await ask(log.user("More.").read("b").say().lines))["tool-calls"].answer.count).toBe(1);
});

test("a fork whose file ends before any response is not taken for its source", async () => {
  const source = new Transcript().user("Mend it.").read("a").say();
  const { asked } = await auditFiles({
    "a.jsonl": source.fork("a-fork").lines.slice(0, 1),
    "b.jsonl": source.lines,
  });
  expect(asked["turn-endings"].answer.byEnding).toEqual({ completed: 1 });
});

test("content that a filter replaced whole may have held calls, and is no prompt", async () => {
  const { lines } = session().read("a").read("b").say();
  const masked = (line) =>
    line.message ? { ...line, message: { ...line.message, content: "[REDACTED]" } } : line;
  const asked = await ask(lines.map(masked));
  expect(asked["tool-calls"].verdict).toBe("unknown");
  expect(asked["turn-endings"].atLeast.count).toBe(1);
});
