import type { TableOptions } from "../report/runs/table.ts";
import {
  CATALOG_FLAGS,
  type CommandSpec,
  commaList,
  flag,
  LOGS,
  logsFor,
  READING_FLAGS,
  resolveFlags,
  type SharedFlags,
  wholeNumber,
} from "./options.ts";
import { deliver, terminalFor, warn } from "./output.ts";

/** With more, the first rows of a sorted table would scroll out of sight. */
const RUNS_ON_A_SCREEN = 20;

async function run(paths: string[], flags: SharedFlags & TableOptions): Promise<void> {
  const { settings, options } = await resolveFlags(flags);
  const logs = logsFor(paths, settings, "no log to list; name a file, a folder, or - for stdin");
  const [{ Auditor }, { tabulateRuns }, { renderRuns }] = await Promise.all([
    import("../audit/auditor.ts"),
    import("../report/runs/table.ts"),
    import("../report/runs/render.ts"),
  ]);
  const { format, output, by } = flags;
  const isOnScreen = format === "text" && output === undefined && process.stdout.isTTY;
  const limit = flags.limit ?? (isOnScreen && !by ? RUNS_ON_A_SCREEN : undefined);
  const brief = format === "text" || format === "markdown";
  const table = tabulateRuns(await (await Auditor.create(options)).read(logs), {
    ...flags,
    limit,
    brief,
  });
  for (const warning of table.audit.warnings) warn(warning);
  await deliver(await renderRuns(table, format, terminalFor(output)), output);
}

export const runsCommand: CommandSpec = {
  name: "runs",
  description: "list a log's runs, or group them by version, project or week",
  argument: LOGS,
  flags: [
    flag("--by <column,...>", "producer, version, model, project, day, week or a label", commaList),
    flag("--sort <column>", "a heading, a question or a CSV column; the highest comes first"),
    flag("--reverse", "sort the other way round"),
    flag(
      "--limit <n>",
      `only the first rows (default: all; ${RUNS_ON_A_SCREEN} runs on a screen)`,
      wholeNumber(),
    ),
    ...CATALOG_FLAGS,
    "from",
    "run",
    ...READING_FLAGS,
    "results",
  ],
  formats: ["text", "markdown", "json", "csv"],
  examples: [
    "runs ~/.claude/projects --sort failures",
    "runs logs/ --by project --sort cost",
    "runs logs/ --by week --only tool-results",
    "runs logs/ -o runs.csv",
  ],
  run,
};
