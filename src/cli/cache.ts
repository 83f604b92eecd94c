import { type CommandSpec, flag } from "./options.ts";
import { deliver } from "./output.ts";

const megabytes = (bytes: number) => `${Math.ceil(bytes / 2 ** 20).toLocaleString("en")} MB`;

async function run({ clear }: { clear?: boolean }): Promise<void> {
  const { cacheEntries, cacheFolder, MOST_BYTES, trimCache } = await import("../cache/folder.ts");
  const entries = cacheEntries();
  const bytes = megabytes(entries.reduce((sum, entry) => sum + entry.bytes, 0));
  const held = `${entries.length} ${entries.length === 1 ? "log" : "logs"}, ${bytes}`;
  if (clear) trimCache(0);
  const state = clear ? `cleared ${held}` : `${held} of at most ${megabytes(MOST_BYTES)}`;
  await deliver(`${cacheFolder()}: ${state}\n`);
}

export const cacheCommand: CommandSpec = {
  name: "cache",
  description: "show or clear what is kept of large logs between audits",
  flags: [flag("--clear", "remove it all")],
  examples: ["cache", "cache --clear"],
  run,
};
