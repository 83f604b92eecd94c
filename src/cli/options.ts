import { InvalidArgumentError, Option } from "commander";
import type { AuditOptions } from "../audit/auditor.ts";
import { loadSettings } from "../config/settings.ts";
import type { Settings } from "../config/settings-schema.ts";
import { UserError } from "../model/user-error.ts";
import { progressBar } from "./progress.ts";

// The flags that several commands share, so that they are spelled and read alike.

export interface SharedFlags<Format extends string = string> {
  format: Format;
  output?: string;
  verbose?: boolean;
  settings?: string;
  questions?: string[];
  only?: string[];
  set?: Record<string, number>;
  from?: string;
  without?: string[];
  prices?: string;
  threads?: number;
  cache?: boolean;
  results?: boolean;
  run?: string;
  since?: string;
  until?: string;
  showContent?: boolean;
  perRun?: boolean;
}

/** For a flag that takes a list, with commas or given again. */
export const commaList = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean),
];

/** For a flag that takes `name=number`, and may be given again. */
export function namedNumber(value: string, earlier: Record<string, number> = {}) {
  const [, name, amount] = /^([^=]+)=(-?\d+(?:\.\d+)?)$/.exec(value) ?? [];
  if (!name) throw new InvalidArgumentError("Write it as name=number.");
  return { ...earlier, [name]: Number(amount) };
}

/** For a flag that takes a whole number from 1. `advice` is the error for anything else. */
export const wholeNumber =
  (advice = "Give a whole number, 1 or more.", most = Infinity) =>
  (value: string): number => {
    if (/^[1-9]\d*$/.test(value) && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(advice);
  };

/** For a flag that takes a path, and may be given again. */
export const pathList = (path: string, earlier: string[] = []): string[] => [...earlier, path];

export function flag<Value>(
  flags: string,
  meaning: string,
  parse?: (text: string, earlier: Value) => Value,
): Option {
  const option = new Option(flags, meaning);
  return parse ? option.argParser(parse) : option;
}

function under<Name extends string>(heading: string, flags: Record<Name, Option>) {
  for (const option of Object.values<Option>(flags)) option.helpGroup(heading);
  return flags;
}

export const FLAGS = {
  settings: flag("--settings <file>", "the settings (default: answerable.yaml, if there is one)"),
  ...under("Reading the log:", {
    from: flag(
      "--from <format|mapping>",
      "a format's id, a mapping or a module (default: found from the content)",
    ),
    since: flag("--since <time>", "only runs that began then or later: 2027-01-31, or 7d"),
    until: flag("--until <time>", "only runs that began by then"),
    prices: flag("--prices <file>", "your own prices, which win over the published ones"),
    without: flag(
      "--without <name,...>",
      "audit as if this evidence, dimension or field had not been captured",
      commaList,
    ),
    threads: flag(
      "--threads <n>",
      "how many threads read (default: by size and cores)",
      wholeNumber("Give a number from 1 to 99.", 99),
    ),
    cache: flag("--no-cache", "read every file, and keep nothing for the next audit"),
    results: flag("--results", "read the results of a job on a cluster, in place of a log"),
    run: flag("--run <id>", "only this run; the start of its id is enough"),
  }),
  ...under("Questions:", {
    only: flag("--only <id|group,...>", "ask only these questions or groups", commaList),
    questions: flag("--questions <file|folder>", "add questions of your own", pathList),
    set: flag("--set <question.limit=n>", "set a question's limit", namedNumber),
  }),
  ...under("Output:", {
    showContent: flag("--show-content", "show the start of prompts, arguments and results"),
    verbose: flag("--verbose", "show every answer and every gap in full"),
    output: flag("-o, --output <file>", "write to a file instead of stdout"),
  }),
};

export const CATALOG_FLAGS = ["settings", "only", "questions", "set"] as const;
export const READING_FLAGS = ["since", "until", "prices", "without", "threads", "cache"] as const;
export const LOG_FLAGS = [...CATALOG_FLAGS, "from", ...READING_FLAGS, "showContent"] as const;

export const LOGS = ["[log...]", "files, folders or globs; - is stdin"] as const;

/** The logs that are named, or else those of the settings. */
export function logsFor(paths: string[], { logs = [] }: Settings, otherwise: string): string[] {
  if (paths.length + logs.length === 0) throw new UserError(otherwise);
  return paths.length > 0 ? paths : logs;
}

/** A command, as `addCommand` gives it to commander. */
export interface CommandSpec {
  name: string;
  description: string;
  usage?: string;
  argument?: readonly [name: string, meaning: string, choices?: readonly string[]];
  /** Its own flags, and the names of shared ones. */
  flags: readonly (Option | keyof typeof FLAGS)[];
  /** With these it takes `--format` and `--output`. The first is the default. */
  formats?: readonly string[];
  examples: readonly string[];
  run(...given: never[]): Promise<void>;
}

/** The settings, and the options of an audit, in which a flag wins over a setting. */
export async function resolveFlags(
  flags: SharedFlags,
): Promise<{ settings: Settings; options: AuditOptions }> {
  const settings = await loadSettings(flags.settings);
  const options: AuditOptions = {
    from: flags.from ?? settings.from,
    formats: settings.formats,
    cache: flags.cache === false ? false : undefined,
    results: flags.results,
    run: flags.run,
    questions: flags.questions ?? settings.questions,
    only: flags.only ?? settings.only,
    set: { ...settings.set, ...flags.set },
    prices: flags.prices ?? settings.prices,
    tools: settings.tools,
    labels: settings.labels,
    without: flags.without,
    threads: flags.threads,
    onProgress: progressBar(),
    since: flags.since,
    until: flags.until,
    showContent: flags.showContent,
    perRun: flags.perRun,
  };
  return { settings, options };
}
