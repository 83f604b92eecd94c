import { describe, expect, test } from "vitest";
import { checkFormat } from "../../src/conformance/check-format.ts";
import { atif } from "../../src/formats/atif/index.ts";
import { auditFiles } from "../support/audit.ts";
import { folderWith } from "../support/files.ts";

const user = (message = "go") => ({ source: "user", message });
const agent = (more = {}) => ({
  ...{ source: "agent", message: "ok" },
  ...{ metrics: { prompt_tokens: 100, completion_tokens: 10, cached_tokens: 0 }, ...more },
});
const calling = (id, result = { source_call_id: id, content: "x" }) =>
  agent({
    tool_calls: [{ tool_call_id: id, function_name: "look", arguments: {} }],
    observation: { results: [result] },
  });
const spawning = (reference) =>
  calling("spawn", { source_call_id: "spawn", content: "x", subagent_trajectory_ref: [reference] });
const copied = (step) => ({ ...step, is_copied_context: true });
const total = (input, output) => ({
  final_metrics: { total_prompt_tokens: input, total_completion_tokens: output },
});

const trajectory = (steps, more = {}) => ({
  ...{ schema_version: "ATIF-v1.7", session_id: "run", agent: { name: "a", model_name: "m" } },
  ...{ steps: steps.map((step, index) => ({ step_id: index + 1, ...step })), ...more },
});

async function ask(...documents) {
  const files = documents.map((document, index) => [
    `${index}.json`,
    JSON.stringify(document, null, 2),
  ]);
  return (await auditFiles(Object.fromEntries(files))).asked;
}

describe("calls", () => {
  test("repeats are answered, and failures are only prose", async () => {
    const asked = await ask(trajectory([user(), calling("a"), calling("b"), agent()]));
    expect(asked["repeated-calls"].answer.count).toBe(1);
    expect(asked["repeat-results"].answer.count).toBe(0);
    expect(asked["tool-failures"].missing[0].reason).toBe("never-recorded");
  });

  test("a result that names no call is not paired by position", async () => {
    const unnamed = (id) => calling(id, { content: "x" });
    const asked = await ask(trajectory([user(), unnamed("a"), unnamed("b")]));
    expect(asked["tool-calls"].answer.count).toBe(2);
    expect(asked["repeat-results"].verdict).toBe("unknown");
  });

  test("results without tool_calls leave the calls unknown, but not the tokens", async () => {
    const asked = await ask(
      trajectory([user(), agent({ observation: { results: [{ content: "x" }] } })]),
    );
    expect(asked["tool-calls"].verdict).toBe("unknown");
    expect(asked["token-usage"].answer.input).toBe(100);
  });

  test("a gap in the steps is a loss", async () => {
    const asked = await ask(trajectory([user(), agent({ step_id: 3 })]));
    expect(asked["capture-complete"].answer.incomplete).toBe(1);
  });
});

describe("usage", () => {
  test("more cached tokens than input is a contradiction", async () => {
    const metrics = { prompt_tokens: 25, completion_tokens: 1, cached_tokens: 75 };
    const asked = await ask(trajectory([user(), agent({ metrics })]));
    expect(asked["token-usage"].missing[0].reason).toBe("unusable");
  });

  test("a total above the steps answers, and shows a loss", async () => {
    const asked = await ask(trajectory([user(), agent()], total(150, 20)));
    expect(asked["token-usage"].answer).toMatchObject({ input: 150, output: 20 });
    expect(asked["capture-complete"].answer.incomplete).toBe(1);
  });

  test("a step may stand for several model calls, or for none", async () => {
    const steps = [
      user(),
      agent({ llm_call_count: 3 }),
      agent({ llm_call_count: 0, metrics: null }),
    ];
    const asked = await ask(trajectory(steps));
    expect(asked["model-calls"].answer.count).toBe(3);
    expect(asked["token-usage"].answer.input).toBe(100);
    expect(asked["costliest-step"].verdict).toBe("unknown");
  });

  test("a compaction with no metrics leaves a lower bound", async () => {
    const extra = { context_management: { type: "compaction", boundary: "replace" } };
    const asked = await ask(
      trajectory([user(), agent(), { source: "system", message: "s", extra }, agent()]),
    );
    expect(asked.compactions.answer.count).toBe(1);
    expect(asked["token-usage"].atLeast.input).toBe(200);
  });
});

