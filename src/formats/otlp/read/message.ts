import type { Builder } from "../../../builder/builder.ts";
import { excerpt, fingerprintOf, sizeOfData } from "../../../builder/content.ts";
import { finishOf } from "../../../builder/providers.ts";
import { typeLabel } from "../../../builder/unread.ts";
import { array, asId, name, number, object, objects } from "../../../builder/values.ts";
import type { JsonObject } from "../../../input/json.ts";
import { textOf } from "../../../input/text.ts";
import { words } from "../../declare.ts";
import type { AskedCall, Message } from "../notes.ts";
import { callOf, contentOf, maskOn, outputOf } from "./content.ts";

// Messages come as the GenAI conventions' `parts`, as the AI SDK's `content` list, or in the shape
// of a provider's API: OpenAI's, which the older conventions follow, Anthropic's, Gemini's or Bedrock's.

const CALL_PARTS = new Set<unknown>(
  words("tool_call tool-call tool_use toolUse function_call custom_tool_call"),
);
/** Tools that OpenAI defines and the agent runs. Their calls have a type, and no name. */
const TYPED_CALL_PARTS = new Set<unknown>(
  words("computer_call local_shell_call shell_call apply_patch_call"),
);
const HOSTED_CALL_PARTS = new Set<unknown>(
  words(`server_tool_call server_tool_use mcp_tool_use web_search_call file_search_call
    code_interpreter_call image_generation_call mcp_call`),
);
const RESULT_PART =
  /^(?:(?:server_)?tool_call_response|\w+_call_output|toolResult|\w*tool[-_]result)$/;
const PROSE_PARTS = new Set<unknown>(
  words(`text input_text output_text refusal reasoning thinking redacted_thinking blob binary file
    uri image image_url image-url audio document source mcp_list_tools custom tool_approval_request
    tool_approval_response`),
);
/** Anthropic and OpenAI mark the ids of the calls that they run themselves. */
const HOSTED_ID = /^(?:srvtoolu_|mcptoolu_|(?:ws|fs|ci|ig|mcp)_[0-9a-f]{16,}$)/;

/** A span lists a reason for each choice, or for each response that it sums up. */
export function finishIn(reasons: unknown): Message["finish"] {
  const reason = name(array(contentOf(reasons)?.value).at(-1) ?? reasons);
  // Python writes a member of an enum with the name of its class.
  return finishOf(reason?.slice(reason.lastIndexOf(".") + 1));
}

/** How much is read of a message. A mark of redaction is always looked for. */
interface Depth {
  size: boolean;
  /** Which calls it holds the results of. */
  resultIds: boolean;
  callsAndResults: boolean;
  /** The calls that those results may belong to. */
  asked?: readonly AskedCall[];
}

const IN_FULL: Depth = { size: true, resultIds: true, callsAndResults: true };

class MessagePartReader {
  readonly message: Message;
  readonly #out: Builder;
  readonly #depth: Depth;

  constructor(raw: JsonObject, out: Builder, depth: Depth) {
    const finish = finishIn(raw.finish_reason);
    const role = raw.role === "model" ? "assistant" : name(raw.role);
    this.message = { role, size: 0, finish, calls: [], results: [] };
    this.#out = out;
    this.#depth = depth;
  }

  addPart(item: unknown): void {
    const part = object(item);
    const { type } = part;
    if (type === undefined || type === null) this.#addUntyped(part, item);
    // With content off, Pydantic AI still lists each part by its type.
    else if (type === "text") this.addText(part.content ?? part.text);
    else if (PROSE_PARTS.has(type)) this.addText(part.content ?? part.text ?? item);
    else if (CALL_PARTS.has(type) || TYPED_CALL_PARTS.has(type) || HOSTED_CALL_PARTS.has(type))
      this.addCall(part);
    else if (RESULT_PART.test(name(type) ?? "")) this.#addResultPart(part);
    else if (type === "message") for (const inner of array(part.content)) this.addPart(inner);
    else {
      this.message.unread = typeLabel(type);
      this.addText(part.content ?? item);
    }
  }

