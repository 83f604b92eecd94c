import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { fileError } from "../../input/read-text.ts";
import { UserError } from "../../model/user-error.ts";
import { inPackage } from "../../package-root.ts";
import { printable, terminalOf } from "../../report/terminal.ts";
import { openPrivate } from "../private-file.ts";
import type { AuditThreadData, AuditThreadReply, AuditThreadRequest } from "./config.ts";
import { readConfig } from "./config.ts";
import type { HostContext, TelemetryBackend } from "./host.ts";
import { SessionTap } from "./session-tap.ts";

/** Adds each record to a file as a line, without waiting for the disk. */
function fileBackend(path: string, onError: (error: unknown) => void): TelemetryBackend {
  const file = createWriteStream(path, { fd: openPrivate(path) });
  file.on("error", (error) => onError(fileError(path, error, "no more records are written")));
  return {
    sharing: "full",
    emit(record) {
      if (file.writable) file.write(`${JSON.stringify(record)}\n`);
    },
    shutdown: () => new Promise((resolve) => file.end(() => resolve())),
  };
}

/**
 * Makes a file dsh's telemetry backend. The records come from dsh's own coordinator, so they pass
 * its redaction rules, and it makes up for whatever happened before this settles.
 */
async function writeTelemetry(
  ctx: HostContext,
  path: string,
  onError: (error: unknown) => void,
): Promise<void> {
  const loader = ctx.get("loader");
  if (!loader) throw new UserError(`${path} is not written: this dsh has no plugin loader`);
  // dsh's own backend fails to start, and dsh with it, if it finds its place taken.
  await loader.await();
  const other = ctx.get("sessionTelemetry");
  // Coordinators share one cursor, so two at work would each skip some records.
  if (other && other.sharing !== "disabled") {
    throw new UserError(
      `${path} is not written: another telemetry backend is on; set DSH_TELEMETRY_MODE=DISABLED`,
    );
  }
  const telemetry = await loader.import("@deepseek-ai/dsh-session-telemetry");
  const backend = fileBackend(path, onError);
  if (!other) ctx.provide("sessionTelemetry", backend);
  new telemetry.SessionTelemetryCoordinator(ctx, backend, "live");
}

/** dsh gives all of its plugins five seconds to stop. */
const LONGEST_CLOSE_MS = 3500;

/** The thread on which sessions are read and audited, so that the agent never waits for that. */
class AuditThread {
  readonly #worker: Worker;
  readonly #ended: Promise<unknown>;
  readonly #onReply: (reply: AuditThreadReply) => void;

  constructor(threadData: AuditThreadData, onReply: (reply: AuditThreadReply) => void) {
    this.#onReply = onReply;
    this.#worker = new Worker(inPackage("dist/dsh-worker.js"), {
      workerData: threadData,
      execArgv: [],
    });
    this.#worker.on("message", onReply).unref();
    this.#ended = once(this.#worker, "exit").catch(({ message }: Error) =>
      onReply({ kind: "warning", text: `${message}; this run is not audited` }),
    );
  }

  send(request: AuditThreadRequest): void {
    this.#worker.postMessage(request);
  }

  /** Waits a short while for the closing audit. */
  async close(): Promise<void> {
    this.send({ kind: "close" });
    const deadline = new AbortController();
    const late = setTimeout(LONGEST_CLOSE_MS, true, deadline).catch(() => false);
    if ((await Promise.race([this.#ended, late])) === true) {
      const text = "the closing audit took too long; run `answerable audit` on the session log";
      this.#onReply({ kind: "warning", text });
      void this.#worker.terminate();
    }
    deadline.abort();
  }
}

/** The agent's answer goes to stdout, so all of ours goes to stderr. */
const print = (text: string) => void process.stderr.write(text);

/** Says each thing once, as a fault may recur with every event. */
function warner(): (fault: unknown) => void {
  const said = new Set<string>();
  return (fault) => {
    const message = fault instanceof Error ? fault.message : String(fault);
    if (!said.has(message)) print(`answerable: ${printable(message)}\n`);
    said.add(message);
  };
}

/** Audits the sessions of a running dsh. Whatever goes wrong is a warning, never an exception. */
export function apply(ctx: HostContext, config?: unknown): void {
  const warn = warner();
  const contained =
    <Args extends unknown[]>(work: (...args: Args) => void) =>
    (...args: Args): void => {
      try {
        work(...args);
      } catch (error) {
        warn(error);
      }
    };

  contained(() => {
    const threadData = { config: readConfig(config), terminal: terminalOf(process.stderr) };
    const thread = new AuditThread(threadData, ({ kind, text }) =>
      kind === "text" ? print(text) : warn(text),
    );
    const tap = new SessionTap(ctx.tokenMeter, (session, records) =>
      thread.send({ kind: "records", session, records }),
    );
    const catchUp = contained(tap.catchUp.bind(tap));

    ctx.effect(() => async () => {
      for (const session of tap.open) catchUp(session);
      await thread.close();
    });
    ctx.on("session/created", catchUp);
    ctx.on("session/event", contained(tap.take.bind(tap)));
    ctx.on(
      "session/disposed",
      contained((session) => {
        tap.release(session);
        if (tap.open.length === 0) thread.send({ kind: "report" });
      }),
    );
    for (const session of ctx.sessions.list()) catchUp(session);

    const { telemetry } = threadData.config;
    if (telemetry) writeTelemetry(ctx, telemetry, warn).catch(warn);
  })();
}