describe("several documents", () => {
  const parent = trajectory(
    [user(), spawning({ trajectory_path: "1.json" }), agent()],
    total(300, 30),
  );

  test("a total that holds the child, and the child's copied steps, count once", async () => {
    const asked = await ask(parent, trajectory([copied(user()), copied(calling("a")), agent()]));
    expect(asked["token-usage"].answer.input).toBe(300);
    expect(asked["subagent-usage"].answer.input).toBe(100);
    expect(asked["tool-calls"].answer.count).toBe(1);
    expect(asked["spawned-by"].verdict).toBe("answered");
  });

  test("an absent child leaves a lower bound", async () => {
    expect((await ask(parent))["token-usage"]).toMatchObject({
      verdict: "unknown",
      atLeast: { input: 200 },
    });
  });

  test("an embedded child is found by its id", async () => {
    const child = trajectory([user("look"), agent()], { trajectory_id: "c" });
    const root = trajectory([user(), spawning({ trajectory_id: "c" })], {
      subagent_trajectories: [child],
    });
    expect((await ask(root)).subagents.answer.count).toBe(1);
  });

  test("an embedded child's id is unique only within its parent", async () => {
    const parentOf = (children, more) =>
      trajectory(
        [
          user(),
          ...children.map(({ trajectory_id: id }) =>
            calling(id, { source_call_id: id, subagent_trajectory_ref: [{ trajectory_id: id }] }),
          ),
        ],
        { subagent_trajectories: children, ...more },
      );
    const worker = trajectory([user(), agent()], { trajectory_id: "worker" });
    const leads = ["a", "b"].map((trajectory_id) => parentOf([worker], { trajectory_id }));
    const asked = await ask(parentOf(leads));
    expect(asked["spawned-by"].answer.count).toBe(4);
    expect(asked["token-usage"].answer.input).toBe(600);
  });

  test("a continuation is the same session, and neither part is whole alone", async () => {
    const first = trajectory([user(), calling("a")], { continued_trajectory_ref: "1.json" });
    const second = trajectory([copied(user()), copied(calling("a")), calling("b")], {
      session_id: "next",
      ...total(200, 20),
    });
    const asked = await ask(first, second);
    expect(asked["token-usage"]).toMatchObject({ runs: { total: 1 }, answer: { input: 200 } });
    expect(asked["repeated-calls"].answer.count).toBe(1);
    for (const part of [first, second])
      expect((await ask(part))["tool-calls"].verdict).toBe("unknown");
  });

  describe("a summariser", () => {
    const results = [{ subagent_trajectory_ref: [{ trajectory_path: "1.json" }] }];
    const extra = { context_management: { type: "compaction" } };
    const compaction = { source: "system", message: "so far", extra, observation: { results } };
    const main = (input) =>
      trajectory([user(), agent(), compaction, agent()], {
        agent: { name: "terminus-2", model_name: "m" },
        ...total(input, 30),
      });
    const summariser = trajectory([user("sum up"), agent()], {
      session_id: "summary",
      agent: { name: "terminus-2-summarization-summary" },
      ...total(100, 10),
    });

    test("is a side call and no subagent", async () => {
      const asked = await ask(main(300), summariser);
      expect(asked.subagents.answer.count).toBe(0);
      expect(asked["model-calls"].answer).toMatchObject({ count: 2, sideCalls: { compaction: 1 } });
      expect(asked["token-usage"].answer.input).toBe(300);
      expect((await ask(main(400), summariser))["token-usage"].verdict).toBe("unknown");
    });

    test("that is absent leaves the tokens a lower bound, and alone is no whole run", async () => {
      const asked = await ask(main(300));
      expect(asked.subagents.answer.count).toBe(0);
      expect(asked["token-usage"]).toMatchObject({ verdict: "unknown", atLeast: { input: 200 } });
      expect((await ask(summariser))["token-usage"].verdict).toBe("unknown");
    });
  });

  test("an earlier draft counts once, and another run with the same id counts too", async () => {
    const steps = [user(), calling("a"), calling("b")];
    const other = trajectory([user("other"), calling("a")]);
    const asked = await ask(trajectory(steps.slice(0, 2)), trajectory(steps), other);
    expect(asked["tool-calls"]).toMatchObject({ runs: { total: 2 }, answer: { count: 3 } });
  });
});

describe("usage and content", () => {
  const using = (prompt_tokens, completion_tokens, cached_tokens = 0) => ({
    metrics: { prompt_tokens, completion_tokens, cached_tokens },
  });

  test("input already holds the cache", async () => {
    const asked = await ask(trajectory([user(), agent(using(1000, 5, 900))]));
    expect(asked["token-usage"].answer).toMatchObject({ input: 1000, cacheRead: 900 });
  });

  test.each([
    [50, { ratio: 0.25 }],
    [80, undefined],
  ])("a step with no cache count, under a total of %i, gives the rate %j", async (cached, rate) => {
    const steps = [user(), agent(using(100, 5, null)), agent(using(100, 5, 50))];
    const final_metrics = { total_prompt_tokens: 200, total_cached_tokens: cached };
    const asked = await ask(trajectory(steps, { final_metrics }));
    expect(asked["cache-hit-rate"].answer).toEqual(rate);
  });

  test("a step's zeros are no measurement, and no drop in the context", async () => {
    const asked = await ask(trajectory([user(), agent(), agent(using(0, 0)), agent()]));
    expect(asked["token-usage"]).toMatchObject({ verdict: "unknown", atLeast: { input: 200 } });
    expect(asked["context-growth"].verdict).toBe("unknown");
  });

  test("a compaction's own metrics are in the total", async () => {
    const extra = { context_management: { type: "compaction" } };
    const compaction = { source: "system", message: "so far", extra, ...using(50, 5) };
    const asked = await ask(trajectory([user(), agent(), compaction, agent()]));
    expect(asked["token-usage"].answer).toMatchObject({ input: 250, output: 25 });
  });

  test("an emptied result is not a result", async () => {
    const emptied = (id) => calling(id, { source_call_id: id, content: "" });
    const asked = await ask(trajectory([user(), emptied("a"), emptied("b"), agent()]));
    expect(asked["repeat-results"].verdict).toBe("unknown");
  });

  test("call ids that are integers above 2^53 stay distinct", async () => {
    const ids = ["ID2", "ID3"];
    const step = agent({
      tool_calls: ids.map((id) => ({ tool_call_id: id, function_name: "look" })),
      observation: { results: ids.map((id) => ({ source_call_id: id, content: "x" })) },
    });
    const steps = [user(), step];
    const text = JSON.stringify(trajectory(steps)).replace(/"ID(\d)"/g, "900719925474099$1");
    const { asked } = await auditFiles({ "big.json": text });
    expect(asked["tool-results"].answer.count).toBe(2);
  });
});

