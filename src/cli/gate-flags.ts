import { existsSync } from "node:fs";
import { InvalidArgumentError } from "commander";
import type { Settings } from "../config/settings-schema.ts";
import type { CheckSource } from "../gate/check.ts";
import type { GateOptions, GateOutcome } from "../gate/options.ts";
import { DIMENSION_IDS } from "../model/evidence.ts";
import { didYouMean } from "../model/suggest.ts";
import { UserError } from "../model/user-error.ts";
import { type GateFormat, renderGate } from "../report/gate.ts";
import { commaList, flag, namedNumber, wholeNumber } from "./options.ts";
import { deliver, terminalFor, warn } from "./output.ts";

// What `check`, `init`, `listen` and `probe` share.

export const GATE_FAILED = 1;

export interface GateFlags {
  baseline?: string;
  update?: boolean;
  require?: string[];
  minScore?: Record<string, number>;
  minRuns?: number;
}

function leastScores(value: string, earlier: Record<string, number> = {}) {
  const scores = commaList(value).reduce((all, one) => namedNumber(one, all), earlier);
  for (const [name, score] of Object.entries(scores)) {
    if (!DIMENSION_IDS.some((id) => id === name)) {
      const next = didYouMean(name, DIMENSION_IDS, `use one of ${DIMENSION_IDS.join(", ")}`);
      throw new InvalidArgumentError(`There is no such dimension; ${next}`);
    }
    if (score < 0 || score > 100) throw new InvalidArgumentError("Give a score from 0 to 100.");
  }
  return scores;
}

export const REQUIRE_FLAG = flag(
  "--require <id|group,...>",
  "questions or groups that must not be unknown",
  commaList,
);
export const SCHEMA_FLAG = flag(
  "--schema <file>",
  "gate a JSON Schema or Weaver registry, with no log",
);
export const SUMMARY_FLAG = flag("--summary <file>", "also write the result there as Markdown");

export const COPY_FLAGS = [
  SUMMARY_FLAG,
  flag("--sarif <file>", "also write the result there as SARIF"),
  flag("--junit <file>", "also write the result there as JUnit XML"),
];

/** The files that also get the result. */
export interface CopyFlags {
  summary?: string;
  sarif?: string;
  junit?: string;
}

export const GATE_FLAGS = [
  flag("--baseline <file>", "what to compare with (default: answerable.baseline.json)"),
  flag("--update", "save this result as the baseline"),
  REQUIRE_FLAG,
  flag("--min-score <dimension=n>", "the lowest score to accept", leastScores),
  flag("--min-runs <n>", "the fewest runs to accept", wholeNumber()),
];

/** Whether the flags ask for the gate or, where they count, the settings or a baseline that is there. */
export async function asksForGate(flags: GateFlags, settings: Settings | undefined) {
  const { BASELINE_FILE, hasRequirements } = await import("../gate/options.ts");
  const given = gateOptions(flags, settings ?? {});
  return (
    given.baseline ||
    given.update ||
    hasRequirements(given) ||
    (settings && existsSync(BASELINE_FILE))
  );
}

/** A flag wins over a setting. */
export const gateOptions = (flags: GateFlags, settings: Settings): GateOptions => ({
  baseline: flags.baseline ?? settings.baseline,
  update: flags.update,
  require: flags.require ?? settings.require,
  minScore: { ...settings.minScore, ...flags.minScore },
  minRuns: flags.minRuns ?? settings.minRuns,
  waivers: settings.waivers,
});

/** The logs or, where there are none, the schema. */
export function gatedSource({ logs = [], schema, probe }: Settings, against?: string): CheckSource {
  if (logs.length > 0) return logs;
  if (schema !== undefined) return { schema, against };
  if (probe) throw new UserError("the settings name a probe, and no log; run `answerable probe`");
  throw new UserError("nothing to check; name a log or a --schema, or run `answerable init`");
}

/** Saves a new baseline, prints the result, and sets the exit status. */
export async function reportGate(
  { result, baseline, warnings }: GateOutcome,
  flags: { format?: GateFormat; output?: string } & CopyFlags = {},
): Promise<void> {
  const { format = "text", output, summary, sarif, junit } = flags;
  for (const warning of warnings) warn(warning);
  if (baseline) await deliver(baseline, result.against);
  await deliver(await renderGate(result, format, terminalFor(output)), output);
  if (summary) await deliver(await renderGate(result, "markdown"), summary);
  if (sarif) await deliver(await renderGate(result, "sarif"), sarif);
  if (junit) await deliver(await renderGate(result, "junit"), junit);
  if (!result.passed) process.exitCode = GATE_FAILED;
}
