import { renderJson } from "../report/json.ts";
import type { CommandSpec, SharedFlags } from "./options.ts";
import { deliver, terminalFor } from "./output.ts";

async function run(id: string | undefined, flags: SharedFlags): Promise<void> {
  const { loadSchemes } = await import("../audit/load-formats.ts");
  const { renderFormats, renderScheme } = await import("../report/text/formats.ts");
  const schemes = await loadSchemes(id);
  const terminal = terminalFor(flags.output);
  const text = () =>
    id === undefined
      ? renderFormats(schemes, terminal)
      : schemes.map((scheme) => renderScheme(scheme, terminal)).join("\n");
  await deliver(flags.format === "json" ? renderJson(schemes) : text(), flags.output);
}

export const formatsCommand: CommandSpec = {
  name: "formats",
  description: "show what each format can and cannot record",
  argument: ["[format]", "a format's id, a mapping or a module"],
  flags: [],
  formats: ["text", "json"],
  examples: ["formats", "formats codex"],
  run,
};
