import type { Builder } from "../../../builder/builder.ts";
import { sizeOfData } from "../../../builder/content.ts";
import { typeLabel } from "../../../builder/unread.ts";
import { asId, count, name, number, object, objects } from "../../../builder/values.ts";
import { fingerprint } from "../../../input/fingerprint.ts";
import { textOf } from "../../../input/text.ts";
import { ABSENT } from "../../../model/cell.ts";
import type { Usage } from "../../../model/facts.ts";
import {
  type AttributeKeys,
  type Dialect,
  type FoundRole,
  first,
  type NestedFacts,
} from "../dialects/dialect.ts";
import { genai, MCP_METHOD } from "../dialects/genai.ts";
import { dialectOf } from "../dialects/index.ts";
import type { SpanNote, SpanRole, ToolNote } from "../notes.ts";
import { producerOf } from "../producers.ts";
import type { SpanRecord } from "../records.ts";
import { readBodies } from "./bodies.ts";
import {
  type AttributeContent,
  CAPPED,
  callOf,
  contentOf,
  DROPPED,
  DROPPED_EVENTS,
  outputOf,
} from "./content.ts";
import { dropAnswerCalls, type Limits, readInput, readResponse, replyIn } from "./exchange.ts";
import { finishIn } from "./message.ts";
import type { ProviderResponse } from "./provider-response.ts";
import { isSampled } from "./sampling.ts";
import { flagOfFailure, type Status, statusOf } from "./status.ts";
import { couldBe } from "./unread.ts";
import { completed, reconciled, TOKEN_COUNTS, tierIn, usageIn } from "./usage.ts";

export const CONVERSATION_KEYS = [
  "gen_ai.conversation.id",
  "session.id",
  "langfuse.session.id",
  "traceloop.association.properties.session_id",
  "traceloop.association.properties.thread_id",
];
export const EXIT_CODE = "process.exit.code";
export const HTTP_STATUS = ["http.response.status_code", "error_status_code"];

/** The AI SDK and LangChain make up an id for a response that has none. */
const MADE_UP_ID = /^(?:aitxt-|aiobj-|run-|lc_run-)/;
const GENAI_INPUT = "gen_ai.usage.input_tokens";
/** Frameworks that some instrumentations name where the provider belongs. */
const FRAMEWORK = /^(?:langchain|llama_?index|crewai|haystack|autogen)$/i;

/** One span of a known dialect, while it is being read. */
interface SpanReading extends Limits {
  span: SpanRecord;
  dialect: Dialect;
  inside: NestedFacts;
  status: Status;
  out: Builder;
  /** Known of its trace. The results in its messages are then not used. */
  spansHoldResults: boolean;
}

function fact({ inside, span, dialect }: SpanReading, key: keyof AttributeKeys): unknown {
  const found: unknown = inside[key as keyof NestedFacts];
  return found === undefined ? first(span.attributes, dialect.keys[key]) : found;
}

const cutLength = (content: AttributeContent | undefined) =>
  content?.whyMissing === CAPPED ? sizeOfData(content.written) : undefined;

const plainLength = (content: AttributeContent | undefined) =>
  content?.plain ? sizeOfData(content.written) : undefined;

function readTool(note: SpanNote, reading: SpanReading): ToolNote {
  const { span, dialect, inside, status, out, dropped } = reading;
  const { failed } = status;
  const tool = asId(fact(reading, "tool"));
  const args = contentOf(fact(reading, "arguments"));
  const result =
    "result" in inside ? inside.result : contentOf(first(span.attributes, dialect.keys.result));
  // A tool that throws has no result but its error.
  const output = outputOf(result ?? contentOf(status.message));
  if (typeof failed === "boolean") output.status = failed ? "error" : "ok";
  else output.status = failed;
  output.error = status.error;
  const own =
    result && !result.whyMissing ? producerOf(span)?.resultOf?.(tool, result.value) : undefined;
  if (own) Object.assign(output, { comparable: own.comparable, result: own.result });
  output.exitCode = number(span.attributes[EXIT_CODE]) ?? own?.exitCode;
  const call = Object.assign(callOf(tool, args, out, dropped), out.describeResult(tool, output));
  // What was cut off may have said that the call failed.
  if (
    call.status === "ok" &&
    result?.whyMissing === CAPPED &&
    textOf(result.written)?.head(1) === "{"
  ) {
    call.status = CAPPED;
  }
  if (call.status === "ok") call.status = flagOfFailure(span.attributes) ?? "ok";
  // The settings say that it has an exit code, so its status alone does not show how it went.
  if (tool && out.options.tools.get(tool)?.exitCode) call.exitCode ??= ABSENT;
  call.id = asId(fact(reading, "callId"));
  call.tool ??= dropped;
  call.result ??= dropped;
  note.cutAt ??= cutLength(args);
  const kind = inside.toolKind ?? (MCP_METHOD in span.attributes ? "mcp" : undefined);
  const { handsTo } = inside;
  return {
    call,
    kind,
    handsTo,
    plainArguments: plainLength(args),
    plainResult: plainLength(result),
  };
}

