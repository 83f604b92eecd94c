import { stringOf, totalSize } from "../../builder/content.ts";
import { array, asId, name, number, object } from "../../builder/values.ts";
import { isObject, type JsonObject, parseJson } from "../../input/json.ts";
import type { Outcome, ToolCallFacts } from "../../model/facts.ts";
import { addCall, addEdits, addResult, type CallRef } from "./call-events.ts";
import { hostedOutcome, outcomeOf } from "./outcome.ts";
import { REPORTS } from "./reports.ts";
import { type CodexOutput, textsOf } from "./result-text.ts";
import { Scripts } from "./scripts.ts";
import type { CodexThread } from "./thread.ts";
import {
  AWAIT_SCRIPT,
  fullName,
  isHosted,
  PATCH,
  PATCH_START,
  POLL,
  patchedPaths,
  SCRIPT,
  saysApplied,
} from "./tools.ts";

interface DirectCall extends CallRef {
  /** The files that its patch names. */
  paths: string[];
  /** For a poll, the process that it asks about. */
  process: string | undefined;
  reported?: Outcome;
  edited?: boolean;
  answered?: boolean;
}

function toolOf(item: JsonObject): string | undefined {
  const type = String(item.type);
  const isNamed = type === "function_call" || type === "custom_tool_call";
  return isNamed ? fullName(asId(item.name), name(item.namespace)) : type.replace(/_call$/, "");
}

/** The calls that the model makes itself, each with what its report and its output say. */
export class DirectCalls {
  readonly #thread: CodexThread;
  readonly #scripts: Scripts;
  readonly #byId = new Map<string, DirectCall>();
  readonly #byProcess = new Map<string, DirectCall>();
  /** Ids that two open calls have shared, and that therefore name neither. */
  readonly #shared = new Set<string>();
  #lastAborted = false;
  #open = 0;

  constructor(thread: CodexThread) {
    this.#thread = thread;
    this.#scripts = new Scripts(thread);
  }

  /** A tool is running, or has just been stopped. */
  get busy(): boolean {
    return this.#open > 0 || this.#lastAborted || this.#scripts.busy;
  }

  /** Records are missing here, so an id that was used before may now be another call's. */
  gap(): void {
    this.#scripts.gap();
    for (const [id, { answered }] of this.#byId) if (answered) this.#byId.delete(id);
  }

  call(item: JsonObject, response: string): void {
    const thread = this.#thread;
    const tool = toolOf(item);
    const id = asId(item.call_id);
    const input = stringOf(item.input);
    const json = stringOf(item.arguments);
    const args =
      input ?? (json === undefined ? [item.arguments, item.action].find(isObject) : parsed(json));
    this.#lastAborted = false;
    const mayBeScript = tool === undefined && !input?.startsWith(PATCH_START);
    if ((tool === SCRIPT || mayBeScript) && item.type === "custom_tool_call") {
      this.#scripts.start(id ?? thread.keyOf(), input || undefined, response);
      return;
    }
    if (tool === AWAIT_SCRIPT && id !== undefined && this.#scripts.awaits(id, args)) return;

    const key = thread.keyOf(id ?? asId(item.id) ?? thread.position);
    if (id !== undefined && this.#byId.get(id)?.key === key) return;
    const { command, cmd, workdir, session_id, chars, input: wrapped } = object(args);
    const patch = input ?? wrapped ?? cmd ?? array(command).at(-1) ?? command;
    const paths = patchedPaths(patch, name(workdir) ?? thread.cwd);
    const process = tool === POLL ? asId(session_id) : undefined;
    const call: DirectCall = { key, id, tool, paths, process };
    const facts: ToolCallFacts = { response };
    if (array(command)[0] === PATCH) facts.effect = "edit";
    if (tool === POLL && !chars) facts.effect = "read";
    if (isHosted(item.type)) Object.assign(facts, hostedOutcome(item.status));
    else this.#open++;
    // A patch is hashed from its bytes, which is quicker than from the string.
    addCall(thread, call, input === undefined ? args : item.input, facts);
    if (id === undefined) return;
    const earlier = this.#byId.get(id);
    if (earlier && !earlier.answered) this.#shared.add(id);
    if (this.#shared.has(id)) this.#byId.delete(id);
    else this.#byId.set(id, call);
  }

  report(item: JsonObject, startedAt: unknown): void {
    const thread = this.#thread;
    const finishedChild = item.kind === "completed" && asId(item.agent_thread_id);
    if (finishedChild) thread.session.message("context", { size: 0, finishedChild });
    const report = REPORTS.get(item.type)?.(item, thread);
    if (!report) return;
    const id = asId(item.call_id ?? item.event_id ?? item.id);
    const call = id === undefined ? undefined : this.#byId.get(id);
    const { status, exitCode, spawned } = report.outcome;
    if (!call) {
      // A shared id hides which call started a subagent, but not that one did.
      if (
        typeof spawned === "string" &&
        this.#shared.has(id ?? "") &&
        thread.own &&
        !thread.header.missing
      ) {
        thread.out.session(spawned, { parent: thread.header.id });
      }
      if (report.tool && this.#scripts.used) this.#scripts.report(id, report, number(startedAt));
      return;
    }
    if (call.answered) addResult(thread, call, { status, exitCode });
    else call.reported = report.outcome;
    // The log may end before the output that would carry it.
    if (spawned && !call.answered) thread.session.amend("toolCalls", call.key, { spawned });
    if (call.edited || !report.paths?.length) return;
    call.edited = true;
    addEdits(thread, call.key, report.paths, report.diff ?? (call.paths.length > 0 || undefined));
  }

  output(item: JsonObject): void {
    const thread = this.#thread;
    const id = asId(item.call_id);
    const texts = textsOf(item.output);
    this.#lastAborted = texts[0]?.head(80).includes("aborted") ?? false;
    if (id !== undefined && this.#scripts.output(id, texts)) return;
    const call = (id === undefined ? undefined : this.#byId.get(id)) ?? stray(id, thread);
    if (!call.answered) this.#open = Math.max(0, this.#open - 1);
    call.answered = true;

    const output = outcomeOf(call.tool, call.reported, item);
    output.resultSize = totalSize(texts);
    if (output.process !== undefined && call.tool !== POLL)
      this.#byProcess.set(output.process, call);
    if (call.tool === POLL) this.#polled(call, output);
    addResult(thread, call, output);
    if (call.paths.length === 0 || call.edited || output.status !== "ok") return;
    call.edited = call.tool === PATCH || saysApplied(texts);
    if (call.edited) addEdits(thread, call.key, call.paths, true);
  }

  /** A command's exit counts once: on the call that started it, if that is in the log. */
  #polled({ process = "" }: DirectCall, output: CodexOutput): void {
    const starter = this.#byProcess.get(process);
    if (!starter || typeof output.exitCode !== "number") return;
    addResult(this.#thread, starter, { exitCode: output.exitCode });
    this.#byProcess.delete(process);
    output.exitCode = null;
  }
}

const parsed = (json: string): unknown => parseJson(json) ?? json;

const stray = (id: string | undefined, thread: CodexThread): DirectCall => ({
  key: thread.keyOf(id),
  id,
  tool: undefined,
  paths: [],
  process: undefined,
});
