import { describe, expect, test } from "vitest";
import {
  blank,
  CHILD,
  changed,
  drop,
  EDIT,
  FAILURE,
  FULL,
  gateFrom,
  MAPPING,
  READS,
  renameTo,
  SHELL,
  session,
} from "./support.ts";

const ofFull = await gateFrom(FULL, { mapping: MAPPING });
const mapped = (records, options) =>
  records ? gateFrom(records, { mapping: MAPPING, ...options }) : ofFull;
const retyped = (from, to) => FULL.map((one) => (one.event === from ? { ...one, event: to } : one));
const without = (event) => FULL.filter((one) => one.event !== event);
const cutTo = (length, mark = "") =>
  changed(FULL, "output", (holder) => {
    if (holder.output.length > length) holder.output = holder.output.slice(0, length) + mark;
  });
const thinned = (path) => {
  let seen = 0;
  return changed(FULL, path, (holder, key) => seen++ % 2 && drop(holder, key));
};

describe("a change that loses an answer fails", () => {
  test.each([
    [
      "a renamed error flag",
      changed(FULL, "is_error", renameTo("broke")),
      "is_error",
      "tool-failures",
      "broke",
    ],
    [
      "an error flag moved",
      changed(FULL, "is_error", (one, key) =>
        drop(Object.assign(one, { meta: { is_error: true } }), key),
      ),
      "is_error",
      "tool-failures",
      "meta.is_error",
    ],
    [
      "an error flag gone beside a sign of failure",
      changed(FULL, "is_error", drop),
      "is_error",
      "tool-failures",
    ],
    [
      "a renamed parent",
      changed(FULL, "parent_id", renameTo("started_by")),
      "parent_id",
      "subagents",
      "started_by",
    ],
    ["a blanked result", changed(FULL, "output", blank), "output", "repeat-results"],
    [
      "a renamed object",
      changed(FULL, "usage", renameTo("tokens")),
      "usage",
      "token-usage",
      "tokens",
    ],
    ["a dropped amount", changed(FULL, "usage.cached", drop), "usage.cached", "cache-hit-rate"],
    ["a dropped exit code", changed(FULL, "exit_code", drop), "exit_code", "command-exits"],
    ["a field gone from some records", thinned("usage.in"), "usage.in", "token-usage"],
    ["an id gone from some records", thinned("call"), "call", "repeat-results"],
    ["renamed results", retyped("result", "outcome"), "event", "tool-failures", "outcome"],
    ["renamed model calls", retyped("model", "llm"), "event", "token-usage", "llm"],
    ["renamed turn endings", retyped("end", "finish"), "event", "turn-endings", "finish"],
    ["results no longer written", without("result"), "event", "tool-failures"],
    ["model calls no longer written", without("model"), "event", "token-usage"],
    [
      "a renamed type field",
      changed(FULL, "event", renameTo("kind")),
      "event",
      "tool-calls",
      "kind",
    ],
    ["a silent length limit", cutTo(100), "output", "repeat-results"],
    ["a marked length limit", cutTo(75, "… [truncated]"), "output", "repeat-results"],
    [
      "a renamed path argument",
      changed(FULL, "args.path", renameTo("file")),
      "args",
      "files-changed",
    ],
  ])("%s", async (_, records, field, question, renamedTo = undefined) => {
    const { passed, failures } = await (await mapped()).check(records);
    expect(passed).toBe(false);
    const named = failures.find(
      ({ fields, questions }) => fields.includes(field) && questions.includes(question),
    );
    expect(named?.at.file, JSON.stringify(failures)).toMatch(/mapping\.yaml$/);
    expect(named.renamedTo).toBe(renamedTo);
  });

  test("an error flag renamed since a baseline that had no failure", async () => {
    const calm = session(READS.map((step) => ({ ...step, is_error: false })));
    const { failures } = await (await mapped(calm)).check(
      changed(calm, "is_error", renameTo("failed")),
    );
    expect(failures[0]).toMatchObject({ fields: ["is_error"], renamedTo: "failed" });
  });

  test("a key that was always written, if only as null, and has gone", async () => {
    const withKey = (steps) =>
      session(steps.map((step) => ({ is_error: null, ...step, level: "info" })));
    const { check } = await mapped(withKey([...READS, FAILURE]));
    expect((await check(withKey(READS))).failures).toEqual([]);
    expect((await check(session(READS))).failures).toMatchObject([{ fields: ["is_error"] }]);
  });

  test("a renamed value of a second field that tells events apart", async () => {
    const mapping = MAPPING.replace("when: call", "when: { event: tool, phase: begin }").replace(
      "when: result",
      "when: { event: tool, phase: finish }",
    );
    const phased = (last) =>
      session(READS).map((one) =>
        one.call ? { ...one, event: "tool", phase: one.tool ? "begin" : last } : one,
      );
    const { failures } = await (await gateFrom(phased("finish"), { mapping })).check(
      phased("done"),
    );
    expect(failures[0]).toMatchObject({ fields: ["phase"], renamedTo: "tool done" });
  });

  test("a question that was unknown already, and loses more", async () => {
    const { check } = await mapped(changed(FULL, "usage.in", drop), { only: ["token-usage"] });
    const { questions } = await check(changed(FULL, "usage", drop));
    expect(questions).toMatchObject([{ was: "unknown", status: "failed" }]);
  });
});