describe("before v1.7", () => {
  const early = (steps, name) =>
    trajectory(steps, { schema_version: "ATIF-v1.6", agent: { name, model_name: "m" } });

  test("no field would show a compaction", async () => {
    const asked = await ask(early([user(), agent()], "a"));
    expect(asked.compactions.missing).toMatchObject([{ reason: "never-recorded" }]);
  });

  test("Terminus shows one by naming its summariser", async () => {
    const results = [{ subagent_trajectory_ref: [{ trajectory_path: "1.json" }] }];
    const handoff = { source: "system", message: "summarised", observation: { results } };
    const steps = [user(), agent(), handoff, user("the summary"), agent()];
    const summariser = { ...early([user(), agent()], "terminus-2-summary"), session_id: "s" };
    const asked = await ask(early(steps, "terminus-2"), summariser);
    expect(asked.compactions.answer.count).toBe(1);
    expect(asked["token-usage"].answer.input).toBe(300);
    expect(asked["outcome-was-right"].atLeast.prompts).toBe(1);
  });
});

describe("producers", () => {
  const by = (name, ...steps) => ask(trajectory([user(), ...steps], { agent: { name } }));
  const using = (more) =>
    agent({ metrics: { prompt_tokens: 100, completion_tokens: 10, cached_tokens: 90, ...more } });

  test("only a known one vouches that nothing was called or compacted", async () => {
    for (const id of ["tool-calls", "compactions", "subagents"]) {
      expect((await by("terminus-2", agent()))[id].answer.count).toBe(0);
      expect((await by("stranger", agent()))[id].verdict).toBe("unknown");
    }
  });

  test("a step with no metrics may be the rest of a response", async () => {
    const asked = await by("codex", agent(), { ...calling("a"), metrics: undefined });
    expect(asked["model-calls"]).toMatchObject({ verdict: "unknown", atLeast: { count: 1 } });
    expect(asked["tool-calls"].answer.count).toBe(1);
  });

  test.each([
    ["claude-code", { cache_creation_input_tokens: 5 }, 100],
    ["claude-code", { cache_creation_input_tokens: 50 }, 150],
    ["opencode", { cache_write_tokens: 5 }, 105],
  ])("%s with %j has an input of %i", async (name, extra, input) => {
    expect((await by(name, using({ extra })))["token-usage"].answer.input).toBe(input);
  });

  test("a count that is not read leaves a lower bound", async () => {
    const asked = await by("a", using({ audio_tokens: 7 }));
    expect(asked["token-usage"]).toMatchObject({ verdict: "unknown", atLeast: { input: 100 } });
  });

  test("a subagent's steps among its parent's are not the parent's", async () => {
    const inlined = { ...calling("b"), extra: { is_sidechain: true } };
    const asked = await by("claude-code", calling("a"), inlined);
    expect(asked["repeated-calls"]).toMatchObject({ verdict: "unknown", atLeast: { count: 0 } });
    expect(asked["token-usage"].atLeast.input).toBe(200);
  });
});

test("the format conforms", async () => {
  const other = calling("b", { source_call_id: "b", content: "y" });
  const log = folderWith({ "a.json": [trajectory([user(), calling("a"), other, agent()])] });
  const truth = {
    "tool-calls": { count: 2 },
    "repeat-results": { count: 1 },
    "model-calls": { count: 3 },
    "token-usage": { input: 300, output: 30 },
  };
  expect(await checkFormat(atif, { log, truth })).toEqual([]);
});

test("metrics that cover only some of the provider's passes are no measure of a request", async () => {
  const iterations = [{ type: "message" }, { type: "advisor_message" }, { type: "message" }];
  const metrics = { prompt_tokens: 100, completion_tokens: 10, extra: { iterations } };
  const asked = await ask(trajectory([user(), agent({ metrics })], total(100, 10)));
  expect(asked["token-usage"].verdict).toBe("unknown");
  expect(asked["context-growth"].verdict).toBe("unknown");
});
