import { ABSENT, isMissing } from "../../model/cell.ts";
import type { RuleKind } from "../language.ts";
import type { EventContext } from "./context.ts";
import { DROPPED, NAMELESS_TURN, UNLISTED } from "./losses.ts";
import { addModelCall } from "./model-calls.ts";
import { addToolCall, addToolResult } from "./tool-calls.ts";
import { usageIn } from "./usage.ts";

function addTurn(
  kind: "turnStart" | "turnEnd",
  { event, session: { out }, key }: EventContext,
): void {
  const id = event.id("turn");
  if (id === undefined && event.maps("turn")) out.lose(NAMELESS_TURN, key);
  else if (kind === "turnStart") out.startTurn({ key: id ?? key });
  else {
    if (typeof out.turn !== "string") out.startTurn({ key, time: ABSENT });
    out.endTurn(event.choice("end"));
  }
}

/** Tells the builder of an event. Returns the key of its row, where that is not the event's own. */
export function addMappedEvent(kind: RuleKind, context: EventContext): string | undefined {
  const { event, key } = context;
  const { out } = context.session;
  switch (kind) {
    case "modelCall":
      return addModelCall(context);
    case "toolCall":
      return addToolCall(context);
    case "toolResult":
      return addToolResult(context);
    case "turnStart":
    case "turnEnd":
      addTurn(kind, context);
      break;
    case "prompt": {
      const [role = "user", text] = [event.choice("role"), event.content("text")];
      const content = text?.isHash ? undefined : text?.value;
      out.message(isMissing(role) ? "context" : role, { content, size: text?.size });
      break;
    }
    case "approval": {
      const [decision, decidedBy] = [event.choice("decision"), event.code("decidedBy")];
      out.approval({ callId: event.id("id"), decision, decidedBy });
      break;
    }
    case "edit": {
      const diff = event.content("diff")?.kept;
      out.edit({ callId: event.id("id"), path: event.name("file"), diff });
      break;
    }
    case "compaction": {
      const [tokensBefore, tokensAfter] = [event.count("tokensBefore"), event.count("tokensAfter")];
      out.compaction({ trigger: event.code("trigger"), tokensBefore, tokensAfter });
      break;
    }
    case "reading": {
      const [surface, total] = [event.count("surface"), event.count("total")];
      out.meterReading({ surface, total, delta: event.integer("delta") });
      break;
    }
    case "error":
      out.error({ error: event.code("error") });
      break;
    case "loss": {
      const of = event.choice("of");
      out.lose(typeof of === "string" ? UNLISTED[of] : DROPPED, key);
      break;
    }
    case "total": {
      const model = event.name("model");
      // Under one key, a running total merges to its highest reading.
      out.total(model ?? "", { ...usageIn(event), model });
      break;
    }
    case "sessionEnd": {
      const { order = ABSENT } = out;
      const isPlaced = typeof order === "number";
      out.describe(isPlaced ? { shutdown: true, shutdownOrder: order } : { shutdown: order });
    }
  }
  return undefined;
}
