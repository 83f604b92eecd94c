import { existsSync, statSync } from "node:fs";
import { isObject, parseJson } from "../input/json.ts";
import { readText } from "../input/read-text.ts";
import { UserError } from "../model/user-error.ts";
import type { Baseline } from "./baseline-schema.ts";
import type { GateResult } from "./finding.ts";
import type { Policy } from "./judge.ts";

async function readBaseline(file: string, command = "check"): Promise<Baseline> {
  const writeOne = `write one with \`answerable ${command} --update\``;
  if (!existsSync(file)) throw new UserError(`${file}: there is no baseline yet; ${writeOne}`);
  const { baselineSchema } = await import("./baseline-schema.ts");
  try {
    const text = readText(file);
    const { data } = baselineSchema.safeParse(parseJson(text), { jitless: true });
    // The YAML parser is slow to load, but it can point at a mistake.
    return (
      data ?? (await import("../config/yaml-file.ts")).parseYaml(text, file, baselineSchema).value
    );
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const [fault] = error.message.split("; ");
    throw new UserError(`${fault}; restore the baseline, or remove it and ${writeOne}`);
  }
}

/** How a baseline is written, so that one is known when it is cut short or has a merge conflict. */
const BASELINE_START = /^\{\r?\n {2}"(declared|evidence)": \{\r?\n/;

/** A slip such as `--baseline run.jsonl --update` must not cost the user a file. */
function refuseToOverwrite(file: string): void {
  if (!existsSync(file) || !statSync(file).isFile()) return;
  const text = readText(file);
  const value = parseJson(text);
  const keys = ["version", "source", "questions", "evidence"];
  const isBaseline = isObject(value)
    ? keys.every((key) => key in value)
    : BASELINE_START.test(text) || text.trim() === "";
  if (isBaseline) return;
  throw new UserError(
    `${file}: this is not a baseline, so --update leaves it alone; remove it, or name another with --baseline`,
  );
}

export const BASELINE_FILE = "answerable.baseline.json";

export interface GateOptions extends Policy {
  /** By default `answerable.baseline.json`, which a gate with requirements can do without. */
  baseline?: string;
  /** Whether to take a new baseline, in place of comparing with the old one. */
  update?: boolean;
}

export interface GateOutcome {
  result: GateResult;
  /** How many runs the log has. A schema has none. */
  runs?: number;
  /** With `update`, the text of the baseline, to save as `result.against`. */
  baseline?: string;
  /** With `update`, where a mapping misses the log; the baseline takes those for known gaps. */
  warnings: string[];
}

export const hasRequirements = ({ require = [], minScore = {}, minRuns }: GateOptions): boolean =>
  require.length + Object.keys(minScore).length > 0 || minRuns !== undefined;

/** The baseline to compare with, if there is to be one, and its file. */
export interface BaselineSource {
  file?: string;
  baseline?: Baseline;
}

export async function baselineFor(
  options: GateOptions,
  source: Baseline["source"],
  command = "check",
): Promise<BaselineSource> {
  const { baseline: named, update } = options;
  const file = named ?? BASELINE_FILE;
  if (update) {
    refuseToOverwrite(file);
    return { file };
  }
  if (named === undefined && hasRequirements(options) && !existsSync(file)) return {};
  const baseline = await readBaseline(file, command);
  if (baseline.source === source) return { file, baseline };
  throw new UserError(
    `${file}: this baseline is of a ${baseline.source}, not a ${source}; name another with --baseline`,
  );
}
