import { Argument, type Command, InvalidArgumentError } from "commander";
import { didYouMean } from "../model/suggest.ts";
import { UserError } from "../model/user-error.ts";
import { type CommandSpec, FLAGS, flag, type SharedFlags } from "./options.ts";

/** What a file's name says that it holds. The first that a command can write serves. */
const FORMATS_BY_NAME: [name: RegExp, format: string][] = [
  [/\.schema\.json$/i, "schema"],
  [/\.sarif(\.json)?$/i, "sarif"],
  [/\.json$/i, "json"],
  [/\.html?$/i, "html"],
  [/\.(md|markdown)$/i, "markdown"],
  [/\.xml$/i, "junit"],
  [/\.csv$/i, "csv"],
];

/** An ending is short, unlike the random one that `mktemp` gives. */
const OTHER_THAN_TEXT = /[^./\\]\.(?!(?:te?xt|log|out)$)[a-z][a-z\d]{0,7}$/i;

/** The first format is the default, unless the name of the output file says another. */
function addOutputFlags(command: Command, formats: readonly string[]): void {
  const all = formats.join(", ");
  const known = (format: string) => {
    if (formats.includes(format)) return format;
    const next = didYouMean(format, formats, `use one of ${all}`);
    throw new InvalidArgumentError(`There is no such format; ${next}`);
  };
  const format = flag("--format <format>", all, known)
    .helpGroup("Output:")
    .default(formats[0], `${formats[0]}, or as the output file is named`);
  command.addOption(format).addOption(FLAGS.output);
  command.hook("preAction", () => {
    if (command.getOptionValueSource("format") !== "default") return;
    const { output = "" } = command.opts<SharedFlags>();
    const named = FORMATS_BY_NAME.find(([name, one]) => name.test(output) && formats.includes(one));
    if (named) command.setOptionValue("format", named[1]);
    else if (OTHER_THAN_TEXT.test(output)) {
      throw new UserError(
        `--output ${output}: ${command.name()} writes no such kind of file; change its ending, or add --format with one of ${all}`,
      );
    }
  });
}

export const examplesText = (examples: readonly string[]): string =>
  `\nExamples:\n${examples.map((line) => `  answerable ${line}`).join("\n")}`;

export function addCommand(program: Command, spec: CommandSpec): void {
  const { name, description, usage, argument, flags, formats, examples, run } = spec;
  const command = program.command(name, { isDefault: name === "audit" }).description(description);
  if (usage) command.usage(usage);
  if (argument) {
    const [syntax, meaning, choices] = argument;
    const made = new Argument(syntax, meaning);
    command.addArgument(choices ? made.choices(choices) : made);
  }
  for (const one of flags) command.addOption(typeof one === "string" ? FLAGS[one] : one);
  if (formats) addOutputFlags(command, formats);
  command.addHelpText("after", examplesText(examples)).action(run as () => Promise<void>);
}
