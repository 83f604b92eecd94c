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
  const { asked } = await auditMapped({ "log.jsonl": log }, mapping);
  return { ...asked[question], told: JSON.stringify(asked[question]) };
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
const PURPOSE = { modelCall: { ...modelCall, purpose: "for" } };
const THROTTLED = { modelCall: [{ when: { state: "throttled" }, ...failedAttempt }, succeeded] };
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
  ["a compaction", "compactions", COMPACTION, { type: "history_trim" }, "history_trim"],
  ["a subtype", "compactions", SUBTYPED, { type: "system", subtype: "condensed" }, "condensed"],
  ["an approval", "approvals", APPROVAL, { type: "gate", id: "a", answer: "denied" }, "gate"],
  ["a retry", "model-retries", RETRY, { type: "llm_failed" }, "llm_failed"],
  ["the mark of a retry", "model-retries", MARKED_RETRY, llm({ state: "throttled" }), "state"],
  ["an error", "tool-failures", FLAG, tool("b", { exception: "no file" }), "exception"],
  ["a nested error", "tool-failures", FLAG, tool("b", { meta: { failed: 1 } }), "meta"],
  ["a failure, in no English", "tool-failures", FLAG, tool("b", { kaput: true }), "kaput"],
  ["a purpose", "token-usage", PURPOSE, llm({ zweck: "titel" }), "zweck"],
  ["a value", "model-retries", THROTTLED, llm({ state: "busy" }), "busy"],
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
      const { verdict, told } = await ask(question, events, [...padding, record]);
      expect(verdict).toBe("unknown");
      expect(told).toContain(`ignore: [${name}]`);
    });

    test("is answered once that name is ignored", async () => {
      const { verdict } = await ask(question, events, [record], { ignore: [name] });
      expect(verdict).toBe("answered");
    });
  },
);

test.each([
  ["no other record", "files-changed", EDIT, []],
  ["no other key", "tool-failures", FLAG, [tool("b")]],
  ["keys with nothing in them", "tool-failures", FLAG, [tool("b", { errors: [], fault: null })]],
  ["an error in the arguments", "tool-failures", FLAG, [tool("b", { args: { error: "x" } })]],
  ["a subtype of another type", "compactions", SUBTYPED, [llm({ subtype: "condensed" })]],
  ["another rule's key", "model-retries", MARKED_RETRY, [tool("b", { note: "x" })]],
])("a count of none stands beside %s", async (_, question, events, records) => {
  expect(await ask(question, events, records)).toMatchObject({
    verdict: "answered",
    answer: { count: 0 },
  });
});

test("a flag that the log is seen to have is taken at its word", async () => {
  const records = [tool("b", { sandboxed: true }), tool("c", { is_error: true })];
  expect((await ask("tool-failures", FLAG, records)).answer.count).toBe(1);
});

test("but not against a sign of failure beside it", async () => {
  const records = [tool("b", { exit_code: 2 }), tool("c", { is_error: true })];
  expect((await ask("tool-failures", FLAG, records)).verdict).toBe("unknown");
  const tools = { ls: { does: "read", error: "exit_code" } };
  expect((await ask("tool-failures", FLAG, records, { tools })).answer.count).toBe(2);
});

test.each([
  [{ path: "state", values: { error: "error" }, otherwise: "ok" }, "FAILED"],
  [{ path: "state", otherwise: "error", absent: "ok" }, "None"],
])("`otherwise` does not read a word as its opposite: %j", async (status, state) => {
  const events = { toolCall: { ...toolCall, status: { absent: "ok", ...status } } };
  expect((await ask("tool-failures", events, [tool("b", { state })])).verdict).toBe("unknown");
  const other = await ask("tool-failures", events, [tool("b", { state: "odd" })]);
  expect(other.verdict).toBe("answered");
});

