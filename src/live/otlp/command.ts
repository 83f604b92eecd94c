import { once } from "node:events";
import { isatty } from "node:tty";
import spawn from "cross-spawn";
import { fileError } from "../../input/read-text.ts";
import { UserError } from "../../model/user-error.ts";

const NOT_INHERITED = [
  // These would win over our endpoint, or are credentials for someone else.
  /^OTEL_EXPORTER_OTLP_(?:[A-Z]+_)?(?:ENDPOINT|HEADERS|INSECURE|CERTIFICATE|CLIENT_\w+)$/i,
  /^OTEL_(?:EXPERIMENTAL_)?CONFIG_FILE$/i,
  // A compression gains nothing on loopback, and may be one that we cannot take.
  /^OTEL_EXPORTER_OTLP_(?:[A-Z]+_)?COMPRESSION$/i,
  // These would drop spans. By default, an SDK drops all under a parent that was not sampled.
  /^(?:OTEL_SDK_DISABLED|OTEL_TRACES_SAMPLER(?:_ARG)?|TRACEPARENT|TRACESTATE)$/i,
];

/** A command that exits without flushing loses what its last batch delay held. */
const BATCH_DELAY_MS = "200";

export const STOP_SIGNALS: readonly NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP"];
const STDERR = 2;

/** The environment in which OpenTelemetry SDKs send to `endpoint`, and nowhere else. */
export function environmentFor(endpoint: string, inherited: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(inherited).filter(
    ([name]) => !NOT_INHERITED.some((names) => names.test(name)),
  );
  const exempt = inherited.no_proxy || inherited.NO_PROXY;
  const { hostname } = new URL(endpoint);
  const listed = exempt ? `${exempt},${hostname}` : hostname;
  const unproxied = exempt === "*" ? exempt : listed;
  return {
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/protobuf",
    OTEL_BSP_SCHEDULE_DELAY: BATCH_DELAY_MS,
    OTEL_BLRP_SCHEDULE_DELAY: BATCH_DELAY_MS,
    ...Object.fromEntries(kept),
    OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
    OTEL_EXPORTER_OTLP_INSECURE: "true",
    OTEL_TRACES_EXPORTER: "otlp",
    OTEL_LOGS_EXPORTER: "otlp",
    OTEL_METRICS_EXPORTER: "none",
    no_proxy: unproxied,
    NO_PROXY: unproxied,
  };
}

/** How a program failed, if it did. */
export function failureOf(program: string, status: number, signal: string | null | undefined) {
  if (signal) return `${program} was stopped by ${signal}`;
  return status === 0 ? undefined : `${program} exited with status ${status}`;
}

/** Runs a command with its output on stderr. Returns how it failed, if it did. */
export async function runCommand(
  [program, ...args]: readonly [string, ...string[]],
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  // Node's own `spawn` does not find `npm.cmd` and the like on Windows.
  const child = spawn(program, args, { env, stdio: ["inherit", STDERR, STDERR] });
  let interruption: NodeJS.Signals | undefined;
  const forward = (signal: NodeJS.Signals) => {
    // A terminal sends Ctrl-C to the command as well, and many take a second one for "now".
    if (signal !== "SIGINT" || interruption || !isatty(0)) child.kill(signal);
    interruption = signal;
  };
  for (const signal of STOP_SIGNALS) process.on(signal, forward);
  try {
    const [status, killedBy] = await once(child, "exit");
    return failureOf(program, status, killedBy ?? interruption);
  } catch (error) {
    const nextStep = "check the command after --";
    // On Windows, the error has this code and no number.
    if ((error as NodeJS.ErrnoException).code !== "ENOENT")
      throw fileError(program, error, nextStep);
    throw new UserError(`${program}: no such file or directory; ${nextStep}`);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, forward);
  }
}