function usageOfSpan(reading: SpanReading, servedBy: string, raw: ProviderResponse): Usage {
  const { span, dialect, inside, dropped } = reading;
  // What an instrumentation makes of several passes may be any sum of them.
  if (raw.usage && raw.passes?.length) return raw.usage;
  let usage = usageIn(span, dialect.usage, servedBy, inside.counts);
  // A span may follow two conventions at once.
  if (GENAI_INPUT in span.attributes && !dialect.usage.input?.includes(GENAI_INPUT)) {
    usage = reconciled(usage, usageIn(span, genai.usage, servedBy));
  }
  if (raw.usage) usage = reconciled(raw.usage, usage);
  for (const key of dropped ? TOKEN_COUNTS : []) usage[key] ??= dropped;
  return usage;
}

function readExchange(note: SpanNote, reading: SpanReading, inferred: boolean): void {
  const { span, dialect, inside, status, out } = reading;
  const bodies = inside.bodies ?? span.bodies;
  const kept = bodies && readBodies(bodies);
  const raw = completed(inside.raw ?? {}, kept?.raw ?? {});
  const exchange = completed(
    dialect.exchangeOf?.(span, note.role, inside) ?? {},
    kept?.exchange ?? {},
  );
  const { response } = exchange;
  const said = readResponse(response, out);
  const isAnswer = dropAnswerCalls(said, inside.answerTools);
  const model = name(raw.model ?? fact(reading, "model"));
  // The AI SDK adds the API to the provider, as in `openai.chat`.
  const provider = name(fact(reading, "provider"))?.replace(/\.(chat|responses|messages)$/, "");
  const usage = usageOfSpan(reading, `${provider} ${model}`, raw);
  note.cutAt ??= cutLength(exchange.request) ?? cutLength(response);
  note.input = readInput(exchange, reading, out, reading.spansHoldResults);
  const finish = finishIn(raw.finish ?? fact(reading, "finish")) ?? said.at(-1)?.finish;
  note.finish = isAnswer && finish === "tools" ? "completed" : finish;
  if (note.role === "agent") {
    const ran = said.flatMap(({ results }) => results.map(({ id }) => id));
    note.agent = { usage, ran, takesOver: inside.takesOver };
    return;
  }
  const embeds = note.role === "embedding";
  const producer = producerOf(span);
  const purpose = embeds || producer?.isSideCall?.(span) ? "other" : undefined;
  const responseId = asId(raw.id ?? fact(reading, "responseId"));
  const hidesCalls = !said.at(-1)?.calls[0] && producer?.hidesCalls?.(span, responseId);
  const estimate = producer?.estimatesCost && number(usage.cost);
  if (estimate) usage.cost = undefined;
  if (hidesCalls && note.finish === "completed") note.finish = undefined;
  const tier = name(raw.tier ?? fact(reading, "tier") ?? tierIn(span.attributes));
  if (embeds) Object.assign(usage, { output: 0, cacheRead: 0, cacheWrite: 0, reasoning: 0 });
  note.model = {
    usage,
    passes: raw.passes,
    model: model ?? reading.dropped,
    provider: FRAMEWORK.test(provider ?? "") ? undefined : provider,
    tier: tier === "auto" ? undefined : tier,
    region: name(raw.region),
    purpose: inside.compaction ? "compaction" : purpose,
    responseId: MADE_UP_ID.test(responseId ?? "") ? undefined : responseId,
    httpStatus: status.failed === true ? httpStatusOf(reading) : undefined,
    durationMs: number(fact(reading, "duration")),
    estimatedCost: estimate ?? number(span.estimatedCost),
    inferred,
    sumsLoop: inside.sumsLoop,
    usedHostedTool: raw.usedHostedTool || Boolean(usage.webSearches) || undefined,
    reply: replyIn(response, said, reading, hidesCalls || note.finish === "tools"),
  };
}

