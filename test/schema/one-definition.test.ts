import { expect, test } from "vitest";
import { renderText } from "../../src/report/text/audit.ts";
import { auditOf, object, TEXT, when } from "./support.ts";

const FLAT = object(
  {
    type: { enum: ["tool_call", "tool_result"] },
    session_id: TEXT,
    tool: TEXT,
    arguments: { type: "object" },
  },
  "tool",
  "arguments",
);

test("a field that event types share is to be required of one, which is enough", async () => {
  const { asked } = await auditOf(FLAT);
  expect(asked["tool-calls"].missing.map(({ fix }) => fix)).toEqual([
    "Require tool in tool_call, with an if/then on type.",
  ]);
  const mended = await auditOf({ ...FLAT, ...when("tool_call", { required: ["tool"] }) });
  expect(mended.asked["tool-calls"].verdict).toBe("answered");
});

test("the report tells each fault once, and every step of its best fix", async () => {
  const { audit } = await auditOf(FLAT, { only: ["repeated-calls", "after-last-edit"] });
  expect(renderText(audit).match(/^- tool is optional/gm)).toHaveLength(1);
  const repeats = await auditOf(FLAT, { only: ["repeated-calls"] });
  expect(renderText(repeats.audit)).toMatch(
    /more question\.\n +Require tool .*\n +Require arguments /,
  );
});

test("edits need the tool's name and a description of the tools, and both are told at once", async () => {
  const { asked } = await auditOf(FLAT);
  expect(asked["after-last-edit"].missing.map(({ message }) => message)).toEqual(
    expect.arrayContaining([
      "tool is optional in tool_call",
      "nothing says which tools edit files",
    ]),
  );
});
