import type { Builder } from "../../../builder/builder.ts";
import type { SessionBuilder } from "../../../builder/session-builder.ts";
import type { Note } from "../../../builder/sink.ts";
import { number } from "../../../builder/values.ts";
import { isMissing, type MissingReason } from "../../../model/cell.ts";
import { LOSABLE_TABLES, type LossFacts } from "../../../model/facts.ts";
import { hostedOutcome } from "../outcome.ts";
import { POLL, SPAWN } from "../tools.ts";
import type { ExportedCall, ExportNote } from "./events.ts";
import { attemptsOf, type ExportedAttempt } from "./requests.ts";
import { FIXES } from "./scheme.ts";

const LOSSES = {
  start: {
    cause: "lost",
    detail: "the first log events of a thread are not in the export",
    fix: FIXES.logs,
    tables: LOSABLE_TABLES,
  },
  request: { cause: "lost", detail: "a request or its response is missing" },
  total: { cause: "lost", detail: "the turns' totals of tokens exceed the responses" },
  steered: {
    cause: "blind-spot",
    detail: "a prompt came during a turn, and either joined it or replaced it",
    fix: FIXES.traces,
    tables: ["turns"],
  },
  summary: {
    cause: "absent",
    evidence: "compaction-markers",
    detail: "a response may have been a compaction's",
    tables: ["compactions"],
  },
  hosted: {
    cause: "blind-spot",
    evidence: "tool-name",
    detail: "over a WebSocket, a hosted web search leaves no event",
    fix: FIXES.rollout,
    tables: ["toolCalls"],
    known: { tool: "web_search" },
  },
} satisfies Record<string, LossFacts>;

const NO_RESULT: MissingReason = {
  cause: "lost",
  detail: "a call was decided on, and has no result",
};
const NOT_SAID: MissingReason = { cause: "never" };

/** A spawn's message to its child is sent about when its call returns. */
const SPAWN_SLACK_MS = 1000;

/** Tells the builder what happened in one thread. */
export class ExportReplay {
  readonly #session: SessionBuilder;
  readonly #notes: readonly Note<ExportNote>[];
  /** The starts of its children. */
  readonly #spawns: readonly ExportNote[];
  readonly #out: Builder<never>;
  /** The id that each call has in the rollout, by its id here. */
  readonly #ids = new Map<unknown, string | undefined>();
  readonly #processes = new Map<unknown, string>();
  #script: { id: string; end: number; calls: number; seen: number } | undefined;
  #provider: string | undefined;
  #busy = false;
  #input = 0;

  constructor(
    session: SessionBuilder,
    notes: readonly Note<ExportNote>[],
    spawns: readonly ExportNote[],
    out: Builder<never>,
  ) {
    this.#session = session;
    this.#notes = notes;
    this.#spawns = spawns;
    this.#out = out;
  }

