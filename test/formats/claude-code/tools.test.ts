import { describe, expect, test } from "vitest";
import { ask, auditFiles } from "../../support/audit.ts";
import { early, long, session, toolUse } from "./builders.ts";

const ID = "0b7c5d1e-1111-4222-8333-444455556666";

describe("failures and exit codes", () => {
  test("a failed command's code is read from the start of its result", async () => {
    const log = session().call("Bash", { command: "make" });
    const asked = await ask(
      log.result(long("Exit code 2"), { error: true }).bash("ls").say().lines,
    );
    expect(asked["tool-failures"].answer.count).toBe(1);
    expect(asked["command-exits"].answer).toMatchObject({ count: 2, nonZero: 1, byCode: { 2: 1 } });
  });

  test("output that only looks like an exit code is not one", async () => {
    const asked = await ask(session().bash("cat log", "Exit code 3").say().lines);
    expect(asked["tool-failures"].answer.count).toBe(0);
  });

  test("a grep that matched nothing exited with 1, though no error is flagged", async () => {
    const log = session().bash("grep a b", "", { returnCodeInterpretation: "No matches found" });
    expect((await ask(log.say().lines))["tool-failures"].answer.count).toBe(1);
  });

  test("a command in the background has no exit code", async () => {
    const log = session().bash("serve", "Command running in background with ID: b1");
    expect((await ask(log.say().lines))["command-exits"].answer.count).toBe(0);
  });

  test.each([
    ["ls | wc -l", "3", 0],
    ["echo 'a; grep b'", "a; grep b", 0],
    ["cd src && grep -n a b", "1:a", 0],
    ["cat b 2>&1 | grep a", "", 1],
    ["grep -c a b", "0", undefined],
    ["ls; grep a b", "b", undefined],
    ["diff a b", "", undefined],
  ])("with no twin, `%s` printing %j is %s failures", async (command, output, count) => {
    const root = session().spawn("a1", 1).say();
    const child = session({ agentId: "a1", at: 3 }).bash(command, output).say();
    const { asked } = await auditFiles({ "root.jsonl": root.lines, "child.jsonl": child.lines });
    expect(asked["tool-failures"].answer?.count).toBe(count);
  });

  test.each([
    ["<tool_use_error>No.</tool_use_error>", undefined],
    ["File does not exist.", "Error: File does not exist."],
  ])("a failure that lost its flag is not a success: %s", async (content, twin) => {
    const log = session().call("Read", { file_path: "a" }).result(content, { twin });
    expect((await ask(log.say().lines))["tool-failures"].verdict).toBe("unknown");
  });
});