describe("a record of a type that no rule names", () => {
  const common = { session: "run" };
  const logOf = (odd) => ({ "a.jsonl": [tool("a", { run: 1 }), tool("b", { run: 2 }), odd] });
  const calls = async (odd, more) => {
    const mapping = { type: "type", common, events: { toolCall }, ...more };
    return (await auditMapped(logOf(odd), mapping)).asked["tool-calls"];
  };

  test("may be any event of its own run", async () => {
    expect((await calls({ type: "click", run: 1 })).runs).toEqual({ answered: 1, total: 2 });
  });

  test("may be one of any run, if it names none", async () => {
    expect((await calls({ type: "click" })).runs).toEqual({ answered: 0, total: 2 });
  });

  test.each([
    ["click", "click"],
    [undefined, "(none)"],
  ])("is none once ignored: %s", async (type, name) => {
    expect(JSON.stringify(await calls({ type, run: 1 }))).toContain(name);
    expect((await calls({ type, run: 1 }, { ignore: [name] })).answer.count).toBe(2);
  });

  test("that is a message is not quoted, and the advice ignores that message alone", async () => {
    const record = { type: "user asked about x", run: 1 };
    const [{ fix }] = (await calls(record)).missing;
    expect(fix).toContain('ignore: ["<the message, or its start and *>"]');
    for (const name of ["user asked*", "(free text)"])
      expect((await calls(record, { ignore: [name] })).answer.count).toBe(2);
  });
});

describe("a token count that the mapping does not read", () => {
  const events = { modelCall: { when: "llm", input: ["in", "usage.in"], output: "out" } };
  const tokens = (usage, more) => ask("token-usage", events, [llm({ usage })], more);

  test("leaves the tokens a lower bound, until it is ignored", async () => {
    const asked = await tokens({ reused: 800 });
    expect(asked).toMatchObject({ verdict: "unknown", atLeast: { input: 20 } });
    expect(asked.told).toContain("ignore: [usage.reused]");
    expect((await tokens({ reused: 800 }, { ignore: ["usage.reused"] })).answer.input).toBe(20);
  });

  test.each([{ total: 11 }, { total: 11, reused: 8 }, { max_tokens: 99 }, { reused: 0 }])(
    "is no doubt in %j",
    async (usage) => expect((await tokens(usage)).answer.input).toBe(20),
  );

  test("is one where it is a total that the parts do not reach", async () => {
    expect((await tokens({ total_tokens: 90 })).verdict).toBe("unknown");
  });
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
    const { verdict, told } = await ask("files-changed", events, records);
    expect(verdict).toBe("unknown");
    expect(told).toContain("ignore: [fs]");
  });

  test("is none once its type is ignored", async () => {
    expect((await ask("files-changed", events, records, { ignore: ["fs"] })).answer.count).toBe(0);
  });
});

test.each([false, 0, [], {}].map((none) => [none]))(
  "%j in an error's place is no error",
  async (none) => {
    const status = { path: "error", otherwise: "error", absent: "ok" };
    const records = [tool("b", { error: none }), tool("c", { error: "no file" })];
    const failures = await ask("tool-failures", { toolCall: { ...toolCall, status } }, records);
    expect(failures.answer.count).toBe(1);
  },
);

test("with no `type`, a value that no rule asks for may be any event until it is ignored", async () => {
  const events = {
    modelCall: { ...modelCall, when: { type: "llm" } },
    toolCall: { ...toolCall, when: { type: "tool" } },
  };
  const calls = (ignore) =>
    ask("tool-calls", events, [{ type: "rpc", fn: "ls" }], { type: undefined, ignore });
  expect(await calls()).toMatchObject({
    verdict: "unknown",
    told: expect.stringContaining("ignore: [rpc]"),
  });
  expect((await calls(["rpc"])).answer.count).toBe(1);
});

describe("a record that has several of a field's paths", () => {
  const events = {
    modelCall: { ...modelCall, input: ["in", "prompt"], cost: ["usd", "billed"] },
    toolCall: {
      ...toolCall,
      status: { path: ["status", "state"], absent: "ok" },
      exitCode: ["code", "rc"],
    },
  };

  test.each([
    [{ prompt: 10 }, { answer: { input: 20 } }],
    [{ in: 0, prompt: 7 }, { answer: { input: 17 } }],
    [{ prompt: 7 }, { verdict: "unknown", atLeast: { input: 17 } }],
  ])("must give one count: %j", async (more, result) => {
    expect(await ask("token-usage", events, [llm(more)])).toMatchObject(result);
  });

  test("must give one cost", async () => {
    const asked = await ask("cost", events, [llm({ usd: 2, billed: 1 })]);
    expect(asked.atLeast.usd).toBe(1);
  });

  test.each([
    [{ status: "ok", state: "ok" }, "answered"],
    [{ status: "error", state: "ok" }, "answered"],
    [{ status: "ok", state: "error" }, "unknown"],
    [{ code: 0, rc: 2 }, "unknown"],
  ])("has no healthy outcome beside a failed one: %j", async (more, verdict) => {
    expect((await ask("tool-failures", events, [tool("b", more)])).verdict).toBe(verdict);
  });
});
