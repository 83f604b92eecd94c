import { textSize } from "../../builder/content.ts";
import { asId, name, object } from "../../builder/values.ts";
import { isObject, type JsonObject } from "../../input/json.ts";
import { ABSENT, type Cell, type MissingReason } from "../../model/cell.ts";
import type { LossFacts, TurnEnd } from "../../model/facts.ts";
import type { Responses } from "./responses.ts";
import type { CodexThread } from "./thread.ts";

const UNEXPLAINED: MissingReason = {
  cause: "blind-spot",
  detail: "a turn ended with neither an answer nor an error",
};
const UNKNOWN_REASON: MissingReason = {
  cause: "unread",
  detail: "a turn was aborted for a reason that is not known",
};
const NO_START: LossFacts = {
  cause: "lost",
  detail: "a turn ends that did not start",
  tables: ["turns"],
};

const ABORTS = new Map<unknown, TurnEnd>([
  [undefined, "interrupted"],
  ["interrupted", "interrupted"],
  ["replaced", "interrupted"],
  ["review_ended", "interrupted"],
  ["budget_limited", "limit"],
]);

/** Reads the events that start and end a thread's turns. */
export class TurnEvents {
  /**
   * The turn is a `/review`. A subagent does the work, and some of its events are written here too.
   * Then comes its verdict, as a message that no response of this thread wrote.
   */
  review: { hasReviewer: boolean; hasVerdict: boolean } | undefined;
  readonly #thread: CodexThread;
  readonly #responses: Responses;

  constructor(thread: CodexThread, responses: Responses) {
    this.#thread = thread;
    this.#responses = responses;
  }

  started(id: string | undefined): void {
    const thread = this.#thread;
    if (this.review?.hasReviewer === false) {
      this.#noteReviewer(id);
      return;
    }
    this.review = undefined;
    this.#responses.close({ cause: "interrupted" });
    thread.turn = thread.session.startTurn({ key: id });
    thread.milestone("turn", thread.turn);
    if (thread.header.facts.agent === "review") thread.noteReview("reviewer", thread.turn);
  }

  enteredReview(id: string | undefined): void {
    this.review = undefined;
    this.started(id);
    this.review = { hasReviewer: false, hasVerdict: false };
  }

  exitedReview(hasVerdict: boolean): void {
    if (!this.review) return;
    if (!this.review.hasReviewer) this.#noteReviewer(undefined);
    this.review.hasVerdict = hasVerdict;
  }

  completed(event: JsonObject): void {
    const responses = this.#responses;
    const answered = textSize(event.last_agent_message) > 0 || responses.final;
    const succeeded = answered || responses.justCompacted || this.review?.hasVerdict;
    responses.close(answered ? undefined : { cause: "interrupted" });
    if (isObject(event.error)) {
      const info = event.error.codex_error_info;
      const { session } = this.#thread;
      const error = name(info) ?? Object.keys(object(info))[0];
      session.error({ error, turn: session.turn ?? ABSENT });
      this.#end(event, "error");
    } else this.#end(event, succeeded ? "completed" : UNEXPLAINED);
  }

  aborted(event: JsonObject, busy: boolean): void {
    this.#responses.aborted(busy || this.review !== undefined);
    this.#end(event, ABORTS.get(event.reason) ?? UNKNOWN_REASON);
  }

  #end(event: JsonObject, end: Cell<TurnEnd>): void {
    const { session } = this.#thread;
    const id = asId(event.turn_id) ?? session.turn;
    // In older releases, the event that enters a review does not name its turn.
    if (session.turn === null || (id !== session.turn && !this.review)) session.lose(NO_START);
    else session.endTurn(end);
    this.review = undefined;
  }

  #noteReviewer(turn: string | undefined): void {
    if (this.review) this.review.hasReviewer = true;
    this.#thread.noteReview("review", turn ?? this.#thread.turn);
  }
}
