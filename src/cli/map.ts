import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { readText } from "../input/read-text.ts";
import { UserError } from "../model/user-error.ts";
import { type CommandSpec, flag } from "./options.ts";
import { deliver } from "./output.ts";

async function draftFromLog(paths: string[]): Promise<string> {
  const [{ sampleRecords }, { profileOf }, { draftMapping }] = await Promise.all([
    import("../mapping/draft/sample.ts"),
    import("../mapping/draft/log-profile.ts"),
    import("../mapping/draft/drafter.ts"),
  ]);
  const draft = draftMapping(profileOf(await sampleRecords(paths)));
  if (draft === undefined) {
    throw new UserError(
      `${paths.join(", ")}: no record looks like a tool call or a model call; check that it is an agent's log, or write its mapping as docs/mappings.md shows`,
    );
  }
  return draft;
}

/** A draft ends in a checksum of itself, by which a later `map` tells that nobody has edited it. */
function stamped(draft: string): string {
  const checksum = createHash("sha256").update(draft).digest("hex").slice(0, 8);
  return `${draft}# Draft ${checksum}. Once it is edited, map will not replace it.\n`;
}

function refuseIfEdited(file: string): void {
  const text = existsSync(file) && statSync(file).isFile() ? readText(file) : "";
  if (text === "" || text === stamped(text.replace(/# Draft .*\n$/, ""))) return;
  throw new UserError(
    `${file} exists and is not an unedited draft, so it was left as it is; remove it, or give -o another name`,
  );
}

async function run(paths: string[], { schema, output }: { schema?: string; output?: string }) {
  if (paths.length > 0 === (schema !== undefined)) {
    throw new UserError("a mapping is drafted from a log or from a --schema; give one of the two");
  }
  const draft =
    schema === undefined
      ? await draftFromLog(paths)
      : (await import("../schema/draft.ts")).draftFromSchemaFile(schema);
  if (output === undefined || output === "-") return deliver(stamped(draft));
  refuseIfEdited(output);
  await deliver(stamped(draft), output);
  await deliver(`Wrote ${output}. Check its comments, then audit with --from ${output}.\n`);
}

export const mapCommand: CommandSpec = {
  name: "map",
  description: "draft a mapping for a log in your own format",
  argument: ["[log...]", "JSON, JSON Lines, CSV, TSV or Parquet files; - is stdin"],
  flags: [
    flag("--schema <file>", "draft from a JSON Schema or Weaver registry, with no log"),
    "output",
  ],
  examples: [
    "map agent.jsonl -o mapping.yaml",
    "map --schema event.schema.json",
    "audit agent.jsonl --from mapping.yaml",
  ],
  run,
};
