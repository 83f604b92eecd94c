import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { didYouMean } from "../model/suggest.ts";
import { UserError } from "../model/user-error.ts";

// Mistakes on the command line. Each error says what was likely meant.

const INPUT_FLAGS = ["schema", "against", "from", "prices", "settings", "baseline", "save"];
const OUTPUT_FLAGS = ["output", "summary", "sarif", "junit"];

const namesOf = (program: Command) => program.commands.map((command) => command.name());

const nearestCommand = (word: string, program: Command) =>
  didYouMean(word, namesOf(program), "`answerable --help` lists the commands");

/** One of commander's errors, on one line and worded as the others are. */
export const rewordError = (text: string): string =>
  text
    .trim()
    .replace(/^error: /, "")
    .replace(
      /^option '(?:-\w, )?(\S+).*?' argument '(.*)' is invalid\. (.)/s,
      (_, flag, value, first) => `${flag} ${value}: ${first.toLowerCase()}`,
    )
    .replace(/\n\(Did you mean (.*)\)$/, "; did you mean $1")
    .replace(/^unknown option '[^']*'$/, "$&; --help lists the options")
    .replace(/\.$/, "");

/** A first word that is no command is a log to audit, unless it looks like a mistyped command. */
export function refuseMistypedCommand(program: Command): void {
  const [word = ""] = program.args;
  if (!/^[a-z]+$/.test(word) || namesOf(program).includes(word) || existsSync(word)) return;
  throw new UserError(`there is no command or log "${word}"; ${nearestCommand(word, program)}`);
}

export function refuseUnknownTopic(program: Command, word: string | undefined): void {
  if (word === undefined || word.startsWith("-") || namesOf(program).includes(word)) return;
  throw new UserError(`there is no command "${word}"; ${nearestCommand(word, program)}`);
}

/** A result must not take the place of a file that it is made from. */
export function refuseOverwrite(command: Command): void {
  const flags = command.opts<Record<string, string | undefined>>();
  const inputs = [...command.args, ...INPUT_FLAGS.map((name) => flags[name])];
  for (const file of OUTPUT_FLAGS.map((name) => flags[name])) {
    if (!file || file === "-") continue;
    if (inputs.some((input) => input && resolve(input) === resolve(file)))
      throw new UserError(`${file} is an input, and would be overwritten; name another file`);
  }
}

/** A schema that is named as a log fails as a bad log would, which hides the cause. */
export async function withLikelyCause(error: unknown, program: Command): Promise<unknown> {
  const command = program.commands.find(({ args }) => args.length > 0);
  const takesSchema = command?.options.some(({ long }) => long === "--schema");
  if (!(error instanceof UserError) || !command || !takesSchema) return error;
  const { kindOfFile } = await import("../schema/schema-file.ts");
  const file = command.args.find((path) => error.message.startsWith(`${path}:`));
  const kind = file && kindOfFile(file);
  if (kind === "schema") return new UserError(`${file} is a schema; give it as --schema ${file}`);
  return kind === "format"
    ? new UserError(`${file} is a mapping; give it as --from ${file}`)
    : error;
}
