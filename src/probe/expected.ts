import { type PriceList, priceOf } from "../prices/rates.ts";
import type { ServedTokens } from "./model/api.ts";
import type { ProbeTruth, Sender, TrueCall, TrueRequest } from "./truth.ts";

// The right answer to each question, worked out from the truth without the code that audits a log.

/** Two numbers are the least and the most that is right, where it depends on whose a request was. */
export type ExpectedValue = number | readonly [number, number] | Record<string, number>;

/** By question and by figure: what the figure counts, and its right value. */
export type Expected = Record<
  string,
  Record<string, readonly [unit: string, value: ExpectedValue]>
>;

type Served = TrueRequest & { tokens: ServedTokens };

const TOKEN_UNITS = {
  input: "tokens in",
  output: "tokens out",
  cacheRead: "tokens from the cache",
  cacheWrite: "tokens into the cache",
  reasoning: "tokens of reasoning",
};

const count = <Row>(rows: readonly Row[], test: (row: Row) => unknown) => rows.filter(test).length;

const sum = (requests: readonly Served[], kind: keyof ServedTokens) =>
  requests.reduce((total, { tokens }) => total + tokens[kind], 0);

function tally(pairs: readonly (readonly [string | number, number])[]): Record<string, number> {
  const totals = new Map<string | number, number>();
  for (const [key, amount] of pairs) totals.set(key, (totals.get(key) ?? 0) + amount);
  return Object.fromEntries(totals);
}

const servedTo = ({ requests }: ProbeTruth, ...senders: Sender[]) =>
  requests.filter((one): one is Served => one.tokens !== undefined && senders.includes(one.by));

const tokenFigures = (least: readonly Served[], most: readonly Served[]): Expected[string] =>
  Object.fromEntries(
    (Object.keys(TOKEN_UNITS) as (keyof ServedTokens)[]).map((kind) => [
      kind,
      [TOKEN_UNITS[kind], [sum(least, kind), sum(most, kind)]],
    ]),
  );

function ofRequests(truth: ProbeTruth): Expected {
  const all = servedTo(truth, "agent", "subagent", "side", "other");
  const steps = servedTo(truth, "agent", "subagent");
  const maybeSteps = servedTo(truth, "agent", "subagent", "other");
  const ofSteps = (figure: (some: Served[]) => number) =>
    [figure(steps), figure(maybeSteps)] as const;
  const most = (size: (tokens: ServedTokens) => number) =>
    ofSteps((some) => Math.max(0, ...some.map(({ tokens }) => size(tokens))));
  const { requests } = truth;
  return {
    "token-usage": tokenFigures(all, all),
    "model-calls": { count: ["responses", ofSteps(({ length }) => length)] },
    "model-input": { count: ["requests kept in full", ofSteps(({ length }) => length)] },
    "costliest-step": { tokens: ["tokens", most(({ input, output }) => input + output)] },
    "context-growth": { peak: ["tokens at the peak", most(({ input }) => input)] },
    "failed-attempts": { count: ["failed requests", count(requests, ({ tokens }) => !tokens)] },
    "model-retries": { count: ["retries", count(requests, ({ retried }) => retried)] },
  };
}

/** These need to know whose every request was. */
function ofSessions(truth: ProbeTruth): Expected {
  if (truth.requests.some(({ by }) => by === "other")) return {};
  const steps = servedTo(truth, "agent", "subagent");
  const [own, child] = [servedTo(truth, "agent"), servedTo(truth, "subagent")];
  const subagents = Math.min(child.length, 1);
  const childTokens = tokenFigures(child, subagents ? servedTo(truth, "subagent", "side") : []);
  const breaks = (some: Served[]) =>
    some.filter(({ tokens }, at) => tokens.cacheRead < (some[at - 1]?.tokens.cacheRead ?? 0));
  const largest = (...sides: Served[]) =>
    Math.max(sum(own, "input"), sum(child, "input")) + sum(sides, "input");
  return {
    "model-calls": {
      count: ["responses", steps.length],
      byModel: ["responses", tally(steps.map(({ model }) => [model, 1]))],
    },
    "cache-hit-rate": { ratio: ["%", sum(steps, "cacheRead") / (sum(steps, "input") || 1)] },
    "reasoning-share": { ratio: ["%", sum(steps, "reasoning") / (sum(steps, "output") || 1)] },
    "cache-breaks": { count: ["cache breaks", breaks(own).length + breaks(child).length] },
    "usage-by-turn": {
      largest: ["tokens in the largest turn", [largest(), largest(...servedTo(truth, "side"))]],
    },
    compactions: { count: ["compactions", 0] },
    // An agent that stopped early may have started a subagent that never reached the model.
    ...((truth.ended || subagents > 0) && {
      subagents: { count: ["subagents", subagents] },
      "spawned-by": { count: ["subagents tied to a call", subagents] },
      "subagent-usage": childTokens,
      "subagent-was-worth-it": { count: ["subagents", subagents], ...childTokens },
    }),
    ...(truth.ended && { "turn-endings": { byEnding: ["turns", { completed: 1 + subagents }] } }),
  };
}

