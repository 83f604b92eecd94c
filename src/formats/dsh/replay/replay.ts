import type { SessionBuilder } from "../../../builder/session-builder.ts";
import { ABSENT, type MissingReason, PENDING } from "../../../model/cell.ts";
import type { LossFacts, TurnEnd } from "../../../model/facts.ts";
import type { DshEvent, MeterReading, RequestFailure } from "../events.ts";
import type { UsageOf } from "../usage.ts";
import { Calls } from "./calls.ts";
import { ModelContext } from "./context.ts";
import { Requests } from "./requests.ts";

const ENDINGS: ReadonlyMap<unknown, TurnEnd> = new Map([
  ["completed", "completed"],
  ["complete", "completed"],
  ["error", "error"],
  ["aborted", "interrupted"],
  ["interrupted", "interrupted"],
  ["max-tokens", "limit"],
  ["blocked", "blocked"],
]);

const UNMETERED = {
  title: {
    cause: "blind-spot",
    detail: "dsh never records usage for the title call",
    fix: "Disable dsh's session-title-llm plugin, so that no unmetered call is made.",
  },
  other: { cause: "blind-spot", detail: "dsh never records usage for a web search's model call" },
  compaction: { cause: "blind-spot", detail: "a compaction has no usage" },
} satisfies Record<string, MissingReason>;

const NO_SUMMARY: MissingReason = {
  cause: "lost",
  detail: "a compaction has no summary and no error",
};
const NEW_REASON: MissingReason = {
  cause: "unread",
  detail: "a turn ends for a reason that is not known",
};
const NO_TURNS: LossFacts = {
  cause: "absent",
  evidence: "turn-boundaries",
  detail: "no event starts or names a turn",
  tables: ["turns"],
};

const without = (why: MissingReason) => ({ input: why, output: why });

/** Takes one session's events in order, and tells the builder what happened. */
export class Replay {
  readonly context: ModelContext;
  readonly #session: SessionBuilder;
  readonly #usageOf: UsageOf;
  /** Real readings of the meter, by the `seq` of the event that they follow. */
  readonly #readings: ReadonlyMap<number, MeterReading>;
  readonly #requests: Requests;
  readonly #calls: Calls;
  readonly #turns = new Set<string>();
  #worked = false;
  #afterLoss = false;
  #lastCallTime: number | undefined;
  /** The keys of the side calls that are under way. */
  #title: string | undefined;
  #compaction: string | undefined;

  constructor(
    session: SessionBuilder,
    usageOf: UsageOf,
    readings: ReadonlyMap<number, MeterReading>,
  ) {
    this.#session = session;
    this.#usageOf = usageOf;
    this.#readings = readings;
    this.context = new ModelContext(session);
    this.#requests = new Requests(session, usageOf);
    this.#calls = new Calls(session);
  }

  /** Events are missing before the next one. */
  afterLoss(): void {
    this.#afterLoss = true;
    this.#requests.afterLoss();
    this.#calls.latest = undefined;
  }

  /** An event that a fork copied from its parent shapes its context, but is none of its work. */
  inherit(event: DshEvent): void {
    this.#session.at({ sequence: event.seq, time: event.time, turn: null });
    this.#observe(event, true);
  }

