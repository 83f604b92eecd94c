import { UserError } from "../model/user-error.ts";
import { type CommandSpec, LOG_FLAGS, resolveFlags, type SharedFlags } from "./options.ts";
import { deliver, terminalFor, warn } from "./output.ts";

/** As many as there are letters to name them by. */
const MOST_SIDES = 26;

async function run(names: string[], flags: SharedFlags): Promise<void> {
  if (names.length < 2 || names.length > MOST_SIDES) {
    throw new UserError(
      `name from 2 to ${MOST_SIDES} logs, schemas or formats to compare; a folder or a quoted glob is one log`,
    );
  }
  const { options } = await resolveFlags(flags);
  const [{ auditSide }, { renderComparison }] = await Promise.all([
    import("../plan/sides.ts"),
    import("../report/compare.ts"),
  ]);
  const sides = [];
  // The mapping in the settings is for the project's own log, which may be none of these.
  for (const name of names) sides.push(await auditSide(name, { ...options, from: flags.from }));
  for (const { name, audit } of sides)
    for (const warning of audit.warnings) warn(`${name}: ${warning}`);
  await deliver(
    await renderComparison(sides, flags.format, terminalFor(flags.output)),
    flags.output,
  );
}

export const compareCommand: CommandSpec = {
  name: "compare",
  description: "set logs, schemas or formats side by side",
  argument: [
    "<side...>",
    "a log, a schema, a Weaver registry or a format's id; side=mapping.yaml gives one its own mapping",
  ],
  flags: [...LOG_FLAGS],
  formats: ["text", "json", "markdown", "html"],
  examples: [
    "compare before.jsonl after.jsonl",
    "compare event.schema.json otel-genai agent.jsonl=mapping.yaml --only core",
  ],
  run,
};
