import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { answerable, CLI } from "../support/cli.ts";
import { folderWith } from "../support/files.ts";

const SECRET = "the-launch-code";

/** The job of `spark/audit.py`, with `sort` as the shuffle. */
const JOB = `
step() { "${process.execPath}" "${CLI}" step "$1"; }
find logs -type f | step read > read
grep '^[cp]' read | sort | step link > linked
sort linked | step join > links
while sort links | step spread > next; grep '^p' next > links; grep -q '^x' next; do :; done
{ grep '^p' read; cat links; } | sort | step gather > clusters
{ grep '^c' read; cat clusters; } | sort | step survey > surveyed
{ grep '^c' read; cat surveyed clusters; } | sort | step judge > judged
{ grep '^f' read; cat judged; } | sort > results`;

function span(trace, id, { parent, start, scope = "app", ...attributes }) {
  const own = {
    ...{ traceId: `${trace}`.padStart(32, "a"), spanId: `${id}`.padStart(16, "b"), name: "work" },
    parentSpanId: parent && `${parent}`.padStart(16, "b"),
    startTimeUnixNano: `${1.78e12 + start}000000`,
    endTimeUnixNano: `${1.78e12 + start + (parent ? 200 : 900)}000000`,
    attributes: Object.entries(attributes).map(([key, value]) => ({
      key: `gen_ai.${key}`,
      value: typeof value === "number" ? { intValue: value } : { stringValue: value },
    })),
  };
  return { resourceSpans: [{ scopeSpans: [{ scope: { name: scope }, spans: [own] }] }] };
}

const chat = (n) => ({
  ...{ "operation.name": "chat", "request.model": "gpt-4o", "response.id": `response-number-${n}` },
  ...{ "usage.input_tokens": 100 + n, "usage.output_tokens": 7, start: 1000 * n + 10 },
});

/** Twelve traces of three conversations. Another instrumentation traces one call again, apart. */
const SPANS = Array.from({ length: 12 }, (_, n) => [
  span(n, 1, {
    "operation.name": "invoke_agent",
    "conversation.id": `talk-${n % 3}`,
    start: 1000 * n,
  }),
  span(n, 2, { parent: 1, ...chat(n) }),
  span(n, 3, {
    parent: 1,
    start: 1000 * n + 300,
    "operation.name": "execute_tool",
    "tool.name": "find",
    "tool.call.result": SECRET,
  }),
]).flat();
SPANS.push(span(99, 2, { ...chat(4), parent: undefined, scope: "client" }));

const trajectory = (session_id, name, ...steps) => [
  {
    ...{ schema_version: "ATIF-v1.7", session_id, agent: { name } },
    steps: steps.map((step, at) => ({ step_id: at + 1, source: "agent", message: "ok", ...step })),
  },
];

/** Only the child, in a file of its own, shows that this producer records compactions. */
const TRAJECTORIES = {
  "logs/a/main.json": trajectory("first", "lead", {
    observation: { results: [{ subagent_trajectory_ref: [{ trajectory_path: "child.json" }] }] },
  }),
  "logs/a/child.json": trajectory("child", "helper", {
    source: "system",
    extra: { context_management: { type: "pruning" } },
  }),
  "logs/b/main.json": trajectory("second", "lead", {}),
};

test("the steps, with sort as the shuffle, give the reports of one machine", () => {
  const scattered = [0, 1, 2, 3, 4].map((n) => [
    `logs/${n}.jsonl`,
    SPANS.filter((_, at) => at % 5 === n),
  ]);
  const cwd = folderWith({
    ...Object.fromEntries(scattered),
    ...TRAJECTORIES,
    "logs/notes.txt": "hello",
  });
  cpSync("examples/rich.jsonl", join(cwd, "logs/rich.jsonl"));
  const job = spawnSync("bash", ["-c", JOB], {
    cwd,
    encoding: "utf8",
    env: { ...process.env, LC_ALL: "C" },
  });
  expect(job.stderr).toBe("");

  const report = (...args) => answerable([...args, "--format", "json"], { cwd });
  const [alone, spread] = [["logs"], ["results", "--results"]].map((log) =>
    report("audit", ...log, "--per-run"),
  );
  expect(JSON.parse(alone.stdout).log.runs).toBe(6);
  expect(spread).toEqual(alone);
  expect(report("audit", "results", "--results", "--only", "core")).toEqual(
    report("audit", "logs", "--only", "core"),
  );
  answerable(["check", "logs", "--update"], { cwd });
  expect(report("check", "results", "--results")).toEqual(report("check", "logs"));

  const shuffled = spawnSync("bash", ["-c", `cat read linked clusters results`], {
    cwd,
    encoding: "utf8",
  }).stdout;
  const unpacked = [...shuffled.matchAll(/"bytes":"([^"]*)"/g)].map(([, bytes]) => atob(bytes));
  expect(unpacked.length).toBeGreaterThan(12);
  expect(shuffled + unpacked.join()).not.toContain(SECRET);
});

test("a log is not taken for results", () => {
  const { status, stderr } = answerable(["audit", "examples/rich.jsonl", "--results"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("not the sorted results of a job")]);
});
