import type { Audit, Figures, QuestionResult } from "../audit/audit-schema.ts";
import { object } from "../builder/values.ts";
import { plural } from "../catalog/says.ts";
import { isObject } from "../input/json.ts";
import type { Difference, ProbedLog, ProbedQuestion, ProbeResult } from "../report/probe/result.ts";
import { withCostliestGapsFirst } from "../report/words/gaps.ts";
import { exampleOf } from "./example-of.ts";
import type { Expected, ExpectedValue } from "./expected.ts";
import { objectsIn } from "./model/api.ts";
import type { ScriptedModel } from "./model/server.ts";
import { isSpawn, type ProbeScript } from "./script.ts";
import type { ProbeTruth } from "./truth.ts";

/** Asked beside the catalog, to find out which requests the log has. */
export const LIST_REQUESTS = {
  id: "probed-requests",
  ask: "Which model calls does the log have?",
  needs: { usage: ["input-tokens"] },
  absence: "The model calls are unknown.",
  answer: {
    calls: {
      from: "modelCalls",
      where: { responded: true },
      list: ["input", "output"],
      limit: 1000,
    },
  },
};

/** Costs and ratios are rounded. */
const isNear = (a: number, b: number) =>
  Number.isInteger(a) && Number.isInteger(b) ? a === b : Math.abs(a - b) <= 1e-6 + b / 1000;

