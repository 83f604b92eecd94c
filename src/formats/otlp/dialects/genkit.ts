import { count, name, object, objects } from "../../../builder/values.ts";
import { allMeaning, words } from "../../declare.ts";
import type { SpanRole } from "../notes.ts";
import { contentOf, parsed } from "../read/content.ts";
import { providerResponse } from "../read/provider-response.ts";
import { type Dialect, listed } from "./dialect.ts";

export const GENKIT_SCHEME = "genkit";
export const GENKIT_OUTPUT = "genkit:output";

const [TYPE, NAME, INPUT] = ["genkit:metadata:subtype", "genkit:name", "genkit:input"];

const TYPES = new Map<unknown, SpanRole>([
  ["agent", "agent"],
  ["model", "model"],
  ...allMeaning(words("tool tool.v2"), "tool"),
  ...allMeaning(words("embedder reranker background-model"), "embedding"),
]);

/** Genkit's spans hold the input and the output of each action, as JSON. */
export const genkit: Dialect = {
  keys: {
    role: [TYPE],
    model: [NAME],
    tool: [NAME],
    arguments: [INPUT],
    result: [GENKIT_OUTPUT],
    request: [INPUT],
    response: [GENKIT_OUTPUT],
  },
  usage: {},
  alsoReads: [],
  schemeOf: () => GENKIT_SCHEME,
  roleOf: ({ attributes }) =>
    NAME in attributes ? (TYPES.get(attributes[TYPE]) ?? "other") : undefined,
  exchangeOf({ attributes }, role) {
    if (role !== "model") return {};
    const output = parsed(attributes[GENKIT_OUTPUT]);
    const { message } = objects(output.candidates)[0] ?? output;
    return { request: contentOf(attributes[INPUT]), response: listed(objects([message])) };
  },
  inside({ attributes }, role) {
    if (role === "agent") return { agent: attributes[NAME] };
    if (role === "tool" || role === "other") return {};
    const { raw, custom, usage, finishReason } = parsed(attributes[GENKIT_OUTPUT]);
    const counts = object(usage);
    return {
      // The name begins with that of the plugin.
      model: name(attributes[NAME])?.replace(/^[^/]*\//, ""),
      finish: finishReason,
      raw: providerResponse(object(raw ?? custom)),
      counts: {
        input: count(counts.inputTokens),
        output: count(counts.outputTokens),
        total: count(counts.totalTokens),
        reasoning: count(counts.thoughtsTokens),
        cacheRead: count(counts.cachedContentTokens),
      },
    };
  },
};
