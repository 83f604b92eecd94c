import type { Ledger } from "../evidence/ledger.ts";
import { isUnknown, unknownWith, type Value } from "../evidence/unknown.ts";
import { type Cell, isMissing, type MissingReason } from "../model/cell.ts";
import type { EvidenceId } from "../model/evidence.ts";
import { isStep, type ModelCallFacts, type Position, type Usage } from "../model/facts.ts";
import type { Tokens } from "./rows.ts";

const CACHE_EXCEEDS: MissingReason = {
  cause: "contradictory",
  detail: "cached tokens exceed the input",
};
const REASONING_EXCEEDS: MissingReason = {
  cause: "contradictory",
  detail: "reasoning exceeds the output",
};
const ZEROS: MissingReason = {
  cause: "placeholder",
  detail: "a usage of zero is not a measurement",
};

const known = (cell: Cell<number> | undefined) => (typeof cell === "number" ? cell : 0);

/** Whether the provider answered with an error, before any work. */
export const wasRefused = ({ refused, httpStatus = 0 }: ModelCallFacts): boolean =>
  refused === true || httpStatus >= 400;

/** A response has some output, unless the log shows that it was empty. */
const mayHaveOutput = ({ outputSize, outcome = "ok" }: ModelCallFacts) =>
  outputSize === undefined ? outcome === "ok" : known(outputSize) > 0;

/** The usage without the figures that cannot be true. */
export function plausibleUsage(usage: ModelCallFacts): Usage {
  const { input, output } = usage;
  const cached = known(usage.cacheRead) + known(usage.cacheWrite);
  let checked: Usage = usage;
  if (typeof input === "number" && cached > input) {
    checked = {
      ...usage,
      input: CACHE_EXCEEDS,
      cacheRead: CACHE_EXCEEDS,
      cacheWrite: CACHE_EXCEEDS,
    };
  } else if (input === 0) {
    // No request is empty. Zeros stand for a cancelled one, or for a stream that was not metered.
    const rest = known(output) > 0 ? usage : { output: ZEROS, reasoning: ZEROS };
    const cost = known(usage.cost) > 0 ? usage.cost : undefined;
    checked = { ...rest, cost, input: ZEROS, cacheRead: ZEROS, cacheWrite: ZEROS };
  }
  // A stream that is metered only as it opens has no output yet.
  if (output === 0 && isStep(usage) && mayHaveOutput(usage)) {
    checked = { ...checked, output: ZEROS, reasoning: ZEROS };
  } else if (typeof output === "number" && known(checked.reasoning) > output) {
    checked = { ...checked, output: REASONING_EXCEEDS, reasoning: REASONING_EXCEEDS };
  }
  return checked;
}

/** `why` explains the counts that the row leaves out, if something does. */
export function tokensOf(usage: Usage, ledger: Ledger, at: Position, why?: MissingReason): Tokens {
  const or = (cell: Cell<number> | undefined) => (cell === undefined ? why : cell);
  return {
    input: ledger.take("input-tokens", or(usage.input), at),
    output: ledger.take("output-tokens", or(usage.output), at),
    cacheRead: ledger.take("cache-tokens", or(usage.cacheRead), at),
    cacheWrite: ledger.part("cache-tokens", or(usage.cacheWrite), at),
    reasoning: ledger.take("reasoning-tokens", or(usage.reasoning), at),
  };
}

/** A side call that is not metered is one gap, and says nothing against the other counts. */
export function sideTokensOf(
  usage: Usage,
  ledger: Ledger,
  at: Position,
  why?: MissingReason,
): Tokens {
  const { input, output } = usage;
  const metered = typeof input === "number" && typeof output === "number";
  const lack = [input, output].find(isMissing) ?? why;
  const unmetered = ledger.take("side-call-tokens", metered ? true : lack, at);
  if (!isUnknown(unmetered)) return tokensOf(usage, ledger, at, why);
  const rest = (evidence: EvidenceId, cell: Cell<number> | undefined): Value<number> => {
    if (ledger.isOff(evidence) || ledger.isOff("side-call-tokens"))
      return unknownWith(unmetered.gaps);
    return typeof cell === "number" ? cell : unknownWith(unmetered.gaps, cell?.atLeast);
  };
  return {
    input: rest("input-tokens", input),
    output: rest("output-tokens", output),
    cacheRead: rest("cache-tokens", usage.cacheRead),
    cacheWrite: rest("cache-tokens", usage.cacheWrite),
    reasoning: rest("reasoning-tokens", usage.reasoning),
  };
}

export const NO_TOKENS = {
  input: null,
  output: null,
  cacheRead: null,
  cacheWrite: null,
  reasoning: null,
} satisfies Tokens;
