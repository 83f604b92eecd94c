import type { Event, Failure, Reading } from "../events.ts";
import { Approvals } from "./approvals.ts";
import { Calls } from "./calls.ts";
import { Context } from "./context.ts";
import { Requests } from "./requests.ts";
import type { Rows } from "./rows.ts";
import { SideCalls } from "./side-calls.ts";
import { failureOfTurn, Turns } from "./turns.ts";

/** A turn that starts while another is open shows that the agent was killed. */
const CUT_SHORT: Failure = { error: "interrupted" };

function asContext(event: Event): Event {
  const isPrompt = event.kind === "message" && event.message.role === "user";
  return isPrompt ? { ...event, message: { ...event.message, role: "context" } } : event;
}

/** Takes one session's events in order, and hands each to the parts that it concerns. */
export class Replay {
  readonly context: Context;
  readonly #rows: Rows;
  readonly #turns: Turns;
  readonly #requests: Requests;
  readonly #sideCalls: SideCalls;
  readonly #calls: Calls;
  readonly #approvals: Approvals;
  #worked = false;
  #lastCall: Event | undefined;

  constructor(rows: Rows, readings: ReadonlyMap<number, Reading>) {
    this.#rows = rows;
    this.context = new Context(rows, readings);
    this.#turns = new Turns(rows);
    this.#requests = new Requests(rows);
    this.#sideCalls = new SideCalls(rows);
    this.#calls = new Calls(rows);
    this.#approvals = new Approvals(rows);
  }

  /** An event that a fork copied from its parent shapes its context, but is none of its work. */
  inherit(event: Event): void {
    this.#rows.turn = null;
    this.#observe(asContext(event));
  }

  play(event: Event): void {
    if (this.#rows.lostBefore === event.seq) this.#requests.afterLoss();
    if (event.kind === "turn-start") this.#endWork(CUT_SHORT);
    const isRewrite = event.kind === "result" && this.context.isReplacement(event);
    // A pruned result is a second, shorter copy, which keeps the turn of the first.
    if (!isRewrite) {
      this.#turns.enter(event);
      this.#act(event);
    }
    // What replaces other messages is a summary, whatever its source says.
    this.#observe(event.replaces ? asContext(event) : event);
    if (event.kind === "step-end" || event.kind === "turn-end") this.context.takeReading(event);
    if (event.kind === "turn-end") this.#turns.end(event, this.#lastCall);
    if (event.kind === "call") this.#lastCall = event;
  }

  finish(): void {
    this.#requests.finish();
    this.#turns.finish(this.#worked);
  }

  /** `failure` is what cut the turn short, if something did. */
  #endWork(failure: Failure | undefined): void {
    this.#requests.closeStep(failure);
    if (failure) this.#calls.abandon();
    else this.#calls.settle();
  }

  /** What an event changes in the model's context and in the session's settings. */
  #observe(event: Event): void {
    const { context } = this;
    switch (event.kind) {
      case "header":
        context.meter.header = event;
        this.#requests.route = { model: event.model, provider: event.provider };
        break;
      case "window":
        this.#requests.contextWindow = event.tokens;
        break;
      case "approval-policy":
        this.#approvals.policy = event.policy;
        break;
      case "step-start":
        context.startStep();
        break;
      case "prune":
      case "summary":
        context.shadow(event);
        break;
      case "response":
        context.meter.anchorAt(event);
        context.place(event, event.message);
        break;
      case "message":
        context.place(event, event.message);
        break;
      case "result":
        if (event.message) context.place(event, event.message, event.callId);
        break;
    }
  }

  /** The work that an event records. */
  #act(event: Event): void {
    const requests = this.#requests;
    switch (event.kind) {
      case "turn-end":
        this.#endWork(failureOfTurn(event));
        break;
      case "step-start":
        requests.startStep(event);
        break;
      case "step-end":
        requests.endStep();
        break;
      case "chunk":
        requests.chunk(event);
        break;
      case "attempt":
        requests.attempt(event);
        break;
      case "retry":
        requests.retry(event, event.failure, event.time);
        break;
      case "retry-started":
        requests.retryStarted(event);
        break;
      case "response":
        this.#worked = true;
        requests.respond(event, this.context.inputKept);
        this.#calls.issue(event);
        break;
      case "side-request":
        this.#sideCalls.request(event);
        break;
      case "titled":
        this.#sideCalls.titled(event);
        break;
      case "prune":
        requests.compacting(event);
        this.context.compact();
        break;
      case "compaction-start":
        requests.compacting(event);
        this.#sideCalls.startCompaction();
        break;
      case "summary":
        this.#sideCalls.summary(event);
        this.context.compact();
        break;
      case "compaction-end":
        requests.compacting(event);
        this.#sideCalls.endCompaction(event, requests.route);
        break;
      case "call":
        this.#worked = true;
        this.#calls.call(event);
        this.#approvals.called(event);
        break;
      case "result":
        this.#calls.result(event);
        break;
      case "approval-asked":
        this.#approvals.asked(event);
        break;
      case "approval-decided":
        this.#approvals.decided(event);
        break;
      case "hook":
        this.#approvals.hook(event);
        break;
    }
  }
}
