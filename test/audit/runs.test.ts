import { describe, expect, test } from "vitest";
import { auditEvents, auditRows } from "../support/example.ts";

const run = (session, status) => [
  { prompt: { session } },
  { call: { session, status } },
  { end: { session } },
];

describe("a log of many runs", () => {
  const log = [...run("a", "error"), ...run("b", "error"), ...run("c", null)];

  test("leads with the share and the exact figure of the answered runs", async () => {
    const { asked } = await auditEvents(log);
    expect(asked["tool-failures"]).toMatchObject({
      verdict: "unknown",
      runs: { answered: 2, total: 3 },
      atLeast: { count: 2, calls: 3 },
      ofAnsweredRuns: { count: 2, calls: 2 },
      summary: expect.stringMatching(/^answered for 2 of 3 runs: 2 failed calls/),
      missing: [{ evidence: "tool-status", reason: "not-captured", lacking: 1, of: 3, runs: 1 }],
    });
    expect(asked["tool-failures"].answer).toBeUndefined();
  });

  test("adds the answered runs on both sides of one that is not", async () => {
    const { asked } = await auditEvents([...log, ...run("d", "error")]);
    expect(asked["tool-failures"]).toMatchObject({
      atLeast: { count: 3, calls: 4 },
      ofAnsweredRuns: { count: 3, calls: 3, byTool: { read: 3 } },
    });
  });

  test("does not let the answered runs' nothing hide what the others show", async () => {
    const unsure = [{ call: { session: "b", status: "error" } }, ...run("b", null)];
    const { asked } = await auditEvents([...run("a", "ok"), ...unsure]);
    expect(asked["tool-failures"].summary).toMatch(
      /^answered for 1 of 2 runs: no call failed; in the others, at least 1 failed call/,
    );
  });

  test("warns of a fork whose source is not among them", async () => {
    const fork = ["sessions", "b", { forkOf: "a" }];
    const call = (session) => ["toolCalls", session, "1", { tool: "read" }];
    const alone = await auditRows([fork, call("b")]);
    expect(alone.warnings).toEqual([expect.stringContaining("1 run forked from a session")]);
    expect((await auditRows([fork, call("a"), call("b")])).warnings).toEqual([]);
  });

  test("lists each run's verdicts", async () => {
    const { runs } = await auditEvents(log, { perRun: true });
    expect(runs.map(({ id, verdicts }) => [id, verdicts["tool-failures"]])).toEqual([
      ["a", "answered"],
      ["b", "answered"],
      ["c", "unknown"],
    ]);
  });

  test("scores the share of usable records, for the selected questions alone", async () => {
    const { dimensions } = await auditEvents(log, { only: ["tool-failures"] });
    expect(dimensions).toMatchObject({
      content: { score: 67 },
      identity: { score: 100 },
      usage: { score: null },
    });
  });

  test("names the fix that earns most", async () => {
    const { fixes } = await auditEvents(log, { only: ["tools"] });
    expect(fixes[0]).toMatchObject({ evidence: ["tool-status"], earns: ["tool-failures"] });
  });

  test("--since and --until choose whole runs by their start", async () => {
    const ids = async (period) =>
      (await auditEvents(log, { ...period, perRun: true })).runs.map(({ id }) => id);
    expect(await ids({ since: "2027-01-01T00:00:02Z" })).toEqual(["b", "c"]);
    expect(await ids({ until: "2027-01-01 00:00:02" })).toEqual(["a"]);
    expect(await ids({ until: "2027-01-01" })).toEqual(["a", "b", "c"]);
    await expect(ids({ since: "2027-01-02" })).rejects.toThrow("no run began in that period");
    await expect(ids({ since: "01/02/2027" })).rejects.toThrow("not a time");
  });
});

test("what did not happen is answered, but not exercised", async () => {
  const { asked } = await auditEvents(run("a", "ok"));
  expect(asked["tool-failures"]).toMatchObject({
    verdict: "answered",
    exercised: false,
    answer: { count: 0 },
  });
  expect(asked["tool-failures"].citations).not.toEqual([]);
});

test("in an open turn only what is pending is unknown", async () => {
  const { asked } = await auditEvents([
    { prompt: {} },
    { response: {} },
    { call: { unfinished: true } },
  ]);
  expect(asked["tool-calls"]).toMatchObject({ soFar: true, answer: { count: 1 } });
  expect(asked["token-usage"]).toMatchObject({ soFar: true, answer: { input: 1000 } });
  expect(asked["tool-failures"].missing).toMatchObject([{ cause: "pending" }]);
});

test("a pending call is counted among all the calls", async () => {
  const { asked } = await auditEvents([
    { prompt: {} },
    { call: {} },
    { call: { unfinished: true } },
  ]);
  expect(asked["tool-failures"].missing).toMatchObject([{ lacking: 1, of: 2 }]);
});

test("a loss in one session leaves the others' answers", async () => {
  const { asked } = await auditEvents([
    { call: { spawns: "a" } },
    { response: { session: "a" } },
    { lost: {} },
  ]);
  expect(asked["subagent-usage"].answer.input).toBe(1000);
  expect(asked["token-usage"].verdict).toBe("unknown");
});

test("after a loss, what rests on the last edit has no bound", async () => {
  const { asked } = await auditEvents([{ call: { path: "a.js" } }, { call: {} }, { lost: {} }]);
  expect(asked["after-last-edit"].verdict).toBe("unknown");
  expect(asked["after-last-edit"].atLeast).toBeUndefined();
});

test("a scheme with no model calls gives no zero for their tokens", async () => {
  const done = { finished: true, status: "ok" };
  const rows = [
    ["toolCalls", "s", "1", { ...done, order: 1, tool: "edit", effect: "edit", path: "a.js" }],
  ];
  const { asked } = await auditRows(rows, {}, { "input-tokens": { never: true } });
  expect(asked["tail-was-waste"].facts).toMatchObject({ calls: 0, input: null, usd: null });
});
