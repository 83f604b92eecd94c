import { fingerprint } from "../input/fingerprint.ts";
import { isObject } from "../input/json.ts";
import { textOf } from "../input/text.ts";
import type { Effect, ToolCallFacts } from "../model/facts.ts";
import { stringOf } from "./content.ts";
import type { ReadOptions } from "./format.ts";
import { filterMark } from "./marks.ts";
import { name } from "./values.ts";

export interface Tool {
  does: Effect;
  /** The argument that holds the path of the file that it edits. */
  path?: string;
  /** Arguments that say nothing of what ran, and so do not make two calls differ. */
  cosmetic?: readonly string[];
}

export type ToolTable = ReadonlyMap<string, Tool>;

const EXCERPT_LENGTH = 2000;

/** The start of a value as text under `--show-content`, and nothing otherwise. */
export function excerpt(value: unknown, options: ReadOptions): string | undefined {
  if (!options.showContent || value === undefined) return undefined;
  return textOf(value)?.head(EXCERPT_LENGTH) ?? JSON.stringify(value).slice(0, EXCERPT_LENGTH);
}

function withoutCosmetic(args: unknown, cosmetic: readonly string[] | undefined): unknown {
  if (!cosmetic || !isObject(args)) return args;
  return Object.fromEntries(Object.entries(args).filter(([key]) => !cosmetic.includes(key)));
}

/**
 * The facts that follow from a call's tool and its parsed arguments. `known` is what the format
 * itself says of that tool.
 */
export function describeCall(
  tool: string | undefined,
  args: unknown,
  known: Tool | undefined,
  options: ReadOptions,
): ToolCallFacts {
  const declared = tool === undefined ? undefined : options.tools.get(tool);
  const path = declared?.path ?? known?.path;
  const captured = args !== undefined && args !== null && args !== "";
  const telling = withoutCosmetic(args, declared?.cosmetic ?? known?.cosmetic);
  const file = path !== undefined && isObject(args) ? args[path] : undefined;
  return {
    tool,
    effect: declared?.does ?? known?.does,
    arguments: captured ? (filterMark(telling) ?? fingerprint(telling)) : undefined,
    argumentText: excerpt(args, options),
    path: filterMark(file) ?? name(stringOf(file)),
  };
}

/**
 * Marks a call with no name as one that may have started a subagent, unless its arguments show that
 * it handed over no task. `taskKeys` are the arguments that hold one.
 */
export function doubtNameless(call: ToolCallFacts, args: unknown, taskKeys: readonly string[]) {
  if (call.tool !== undefined) return;
  const unreadable = typeof call.arguments !== "number";
  if (isObject(args) ? taskKeys.some((key) => key in args) : unreadable) call.maySpawn = true;
}
