import { expect, test } from "vitest";
import { renderTimeline } from "../../../src/report/timeline/render.ts";
import { auditEvents } from "../../support/example.ts";
import { BUSY_RUN } from "../example-runs.ts";

const timeline = async (records, filter = {}, options = {}) =>
  renderTimeline((await auditEvents(records, options)).auditor.runs(), filter);

const TWO_TURNS = [...BUSY_RUN, { prompt: {} }, { call: { tool: "grep" } }, { end: {} }];

test("shows a run turn by turn, with its subagent under the call that started it", async () => {
  expect(await timeline(BUSY_RUN)).toMatchInlineSnapshot(`
    "The example · records
    ◆ session main  13,500 in, 400 out · $0.0400  records:1
    │ ▸ turn 1  :1
    │   · step 1  example-model · 1,000 in, 100 out · 500ms  :2
    │   ✗ bash  exit 1 · 500ms  :3
    │   · step 2  example-model · 1,500 in, 100 out · context +500 · 500ms  :4
    │   ✓ task  500ms  :5
    │     ◆ subagent child  400 in, 100 out · $0.0100  records:5
    │     │ · step 1  example-model · 400 in, 100 out · 500ms  :6
    │     │ ✓ read  500ms  :7
    │   ✗ request failed  HTTP 500 · sent again  :8
    │   · step 3  example-model · 9,000 in, 100 out · context +7,500 · 500ms  :9
    │   ✓ edit  500ms · last recorded edit  :10
    │   · compaction  auto  :11
    │   · step 4  example-model · 2,000 in, 100 out · context -7,000 · 500ms  :12
    │   ✓ bash  500ms · repeat, new result  :13
    │ ✓ turn 1 completed  13.0s · 13,500 in, 400 out · $0.0400
    "
  `);
});

test("marks a hole where it lies", async () => {
  const text = await timeline([{ call: { tool: "a" } }, { lost: {} }, { call: { tool: "b" } }]);
  expect(text).toMatch(/✓ a .*\n│ ! records are missing {2}the sequence has a gap {2}:2\n│ ✓ b /);
});

test("shows what is unknown as unknown, and a sum over it as a lower bound", async () => {
  const text = await timeline([
    { prompt: {} },
    { response: {} },
    { response: { input: null, output: null, cost: null } },
    { call: { tool: "bash", unfinished: true } },
  ]);
  expect(text).toContain("step 2  example-model · tokens unknown");
  expect(text).toContain("? bash  no result");
  expect(text).toContain("? turn 1 is still open  ≥1,000 in, ≥100 out · ≥$0.0100");
});

test("marks a subagent whose log is absent", async () => {
  const text = await timeline([{ call: { tool: "task", spawns: "gone" } }]);
  expect(text).toMatch(
    /subagent gone.*\n.*! records are missing {2}the log of a subagent is absent/,
  );
});

test("keeps the failures, and whatever may have failed", async () => {
  const records = [...TWO_TURNS, { prompt: {} }, { call: { tool: "vague", status: null } }];
  const text = await timeline(records, { failures: true });
  expect(text.match(/[✓✗?] (?!turn)\w+/g)).toEqual(["✗ bash", "✗ request", "? vague"]);
  expect(text).not.toContain("turn 2");
});

test("filters to a tool, a turn or a session", async () => {
  const calls = async (filter) => (await timeline(TWO_TURNS, filter)).match(/[✓✗] (?!turn)\w+/g);
  expect(await calls({ tool: ["BASH", "read"] })).toEqual(["✗ bash", "✓ read", "✓ bash"]);
  expect(await calls({ turn: 2 })).toEqual(["✓ grep"]);
  expect(await calls({ session: "chi" })).toEqual(["✓ read"]);
});

test("names the likely tool or session when none matches", async () => {
  expect(await timeline(BUSY_RUN, { tool: ["bsah"] })).toContain('did you mean "bash"?');
  await expect(timeline(BUSY_RUN, { session: "chlid" })).rejects.toThrow('did you mean "child"?');
});

test("says which kinds of event the log cannot show, even when nothing matches", async () => {
  const text = await timeline(
    [{ call: {} }],
    { failures: true },
    { without: ["request-attempts"] },
  );
  expect(text).toBe("No event matches.\nThis log does not show failed attempts at requests.\n");
});

test("spells out control characters in a name", async () => {
  const text = await timeline([{ call: { tool: "a\u001b[2J\nb" } }]);
  expect(text).toContain("a\\u001b[2J\\u000ab");
});
