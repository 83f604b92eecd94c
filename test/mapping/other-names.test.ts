import { describe, expect, test } from "vitest";
import { auditMapped } from "./support.ts";

const modelCall = { when: "llm", input: "in", output: "out" };
const toolCall = { when: "tool", id: "id", tool: "tool", arguments: "args", result: "out" };
const failedAttempt = { status: { value: "error" }, retried: { value: true } };
const succeeded = { ...modelCall, status: { value: "ok" } };
const unlessFlagged = { path: "is_error", values: { true: "error" }, absent: "ok" };

const llm = (more = {}) => ({ type: "llm", in: 10, out: 1, ...more });
const tool = (id, more = {}) => ({ type: "tool", id, tool: "ls", args: id, out: "x", ...more });
const padding = Array.from({ length: 300 }, (_, id) => tool(`p${id}`));

async function ask(question, events, records, more = {}) {
  const mapping = {
    type: "type",
    events: { modelCall, toolCall, ...events },
    tools: { "*": { does: "read" } },
    ...more,
  };
  const log = [llm(), tool("a"), ...records];
  const { asked, warnings } = await auditMapped({ "log.jsonl": log }, mapping);
  return { ...asked[question], calls: asked["tool-calls"].verdict, warnings };
}

const EDIT = { edit: { when: "file_changed", file: "path" } };
const COMPACTION = { compaction: { when: "compacted" } };
const SUBTYPED = { compaction: { when: { type: "system", subtype: "compacted" } } };
const APPROVAL = { approval: { when: "asked", id: "id", decision: "answer", decidedBy: "by" } };
const RETRY = { modelCall: [{ when: "retry", ...failedAttempt }, succeeded] };
const MARKED_RETRY = {
  modelCall: [{ when: { type: "llm", again: true }, ...failedAttempt }, succeeded],
};
const FLAG = { toolCall: { ...toolCall, status: unlessFlagged } };
const ATTEMPT = { modelCall: { ...modelCall, attempt: "nth" } };
const RETRIES = { modelCall: { ...modelCall, retries: { path: "redone", absent: 0 } } };
const PARENT = { toolCall: { ...toolCall, parent: "above" } };

const RENAMED = [
  ["an edit", "files-changed", EDIT, { type: "fs_op", path: "a.js" }, "fs_op"],
  ["an edit with other fields", "files-changed", EDIT, { type: "wrote", to: "a.js" }, "wrote"],
  ["an edit by a pattern", "files-changed", { edit: { when: "file_*" } }, { type: "fs" }, "fs"],
  [
    "an edit with no when",
    "files-changed",
    { edit: { file: "to" } },
    llm({ edited: "a" }),
    "edited",
  ],
  ["a compaction", "compactions", COMPACTION, { type: "squeeze" }, "squeeze"],
  ["a subtype", "compactions", SUBTYPED, { type: "system", subtype: "squeeze" }, "squeeze"],
  ["an approval", "approvals", APPROVAL, { type: "gate", id: "a", answer: "denied" }, "gate"],
  ["a retry", "model-retries", RETRY, { type: "second_go" }, "second_go"],
  ["the mark of a retry", "model-retries", MARKED_RETRY, llm({ state: "throttled" }), "state"],
  ["an error", "tool-failures", FLAG, tool("b", { exception: "no file" }), "exception"],
  ["a nested error", "tool-failures", FLAG, tool("b", { meta: { failed: 1 } }), "meta.failed"],
  ["a success", "tool-failures", FLAG, tool("b", { success: false }), "success"],
  ["a status", "tool-failures", FLAG, tool("b", { outcome: "timeout" }), "outcome"],
  ["a flag of any name", "tool-failures", FLAG, tool("b", { kaput: true }), "kaput"],
  ["a mistyped flag", "tool-failures", FLAG, tool("b", { is_eror: "yes" }), "is_eror"],
  ["an attempt", "model-retries", ATTEMPT, llm({ attempt_no: 2 }), "attempt_no"],
  ["a count of retries", "model-retries", RETRIES, llm({ retry_count: 2 }), "retry_count"],
  ["a parent", "subagents", PARENT, tool("b", { parent_run: "r" }), "parent_run"],
];

describe.each(RENAMED)(
  "a log that has another name for %s",
  (_, question, events, record, name) => {
    test("gives no count of none, however late it shows", async () => {
      const { verdict, warnings } = await ask(question, events, [...padding, record]);
      expect(verdict).toBe("unknown");
      expect(warnings).toEqual([expect.stringContaining(`did you mean "${name}"?`)]);
    });

    test("is answered once that name is ignored", async () => {
      const { verdict } = await ask(question, events, [record], { ignore: [name] });
      expect(verdict).toBe("answered");
    });
  },
);

test.each([
  ["no other record", "files-changed", EDIT, []],
  ["a record without an edit's fields", "files-changed", EDIT, [{ type: "gc", freed: 1 }]],
  ["a record that has only an approval's id", "approvals", APPROVAL, [{ type: "gc", id: "a" }]],
  ["routine records", "compactions", COMPACTION, [{ type: "heartbeat" }, { type: "run_start" }]],
  ["a subtype of another type", "compactions", SUBTYPED, [llm({ subtype: "squeeze" })]],
  ["another rule's error", "model-retries", MARKED_RETRY, [tool("b", { error: "x" })]],
  ["keys that agree", "tool-failures", FLAG, [tool("b", { success: true, fault: null, rc: 0 })]],
  ["other keys", "tool-failures", FLAG, [tool("b", { cached: true, ms: 4, timeout: 30 })]],
  [
    "a flag that is also false",
    "tool-failures",
    FLAG,
    [tool("b", { x: true }), tool("c", { x: false })],
  ],
  ["an error in the arguments", "tool-failures", FLAG, [tool("b", { args: { error: "x" } })]],
  ["first attempts", "model-retries", ATTEMPT, [llm({ attempt_no: 1, max_retries: 3 })]],
  ["the parent of a message", "subagents", PARENT, [tool("b", { parent_id: "a" })]],
])("a count of none stands beside %s", async (_, question, events, records) => {
  expect(await ask(question, events, records)).toMatchObject({
    verdict: "answered",
    answer: { count: 0 },
  });
});

test("a flag that the log is seen to have is taken at its word", async () => {
  const records = [tool("b", { kaput: true }), tool("c", { is_error: true })];
  expect((await ask("tool-failures", FLAG, records)).answer.count).toBe(1);
});

test("a doubt about compactions leaves the calls answered", async () => {
  expect((await ask("compactions", COMPACTION, [{ type: "squeeze" }])).calls).toBe("answered");
});

describe("a record that has an edit's fields and fits half of its rule", () => {
  const events = { edit: { when: { type: "fs", op: "put" }, file: "path" } };
  const records = [llm({ op: "chat" }), { type: "fs", path: "a.js" }];

  test("may be one", async () => {
    const { verdict, warnings } = await ask("files-changed", events, records);
    expect(verdict).toBe("unknown");
    expect(warnings).toEqual([expect.stringContaining('some with no "op" have its fields')]);
  });

  test.each(["(none)", "fs"])("is none once %s is ignored", async (name) => {
    expect((await ask("files-changed", events, records, { ignore: [name] })).answer.count).toBe(0);
  });
});