  addText(text: unknown): void {
    this.#measure(text);
    if (this.#depth === IN_FULL && this.message.role === "assistant" && textOf(text)) {
      this.message.answer = number(fingerprintOf(textOf(text)));
    }
    if (this.message.role !== "user" || !textOf(text)) return;
    this.message.text ??= excerpt(text, this.#out.options);
  }

  addCall(part: JsonObject): void {
    const target = object(part.function ?? part);
    const args =
      target.arguments ?? target.input ?? target.args ?? part.server_tool_call ?? part.action;
    this.#measure(args);
    if (!this.#depth.callsAndResults) return;
    const isHosted = HOSTED_CALL_PARTS.has(part.type);
    const byType =
      isHosted || TYPED_CALL_PARTS.has(part.type)
        ? name(part.type)?.replace(/_call$/, "")
        : undefined;
    const tool = asId(target.name ?? part.toolName) ?? byType;
    const call: AskedCall = callOf(tool, contentOf(args), this.#out);
    const id = asId(part.call_id ?? part.id ?? part.toolCallId ?? part.toolUseId ?? part.ref);
    call.id = id;
    if (isHosted || part.providerExecuted || part.builtin || HOSTED_ID.test(id ?? "")) {
      call.hosted = true;
      if (part.status === "completed") call.status = "ok";
      else if (part.status === "failed") call.status = "error";
    }
    this.message.calls.push(call);
  }

  addResult(callId: unknown, content: unknown, failed = false): void {
    this.#measure(content);
    this.message.handsBack = true;
    const id = this.#depth.resultIds && asId(callId);
    if (!id) return;
    const output = outputOf(this.#depth.callsAndResults ? contentOf(content) : undefined);
    const tool = name(this.#depth.asked?.find((call) => call.id === id)?.tool);
    output.status = failed ? "error" : "ok";
    const { result, resultSize, resultText, resultMatches, status, exitCode } =
      this.#out.describeResult(tool, output);
    // That a result was handed back does not show that its call succeeded.
    const doubt = status === "ok" ? undefined : status;
    this.message.results.push({
      id,
      result,
      resultSize,
      resultText,
      resultMatches,
      status: doubt,
      exitCode,
    });
  }

  /** Gemini, Bedrock and Genkit name the kind of a part by its key. */
  #addUntyped(part: JsonObject, item: unknown): void {
    const call = part.function_call ?? part.functionCall ?? part.toolUse ?? part.toolRequest;
    const result =
      part.function_response ?? part.functionResponse ?? part.toolResult ?? part.toolResponse;
    if (call) this.addCall(object(call));
    else if (result) this.#addResultPart(object(result));
    else this.addText(part.content ?? part.text ?? item);
    if (part.executable_code ?? part.executableCode) this.message.unread = "executable_code";
  }

  #addResultPart(part: JsonObject): void {
    const output = object(part.output);
    this.addResult(
      part.tool_use_id ?? part.call_id ?? part.id ?? part.toolCallId ?? part.toolUseId ?? part.ref,
      part.response ??
        part.result ??
        output.value ??
        part.output ??
        part.content ??
        part.server_tool_call_response,
      part.is_error === true || part.status === "error" || /^error-/.test(name(output.type) ?? ""),
    );
  }

  #measure(content: unknown): void {
    if (this.#depth.size) this.message.size += sizeOfData(content);
    this.message.whyMissing ??= maskOn(content);
  }
}

export function readMessage(raw: JsonObject, out: Builder, depth = IN_FULL): Message {
  const reader = new MessagePartReader(raw, out, depth);
  const body = raw.parts ?? raw.content;
  // OpenInference keeps Anthropic's role for a result, which is `user`.
  const answers = raw.parts
    ? undefined
    : (raw.tool_call_id ?? (raw.role === "tool" ? raw.id : undefined));
  if (answers !== undefined) reader.addResult(answers, body);
  // The Responses API lists calls and results beside its messages.
  else if (raw.role === undefined && raw.type !== undefined && body === undefined)
    reader.addPart(raw);
  else if (!Array.isArray(body)) reader.addText(body);
  else for (const part of body) reader.addPart(part);
  const { calls } = reader.message;
  // LangChain repeats in `tool_calls` the calls that a provider has among its parts.
  for (const call of calls.some(({ hosted }) => !hosted) ? [] : objects(raw.tool_calls)) {
    reader.addCall(call);
  }
  if (raw.function_call) reader.addCall(object(raw.function_call));
  return reader.message;
}
