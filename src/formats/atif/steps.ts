import type { Builder } from "../../builder/builder.ts";
import type { SessionBuilder } from "../../builder/session-builder.ts";
import { ABSENT, EMPTY, type MissingReason } from "../../model/cell.ts";
import { overlay } from "../../model/collections.ts";
import type { LossFacts, ModelCallFacts, TurnEnd } from "../../model/facts.ts";
import type { Conversation, Trajectory, TrajectoryStep } from "./trajectory.ts";

const STOPS = new Map<unknown, TurnEnd>([
  ["completed", "completed"],
  ["cancelled", "interrupted"],
  ["max_tokens", "limit"],
  ["timed_out", "error"],
  ["errored", "error"],
  ["refused", "blocked"],
]);

const SOURCES = new Set<unknown>(["user", "agent", "system"]);

/** A count above this is no count of requests, and would only fill memory. */
const MOST_REQUESTS = 1000;

const lacking = (whyMissing: MissingReason) => ({
  input: whyMissing,
  output: whyMissing,
  cacheRead: whyMissing,
  cost: whyMissing,
});
const MERGED = lacking({ cause: "blind-spot", detail: "a step merges several model calls" });
const UNMETERED = lacking({
  cause: "blind-spot",
  detail: "a compaction's model call has no metrics",
});

const NO_RESULT: MissingReason = {
  cause: "absent",
  detail: "the producer recorded no result for a call",
};
const SAME_RESPONSE: MissingReason = {
  cause: "doubled",
  detail: "a step with no metrics may be part of the response before it",
  fix: "Have the producer write one step for each response, or give each step's llm_call_count.",
};

const LOSSES = {
  source: { cause: "absent", detail: "a step does not say who took it" },
  action: {
    cause: "lost",
    detail: "a step uses a tool, but holds no action",
    tables: ["toolCalls", "edits", "approvals"],
  },
  summariser: {
    cause: "unread",
    detail: "a summariser called tools, which are no part of the agent's loop",
    tables: ["toolCalls", "edits"],
  },
  calls: {
    cause: "blind-spot",
    detail: "a step has results but no tool_calls",
    fix: "Have the producer list every action of the agent in tool_calls.",
    evidence: "tool-name",
    tables: ["toolCalls", "edits"],
  },
} satisfies Record<string, LossFacts>;

/** Tells the builder of one session's steps, in order. */
export class StepWriter {
  readonly #out: Builder<never>;
  readonly #session: SessionBuilder;
  readonly #conversation: Conversation;
  /** The agent's latest step in the turn. */
  #latest: TrajectoryStep | undefined;

  constructor(out: Builder<never>, conversation: Conversation) {
    this.#out = out;
    this.#session = out.session(conversation.id);
    this.#conversation = conversation;
  }