const httpStatusOf = ({ span, status }: SpanReading) =>
  count(first(span.attributes, HTTP_STATUS) ?? /^[45]\d\d$/.exec(status.error ?? "")?.[0]);

function roleFor(found: FoundRole | undefined): SpanRole {
  if (found === "unknown" || found === "echo" || found === undefined) return "other";
  return found === "inferred" ? "model" : found;
}

/** Every span leaves a note, since one of any kind may stand between an agent and its calls. */
export function readSpan(
  span: SpanRecord,
  id: string,
  out: Builder,
  spansHoldResults: boolean,
): SpanNote {
  const { attributes } = span;
  const { dialect, found } = dialectOf(span);
  const role = roleFor(found);
  const inside = dialect?.inside?.(span, role) ?? {};
  const status = statusOf(span, inside.failure);
  const producer = dialect && producerOf(span);
  const known = producer?.name;
  out.tools = producer?.tools;
  const scope = name(span.scope);
  const note: SpanNote = {
    // A tool that pauses has not run: its call is made again when the agent goes on.
    role: role === "tool" && status.stopped === "paused" ? "other" : role,
    id,
    parent: asId(span.parentSpanId),
    top: inside.top,
    start: number(span.startMs),
    end: number(span.endMs),
    failed: status.failed,
    succeeded: status.succeeded,
    stopped: status.stopped,
    error: status.error,
    scheme: dialect?.schemeOf(attributes),
    instrumentation: dialect && (scope ?? typeLabel(name(span.name)?.split(" ", 1)[0])),
    producer: known ?? scope,
    namePrint: dialect && fingerprint(span.name),
    version: dialect && name(span.scopeVersion),
    sampled: isSampled(span) || undefined,
    conversation: asId(first(attributes, CONVERSATION_KEYS)),
    cutAt: inside.cutAt,
    sequence: inside.sequence,
    failedCall: inside.failedCall,
    total: inside.total,
    // With every member there from the start, all notes have one shape.
    isEvent: undefined,
    agentName: undefined,
    finish: undefined,
    callId: undefined,
    input: undefined,
    agent: undefined,
    model: undefined,
    tool: undefined,
    unread: undefined,
  };
  if (role === "other" && inside.total) {
    // With no model span inside it, it stands for calls that the log lacks.
    const label = `span ${typeLabel(first(attributes, dialect?.keys.role))}`;
    note.unread = { label, mayBe: "model" };
  } else if (role === "other" && found !== "echo") {
    // A known producer's new kind of span is bookkeeping, unless it has usage or names a call.
    const mayBe =
      couldBe(attributes, name(span.name)) ??
      objects(span.events)
        .map((event) => couldBe(object(event.attributes)))
        .find(Boolean) ??
      (found === "unknown" && !known ? "anything" : undefined);
    if (mayBe || found === "unknown") {
      const label = out.unknownType(first(attributes, dialect?.keys.role) ?? span.name, "span ");
      note.unread = mayBe && { label, mayBe };
    }
  }
  if (!dialect) return note;

  const dropped = count(span.droppedAttributes) ? DROPPED : undefined;
  const droppedEvents = count(span.droppedEvents) ? DROPPED_EVENTS : undefined;
  const { cutAt } = inside;
  const reading = {
    span,
    dialect,
    inside,
    status,
    out,
    spansHoldResults,
    dropped,
    droppedEvents,
    cutAt,
  };
  note.agentName = name(fact(reading, "agent"));
  if (note.role === "tool") note.tool = readTool(note, reading);
  else if (note.role === "other" || role === "step") note.callId = asId(inside.callId);
  else readExchange(note, reading, found === "inferred");
  return note;
}
