import { once } from "node:events";
import type { Auditor } from "../../audit/auditor.ts";
import { plural } from "../../catalog/says.ts";
import { interruption } from "../interruption.ts";
import type { Screen } from "../view/live-view.ts";
import { environmentFor, runCommand } from "./command.ts";
import { Intake, SavedLog } from "./intake.ts";
import { Receiver } from "./receiver.ts";
import { VerdictDisplay } from "./verdict-display.ts";

export interface Address {
  host?: string;
  port?: number;
  grpcPort?: number;
}

interface ListenOptions extends Address {
  /** A file to keep what arrives in. */
  save?: string;
  /** Where verdicts are shown as they change. */
  screen?: Screen;
  warn(message: string): void;
}

interface Listening {
  http: string;
  grpc: string;
  receiver: Receiver;
  intake: Intake;
}

const STANDARD_PORTS = { port: 4318, grpcPort: 4317 };

/** How long to wait for batches that are on their way. A command's children may outlive it. */
const QUIET_AFTER_COMMAND_MS = 500;
const QUIET_AFTER_INTERRUPTION_MS = 100;
const LONGEST_WAIT_AFTER_COMMAND_MS = 10_000;
const LONGEST_WAIT_AFTER_INTERRUPTION_MS = 1000;

/** Receives OTLP into the auditor's log for as long as `during` lasts. */
export async function listen<Result>(
  auditor: Auditor,
  { host, port = 0, grpcPort, save, screen, warn }: ListenOptions,
  during: (listening: Listening) => Promise<Result>,
): Promise<Result> {
  const saved = save === undefined ? undefined : new SavedLog(save);
  const display = screen && new VerdictDisplay(auditor, screen);
  const intake = new Intake(auditor.log, { saved, warn, onRequest: () => display?.arrived() });
  const receiver = new Receiver(intake);
  try {
    const http = await receiver.listen(host, port, "--port");
    const shared = grpcPort === undefined || (grpcPort === port && port !== 0);
    const grpc = shared ? http : await receiver.listen(host, grpcPort, "--grpc-port");
    return await during({ http, grpc, receiver, intake });
  } finally {
    receiver.close();
    display?.close();
    saved?.close();
  }
}

const faultsOf = ({ lost }: Intake) =>
  lost > 0 ? [`the audit may lack ${plural(lost, "refused request")}`] : [];

/** Listens, on the standard ports unless told otherwise, until SIGINT or SIGTERM. Returns what went wrong. */
export function listenUntilInterrupted(
  auditor: Auditor,
  options: ListenOptions,
): Promise<string[]> {
  const interrupted = once(interruption(), "abort");
  const { port = STANDARD_PORTS.port } = options;
  const { grpcPort = options.port === undefined ? STANDARD_PORTS.grpcPort : undefined } = options;
  return listen(
    auditor,
    { ...options, port, grpcPort },
    async ({ http, grpc, receiver, intake }) => {
      options.screen?.write(
        `Listening on ${http} (HTTP) and ${grpc} (gRPC); Ctrl-C prints the audit.\n`,
      );
      await interrupted;
      await receiver.drain(QUIET_AFTER_INTERRUPTION_MS, LONGEST_WAIT_AFTER_INTERRUPTION_MS);
      return faultsOf(intake);
    },
  );
}

/** Listens, on a free port unless told otherwise, to a command. Returns what went wrong with it. */
export function listenToCommand(
  command: readonly [string, ...string[]],
  auditor: Auditor,
  options: ListenOptions,
): Promise<string[]> {
  return listen(auditor, options, async ({ http, receiver, intake }) => {
    const failure = await runCommand(command, environmentFor(http, process.env));
    await receiver.drain(QUIET_AFTER_COMMAND_MS, LONGEST_WAIT_AFTER_COMMAND_MS);
    return [...(failure === undefined ? [] : [failure]), ...faultsOf(intake)];
  });
}