  write(step: TrajectoryStep, part: Trajectory, key: string): void {
    const { head, parts } = this.#conversation;
    const { source, usage, text } = step;
    const model = overlay(overlay(head.model, part.model), step.model);
    const metered = usage.input !== undefined || usage.output !== undefined;
    this.#out.cite(step.at ?? part.at);
    const session = this.#session.at({ key, time: step.time });
    if (step.inlined || (part !== head && part.reason === "compaction")) {
      const purpose = step.inlined ? "other" : "compaction";
      if (step.inlined ? metered : source === "agent")
        session.sideCall(purpose, { ...model, usage });
      if (!step.inlined && step.actions.length > 0) session.lose(LOSSES.summariser);
      return;
    }

    const size = step.results.reduce((sum, { resultSize = 0 }) => sum + resultSize, step.size);
    if (source === undefined) session.lose(LOSSES.source);
    else if (!SOURCES.has(source)) session.unread(source, "step/");
    if (source === "user") {
      if (this.#latest) this.#endTurn(undefined);
      session.prompt({ size: size || EMPTY, text });
    }
    if (step.compaction) {
      const { summarised, ...compaction } = step.compaction;
      session.compaction(compaction);
      const elsewhere =
        step.children.length > 0 || parts.some(({ reason }) => reason === "compaction");
      if (metered) session.sideCall("compaction", { ...model, usage });
      else if (summarised && !elsewhere) session.sideCall("compaction", { ...model, ...UNMETERED });
    } else if (source === "agent") {
      this.#latest = step;
      this.#requests(step, { ...model, inputKept: part.rebuildable || undefined });
    } else if (metered) session.sideCall("other", { ...model, usage });
    if (source !== "user" && (source !== "agent" || step.compaction)) {
      session.message(session.turn === null ? "system" : "context", { size, text });
    }
    const mayBeRunning = step === part.steps.at(-1) && !part.over;
    this.#actions(step, mayBeRunning || step.results.length > 0 ? undefined : NO_RESULT);
    if (source === "agent") this.#results(step);
    if (step.acts && step.actions.length === 0) session.lose(LOSSES.action);
  }

  /** The last turn is over if its trajectory is, or if the agent has said its last word. */
  finish({ over, end }: Trajectory): void {
    const latest = this.#latest;
    const waits = latest?.stop === "tools" || latest?.actions.length || latest?.results.length;
    if (over || STOPS.has(latest?.stop) || (latest && !waits)) this.#endTurn(end);
  }

  #endTurn(end: TurnEnd | undefined): void {
    const { stop, endTime = ABSENT } = this.#latest ?? {};
    this.#session.endTurn(end ?? STOPS.get(stop), { time: endTime });
    this.#latest = undefined;
  }

  #requests(step: TrajectoryStep, model: ModelCallFacts): void {
    const session = this.#session;
    // A count of none shows as well as any other that the producer counts them.
    if (step.retries !== undefined) session.describe({ hasFailedRequests: true });
    for (let retry = 0; retry < Math.min(step.retries ?? 0, MOST_REQUESTS); retry++) {
      // The step's duration holds its retries.
      const endTime = step.time;
      session.response({ ...model, outcome: "failed", retried: true, refused: true, endTime });
    }
    const requests = Math.min(step.requests ?? 1, MOST_REQUESTS);
    const failed = STOPS.get(step.stop) === "error";
    for (let left = requests - 1; left >= 0; left--) {
      session.response({
        usage: requests > 1 ? MERGED : step.usage,
        ...model,
        ...(left === 0 && failed && { outcome: "failed", error: step.stop, retried: ABSENT }),
        ...(step.mayContinue && { outcome: SAME_RESPONSE }),
        callsTools: step.stop === "completed" && step.actions.length === 0 ? false : undefined,
        endTime: step.answeredAt,
        outputSize: left > 0 ? 0 : step.size || EMPTY,
      });
    }
  }

  #actions(step: TrajectoryStep, finished: MissingReason | undefined): void {
    const session = this.#session;
    for (const { call, type, changes = [], approval, sideCall } of step.actions) {
      const isCall = type === "call" && step.source === "agent";
      const callId = isCall
        ? session.call({
            ...call,
            ...(step.requests === 0 && { response: null }),
            ...(step.mayContinue && { response: SAME_RESPONSE }),
            finished: call.finished ?? finished,
          })
        : undefined;
      if (isCall && approval) session.approval({ ...approval, callId });
      if (sideCall) session.sideCall("other", { ...sideCall });
      for (const change of changes) session.edit({ ...change, callId });
      if (typeof type === "object") session.unread(type.unread, "", ["toolCalls", "edits"]);
    }
  }

  /** A result that names no call is matched with none, but it leaves its step's calls in doubt. */
  #results({ results, actions }: TrajectoryStep): void {
    const answered = new Set<unknown>(results.flatMap(({ callId }) => callId ?? []));
    let unanswered = actions.filter(({ call }) => !answered.has(call.id)).length;
    for (const result of results) {
      if (result.callId !== undefined || unanswered-- > 0) this.#session.result({ ...result });
      else if (actions.length === 0) this.#session.lose(LOSSES.calls);
    }
  }
}
