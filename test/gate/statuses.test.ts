import { describe, expect, test } from "vitest";
import { changed, drop, gateFrom, MAPPING, READS, SHELL, session } from "./support.ts";

const withStatus = (spec) => MAPPING.replace(/status: .*/, `status: ${spec}`);

/** A run of reads, each with one of these values of `state`. */
const stating = (...states) => session(states.map((state, at) => ({ ...READS[at], state })));

const LISTS_ERROR = withStatus("{ path: state, values: { error: error }, otherwise: ok }");
const LISTS_OK = withStatus("{ path: state, values: { ok: ok }, otherwise: error }");
const HOLDS_ERROR = withStatus("{ path: state, otherwise: error, absent: ok }");

describe("a new status that `otherwise` swallows", () => {
  test.each([
    ["failed", LISTS_ERROR, stating("ok", "error"), stating("ok", "FAILED")],
    ["tool_error", LISTS_ERROR, stating("ok", "ok"), stating("ok", "toolError")],
    ["success", LISTS_OK, stating("ok", "error"), stating("success", "error")],
    ["false", HOLDS_ERROR, stating(undefined, "boom"), stating(false, "boom")],
    ["none", HOLDS_ERROR, stating(null, "boom"), stating("None", "boom")],
  ])("fails if it says the opposite: %s", async (word, mapping, before, after) => {
    const { failures } = await (await gateFrom(before, { mapping })).check(after);
    expect(failures).toMatchObject([
      {
        rule: "status-misread",
        message: expect.stringContaining(`state has the new value "${word}"`),
        questions: expect.arrayContaining(["tool-failures"]),
        at: { file: expect.stringMatching(/mapping\.yaml$/) },
      },
    ]);
    expect((await (await gateFrom(after, { mapping })).check(after)).findings).toEqual([]);
  });

  test.each([
    ["another word for success", LISTS_ERROR, stating("done", "error")],
    ["another word for failure", LISTS_OK, stating("ok", "timeout")],
    ["another message", HOLDS_ERROR, stating(undefined, "crash", true)],
    [
      "the same word in another event",
      LISTS_ERROR,
      stating("ok", "error").map((one) => ({ state: "failed", ...one })),
    ],
  ])("passes in silence if it is %s", async (_, mapping, after) => {
    const before = stating(mapping === HOLDS_ERROR ? undefined : "ok", "error");
    const { findings } = await (await gateFrom(before, { mapping })).check(after);
    expect(findings.filter(({ rule }) => rule.startsWith("status"))).toEqual([]);
  });

  test.each(["cached", "no_error"])(
    "is named in a note if its meaning is open: %s",
    async (word) => {
      const { check } = await gateFrom(stating("ok", "error"), { mapping: LISTS_ERROR });
      const { passed, notes } = await check(stating(word, "error"));
      expect(passed).toBe(true);
      expect(notes).toMatchObject([{ rule: "status-new", message: expect.stringContaining(word) }]);
    },
  );

  test("passes a baseline that kept no words", async () => {
    const { text, check } = await gateFrom(stating("ok", "error"), { mapping: LISTS_ERROR });
    const baseline = JSON.stringify(
      JSON.parse(text, (key, value) => (key === "swallowed" ? undefined : value)),
    );
    expect((await check(stating("ok", "failed"), {}, { baseline })).findings).toEqual([]);
  });

  test.each([
    ["an error's message", HOLDS_ERROR],
    [
      "text that a pattern reads",
      withStatus('{ path: state, values: { "error*": error }, otherwise: ok }'),
    ],
    ["a result", LISTS_ERROR.replace("result: output", "result: state")],
  ])("stays out of the baseline if it is %s", async (_, mapping) => {
    expect((await gateFrom(stating("secret", "error"), { mapping })).text).not.toContain("secret");
  });
});

describe("an error flag that is dropped, with no level to show a failure", () => {
  const missing = { tool: "read", args: { path: "d.js" }, output: "No such file: d.js" };
  const failing = session([...READS, { ...missing, is_error: true }]);

  test("fails if a result makes the complaint that always had the flag", async () => {
    const { text, check } = await gateFrom(failing, { mapping: MAPPING });
    expect(text).not.toContain("d.js");
    expect((await check(changed(failing, "is_error", drop))).failures).toMatchObject([
      {
        message: expect.stringMatching(/^is_error has gone .* still shows output: no such file$/),
        questions: expect.arrayContaining(["tool-failures"]),
      },
    ]);
  });

  test.each([
    ["has no failure", session(READS)],
    ["has another complaint", session([{ ...missing, output: "Cannot stop smiling" }])],
    ["still flags others", session([missing, { ...missing, is_error: true }])],
  ])("passes a run that %s", async (_, records) => {
    const { check } = await gateFrom(failing, { mapping: MAPPING });
    expect((await check(records)).failures).toEqual([]);
  });

  test("fails if a tool that wrote it both ways no longer does", async () => {
    const mapping = MAPPING.replace(/ {2}toolResult:\n.*\n.*\n/, "").replace(
      /toolCall: .*/,
      "toolCall:\n    when: call\n    tool: tool\n    arguments: args",
    );
    const call = (step) => ({ event: "call", session: "root", ...step });
    const shells = [false, true].map((is_error) => ({ ...SHELL, exit_code: undefined, is_error }));
    const records = [...READS, ...shells].map(call);
    const { check } = await gateFrom(records, { mapping });
    expect((await check(changed(records, "is_error", drop))).failures).toMatchObject([
      { message: expect.stringMatching(/^is_error has gone .* still shows tool: shell$/) },
    ]);
    expect((await check(READS.map(call))).failures).toEqual([]);
  });
});
