import { type SpawnOptions, spawnSync } from "node:child_process";
import { once } from "node:events";
import spawn from "cross-spawn";
import { fileError } from "../input/read-text.ts";
import { failureOf, STOP_SIGNALS } from "../live/otlp/command.ts";
import { UserError } from "../model/user-error.ts";

export interface Launch extends Pick<SpawnOptions, "cwd" | "env" | "stdio"> {
  command: readonly string[];
  /** What to do if its program is not there. */
  ifMissing: string;
}

function killGroup(pid: number): void {
  if (process.platform === "win32")
    return void spawnSync("taskkill", ["/pid", `${pid}`, "/t", "/f"]);
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // Nothing of it is left.
  }
}

interface StopOptions {
  /** Its work is done, so it is ended, and that is no failure. */
  done?: AbortSignal;
  /** Waited for between its exit and the end of its children. */
  settle?(): Promise<void>;
}

/**
 * Runs a command in a process group of its own. Afterwards, ends whatever it left running.
 * Returns how it failed, if it did, and throws if it runs out of time or is interrupted.
 */
export async function runLimited(
  { command: [program = "", ...args], ifMissing, ...options }: Launch,
  seconds: number,
  { done, settle }: StopOptions = {},
): Promise<string | undefined> {
  const child = spawn(program, args, { ...options, detached: process.platform !== "win32" });
  const end = () => child.pid !== undefined && killGroup(child.pid);
  let stoppedBecause: string | undefined;
  const stop = (reason: string) => {
    stoppedBecause = reason;
    end();
  };
  const interrupt = () => stop("the probe was interrupted");
  const late = `${program} did not end within ${seconds} s; it must do one task and exit, or needs a longer --timeout`;
  const timer = setTimeout(stop, seconds * 1000, late);
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  done?.addEventListener("abort", end);
  try {
    const [status, signal] = await once(child, "exit").catch((error) => {
      throw fileError(program, error, ifMissing);
    });
    clearTimeout(timer);
    if (!stoppedBecause) await settle?.();
    if (stoppedBecause) throw new UserError(stoppedBecause);
    return done?.aborted ? undefined : failureOf(program, status, signal);
  } finally {
    clearTimeout(timer);
    for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
    done?.removeEventListener("abort", end);
    end();
  }
}
