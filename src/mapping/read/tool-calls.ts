import type { ToolOutput } from "../../builder/results.ts";
import { fingerprint } from "../../input/fingerprint.ts";
import type { MissingReason } from "../../model/cell.ts";
import type { FieldName } from "../file/event-schemas.ts";
import { rulesFor } from "../mapping.ts";
import { opened } from "../paths.ts";
import { OUTCOME_FIELDS } from "../supply.ts";
import type { EventContext } from "./context.ts";
import type { MappedEvent } from "./event.ts";
import { UNRUN } from "./losses.ts";

const CUT: MissingReason = { cause: "cut" };

const NO_OUTCOME: MissingReason = { cause: "absent", detail: "its record has no outcome" };

const DIFFER: MissingReason = {
  cause: "contradictory",
  detail: "a record has two of a field's paths, and they differ",
  fix: "Leave only the right path for that field in the mapping.",
};

/** A failure at one path stands. A healthy value does only if the other paths say nothing else. */
function agreed<T>(event: MappedEvent, name: FieldName, read: (event: MappedEvent) => T) {
  const value = read(event);
  if (value === "error") return value;
  const others = event.spellingsOf(name).map(read);
  const differs = (other: T) => other !== value && (other === "error" || typeof other === "number");
  return value !== undefined && others.some(differs) ? DIFFER : value;
}

function outputOf(event: MappedEvent): ToolOutput {
  const status = agreed(event, "status", (one) => one.choice("status"));
  const exitCode = agreed(event, "exitCode", (one) => one.integer("exitCode"));
  const result = event.content("result");
  const content = result?.isHash ? undefined : result?.value;
  const hash = result?.isHash ? fingerprint([result.value, exitCode || null]) : undefined;
  // The builder holds a healthy status against keys such as `error`, also those beside the result.
  const beside = status === "ok" ? event.unreadKeys : [];
  return {
    status: status === "pending" ? undefined : status,
    exitCode,
    content,
    comparable: opened(content),
    details: beside.length > 0 && Object.fromEntries(beside.map((key) => [key.path, key.value])),
    mayBeEmpty: content !== "",
    result: result?.spoilt ?? hash ?? (result && event.flag("cut") ? CUT : undefined),
    resultSize: content === undefined ? event.count("resultSize") : undefined,
    error: event.code("error"),
    spawned: event.id("spawned"),
    effectsSeen: event.flag("effectsSeen") || undefined,
  };
}

function confirmLater(
  table: "toolCalls" | "toolResults",
  output: ToolOutput,
  context: EventContext,
) {
  const { builder, emptyResults, key } = context;
  const { out } = context.session;
  const { exitCode, result: spoilt } = output;
  emptyResults.add(output, () => {
    const empty = { content: "", mayBeEmpty: true, exitCode, result: spoilt };
    out.amend(table, key, { result: builder.describeResult(undefined, empty).result });
  });
}

/** Whether a call's own record is all that will be heard of it. */
function isFinished(event: MappedEvent): boolean {
  if (event.choice("status") === "pending") return false;
  if (OUTCOME_FIELDS.some((name) => event.holds(name))) return true;
  if (event.maps("status") || event.maps("result")) return event.choice("status") !== undefined;
  return rulesFor(event.mapping, "toolResult").length === 0;
}

/** Where results have no records of their own, a missing outcome is no sign that the call goes on. */
const mayHaveEnded = (event: MappedEvent) =>
  event.choice("status") !== "pending" && rulesFor(event.mapping, "toolResult").length === 0
    ? NO_OUTCOME
    : undefined;

export function addToolCall(context: EventContext): undefined {
  const { event, session, builder } = context;
  const [tool, issuer] = [event.id("tool"), event.id("response")];
  const given = event.content("arguments");
  if (
    context.response !== undefined &&
    context.response === session.unanswered &&
    !isFinished(event)
  ) {
    session.out.lose(UNRUN);
    return;
  }
  const call = builder.describeCall(tool, opened(given?.value), given?.spoilt !== undefined);
  const output = isFinished(event) ? outputOf(event) : undefined;
  session.out.call({
    id: event.id("id"),
    tool,
    effect: call.effect,
    arguments: given?.spoilt ?? call.arguments,
    argumentText: call.argumentText,
    argumentMatches: given?.isHash ? undefined : call.argumentMatches,
    path: event.name("file") ?? call.path,
    response: issuer === undefined ? context.response : `id ${issuer}`,
    ...(output && builder.describeResult(tool, output)),
    endTime: output && event.endTime(),
    finished: output ? true : mayHaveEnded(event),
  });
  if (output) confirmLater("toolCalls", output, context);
}

export function addToolResult(context: EventContext): undefined {
  const { event, session } = context;
  if (event.choice("status") === "pending") return;
  const output = outputOf(event);
  session.out.result(Object.assign(output, { callId: event.id("id") }));
  confirmLater("toolResults", output, context);
}
