import { asId, object } from "../../builder/values.ts";
import type { Text } from "../../input/text.ts";
import type { MissingReason } from "../../model/cell.ts";
import { addCall, addEdits, addResult, type CallRef } from "./call-events.ts";
import type { CallReport } from "./reports.ts";
import { ScriptRun, UNREPORTED } from "./script-run.ts";
import type { CodexThread } from "./thread.ts";
import { COMMAND } from "./tools.ts";

const UNLINKED: MissingReason = {
  cause: "blind-spot",
  detail: "a report does not name its script",
};

const STILL_RUNNING = /^Script running with cell ID (\S+)/;

/**
 * Code mode. A script is no call itself: the calls are those that it makes. Their reports name no
 * script and some have none, so they are counted from the script's text where that is certain.
 */
export class Scripts {
  /** A script has run, so a report that names no call may be of one of its calls. */
  used = false;
  readonly #thread: CodexThread;
  /** By the id of the call whose output is awaited. A `wait` may name a run that is over. */
  readonly #open = new Map<string, ScriptRun | undefined>();
  readonly #yielded = new Map<string, ScriptRun>();
  /** Scripts that are over, newest first, with a command that may have outlived them. */
  readonly #outlived: ScriptRun[] = [];
  readonly #reported = new Set<string>();
  #anyBranched = false;

  constructor(thread: CodexThread) {
    this.#thread = thread;
  }

  get busy(): boolean {
    return this.#open.size > 0;
  }

  start(id: string, source: string | undefined, response: string): void {
    if (this.#open.get(id)?.key === this.#thread.keyOf(id)) return;
    const run = new ScriptRun(this.#thread, id, source, response);
    this.used = true;
    this.#anyBranched ||= !run.straight;
    this.#open.set(id, run);
  }

  /** After a loss, a report may be of a script's next call or of a later one. */
  gap(): void {
    for (const id of this.#open.keys()) this.#open.set(id, undefined);
    this.#yielded.clear();
    this.#outlived.length = 0;
  }

  /** Whether this `wait` call waits for a script, whose output then comes under its id. */
  awaits(id: string, args: unknown): boolean {
    const cellId = asId(object(args).cell_id);
    if (cellId === undefined) return false;
    this.#open.set(id, this.#yielded.get(cellId));
    this.#yielded.delete(cellId);
    return true;
  }

  /** Takes the report of a call that the model did not make itself. */
  report(id: string | undefined, report: CallReport, startedAt: number | undefined): void {
    const thread = this.#thread;
    const key = id ?? thread.keyOf();
    if (this.#reported.has(key)) return;
    this.#reported.add(key);
    const running = [...this.#yielded.values(), ...this.#open.values()].filter((run) => !!run);
    let call = this.#claim(report, running, startedAt);
    if (call) thread.session.amend("toolCalls", call.key, { time: startedAt });
    else if (id !== undefined && this.#mayBeUncounted(report, running)) {
      call = { key, id, tool: report.tool };
      const response = (running.length === 1 && running[0]?.response) || UNLINKED;
      addCall(thread, call, report.args?.(), { time: startedAt, response, arguments: UNREPORTED });
    }
    const { outcome, paths = [], diff } = report;
    if (call) addResult(thread, call, { ...outcome, result: outcome.result ?? UNREPORTED });
    // After a gap, another copy of the file may hold the same edit with its call.
    if (call || !thread.gapped) addEdits(thread, call?.key ?? key, paths, diff);
  }

  /** Takes an output, if it is a script's. */
  output(id: string, texts: readonly Text[]): boolean {
    const run = this.#open.get(id);
    if (!this.#open.delete(id)) return false;
    const cellId = STILL_RUNNING.exec(texts[0]?.head(80) ?? "")?.[1];
    if (run && cellId !== undefined) this.#yielded.set(cellId, run);
    else if (run) {
      run.end(texts);
      if (run.awaitsReports) this.#outlived.unshift(run);
    }
    return true;
  }

  /** The calls of straight scripts have their rows already, whatever their reports look like. */
  #mayBeUncounted({ tool }: CallReport, running: readonly ScriptRun[]): boolean {
    return (
      running.some(({ straight }) => !straight) ||
      (tool === COMMAND && this.#anyBranched && !this.#thread.gapped)
    );
  }

  /**
   * Finds the script call that a report is about. If several scripts hold its command, one that
   * began after the command did is the last choice.
   */
  #claim(
    report: CallReport,
    running: readonly ScriptRun[],
    startedAt: number | undefined,
  ): CallRef | undefined {
    const late = ({ time = 0 }: ScriptRun) => startedAt !== undefined && time > startedAt;
    const runs = [...running.filter((run) => !late(run)), ...this.#outlived];
    for (const run of [...runs, ...running.filter(late)]) {
      const call = run.claim(report);
      if (call) return call;
    }
    return undefined;
  }
}
