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
  [
    "an edit with no when",
    "files-changed",
    { edit: { file: "to" } },
    llm({ edited: "a" }),
    "edited",
  ],
  ["a compaction", "compactions", COMPACTION, { type: "summarized" }, "summarized"],
  ["a subtype", "compactions", SUBTYPED, { type: "system", subtype: "condensed" }, "condensed"],
  ["an approval", "approvals", APPROVAL, { type: "gate", id: "a", answer: "denied" }, "gate"],
  ["a retry", "model-retries", RETRY, { type: "llm_failed" }, "llm_failed"],
  ["the mark of a retry", "model-retries", MARKED_RETRY, llm({ state: "throttled" }), "state"],
  ["an error", "tool-failures", FLAG, tool("b", { exception: "no file" }), "exception"],
  ["a nested error", "tool-failures", FLAG, tool("b", { meta: { failed: 1 } }), "meta.failed"],
  ["a success", "tool-failures", FLAG, tool("b", { success: false }), "success"],
  ["a status", "tool-failures", FLAG, tool("b", { outcome: "timeout" }), "outcome"],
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
  [
    "any other unlisted type",
    "compactions",
    COMPACTION,
    [{ type: "session_end" }, { type: "done" }],
  ],
  ["a file that is read", "files-changed", EDIT, [{ type: "file_read", path: "a.js" }]],
  ["something else that is saved", "files-changed", EDIT, [{ type: "checkpoint_saved" }]],
  [
    "a size like an HTTP status",
    "tool-failures",
    FLAG,
    [tool("b", { result_bytes: 512, status: { ms: 431 } })],
  ],
  [
    "settings",
    "tool-failures",
    FLAG,
    [tool("b", { retry_on_error: true, env: { fail_fast: true, error: "x" } })],
  ],
  ["a flag that only some calls have", "tool-failures", FLAG, [tool("b", { sandboxed: true })]],
  ["an empty list of errors", "tool-failures", FLAG, [tool("b", { errors: [], error_code: "OK" })]],
  ["a mistyped flag that is never set", "tool-failures", FLAG, [tool("b", { is_eror: false })]],
  ["a subtype of another type", "compactions", SUBTYPED, [llm({ subtype: "condensed" })]],
  ["another rule's error", "model-retries", MARKED_RETRY, [tool("b", { error: "x" })]],
  ["keys that agree", "tool-failures", FLAG, [tool("b", { success: true, fault: null, rc: 0 })]],
  ["other keys", "tool-failures", FLAG, [tool("b", { cached: true, ms: 4, timeout: 30 })]],
  ["an error in the arguments", "tool-failures", FLAG, [tool("b", { args: { error: "x" } })]],
  ["first attempts", "model-retries", ATTEMPT, [llm({ attempt_no: 1, max_retries: 3 })]],
  ["the parent of a message", "subagents", PARENT, [tool("b", { parent_id: "a", parent: "m" })]],
])("a count of none stands beside %s", async (_, question, events, records) => {
  expect(await ask(question, events, records)).toMatchObject({
    verdict: "answered",
    answer: { count: 0 },
  });
});

test("a flag that the log is seen to have is taken at its word", async () => {
  const records = [tool("b", { exception: "x" }), tool("c", { is_error: true })];
  expect((await ask("tool-failures", FLAG, records)).answer.count).toBe(1);
});

test("a doubt about compactions leaves the calls answered", async () => {
  expect((await ask("compactions", COMPACTION, [{ type: "summarized" }])).calls).toBe("answered");
});

describe.each([
  ["another name", { exception: "no file" }],
  ["a slip", { is_eror: true }],
])("a status that is in doubt through %s", (_, sign) => {
  const result = { when: "result", id: "id", status: unlessFlagged };
  const halves = { toolCall: { ...toolCall, result: undefined }, toolResult: result };

  test.each([
    ["in the call", FLAG, [tool("b", sign)]],
    ["in its result", halves, [{ type: "result", id: "a", ...sign }]],
  ])("%s leaves the rest of the call known", async (_, events, records) => {
    expect((await ask("tool-failures", events, records)).verdict).toBe("unknown");
    for (const question of ["tool-calls", "repeated-calls", "unfinished-calls"]) {
      expect((await ask(question, events, records)).verdict).toBe("answered");
    }
  });
});

test("cached tokens under another name leave the model calls counted", async () => {
  const events = {
    modelCall: { ...modelCall, model: { value: "m" }, cacheRead: { path: "reused", absent: 0 } },
  };
  const records = [llm({ cached_tokens: 8 })];
  expect((await ask("token-usage", events, records)).verdict).toBe("unknown");
  expect((await ask("model-calls", events, records)).answer.count).toBe(2);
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
