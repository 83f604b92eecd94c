import { isObject } from "../input/json.ts";
import type { Effect, ToolCallFacts } from "../model/facts.ts";
import { excerpt, fingerprintOf, stringOf } from "./content.ts";
import { filterMark, type MarkFinder } from "./marks.ts";
import { type CompiledPattern, matchesIn } from "./patterns.ts";
import { name } from "./values.ts";

export interface Tool {
  does?: Effect;
  /** The argument that holds the path of the file that it edits. */
  path?: string;
  /** Arguments that say nothing of what ran, and so do not make two calls differ. */
  cosmetic?: readonly string[];
  /** The key of its result that holds an exit code. */
  exitCode?: string;
  /** The key of its result that shows a failure. */
  error?: string;
  /** Keys of its result that look like a sign of failure, and are only data. */
  data?: readonly string[];
}

export type ToolTable = ReadonlyMap<string, Tool>;

export interface ReadOptions {
  /** Whether to keep the start of prompts, arguments and results. */
  showContent: boolean;
  /** What the user says that tools do. It wins over what a format says. */
  tools: ToolTable;
  /** What the questions look for in arguments and results, if any does. */
  patterns?: readonly CompiledPattern[];
  /** A format sets this if its producer has marks of its own for what it redacts or cuts. */
  findMark?: MarkFinder;
}

function withoutCosmetic(args: unknown, cosmetic: readonly string[] | undefined): unknown {
  if (!cosmetic || !isObject(args)) return args;
  return Object.fromEntries(Object.entries(args).filter(([key]) => !cosmetic.includes(key)));
}

/**
 * The facts that follow from a call's tool and its parsed arguments. `known` is what the format
 * itself says of that tool. `isCut` is for a cut that the arguments themselves do not show.
 */
export function describeCall(
  tool: string | undefined,
  args: unknown,
  known: Tool | undefined,
  options: ReadOptions,
  isCut = false,
): ToolCallFacts {
  const declared = tool === undefined ? undefined : options.tools.get(tool);
  const path = declared?.path ?? known?.path;
  const captured = args !== undefined && args !== null && args !== "";
  const file = path !== undefined && isObject(args) ? args[path] : undefined;
  const meant = withoutCosmetic(args, declared?.cosmetic ?? known?.cosmetic);
  const call: ToolCallFacts = {
    tool,
    effect: declared?.does ?? known?.does,
    arguments: captured ? fingerprintOf(meant, options.findMark) : undefined,
    argumentText: excerpt(args, options),
    path: filterMark(file, options.findMark) ?? name(stringOf(file)),
  };
  if (options.patterns && captured) {
    const isWhole = !isCut && typeof call.arguments === "number";
    call.argumentMatches = matchesIn(meant, "arguments", options.patterns, isWhole);
  }
  return call;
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
