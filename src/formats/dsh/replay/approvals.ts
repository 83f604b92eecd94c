import type { ApprovalFacts } from "../../../model/facts.ts";
import type { Event } from "../events.ts";
import type { Rows } from "./rows.ts";

const DECISIONS: ReadonlyMap<unknown, "allowed" | "denied"> = new Map([
  ["allowed-once", "allowed"],
  ["rejected", "denied"],
  ["unavailable", "denied"],
  ["allow", "allowed"],
  ["approve", "allowed"],
  ["block", "denied"],
  ["deny", "denied"],
]);

export class Approvals {
  readonly #rows: Rows;
  readonly #callOf = new Map<string | undefined, string | undefined>();
  #lastCall: string | undefined;
  policy: string | undefined;

  constructor(rows: Rows) {
    this.#rows = rows;
  }

  called({ id }: Event<"call">): void {
    this.#lastCall = id;
  }

  asked({ id, callId }: Event<"approval-asked">): void {
    if (id !== undefined) this.#callOf.set(id, callId);
  }

  decided({ id, outcome }: Event<"approval-decided">): void {
    if (outcome === "cancelled") return;
    // Under the policy `never`, or with nobody to ask, dsh refuses by itself.
    const automatic = outcome === "unavailable" || this.policy === "never";
    this.#add({
      callId: this.#callOf.get(id),
      decision: DECISIONS.get(outcome),
      decidedBy: automatic ? "policy" : "user",
    });
  }

  /** dsh logs a call and runs its hooks before it logs the next call. */
  hook({ decision }: Event<"hook">): void {
    if (decision === "pass" || decision === "ask") return;
    const callId = this.#rows.afterLoss ? undefined : this.#lastCall;
    this.#add({ callId, decision: DECISIONS.get(decision), decidedBy: "hook" });
  }

  #add(facts: ApprovalFacts): void {
    this.#rows.put("approvals", facts);
  }
}