describe("repeats", () => {
  const changed = async (first, second) => {
    const asked = await ask(session().read("a", first).read("a", second).say().lines);
    expect(asked["repeated-calls"].answer.count).toBe(1);
    return asked["repeat-results"].answer?.count;
  };
  const reminder = (text) => `\n\n<system-reminder>\n${text}\n</system-reminder>\n`;
  const cut = (start) => `${long(start)}\n... [40 lines truncated] ...`;

  test.each([
    ["equal text", long("a"), long("a"), 0],
    ["other text", long("a"), long("b"), 1],
    ["an added reminder", long("a"), long("a") + reminder("Mind."), 0],
    ["two long reminders", `a${reminder(long("x"))}`, `a${reminder("y") + reminder(long("z"))}`, 0],
    ["other text before equal reminders", long("a") + reminder("x"), long("b") + reminder("x"), 1],
    ["a stub for an unchanged file", long("a"), "File unchanged since last read.", 0],
    ["results that agree up to a cut", cut("a"), cut("a"), undefined],
    ["results that differ before a cut", cut("a"), cut("b"), 1],
    ["redacted results", long("REDACTED"), long("REDACTED"), undefined],
  ])("%s", async (_, first, second, count) => {
    expect(await changed(first, second)).toBe(count);
  });

  test("a description is cosmetic for the shell, and data for other tools", async () => {
    const log = session().bash("ls").bash("ls");
    for (const description of ["a", "b"]) log.call("TaskUpdate", { description }).result("ok");
    expect((await ask(log.say().lines))["repeated-calls"].answer.byTool).toEqual({ Bash: 1 });
  });

  test("two redacted calls may or may not be the same", async () => {
    const asked = await ask(session().bash("login REDACTED").bash("login REDACTED").say().lines);
    expect(asked["repeated-calls"].verdict).toBe("unknown");
  });

  test.each([
    [{}, undefined],
    [{ a: "whole", b: "whole" }, 0],
    [{ a: "whole", b: "other" }, 1],
  ])("previews are compared by the outputs that were saved: %j", async (saved, count) => {
    const preview = (name) =>
      `<persisted-output>\nOutput too large. Full output saved to: /x/tool-results/${name}.txt\n\n${long("1")}</persisted-output>`;
    const log = session({ sessionId: ID })
      .bash("seq", preview("a"))
      .bash("seq", preview("b"))
      .say();
    const files = Object.entries(saved).map(([name, text]) => [
      `${ID}/tool-results/${name}.txt`,
      text,
    ]);
    const { asked } = await auditFiles({
      [`${ID}.jsonl`]: log.lines,
      ...Object.fromEntries(files),
    });
    expect(asked["repeat-results"].answer?.count).toBe(count);
  });

  test("a saved output that holds a transcript is not read as one", async () => {
    const { asked } = await auditFiles({
      [`${ID}.jsonl`]: session({ sessionId: ID }).read("a").say().lines,
      [`${ID}/tool-results/a.txt`]: session().read("b").say().lines,
    });
    expect(asked["tool-calls"].answer.count).toBe(1);
  });
});

describe("approvals", () => {
  const denied = (log) =>
    log
      .read("a")
      .call("Bash", { command: "rm a" })
      .result("The user doesn't want to proceed with this tool use.", { error: true })
      .say().lines;

  test("a current release says who allowed each call", async () => {
    const asked = await ask(denied(session()));
    expect(asked.approvals.answer.count).toBe(1);
    expect(asked["denied-calls"].answer.byTool).toEqual({ Bash: 1 });
    expect(asked["command-exits"].answer.count).toBe(0);
  });

  test("an early one shows only denials, and is complete all the same", async () => {
    const asked = await ask(denied(early()));
    expect(asked.approvals.verdict).toBe("unknown");
    expect(asked["denied-calls"].answer.count).toBe(1);
    expect(asked["capture-complete"].answer.incomplete).toBe(0);
  });
});

describe("edits", () => {
  test("only an edit that succeeded is the last edit", async () => {
    const log = session().edit("/work/a").call("Edit", { file_path: "/work/b", new_string: "" });
    log.result("<tool_use_error>Not found.</tool_use_error>", { error: true }).bash("make").say();
    expect((await ask(log.lines))["after-last-edit"].answer.count).toBe(2);
  });

  test.each([
    ["ran", "ok", undefined, "unknown"],
    ["was refused", "<tool_use_error>No such tool</tool_use_error>", true, "answered"],
  ])("a tool of unknown effect that %s", async (_, content, error, verdict) => {
    const log = session().edit("/work/a").call("mcp__x__y", {}).result(content, { error });
    expect((await ask(log.say().lines))["after-last-edit"].verdict).toBe(verdict);
  });
});

test("no report holds the text of a log unless it is asked for", async () => {
  const secret = long("sk-made-up");
  const log = session().user(secret).call("Bash", { command: secret });
  log.result(`Exit code 1\n${secret}`, { error: true }).say(secret);
  const files = { "log.jsonl": log.lines };
  expect(JSON.stringify(await auditFiles(files))).not.toContain("sk-made-up");
  expect(JSON.stringify(await auditFiles(files, { showContent: true }))).toContain("sk-made-up");
});

test("a result that is written again is not that of a later call with its id", async () => {
  const log = session().read("a");
  const [id, resent] = [log.callId, log.lines.at(-1)];
  log.respond(toolUse(id, "Bash", { command: "make" })).lines.push(resent);
  const asked = await ask(log.result("ok", { error: false }).say().lines);
  expect(asked["command-exits"].answer.count).toBe(1);
});
