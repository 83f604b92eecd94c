import { describe, expect, it } from "vitest";
import { HABITS } from "./habits.ts";
import { SECRET, STYLES, TRUTH } from "./styles.ts";
import { auditMapped, draftOf } from "./support.ts";

describe.each(Object.entries(STYLES))("the draft for %s", (name, log) => {
  it("gives true answers unedited", async () => {
    const draft = await draftOf({ [name]: log });
    const { asked, warnings } = await auditMapped({ [name]: log }, draft);
    for (const [id, answer] of Object.entries(TRUTH)) {
      expect(asked[id], `${id} through\n${draft}`).toMatchObject({ verdict: "answered", answer });
    }
    expect(asked.subagents.verdict).toBe("unknown");
    expect(asked["after-last-edit"].verdict).toBe("unknown");
    expect(warnings).toEqual([]);
    expect(draft).not.toContain(SECRET);
  });
});

it.each(Object.entries(HABITS))("is not misled by %s", async (_, { log, answers, unknown }) => {
  const draft = await draftOf({ "log.jsonl": log });
  const { asked, warnings } = await auditMapped({ "log.jsonl": log }, draft);
  for (const [id, answer] of Object.entries(answers ?? {})) {
    expect(asked[id], `${id} through\n${draft}`).toMatchObject({ verdict: "answered", answer });
  }
  for (const id of unknown ?? []) expect(asked[id].verdict, id).toBe("unknown");
  expect(warnings).toEqual([]);
});

it("takes no result in a user's message for a prompt", async () => {
  const log = [
    { role: "user", content: "fix it" },
    { role: "assistant", content: [{ type: "tool_use", id: "a", name: "ls", input: {} }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: "x" }] },
  ];
  const { asked } = await auditMapped({ "log.jsonl": log }, await draftOf({ "log.jsonl": log }));
  expect(asked["outcome-was-right"].atLeast.prompts).toBe(1);
});

describe("whether input includes the cache", () => {
  const tokens = async (usage) => {
    const files = { "log.jsonl": [{ type: "llm_call", output_tokens: 5, ...usage }] };
    return (await auditMapped(files, await draftOf(files))).asked["token-usage"];
  };

  it("is left open when the figures fit both", async () => {
    const result = await tokens({ input_tokens: 100, cached_tokens: 60 });
    expect(result).toMatchObject({ verdict: "unknown", atLeast: { input: 100 } });
  });

  it.each([
    [{ input_tokens: 10, cached_tokens: 60 }, 70],
    [{ input_tokens: 100, cached_tokens: 60, total_tokens: 105 }, 100],
    [{ input_tokens: 100, cached_tokens: 60, total_tokens: 165 }, 160],
    [
      { usage: { input_tokens: 100, cache_read_input_tokens: 60, cache_creation_input_tokens: 1 } },
      161,
    ],
  ])("is proved by %o", async (usage, input) => {
    expect((await tokens(usage)).answer.input).toBe(input);
  });
});

it("pairs no ids that only share a name", async () => {
  const log = STYLES["camel-case.jsonl"].map(({ callId, ...rest }, id) => ({ ...rest, id }));
  const files = { "log.jsonl": log };
  const { asked } = await auditMapped(files, await draftOf(files));
  expect(asked["tool-calls"].answer.count).toBe(5);
  expect(asked["repeat-results"].verdict).toBe("unknown");
});

it("drafts nothing for a log that is no agent's", async () => {
  expect(await draftOf({ "log.jsonl": [{ level: "info", msg: "listening" }] })).toBeUndefined();
});

describe("a log of whole calls", () => {
  const call = (more) => ({ type: "tool_call", tool: "find", args: {}, result: "x", ...more });
  const ask = async (...log) => {
    const files = { "log.jsonl": log };
    return (await auditMapped(files, await draftOf(files))).asked;
  };

  it("takes no item of a result for a call", async () => {
    const asked = await ask(call({ result: [{ name: "a" }, { name: "b" }] }));
    expect(asked["tool-calls"].answer.count).toBe(1);
    expect(asked["unfinished-calls"].answer.count).toBe(0);
  });

  it.each([
    [{ error: "None" }, { error: "no such file" }],
    [{ exit_code: 0 }, { exit_code: 2 }],
  ])("tells %o from a failure", async (good, bad) => {
    expect((await ask(call(good), call(bad)))["tool-failures"].answer.count).toBe(1);
  });

  it("leaves open whether a record of a failure is a further call", async () => {
    const asked = await ask(call(), { type: "tool_error", tool: "find", error: "no" });
    expect(asked["tool-calls"]).toMatchObject({ verdict: "unknown", atLeast: { count: 1 } });
  });

  it("adds up no running total", async () => {
    const usage = (total) => ({ type: "llm_call", total_input_tokens: total, output_tokens: 1 });
    expect((await ask(call(), usage(10), usage(30)))["token-usage"].verdict).toBe("unknown");
  });
});

it("guesses a session and a model that a table has under the team's own names", async () => {
  const rows = ["T-1", "T-2"].flatMap((ticket, index) => [
    `${ticket},acme,llm,gpt-4o,,${900 + index},40`,
    `${ticket},acme,tool,refund,ok,,`,
    `${ticket},acme,llm,gpt-4o,,${990 + index},25`,
  ]);
  const log = {
    "steps.csv": `ticket_id,org_id,kind,name,status,tokens_in,tokens_out\n${rows.join("\n")}\n`,
  };
  const draft = await draftOf(log);
  expect(draft).toContain("#   session: ticket_id  # ");
  const finished = draft.replace(/# (?=common:| {2}session:|model: name)/g, "");
  const { log: read, asked } = await auditMapped(log, finished);
  expect(read.runs).toBe(2);
  expect(asked["model-calls"].answer.byModel).toEqual({ "gpt-4o": 4 });
});