/** Gateways put the provider before a model's name. */
const withoutProvider = (counts: object): Record<string, number> =>
  Object.fromEntries(Object.entries(counts).map(([key, n]) => [key.replace(/^.*\//, ""), n]));

/** The right value that is nearest to what the log says, unless the log is right. */
function contradiction(
  said: unknown,
  right: ExpectedValue,
  isBound: boolean,
): Difference["truth"] | null {
  const fits = (a: number, b: number) => isNear(a, b) || (isBound && a < b);
  if (isObject(right)) {
    const [has, wanted] = [withoutProvider(object(said)), withoutProvider(right)];
    const keys = Object.keys({ ...has, ...wanted });
    return keys.every((key) => fits(has[key] ?? 0, wanted[key] ?? 0)) ? null : wanted;
  }
  const ends = [right].flat();
  const nearest = Math.min(Math.max(Number(said), Math.min(...ends)), Math.max(...ends));
  return fits(Number(said), nearest) ? null : nearest;
}

const figuresOf = ({ answer, facts, atLeast }: QuestionResult): Figures =>
  answer ?? facts ?? atLeast ?? {};

const isZero = (value: ExpectedValue) =>
  (isObject(value) ? Object.values(value) : [value].flat()).every((n) => !n);

function judgeQuestion(result: QuestionResult, expected: Expected[string] = {}): ProbedQuestion {
  const { id, ask, verdict, summary, exact, missing } = result;
  const said = figuresOf(result);
  const differences = Object.entries(expected).flatMap(([figure, [unit, right]]) => {
    const log = said[figure] as Difference["log"] | null | undefined;
    if (log === null || log === undefined) return [];
    const atLeast = verdict === "unknown" && !exact?.includes(figure);
    const truth = contradiction(log, right, atLeast);
    return truth === null ? [] : [{ figure, unit, log, atLeast, truth }];
  });
  const judged = { id, ask, summary, differences };
  if (differences.length > 0) return { ...judged, outcome: "false" };
  if (Object.values(expected).every(([, right]) => isZero(right))) {
    return { ...judged, outcome: "not-exercised" };
  }
  if (verdict === "unknown") return { ...judged, outcome: "unknown", fix: missing[0]?.fix };
  return { ...judged, outcome: "true" };
}

/**
 * The scripted model gives no two responses the same input or output count, so either one finds a
 * response in the log.
 */
function matchRequests({ requests }: ProbeTruth, listed: unknown): ProbedLog["requests"] {
  if (!Array.isArray(listed)) return undefined;
  const wrong: NonNullable<ProbedLog["requests"]> = { missing: [], doubled: [], altered: [] };
  for (const { number, tokens } of requests) {
    if (!tokens) continue;
    const matches = objectsIn(listed)
      .map(({ input, output }) => Number(input === tokens.input) + Number(output === tokens.output))
      .filter(Boolean);
    const whole = matches.filter((equal) => equal === 2).length;
    if (whole > 1) wrong.doubled.push(number);
    else if (whole === 0) wrong[matches.length > 0 ? "altered" : "missing"].push(number);
  }
  return wrong;
}

function matchCalls({ calls }: ProbeTruth, byTool: unknown): ProbedLog["calls"] {
  if (!isObject(byTool)) return undefined;
  const surplus = new Map(Object.entries(byTool).map(([tool, n]) => [tool, Number(n)]));
  for (const { tool } of calls) surplus.set(tool, (surplus.get(tool) ?? 0) - 1);
  return Object.fromEntries([...surplus].filter(([, more]) => more !== 0));
}

/** Holds the audit of a log, with `LIST_REQUESTS` among its questions, against the truth. */
export function judgeLog(
  name: string,
  audit: Audit,
  truth: ProbeTruth,
  expected: Expected,
): ProbedLog {
  const said = (id: string) => audit.questions.find((one) => one.id === id)?.answer;
  const questions = withCostliestGapsFirst(audit)
    .questions.filter(({ id }) => id !== LIST_REQUESTS.id)
    .map((result) => judgeQuestion(result, expected[result.id]));
  const outcomes = { true: 0, false: 0, unknown: 0, "not-exercised": 0 };
  for (const { outcome } of questions) outcomes[outcome]++;
  return {
    name,
    outcomes,
    questions,
    requests: matchRequests(truth, said(LIST_REQUESTS.id)?.calls),
    calls: matchCalls(truth, said("tool-calls")?.byTool),
  };
}

const offeredTools = ({ exchanges }: ScriptedModel) =>
  new Map(exchanges.flatMap(({ request }) => request.tools).map((tool) => [tool.name, tool]));

const namesOf = (calls: readonly { tool: string }[]) =>
  [...new Set(calls.map(({ tool }) => tool))].join(", ");

/** What kept a run from showing more. */
export function notesOn(
  script: ProbeScript,
  { requests, calls, ended }: ProbeTruth,
  expected: Expected,
  model: ScriptedModel,
  failure?: string,
): string[] {
  const offered = offeredTools(model);
  const named = script.agent.flat();
  const notOffered = named.filter(({ tool }) => !offered.has(tool));
  const unclear = calls.filter(({ outcome }) => !outcome);
  const others = requests.filter(({ by }) => by === "other");
  const spawned = named.some(isSpawn) && ended && !notOffered.some(isSpawn);
  return [
    failure && `${failure}.`,
    !ended && calls.length > 0 && "The agent stopped before the end of the script.",
    notOffered.length > 0 && `The agent never offered ${namesOf(notOffered)}.`,
    unclear.length > 0 &&
      `No result, or not the expected one, came back from ${namesOf(unclear)}, so outcomes of calls are not judged.`,
    spawned &&
      !requests.some(({ by }) => by === "subagent") &&
      "No subagent brought its task to the scripted model.",
    others.length > 0 &&
      `${plural(others.length, "request")} outside the script may be steps or side calls, so questions that depend on which are not judged.`,
    !expected.cost && "A model has no price, so costs are not judged; --prices can give it one.",
    failure &&
      model.unserved.size > 0 &&
      `The scripted model does not serve ${[...model.unserved].join(", ")}.`,
  ].filter((note) => typeof note === "string");
}

/** The tools that were offered and are not in the script, with blank arguments. */
export function unnamedTools(
  script: ProbeScript,
  model: ScriptedModel,
): ProbeResult["unnamedTools"] {
  const named = new Set(script.agent.flat().map(({ tool }) => tool));
  return [...offeredTools(model).values()]
    .filter(({ name }) => !named.has(name))
    .map(({ name, parameters }) => ({ tool: name, arguments: exampleOf(parameters, "…") }));
}
