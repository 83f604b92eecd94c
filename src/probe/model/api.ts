import { isObject, type JsonObject } from "../../input/json.ts";

export interface OfferedTool {
  name: string;
  /** The group that the Responses API may put a tool in. */
  namespace?: string;
  /** The JSON Schema of its arguments. */
  parameters?: unknown;
}

export interface ReturnedResult {
  /** The id of its call. Gemini's clients may leave it out, or add to it. */
  id?: string;
  text: string;
  /** Whether the agent marked it as an error. OpenAI's APIs have no such mark. */
  isError?: boolean;
}

/** A request to a model, in the same words for every API. */
export interface ModelRequest {
  model: string;
  stream: boolean;
  tools: OfferedTool[];
  /** It goes on from a response that the server keeps, together with the tools. */
  continues?: boolean;
  /** What came after the model's last message: text, and the results of its calls. */
  text: string;
  results: ReturnedResult[];
  /** The JSON Schema that the reply's text must fit, if JSON is asked for. */
  schema?: unknown;
}

/** `input` includes both cache counts, and `output` includes `reasoning`. */
export interface ServedTokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  reasoning: number;
}

export interface ServedCall {
  id: string;
  name: string;
  namespace?: string;
  /** Text is for a tool that takes free text, which only OpenAI's Responses API has. */
  arguments: JsonObject | string;
}

export interface ServedResponse {
  id: string;
  model: string;
  text: string;
  calls: ServedCall[];
  tokens: ServedTokens;
}

/** One maker's wire format. */
export interface ModelApi {
  name: string;
  path: RegExp;
  /** The maker's prefixes for the ids of responses and of calls. */
  prefixes: { response: string; call: string };
  hasCacheWrites: boolean;
  read(body: JsonObject, path: string): ModelRequest;
  whole(response: ServedResponse): JsonObject;
  /** The server-sent events of a stream. One with a `type` is sent under that name. */
  events(response: ServedResponse, body: JsonObject): (JsonObject | string)[];
  error(status: number, message: string): JsonObject;
}

export const objectsIn = (value: unknown): JsonObject[] => [value].flat().filter(isObject);

/** The text of a string, or of a list of parts. */
export const textIn = (content: unknown): string =>
  typeof content === "string"
    ? content
    : objectsIn(content)
        // The scripted model encrypts nothing, so what a client takes for ciphertext is text too.
        .map(({ text, encrypted_content }) => text ?? encrypted_content)
        .filter((text) => typeof text === "string")
        .join("\n");

export const afterLast = (items: JsonObject[], test: (item: JsonObject) => boolean): JsonObject[] =>
  items.slice(items.findLastIndex(test) + 1);

export const argumentText = (call: ServedCall): string =>
  typeof call.arguments === "string" ? call.arguments : JSON.stringify(call.arguments);

/** A stream comes in pieces, so that a client which keeps only the last one is found out. */
export const halves = (text: string): string[] =>
  [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean);
