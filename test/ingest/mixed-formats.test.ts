import { expect, test } from "vitest";
import { request, specimen } from "../formats/otlp/spans.ts";
import { auditFiles } from "../support/audit.ts";

const traces = request(specimen());
const ofPi = { type: "message", message: { role: "assistant", stopReason: "stop" } };
const warningsOf = async (...records) => (await auditFiles({ "all.jsonl": records })).warnings;

test("a file that goes on in a second format is named", async () => {
  expect(await warningsOf(traces, ofPi)).toEqual([
    expect.stringMatching(/all\.jsonl: read only in part, as records of a second format follow/),
  ]);
});

test("a logger's lines among the records are no second format", async () => {
  expect(await warningsOf(traces, { level: "info", msg: "listening" }, traces)).toEqual([]);
});

const ofClaude = {
  type: "user",
  uuid: "u",
  parentUuid: null,
  sessionId: "s",
  message: { role: "user", content: "Hello" },
};

test.each([
  ["OTLP", traces],
  ["pi", ofPi],
  ["Codex", { type: "event_msg", payload: { type: "token_count" } }],
])("a transcript that goes on in %s is named, even behind a logger's line", async (_, other) => {
  const logged = { level: "info", msg: "listening" };
  expect(await warningsOf(ofClaude, logged)).toEqual([]);
  expect(await warningsOf(ofClaude, logged, other)).toEqual([
    expect.stringContaining("records of a second format follow"),
  ]);
});

test.each([
  ["spans", traces, ofPi],
  ["pi's entries", ofPi, traces],
  ["pi's entries, before OpenClaw's", ofPi, { type: "custom", customType: "model-snapshot" }],
])("the figures of %s are only bounds where a second format follows", async (_, first, second) => {
  const own = first === ofPi ? [{ type: "session", id: "s" }, first] : [first];
  const verdict = async (records) =>
    (await auditFiles({ "all.jsonl": records })).asked["tool-calls"].verdict;
  expect([await verdict(own), await verdict([...own, second])]).toEqual(["answered", "unknown"]);
});