  play(event: DshEvent): void {
    const { kind, seq, time } = event;
    const session = this.#session.at({ sequence: seq, time });
    // A turn that starts while another is open shows that the agent was killed.
    if (kind === "turn-start") this.#endWork({ error: "interrupted" });
    // A pruned result is a second, shorter copy, which keeps the turn of the first.
    if (kind !== "result" || !this.context.isReplacement(event)) {
      this.#enterTurn(event);
      this.#requests.take(event);
      this.#calls.take(event);
      this.#act(event);
    }
    this.#observe(event, false);
    if (kind === "step-end" || kind === "turn-end") {
      const real = this.#readings.get(seq);
      session.meterReading(real ? { ...real } : this.context.read(this.#afterLoss));
    }
    if (event.kind !== "turn-end") return;
    const { reason } = event;
    // Only a resume writes this reason, and it gives it the time of the last real event.
    const madeUp =
      reason === undefined
        ? this.#afterLoss || time === this.#lastCallTime
        : reason === "interrupted";
    const end = ENDINGS.get(reason) ?? (reason === undefined ? undefined : NEW_REASON);
    session.endTurn(end, { time: madeUp ? { cause: "made-up" } : time });
  }

  finish(): void {
    this.#requests.finish();
    if (this.#worked && this.#turns.size === 0) this.#session.lose(NO_TURNS);
  }

  /** Moves to the turn that an event starts or names. Others belong to the one that is open. */
  #enterTurn({ kind, turn, seq, time }: DshEvent): void {
    const session = this.#session;
    const open = typeof session.turn === "string" ? session.turn : undefined;
    const starts = kind === "turn-start";
    // A start with no number is that of the turn which the next events name.
    if (!starts && (turn === open ? open : open?.startsWith("@"))) return;
    const key = turn ?? (starts || (kind === "turn-end" && !open) ? `@${seq}` : undefined);
    if (key === undefined) return;
    if (!starts && this.#turns.has(key)) session.at({ sequence: seq, time, turn: key });
    else this.#turns.add(session.startTurn({ key, time: starts ? time : ABSENT }));
  }

  /** `failure` is what cut the turn short, if something did. */
  #endWork(failure: RequestFailure | undefined): void {
    this.#requests.closeStep(failure);
    this.#calls.settle(!failure);
  }

  /** What an event changes in the model's context and in the session's settings. */
  #observe(event: DshEvent, inherited: boolean): void {
    const usage =
      event.kind === "response" ? this.#usageOf(event.usage, event.provider) : undefined;
    this.context.take(event, inherited, usage);
    if (event.kind === "header") {
      this.#requests.route = { model: event.model, provider: event.provider };
    } else if (event.kind === "approval-policy") this.#calls.approvalPolicy = event.policy;
    else if (event.kind === "directory") this.#calls.hasMoved = true;
  }

  #act(event: DshEvent): void {
    const session = this.#session;
    const endTime = event.time;
    switch (event.kind) {
      case "turn-end": {
        const { reason, failure = { error: reason } } = event;
        this.#endWork(ENDINGS.get(reason) === "completed" ? undefined : failure);
        break;
      }
      case "response":
        this.#worked = true;
        this.#calls.issue(event, this.#requests.respond(event, this.context.request));
        if (event.unread) session.unread(event.unread, "", ["toolCalls", "edits"]);
        break;
      case "call":
        this.#worked = true;
        this.#lastCallTime = event.time;
        break;
      case "unknown":
        session.unread(event.type, "", event.tables);
        if (event.turn && !event.step) session.mayEndTurn(NEW_REASON, { time: NEW_REASON });
        break;
      case "side-request": {
        const { purpose, model, provider } = event;
        const why = UNMETERED[purpose];
        const key = session.sideCall(purpose, { model, provider, endTime: why, ...without(why) });
        if (purpose === "title") this.#title = key;
        break;
      }
      case "titled":
        if (this.#title) session.amend("modelCalls", this.#title, { endTime });
        this.#title = undefined;
        break;
      case "prune":
        this.context.compact();
        break;
      case "compaction-start":
        this.#compaction = session.sideCall("compaction", without(PENDING));
        break;
      case "summary": {
        const { model, provider } = event;
        const usage = this.#usageOf(event.usage, provider) ?? without(UNMETERED.compaction);
        const key = this.#compaction ?? session.sideCall("compaction", {});
        session.amend("modelCalls", key, { ...usage, model, provider, endTime });
        this.#compaction = undefined;
        this.context.compact();
        break;
      }
      case "compaction-end":
        if (!this.#compaction) break;
        session.amend("modelCalls", this.#compaction, {
          ...this.#requests.route,
          ...without(UNMETERED.compaction),
          outcome: event.failed ? "failed" : NO_SUMMARY,
          retried: false,
          endTime,
        });
        this.#compaction = undefined;
        break;
    }
  }
}