function ofCosts(truth: ProbeTruth, prices: PriceList): Expected {
  const costs: [string, number][] = [];
  for (const { model, tokens } of servedTo(truth, "agent", "subagent", "side", "other")) {
    const rates = prices({ model, input: tokens.input, time: Date.now() });
    if (typeof rates !== "object") return {};
    costs.push([model, priceOf(tokens, rates)]);
  }
  const usd = ["$", costs.reduce((total, [, cost]) => total + cost, 0)] as const;
  return { cost: { usd }, "tree-cost": { usd }, "cost-by-model": { byModel: ["$", tally(costs)] } };
}

const ofCalls = (calls: readonly TrueCall[]): Expected => ({
  "tool-calls": { count: ["calls", calls.length] },
  "repeated-calls": { count: ["repeats", count(calls, ({ repeat }) => repeat)] },
});

/** These need to know how every call ended. Exit codes and edits are known only where some are named. */
function ofOutcomes(calls: readonly TrueCall[]): Expected {
  const ended = calls.flatMap(({ outcome, repeat }) => (outcome ? [{ ...outcome, repeat }] : []));
  if (ended.length < calls.length) return {};
  const commands = ended.flatMap(({ exitCode }) => exitCode ?? []);
  const tail = ended.slice(ended.findLastIndex(({ edited }) => edited) + 1);
  const files = new Set(ended.flatMap(({ edited }) => edited ?? []));
  const counted = (unit: string, rows: typeof ended, test: (row: (typeof ended)[0]) => unknown) =>
    [unit, count(rows, test)] as const;
  return {
    "tool-failures": { count: counted("failed calls", ended, ({ failed }) => failed) },
    "tool-results": { count: ["results", ended.length] },
    "unfinished-calls": { count: ["calls with no result", 0] },
    "repeat-results": { count: counted("changed results", ended, (one) => one.resultChanged) },
    "repeated-failures": {
      count: counted("repeated failures", ended, (one) => one.failed && one.failedBefore),
    },
    "repeat-was-waste": {
      repeats: counted("repeats", ended, ({ repeat }) => repeat),
      sameResult: counted("same results", ended, (one) => one.repeat && !one.resultChanged),
    },
    ...(commands.length > 0 && {
      "command-exits": {
        count: ["commands", commands.length],
        byCode: ["exit codes other than 0", tally(commands.filter(Boolean).map((n) => [n, 1]))],
      },
    }),
    ...(files.size > 0 && {
      "files-changed": { count: ["changed files", files.size] },
      "last-edit": { count: ["files in the last edit", 1] },
      "after-last-edit": { count: ["calls after the last edit", tail.length] },
      "tail-was-waste": {
        calls: ["calls after the last edit", tail.length],
        repeats: counted("repeats after it", tail, ({ repeat }) => repeat),
        failures: counted("failures after it", tail, ({ failed }) => failed),
      },
    }),
    ...(files.size > 0 &&
      commands.length > 0 && {
        "verified-after-edit": {
          commands: counted("commands after the edit", tail, (one) => one.exitCode !== undefined),
          passed: counted("of them that passed", tail, ({ exitCode }) => exitCode === 0),
        },
      }),
  };
}

/** A question that is left out is one that this run's wire cannot settle. */
export const expectedOf = (truth: ProbeTruth, prices: PriceList): Expected => ({
  ...ofRequests(truth),
  ...ofSessions(truth),
  ...ofCosts(truth, prices),
  ...ofCalls(truth.calls),
  ...ofOutcomes(truth.calls),
});
