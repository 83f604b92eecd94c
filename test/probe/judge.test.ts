import { expect, test } from "vitest";
import { exampleOf } from "../../src/probe/example-of.ts";
import { expectedOf } from "../../src/probe/expected.ts";
import { judgeLog } from "../../src/probe/judge.ts";
import { Player } from "../../src/probe/player.ts";
import { scriptOfCalls, TASK } from "../../src/probe/script.ts";
import { truthOf } from "../../src/probe/truth.ts";
import { PROBE_RENDERERS } from "../../src/report/probe/render.ts";
import { PLAIN } from "../../src/report/terminal.ts";

const tools = [{ name: "look" }];
const LOOK = { tool: "look", arguments: {} };

/** Plays a script to requests, each made from the calls of the last response that had any. */
function truthAfter(calls, requests) {
  const player = new Player(scriptOfCalls(calls));
  const exchanges = [];
  let ids = [];
  for (const make of requests) {
    const number = exchanges.length + 1;
    const request = { model: "m", tools, text: "", results: [], ...make(ids) };
    const { status = 200, calls: made = [] } = player.respond(request, exchanges);
    const served = made.map((_, at) => ({ id: `probe${number}n${at}` }));
    const tokens = {
      input: 10 * number,
      output: number,
      cacheRead: 0,
      cacheWrite: 0,
      reasoning: 0,
    };
    const response = status === 200 ? { calls: served, tokens } : undefined;
    exchanges.push({ number, request, status, response });
    if (served.length > 0) ids = served.map(({ id }) => id);
  }
  return truthOf(player, exchanges, false);
}

const start = () => ({});
const title = () => ({ tools: [] });
const back = (result) => (ids) => ({ results: ids.map((id) => ({ id, text: "", ...result })) });

function outcome(truth, id, said) {
  const audit = { questions: [{ id, verdict: "answered", missing: [], ...said }] };
  const expected = expectedOf(truth, () => undefined);
  return judgeLog("log", audit, truth, expected).questions[0].outcome;
}

test("a request outside the script may be logged as a step or as a side call", () => {
  const truth = truthAfter([LOOK], [title, start, back()]);
  expect(truth.requests.map(({ by }) => by)).toEqual(["other", "agent", "agent"]);
  const ofCount = (count) => outcome(truth, "model-calls", { answer: { count } });
  expect([1, 2, 3, 4].map(ofCount)).toEqual(["false", "true", "true", "false"]);
  expect(outcome(truth, "token-usage", { answer: { input: 50 } })).toBe("false");
  expect(outcome(truth, "subagents", { answer: { count: 1 } })).toBe("not-exercised");
});

test("a request for a subagent's title is not the subagent's step", () => {
  const spawn = { tool: "ask", arguments: { input: "{task}" } };
  const both = { tools: [...tools, { name: "ask" }] };
  const next = (ids) => ({ ...both, ...back()(ids) });
  const task = (more) => () => ({ text: TASK, ...more });
  const opening = [() => both, next, next];
  const senders = (...rest) =>
    truthAfter([LOOK, spawn], [...opening, ...rest])
      .requests.slice(opening.length)
      .map(({ by }) => by);
  expect(senders(task(title()), task(), back())).toEqual(["other", "subagent", "subagent"]);
  expect(senders(task(title()))).toEqual(["subagent"]);
});

test("a lower bound is false only above the truth, or where it is called exact", () => {
  const truth = truthAfter([LOOK], [start, back()]);
  const ofBound = (input, exact) =>
    outcome(truth, "token-usage", { verdict: "unknown", atLeast: { input }, exact });
  expect([ofBound(29), ofBound(31), ofBound(29, ["input"])]).toEqual(["unknown", "false", "false"]);
});

test("an error on the wire outweighs the settings, and a result with no id is matched by its place", () => {
  const [call] = truthAfter([LOOK], [start, back({ id: undefined, isError: true })]).calls;
  expect(call.outcome.failed).toBe(true);
});

test("outcomes are not judged where a result is missing, or is not the expected one", () => {
  const said = { answer: { count: 5 } };
  expect(outcome(truthAfter([LOOK], [start]), "tool-failures", said)).toBe("not-exercised");
  const steps = [start, back(), back(), back()];
  const after = (call) => outcome(truthAfter([call], steps), "tool-failures", said);
  expect([after(LOOK), after({ ...LOOK, shows: "x" })]).toEqual(["false", "not-exercised"]);
});

test("a named tool that the agent does not offer is not called", () => {
  const { calls } = truthAfter([{ tool: "other", arguments: {} }, LOOK], [start, back()]);
  expect(calls.map(({ tool }) => tool)).toEqual(["look", "look"]);
});

test("a request for JSON gets a value that fits its schema", () => {
  const schema = {
    type: "OBJECT",
    required: ["kind", "score", "items"],
    properties: {
      kind: { enum: ["a", "b"] },
      score: { type: "integer", minimum: 5 },
      items: { type: "array", minItems: 1, items: { $ref: "#/$defs/item" } },
      spare: { type: "string" },
    },
    $defs: { item: { anyOf: [{ type: "string" }, { type: "null" }] } },
  };
  expect(exampleOf(schema, "x")).toEqual({ kind: "a", score: 5, items: ["x"] });
});

test.each(["text", "markdown", "html"])(
  "%s shows both figures, and a tool's name as text",
  async (format) => {
    const truth = truthAfter([LOOK], [start, back()]);
    const name = "<b>\u001b[2J";
    const answer = { count: 7, byTool: { look: 2, [name]: 5 } };
    const audit = {
      questions: [{ id: "tool-calls", ask: "Which?", summary: name, answer, missing: [] }],
    };
    const expected = expectedOf(truth, () => undefined);
    const result = {
      agent: { name: "agent" },
      served: { requests: truth.requests, calls: 2 },
      logs: [judgeLog("log", audit, truth, expected)],
      notes: [],
      unnamedTools: [],
    };
    const text = await PROBE_RENDERERS[format](result, PLAIN);
    expect(text).toContain("log says 7 calls; the truth is 2");
    expect(text).toMatch(/5 calls of .* too many in the log/);
    expect(text).not.toContain("\u001b");
    if (format !== "text") expect(text).not.toMatch(/of <b>/);
  },
);

test("a request on a thread that the server keeps has the tools of the first", () => {
  const threaded = (ids) => ({ ...back()(ids), tools: [], continues: true });
  expect(truthAfter([LOOK], [start, threaded]).calls).toHaveLength(2);
});

test("a subagent that an agent may have started before it stopped is not judged", () => {
  const truth = truthAfter([LOOK], [start]);
  expect(outcome(truth, "subagents", { answer: { count: 1 } })).toBe("not-exercised");
});
