import { expect, onTestFinished, test, vi } from "vitest";
import { Auditor } from "../../../src/audit/auditor.ts";
import { Feed } from "../../../src/ingest/feed.ts";
import { LiveView } from "../../../src/live/view/live-view.ts";
import { Throttle } from "../../../src/live/view/throttle.ts";
import { session, subagent, USAGE } from "../../formats/dsh/session.ts";
import { recordingScreen } from "../support.ts";

/** What is printed when the view is drawn after every row. */
async function drawn(logs, options = {}) {
  const auditor = await Auditor.create(options);
  const screen = recordingScreen();
  const view = new LiveView(screen, auditor, { events: true });
  view.draw(auditor);
  for (const { header, rows } of logs) {
    const feed = new Feed(auditor.log, header.id);
    for (const [index, row] of rows.entries()) {
      feed.record(row, index + 1);
      view.draw(auditor);
    }
  }
  return screen.text;
}

const jumping = () =>
  session()
    .prompt()
    .call("bash", { command: "make" }, "secret output\n[exit code: 2]")
    .respond(undefined, { usage: { ...USAGE, inputTokens: 5100 } })
    .close({ kind: "completed" });

test("each call, result and turn is told once, with its tokens and any jump", async () => {
  const text = await drawn([jumping()]);
  expect(text.split("\n").filter((line) => /^[◆│]/.test(line))).toMatchInlineSnapshot(`
    [
      "◆ session main  :1",
      "│ ▸ turn 1  :2",
      "│   · step 1  deepseek-v4-flash · 1,000 in, 50 out · 500ms  :8",
      "│   → bash  called  :9",
      "│   ✗ bash  exit 2 · 100ms  :9",
      "│   · step 2  deepseek-v4-flash · 6,000 in, 50 out · context +5,000 · 300ms  :15",
      "│   ! the context jumped by 5,000 tokens at step 2",
      "│ ✓ turn 1 completed  1.5s · 7,000 in, 100 out · $0.000845",
    ]
  `);
  expect(text).not.toMatch(/secret|make|Fix it/);
});

test("a jump is measured against the limit of context-growth", async () => {
  expect(await drawn([jumping()], { set: { "context-growth.jump": 5000 } })).not.toContain(
    "jumped",
  );
});

test("a verdict is told when it changes, but not while a call is merely under way", async () => {
  const log = session().prompt().call("edit", { file_path: "a" }).call("bash", { command: "make" });
  const text = await drawn([log.finish()], { only: ["tool-failures", "files-changed"] });
  expect(text.split("\n").filter((line) => !/^[◆│]/.test(line))).toMatchInlineSnapshot(`
    [
      "= 2 answered · 0 unknown · 0 for a person to judge",
      "  ✓ tool-failures  answered · no call failed",
      "= 0 answered · 2 unknown (1 pending) · 0 for a person to judge",
      "  ? files-changed  answered → unknown",
      "      1 of 1 command lacks command-effects: a command ran, and the log cannot",
      "      see what it changed",
      "",
    ]
  `);
});

test("a failed request is told once it is known what came of it", async () => {
  const text = await drawn([session().prompt().retry().finish()]);
  expect(text.match(/request.*/g)).toEqual([expect.stringContaining("SERVER · sent again")]);
});

test("a subagent's events stand under its own heading", async () => {
  const text = await drawn([session().prompt(), subagent().prompt().call("read", {})]);
  expect(text).toMatch(/^│ +◆ subagent child.*\n(.*\n)*│ +│ +✓ read/m);
});

test("names from the log cannot steer the terminal", async () => {
  expect(await drawn([session().prompt().call("\u001b[2Jread", {})])).not.toContain("\u001b");
});

test("redrawing takes a bounded share of the time, however slow it gets", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let worked = 0;
  let cost = 10;
  const now = vi.spyOn(performance, "now").mockImplementation(() => Date.now() + worked);
  onTestFinished(() => now.mockRestore());
  const throttle = new Throttle(() => {
    worked += cost;
  });
  for (; cost < 1000; cost++) {
    throttle.request();
    vi.advanceTimersByTime(100);
  }
  expect(worked).toBeGreaterThan(10_000);
  expect(worked).toBeLessThan(26_000);
});
