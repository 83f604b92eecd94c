import { existsSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { despiteCacheFaults } from "../cache/fault.ts";
import { SETTINGS_FILE } from "../config/settings.ts";
import { UserError } from "../model/user-error.ts";
import { VERSION } from "../model/version.ts";
import { addCommand, examplesText } from "./add-command.ts";
import { auditCommand } from "./audit.ts";
import { cacheCommand } from "./cache.ts";
import { checkCommand } from "./check.ts";
import { compareCommand } from "./compare.ts";
import { formatsCommand } from "./formats.ts";
import { initCommand } from "./init.ts";
import { listenCommand } from "./listen.ts";
import { mapCommand } from "./map.ts";
import {
  refuseMistypedCommand,
  refuseOverwrite,
  refuseUnknownTopic,
  rewordError,
  withLikelyCause,
} from "./mistakes.ts";
import { warn } from "./output.ts";
import { planCommand } from "./plan.ts";
import { probeCommand } from "./probe.ts";
import { questionsCommand } from "./questions.ts";
import { runsCommand } from "./runs.ts";
import { stepCommand } from "./step.ts";
import { timelineCommand } from "./timeline.ts";
import { watchCommand } from "./watch.ts";

const COULD_NOT_RUN = 2;

const COMMANDS = {
  "Review a log:": [auditCommand, runsCommand, timelineCommand],
  "Adopt a logging scheme:": [mapCommand, planCommand, compareCommand],
  "Gate it in CI:": [initCommand, checkCommand, probeCommand],
  "Audit live:": [listenCommand, watchCommand],
  "On a cluster:": [stepCommand],
  "Look up:": [questionsCommand, formatsCommand, cacheCommand],
};

const EXAMPLES = [
  "session.jsonl",
  "audit --schema event.schema.json",
  "init logs/",
  "audit logs/ -o report.html",
];

function report(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : COULD_NOT_RUN;
    return;
  }
  process.exitCode = COULD_NOT_RUN;
  if (process.env.ANSWERABLE_DEBUG) console.error(error);
  else if (error instanceof UserError) warn(error.message);
  else warn(`${String(error)}; this is a fault in answerable, and ANSWERABLE_DEBUG=1 shows where`);
}

export async function main(argv: readonly string[]): Promise<void> {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` that has had enough is no failure.
    if (error.code !== "EPIPE")
      report(new UserError(`stdout: ${error.message}; the output is not whole`));
    process.exit();
  });
  const program = new Command("answerable")
    .description("Audit AI-agent telemetry: which operational questions can this log answer?")
    .version(VERSION)
    .configureOutput({ outputError: (text) => warn(rewordError(text)) })
    .exitOverride()
    .hook("preSubcommand", refuseMistypedCommand)
    .hook("preAction", (_, command) => refuseOverwrite(command));
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const command of commands) addCommand(program, command);
  }
  program.helpCommand("help [command]", "show a command's options and examples");
  program.addHelpText("after", examplesText(EXAMPLES));
  if (argv.length <= 2 && !existsSync(SETTINGS_FILE)) {
    process.stdout.write((await import("./welcome.ts")).welcome());
    return;
  }
  try {
    if (argv[2] === "help") refuseUnknownTopic(program, argv[3]);
    await despiteCacheFaults(() => program.parseAsync(argv));
  } catch (error) {
    report(await withLikelyCause(error, program));
  }
}