  run(): void {
    const session = this.#session;
    const values = this.#notes.map(({ value }) => value);
    const attempts = attemptsOf(values);
    const finished = new Set(values.flatMap((one) => (one.kind === "call" ? [one.callId] : [])));
    const denied = new Set(
      values.flatMap((one) =>
        one.kind === "decision" && one.approval.decision === "denied" ? [one.callId] : [],
      ),
    );
    const lastRequest = values.findLast(({ kind }) => kind === "request")?.time ?? 0;
    let total = 0;
    if (!values.some(({ kind }) => kind === "start")) session.lose(LOSSES.start);
    for (const cited of this.#notes) {
      const note = cited.value;
      const attempt = attempts.get(note);
      this.#out.cite(cited);
      session.at({ time: note.time });
      if (attempt) this.#attempt(attempt, note);
      else if (note.kind === "call") this.#call(note, denied.has(note.callId));
      else if (note.kind === "decision") {
        const { callId } = note;
        // A call is exported when it ends, so its approval is the only sign of one that did not.
        const mayHaveEnded = note.time < lastRequest ? NO_RESULT : undefined;
        if (!finished.has(callId))
          session.call({ id: callId, tool: note.tool, finished: mayHaveEnded });
        finished.add(callId);
        session.approval({ ...note.approval, callId: this.#ids.get(callId) ?? callId });
      } else if (note.kind === "turn") {
        total += note.input ?? 0;
        if (note.isReview) session.prompt({ size: null });
        session.endTurn();
        this.#busy = false;
      } else this.#other(note);
    }
    if (total > this.#input) session.lose(LOSSES.total);
  }

  #other(note: ExportNote): void {
    const session = this.#session;
    if (note.kind === "start") {
      this.#provider = note.provider?.toLowerCase();
      this.#busy = false;
      session.describe({ version: note.version });
    } else if (note.kind === "prompt") {
      const prompt = { size: note.size, text: note.text };
      if (this.#busy) {
        session.lose(LOSSES.steered);
        session.message("user", prompt);
      } else session.prompt(prompt);
    } else if (note.kind === "task" && !this.#busy) session.endTurn();
    else if (note.kind === "compaction") session.compaction({});
    else if (note.kind === "hosted") {
      session.call({ tool: note.type.replace(/_call$/, ""), ...hostedOutcome("completed") });
    } else if (note.kind === "script" && note.calls && note.callId) {
      this.#script = { id: note.callId, end: note.end, calls: note.calls, seen: 0 };
    }
  }

  #attempt({ facts, isFinal, followsLoss }: ExportedAttempt, note: ExportNote): void {
    const session = this.#session;
    if (followsLoss) session.lose(LOSSES.request);
    if (note.kind === "request" && note.websocket) session.lose(LOSSES.hosted);
    if (isMissing(facts.outcome) && isFinal) session.lose(LOSSES.summary);
    this.#input += number(facts.usage?.input) ?? 0;
    if (!facts.purpose) this.#busy = !isFinal;
    session.response({ ...facts, provider: this.#provider });
    if (isFinal) session.mayEndTurn(NOT_SAID, { time: number(facts.endTime) });
  }

  #call(note: ExportNote & ExportedCall, hasDenial: boolean): void {
    const session = this.#session;
    const { facts, process, deniedBy } = note;
    const id = this.#idInRollout(note);
    const call = { ...facts, id, finished: true, endTime: note.end } as const;
    const starter = facts.tool === POLL && this.#processes.get(process);
    // A command's exit counts once, on the call that started it.
    if (starter && typeof facts.exitCode === "number") {
      session.amend("toolCalls", starter, { exitCode: facts.exitCode });
    }
    const exitCode = starter ? null : facts.exitCode;
    const callId = session.call({
      ...call,
      exitCode,
      spawned: facts.spawned ?? this.#childOf(note),
    });
    this.#ids.set(note.callId, id);
    if (process !== undefined && facts.tool !== POLL) this.#processes.set(process, callId);
    for (const path of note.paths) session.edit({ callId, path, diff: true });
    if (deniedBy && !hasDenial)
      session.approval({ callId, decision: "denied", decidedBy: deniedBy });
  }

  /** A rollout names a straight script's calls after the script, and the two logs must agree. */
  #idInRollout({ callId, time }: ExportNote): string | undefined {
    const script = this.#script;
    if (!script || time > script.end || !callId?.startsWith("exec-")) return callId;
    return script.calls > 1 ? `${script.id}#${++script.seen}` : script.id;
  }

  #childOf({ facts, time, end }: ExportNote & ExportedCall): string | undefined {
    if (facts.tool !== SPAWN || facts.status !== "ok") return undefined;
    const near = this.#spawns.filter((one) => one.time >= time && one.time <= end + SPAWN_SLACK_MS);
    return new Set(near.map(({ thread }) => thread)).size === 1 ? near[0]?.thread : undefined;
  }
}
