import { type CountName, type Counts, noteCount } from "../../../builder/usage.ts";
import { count, name, number } from "../../../builder/values.ts";
import type { JsonObject } from "../../../input/json.ts";
import { groupBy } from "../../../model/collections.ts";
import { allMeaning, under, words } from "../../declare.ts";
import type { SpanRole } from "../notes.ts";
import { contentOf, parsed } from "../read/content.ts";
import { providerUsage } from "../read/provider-response.ts";
import type { SpanRecord } from "../records.ts";
import type { Dialect, NestedFacts } from "./dialect.ts";
import { insideToolMessage } from "./langchain.ts";

export const LANGFUSE_SCHEME = "langfuse";

const PREFIX = "langfuse.observation";
const APP_ROOT = "langfuse.internal.is_app_root";
const own = (...keys: string[]) => under(PREFIX, keys);
const read = ({ attributes }: SpanRecord, key: string) => attributes[`${PREFIX}.${key}`];

const TYPES = new Map<unknown, SpanRole>([
  ["agent", "agent"],
  ["generation", "model"],
  ["embedding", "embedding"],
  ["tool", "tool"],
  ...allMeaning(words("span event chain retriever evaluator guardrail"), "other"),
]);

const PARTS: readonly [RegExp, CountName][] = [
  [/cache_read|cached/, "cacheRead"],
  [/cache_creation|cache_write/, "cacheWrite"],
  [/reasoning/, "reasoning"],
  [/^input_audio/, "audioInput"],
  [/^output_audio/, "audioOutput"],
];
const WHOLE = /^(input|output)(?:_tokens)?$/;

const sideOf = (key: string) => (["input", "output"] as const).find((side) => key.includes(side));

/** The same for two spellings of one count, such as `input_cached_tokens` and `cache_read_input_tokens`. */
const meaningOf = (key: string) =>
  key
    .replace("cached", "cache_read")
    .replace("creation", "write")
    .split("_")
    .filter((word) => word !== "tokens")
    .sort()
    .join();

/** Langfuse's counts exclude each other: all that are named after the input add up to it. */
function sumOf(amounts: readonly (readonly [key: string, amount: number])[]): Counts {
  const counts: Counts = {};
  const written: Counts = {};
  for (const [key, amount] of amounts) {
    if (key === "total" || key === "total_tokens") counts.total = amount;
    if (key.startsWith("total")) continue;
    const side = sideOf(key);
    const part = PARTS.find(([pattern]) => pattern.test(key))?.[1];
    if (side) counts[side] = (counts[side] ?? 0) + amount;
    if (part) counts[part] = (counts[part] ?? 0) + amount;
    if (side && WHOLE.test(key)) written[side] = amount;
    else if (amount > 0 && !side) counts.unread = "extra";
    else if (amount > 0 && !part) counts.unread ??= "part";
  }
  // Some integrations leave the parts in, which their total shows.
  const partsAreIn = (written.input ?? 0) + (written.output ?? 0) === counts.total;
  return partsAreIn ? { ...counts, ...written } : counts;
}

/** A count that is there under two spellings is added once, and must have one value. */
export function countsOf(details: JsonObject): Counts {
  const amounts = Object.entries(details).flatMap(([key, value]) => {
    const amount = count(value);
    return amount === undefined ? [] : [[key, amount] as const];
  });
  const spellings = [...groupBy(amounts, ([key]) => meaningOf(key)).values()];
  // A gateway writes 0 under the spellings that it does not use.
  const sorted = spellings
    .map((all) => (all.some(([, amount]) => amount) ? all.filter(([, amount]) => amount) : all))
    .map((all) => all.sort(([, a], [, b]) => a - b));
  const counts = sumOf(sorted.flatMap((all) => all.slice(0, 1)));
  const most = sumOf(sorted.flatMap((all) => all.slice(-1)));
  // One spelling of the input or the output may have the parts in it.
  const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0, reasoning = 0 } = counts;
  if (most.input === input + cacheRead + cacheWrite) most.input = counts.input;
  if (most.output === output + reasoning) most.output = counts.output;
  for (const part of ["input", "output", "total", ...PARTS.map(([, part]) => part)] as const) {
    if (most[part] !== undefined) noteCount(counts, part, most[part]);
  }
  return counts;
}

function roleOf(span: SpanRecord): ReturnType<Dialect["roleOf"]> {
  const type = name(read(span, "type"))?.toLowerCase();
  if (type === undefined) return undefined;
  const role = TYPES.get(type) ?? "unknown";
  if (role === "other" && "gen_ai.operation.name" in span.attributes) return undefined;
  // Its LangChain handler takes any node of a graph that has the word in its name for an agent.
  return role === "agent" && read(span, "metadata.langgraph_node") === span.name ? "other" : role;
}

function inside(span: SpanRecord, role: SpanRole): NestedFacts {
  const common = {
    failure: read(span, "level") === "ERROR" && (name(read(span, "status_message")) ?? true),
    top: `${span.attributes[APP_ROOT]}` === "true",
  };
  if (role === "other")
    return { ...common, sequence: count(read(span, "metadata.langgraph_step")) };
  if (role === "agent") return { ...common, agent: span.name };
  if (role === "tool") {
    const message = insideToolMessage(contentOf(read(span, "output")));
    return { ...message, ...common, tool: span.name, failure: common.failure || message.failure };
  }
  const details = parsed(read(span, "usage_details"));
  const usage = providerUsage(details);
  const counts = usage ? {} : countsOf(details);
  counts.cost = number(parsed(read(span, "cost_details")).total);
  const tier = parsed(read(span, "model.parameters")).service_tier;
  const bodies = { request: read(span, "input"), response: read(span, "output") };
  return { ...common, counts, raw: { usage }, tier, bodies };
}

/** The attributes of Langfuse's own SDKs. */
export const langfuse: Dialect = {
  keys: {
    role: own("type"),
    model: own("model.name"),
    provider: own("metadata.ls_provider"),
    arguments: own("input"),
    result: own("output"),
    request: own("input"),
    response: own("output"),
  },
  usage: {},
  alsoReads: [
    APP_ROOT,
    ...own(
      ...words(`usage_details cost_details level status_message model.parameters
        metadata.langgraph_node metadata.langgraph_step`),
    ),
  ],
  schemeOf: () => LANGFUSE_SCHEME,
  roleOf,
  inside,
};