describe("what the log cannot prove to be the run's own doing fails", () => {
  const withChild = (...steps) => [...session(steps), ...CHILD];
  const cut = { ...READS[0], output: `${"x".repeat(5000)}… [truncated]` };
  test.each([
    ["a flag that is never written", withChild(...READS), "tool-failures"],
    ["a parent that is never written", session([...READS, FAILURE]), "subagents"],
    ["no record of a call", FULL.filter(({ call }) => !call), "tool-calls"],
    [
      "no record of a call, and no end",
      session([...READS, FAILURE])
        .slice(0, -1)
        .filter(({ call }) => !call),
      "tool-calls",
    ],
    [
      "a usage of zeros",
      FULL.with(1, { ...FULL[1], usage: { in: 0, out: 0, cached: 0 } }),
      "token-usage",
    ],
    ["the results of failed calls left out", FULL.filter((one) => !one.is_error), "tool-failures"],
    [
      "a model with no price",
      changed(FULL, "served_by", (one) => Object.assign(one, { served_by: "own" })),
      "cost",
    ],
    ["a result cut by a writer that cut none", withChild(FAILURE, cut, cut), "repeat-results"],
  ])("%s", async (_, records, question) => {
    const { failures } = await ofFull.check(records);
    expect(failures.flatMap(({ questions }) => questions)).toContain(question);
  });

  test("a cut passes if the baseline's writer cut long results too", async () => {
    const { check } = await mapped(withChild(FAILURE, ...READS, { ...cut, args: { path: "e" } }));
    expect((await check(withChild(FAILURE, cut, cut))).failures).toEqual([]);
  });

  test("a run with no failure passes if every result says so", async () => {
    const flagged = (steps) => session(steps.map((step) => ({ is_error: false, ...step })));
    const { check } = await mapped(flagged([...READS, FAILURE]));
    expect((await check(flagged(READS))).failures).toEqual([]);
  });

  test("a result that is missing from a completed turn is no kill", async () => {
    const records = session([...READS, FAILURE].map((step) => ({ is_error: false, ...step })));
    const { failures } = await (await mapped(records)).check(
      records.filter((one) => !one.is_error),
    );
    expect(failures.flatMap(({ questions }) => questions)).toContain("tool-failures");
  });
});

describe("another run of the same scheme passes", () => {
  test.each([
    ["with no edit and no command", [...session([FAILURE]), ...CHILD]],
    ["killed during a call", FULL.slice(0, 6)],
    ["with edits only through the shell", [...session([SHELL, FAILURE, ...READS]), ...CHILD]],
    ["with a field added", FULL.map((one) => ({ ...one, cached: false, region: "north" }))],
    ["with an unread field renamed", changed(FULL, "host", renameTo("machine"))],
    ["with other arguments", changed(FULL, "args.run", renameTo("command"))],
  ])("%s", async (_, records) => {
    expect((await (await mapped()).check(records)).failures).toEqual([]);
  });

  test("a field that another stands in for is named in a note", async () => {
    const { passed, notes } = await (await mapped()).check(changed(FULL, "served_by", drop));
    expect(passed).toBe(true);
    expect(notes[0].message).toMatch(
      /^served_by has gone from "model" records; other fields still supply model-name/,
    );
  });

  test("a new kind of event, once the mapping ignores it", async () => {
    const records = [...FULL, { event: "heartbeat", session: "root", at: 1_800_000_099_000 }];
    const mapping = MAPPING.replace("ignore: [", "ignore: [heartbeat, ");
    expect((await ofFull.check(records)).passed).toBe(false);
    expect((await ofFull.check(records, {}, { mapping })).failures).toEqual([]);
  });

  test("a rename that the mapping follows", async () => {
    const { check } = await mapped();
    const records = changed(retyped("result", "outcome"), "usage.in", renameTo("prompt"));
    const both = MAPPING.replace("when: result", "when: outcome").replace(
      "usage.in",
      "usage.prompt",
    );
    expect((await check(records, {}, { mapping: both })).failures).toEqual([]);
    const flag = { mapping: MAPPING.replace("is_error", "failed") };
    expect((await check(changed(FULL, "is_error", renameTo("failed")), {}, flag)).failures).toEqual(
      [],
    );
  });

  test("a killed run's notes name its accident, and claim no gain", async () => {
    const { notes } = await ofFull.check(session([SHELL]).slice(0, 3));
    expect(notes.map(({ rule }) => rule)).toContain("accident");
    expect(notes.map(({ message }) => message).join()).not.toMatch(/now answered|no command/);
  });

  test("a gain comes with a hint to update", async () => {
    const { passed, notes } = await (await mapped(changed(FULL, "usage.cached", drop))).check(FULL);
    expect(passed).toBe(true);
    expect(notes).toMatchObject([
      { rule: "gain", evidence: ["cache-tokens"], fix: expect.stringContaining("--update") },
    ]);
  });

  test("questions that the baseline never asked fail nothing, even in a required group or a score", async () => {
    const { check } = await mapped(FULL, { only: ["tool-calls"] });
    const policy = { require: ["core"], minScore: { content: 100 } };
    expect((await check(changed(FULL, "output", drop), policy, { only: [] })).failures).toEqual([]);
  });
});

