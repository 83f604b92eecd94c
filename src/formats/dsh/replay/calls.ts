import type { Hole } from "../../../model/cell.ts";
import type { Outcome } from "../../../model/facts.ts";
import type { Event } from "../events.ts";
import { SHELLS } from "../read/calls.ts";
import { stepName } from "./requests.ts";
import type { Rows } from "./rows.ts";

const NAMELESS: Hole = { cause: "absent", detail: "a call with no name may have been a command" };

/** The parts of a result's text that mean something only for one kind of tool. */
function readAs({ facts }: Event<"call">, result: Event<"result">): Outcome {
  if (facts.effect === "spawn") return { spawned: result.child };
  if (SHELLS.has(facts.tool)) return result.asShell;
  if (facts.tool === undefined && result.outcome.status !== "error") return { exitCode: NAMELESS };
  return facts.effect === "command" ? { exitCode: null } : {};
}

/** Tool calls with their results and edits. */
export class Calls {
  readonly #rows: Rows;
  /** Each call that awaits its result, the key of its row, and that of the response that issued it. */
  readonly #byId = new Map<unknown, { call: Event<"call">; key: string; response?: string }>();
  /** Ids that two open calls have shared, and that therefore name neither. */
  readonly #shared = new Set<unknown>();
  /** Calls that the latest response asked for, of which nothing has been seen since. */
  readonly #awaited = new Set<string | undefined>();
  #response: { key: string; step?: string } | undefined;

  constructor(rows: Rows) {
    this.#rows = rows;
  }

  issue(response: Event<"response">): void {
    this.settle();
    this.#response = { key: this.#rows.key, step: stepName(response) };
    for (const id of response.interrupted ? [] : response.callIds) this.#awaited.add(id);
  }

  /** The agent went on normally, so every call that it asked for has started. */
  settle(): void {
    if (this.#awaited.size > 0) {
      const detail = "a response asks for a call that is not in the log";
      this.#rows.lose({ cause: "lost", detail, tables: ["toolCalls", "edits", "messages"] });
    }
    this.abandon();
  }

  abandon(): void {
    this.#awaited.clear();
  }

  call(call: Event<"call">): void {
    const { key } = this.#rows;
    const response = this.#issuer(call);
    const { id } = call;
    if (this.#byId.delete(id)) this.#shared.add(id);
    if (!this.#shared.has(id)) this.#byId.set(id, { call, key, response });
    this.#rows.put("toolCalls", { id, response, ...call.facts });
  }

  result(result: Event<"result">): void {
    const rows = this.#rows;
    const { callId, outcome } = result;
    const made = callId === undefined ? undefined : this.#byId.get(callId);
    this.#byId.delete(callId);
    // A made-up result also closes a call that never started, or that a fork only inherited.
    if (outcome.madeUp && !made) return;
    const own = made && readAs(made.call, result);
    rows.put("toolResults", { callId, endTime: result.time, ...outcome, ...own });

    if (outcome.error === "FS_SANDBOX_DENIED") {
      rows.put("approvals", { callId, decision: "denied", decidedBy: "sandbox" });
    }
    if (!made || result.diffPath === undefined || outcome.status !== "ok") return;
    rows.put("edits", {
      callId: made.key,
      path: made.call.facts.path ?? result.diffPath,
      diff: true,
    });
  }

  #issuer(call: Event<"call">): string | undefined {
    if (call.within !== undefined) return this.#byId.get(call.within)?.response;
    const step = stepName(call);
    const response = this.#response;
    const asked = this.#awaited.delete(call.id);
    // With no id to strike off, the call still shows that the response's calls were made.
    if (call.id === undefined) this.abandon();
    if (asked || (step !== undefined && step === response?.step)) return response?.key;
    if (!response || (step !== undefined && response.step !== undefined)) {
      const detail = "a call has no response that asked for it";
      this.#rows.lose({ cause: "lost", detail, tables: ["modelCalls", "messages"] });
    }
    return undefined;
  }
}
