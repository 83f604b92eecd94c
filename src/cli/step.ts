import type { STEPS } from "../distributed/steps.ts";
import {
  CATALOG_FLAGS,
  type CommandSpec,
  flag,
  resolveFlags,
  type SharedFlags,
} from "./options.ts";

type StepName = keyof typeof STEPS;

const NAMES: StepName[] = ["read", "link", "join", "spread", "gather", "survey", "judge"];
const CHUNK_LENGTH = 2 ** 16;

async function* inChunks(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let chunk = "";
  for await (const line of lines) {
    chunk += `${line}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}

async function run(name: StepName, flags: SharedFlags & { lean?: boolean }): Promise<void> {
  const { lean = false } = flags;
  const { options } = await resolveFlags(flags);
  const [{ Auditor }, { runStep, STEPS }, { countFields }, { createInterface }, { pipeline }] =
    await Promise.all([
      import("../audit/auditor.ts"),
      import("../distributed/steps.ts"),
      import("../gate/fields/stats.ts"),
      import("node:readline"),
      import("node:stream/promises"),
    ]);
  const auditor = await Auditor.create(options, { counter: lean ? undefined : countFields });
  const lines = createInterface({ input: process.stdin, crlfDelay: Infinity })[
    Symbol.asyncIterator
  ]();
  await pipeline(inChunks(runStep(STEPS[name](auditor, { lean }), lines)), process.stdout);
}

export const stepCommand: CommandSpec = {
  name: "step",
  description: "do one step of an audit on a cluster, from stdin to stdout",
  argument: ["<step>", "the step to do", NAMES],
  flags: [
    ...CATALOG_FLAGS,
    "from",
    "prices",
    "without",
    flag("--lean", "leave out what only the gate and the HTML page need, which is quicker"),
  ],
  examples: ["step read < paths.txt"],
  run,
};