test("the baseline holds no content, ids, counts or keys that are data", async () => {
  const keyed = (name) =>
    [
      ...session([
        ...READS,
        FAILURE,
        SHELL,
        { ...EDIT, args: { path: "a.js", [`${name}_option`]: 1 } },
      ]),
      ...CHILD,
    ].map((one) => ({
      ...one,
      files: { [name]: 1 },
      [`src/${name}.ts`]: 1,
      [`${name}.md`]: 1,
      [`${name}_17`]: 1,
    }));
  const [first, second] = [await mapped(keyed("secret")), await mapped(keyed("other"))];
  expect(first.text).toBe(second.text);
  expect(first.text.replace('"version": 2', "")).not.toMatch(/\d|secret|lorem|root/);
  expect((await first.check(keyed("other"))).findings).toEqual([]);
});

describe("requirements and waivers", () => {
  const renamed = changed(FULL, "is_error", renameTo("failed"));
  const reason = "The logger is being rewritten.";

  test("an accident fails a required question", async () => {
    const { failures } = await (await mapped()).check(FULL.slice(0, 6), {
      require: ["tool-failures"],
    });
    expect(failures).toMatchObject([{ rule: "required", questions: ["tool-failures"] }]);
  });

  test("a dimension can have a minimum score", async () => {
    const { failures } = await (await mapped()).check(FULL, {
      minScore: { usage: 100, identity: 1 },
    });
    expect(failures).toMatchObject([
      { rule: "score-too-low", message: expect.stringMatching(/^usage/) },
    ]);
  });

  test("a waived loss stays visible", async () => {
    const { passed, waived } = await (await mapped()).check(renamed, {
      waivers: [{ field: "is_error", reason }],
    });
    expect(passed).toBe(true);
    expect(waived).toMatchObject([{ fields: ["is_error"], waiver: { reason } }]);
  });

  test("a waiver of one question leaves the others failing", async () => {
    const waivers = [{ question: "repeated-calls", reason }];
    const { failures, waived } = await (await mapped()).check(changed(FULL, "tool", drop), {
      waivers,
    });
    expect(waived[0].questions).toEqual(["repeated-calls"]);
    expect(failures[0].questions).toContain("tool-calls");
    expect(failures[0].questions).not.toContain("repeated-calls");
  });

  test("an expired waiver waives nothing, and it is reported, as a stale one is", async () => {
    const waivers = [
      { evidence: "tool-status", reason, expires: "2020-01-31" },
      { question: "cost", reason },
    ];
    const { passed, notes } = await (await mapped()).check(renamed, { waivers });
    expect(passed).toBe(false);
    expect(notes.filter(({ rule }) => rule === "waiver").map(({ message }) => message)).toEqual([
      "the waiver of tool-status expired on 2020-01-31",
      "the waiver of cost is stale: nothing fails without it",
    ]);
  });
});

test("arguments that are all an empty object fail, though one call may have none", async () => {
  const mapping = MAPPING.replace(/^tools:.*/ms, "");
  const { check } = await gateFrom(session(READS), { mapping });
  const bare = READS.map((step) => ({ ...step, args: {} }));
  const { failures } = await check(session(bare));
  expect(failures).toMatchObject([{ fields: ["args"] }]);
  expect(failures[0].questions).toContain("repeated-calls");
  expect((await check(session(bare.slice(0, 1)))).passed).toBe(true);
});

test("output counts that have become zero fail", async () => {
  const { failures } = await ofFull.check(
    changed(FULL, "usage.out", (usage, key) => Reflect.set(usage, key, 0)),
  );
  expect(failures).toMatchObject([{ evidence: ["output-tokens"] }]);
  expect(failures[0].message).toContain("a usage of zero is not a measurement");
});

test("a renamed token count is one failure, which does not advise to ignore the new name", async () => {
  const { failures } = await ofFull.check(changed(FULL, "usage.in", renameTo("input_tokens")));
  expect(failures).toMatchObject([{ renamedTo: "usage.input_tokens" }]);
  expect(failures[0].fix).not.toContain("ignore");
});
