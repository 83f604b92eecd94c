import { isUnknown, type Truth, unknownOf, unknownWith, type Value } from "../evidence/unknown.ts";
import type { EvidenceId } from "../model/evidence.ts";
import type { Role } from "../model/facts.ts";
import type { CallFinder } from "./edits.ts";
import type { EventRow, MessageRow, SessionRows } from "./rows.ts";
import type { Scope } from "./scope.ts";

const CHARACTERS_PER_TOKEN = 4;

const PRUNED = {
  cause: "blind-spot",
  detail: "a compaction may have cleared this result",
} as const;

const EVIDENCE_OF: Record<Role, EvidenceId> = {
  user: "prompt",
  system: "prompt",
  context: "prompt",
  assistant: "model-output",
  tool: "tool-result",
};

function estimate(size: Value<number>): Value<number> {
  if (typeof size === "number") return Math.ceil(size / CHARACTERS_PER_TOKEN);
  // A lower bound of the size gives no lower bound of the tokens.
  return size === null ? null : unknownWith(size.gaps);
}

type Earlier = Pick<SessionRows, "modelCalls" | "toolCalls" | "compactions">;

/** All that entered the session's context. Without a meter, a compaction empties it. */
export function messageRows(scope: Scope, rows: Earlier, findCall: CallFinder): MessageRow[] {
  const { ledger, session } = scope;
  const { metered } = session.facts;
  const lost = scope.lost("compactions");
  const cleared = metered
    ? undefined
    : rows.compactions.findLast((_, index) => !session.compactions[index]?.partial)?.order;
  const stays = (order: Value<number>): Truth => {
    if (lost) return lost;
    if (cleared === undefined) return true;
    return unknownOf(order, cleared) ?? Number(order) >= Number(cleared);
  };
  const row = (event: EventRow, role: Role, tokens: Value<number>): MessageRow => ({
    key: event.key,
    file: event.file,
    line: event.line,
    session: event.session,
    subagent: event.subagent,
    root: event.root,
    order: event.order,
    time: event.time,
    turn: event.turn,
    role,
    tool: null,
    tokens,
    inContext: stays(event.order),
    text: null,
  });

  const messages = session.messages.map((message) => {
    const { role = "context" } = message;
    const size =
      role === "user"
        ? ledger.take("prompt", message.size, message)
        : ledger.part(EVIDENCE_OF[role], message.size ?? message.tokens, message);
    const counted = isUnknown(size) ? undefined : message.tokens;
    const made = row(scope.event(message), role, counted ?? estimate(size));
    made.tool = findCall(message.callId)?.tool ?? null;
    if (message.text && !isUnknown(size)) made.text = message.text;
    if (message.evicted) made.inContext = false;
    return made;
  });
  if (metered) return messages;

  rows.modelCalls.forEach((call) => {
    if (call.step !== null) messages.push(row(call, "assistant", estimate(call.outputSize)));
  });
  const pruning = session.compactions.findLast(({ partial }) => partial);
  rows.toolCalls.forEach((call) => {
    if (call.finished === false) return;
    const made = row(call, "tool", estimate(call.resultSize));
    if (pruning && made.inContext === true && Number(call.order) < Number(pruning.order)) {
      made.inContext = ledger.unknown("compaction-markers", PRUNED, call);
    }
    made.tool = call.tool;
    made.text = call.resultText;
    made.file = call.resultAt.file;
    made.line = call.resultAt.line;
    messages.push(made);
  });
  return messages;
}
