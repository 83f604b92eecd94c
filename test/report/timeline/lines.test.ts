import { expect, test } from "vitest";
import { eventLine } from "../../../src/report/timeline/render.ts";
import { auditEvents } from "../../support/example.ts";

test("a single event has a line of its own, for output as a run goes on", async () => {
  const { auditor } = await auditEvents([
    { prompt: {} },
    { call: { tool: "bash", exitCode: 2, decision: "allowed" } },
    { error: { code: "E_FULL" } },
    { end: { reason: "limit" } },
  ]);
  const [{ tables }] = auditor.runs();
  const { toolCalls, approvals, errors, turns } = tables.rows;
  const events = [
    { kind: "callStart", row: toolCalls[0] },
    { kind: "approval", row: approvals[0] },
    { kind: "call", row: toolCalls[0] },
    { kind: "error", row: errors[0] },
    { kind: "turnEnd", row: turns[0] },
  ];
  expect(events.map((event) => eventLine(event))).toEqual([
    "→ bash  called  records:2",
    "· bash allowed  by user  records:2",
    "✗ bash  exit 2 · 500ms  records:2",
    "✗ agent error  E_FULL  records:3",
    "✗ turn 1 ended: limit  3.0s",
  ]);
});
