import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Audit } from "../audit/audit-schema.ts";
import { type AuditOptions, Auditor, audit } from "../audit/auditor.ts";
import type { ProbeSettings } from "../config/probe.ts";
import { LogGate } from "../gate/log-gate.ts";
import type { GateOptions } from "../gate/options.ts";
import { fileError } from "../input/read-text.ts";
import { listen } from "../live/otlp/listener.ts";
import { UserError } from "../model/user-error.ts";
import { VERSION } from "../model/version.ts";
import { loadPrices } from "../prices/load.ts";
import { renderJson } from "../report/json.ts";
import type { ProbedLog, ProbeResult } from "../report/probe/result.ts";
import { isTruthful } from "../report/probe/words.ts";
import { expectedOf } from "./expected.ts";
import { judgeLog, LIST_REQUESTS, notesOn, unnamedTools } from "./judge.ts";
import { agentNamed, knownAgent } from "./known-agents.ts";
import { serveModel } from "./model/server.ts";
import { ownAgent } from "./own-agent.ts";
import { Player } from "./player.ts";
import { runLimited } from "./process.ts";
import type { WrittenLog } from "./subject.ts";
import { truthOf } from "./truth.ts";

interface ProbeOptions extends ProbeSettings {
  /** A folder to keep the logs and the truth in. */
  save?: string;
  audit: AuditOptions;
  /** With these, the logs go through the gate too. */
  gate?: GateOptions;
  warn(message: string): void;
}

export interface ProbeRun {
  result: ProbeResult;
  /** With the gate's `update`, the text of the new baseline. */
  baseline?: string;
}

const DEFAULT_SECONDS = 120;

/** How long a known agent may take to exit after its last response. Gemini CLI sometimes never does. */
const LINGER_MS = 20_000;

/** How long to wait for batches that are on their way when the agent exits. */
const QUIET_MS = 200;
const LONGEST_WAIT_MS = 5000;

function makeEmptyFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw fileError(folder, error, "name a new folder for --save");
  }
  if (readdirSync(folder).length === 0) return;
  throw new UserError(`--save ${folder}: the folder is not empty; remove it, or name another`);
}

/** Runs the agent between the scripted model and the OTLP receiver. */
async function play(options: ProbeOptions, scratch: string, keepIn: string) {
  const { timeout = DEFAULT_SECONDS, command, save, warn } = options;
  const known = options.agent === undefined ? undefined : agentNamed(options.agent);
  // Made first, so that a mistake in the options costs no run.
  const auditor = await Auditor.create(options.audit);
  const otlpFile = join(keepIn, "otlp.jsonl");
  let player: Player;
  const done = new AbortController();
  const model = await serveModel((request, earlier) => {
    const reply = player.respond(request, earlier);
    if (known && player.agent.ended) setTimeout(() => done.abort(), LINGER_MS).unref();
    return reply;
  });
  const listening = listen(
    auditor,
    { save: otlpFile, warn },
    async ({ http, receiver, intake }) => {
      const servers = { model: model.url, otlp: http, otlpFile };
      const subject = known
        ? await knownAgent(known, servers, { scratch, keepIn, program: command })
        : ownAgent(options, servers, save);
      player = new Player(subject.script);
      const settle = () => receiver.drain(QUIET_MS, LONGEST_WAIT_MS);
      const failure = await runLimited(subject.launch, timeout, { done: done.signal, settle });
      if (model.exchanges.length === 0) {
        const end = failure ? ` (${failure})` : "";
        throw new UserError(
          `the agent never called the scripted model${end}; ${subject.ifSilent()}`,
        );
      }
      const truth = truthOf(player, model.exchanges, known !== undefined);
      if (intake.lost > 0) {
        throw new UserError(
          "some of the agent's telemetry was refused, so its log cannot be judged",
        );
      }
      return { subject, truth, model, failure };
    },
  );
  return listening.finally(model.close);
}

/** Each log by itself, since people keep one or another. */
async function judgeLogs(
  written: readonly WrittenLog[],
  options: AuditOptions,
  scratch: string,
  judge: (name: string, audit: Audit) => ProbedLog,
) {
  const listing = join(scratch, "requests.yaml");
  writeFileSync(listing, JSON.stringify(LIST_REQUESTS));
  const questions = [...(options.questions ?? []), listing];
  const only = options.only && [...options.only, LIST_REQUESTS.id];
  const logs: ProbedLog[] = [];
  const unread: string[] = [];
  for (const { name, paths, since } of written) {
    try {
      logs.push(judge(name, await audit(paths, { ...options, questions, only, since })));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const earlier = since ? "; it holds earlier runs too, so try without them" : "";
      unread.push(`${name} was not judged: ${error.message}${earlier}`);
    }
  }
  if (logs.length === 0) throw new UserError(unread.join("; "));
  return { logs, unread };
}

async function gateLogs(
  written: readonly WrittenLog[],
  options: ProbeOptions,
  scratch: string,
  failure?: string,
) {
  if (!options.gate) return undefined;
  const gate = await LogGate.create(
    options.gate,
    { ...options.audit, since: written[0]?.since },
    "probe",
  );
  await gate.auditor.read(written.flatMap(({ paths }) => paths));
  const outcome = gate.judge(failure ? [failure] : []);
  for (const finding of outcome.result.findings) {
    // That file is gone by the time that anyone reads the report.
    if (finding.at?.file.startsWith(scratch)) finding.at = undefined;
  }
  return outcome;
}

async function probeIn(options: ProbeOptions, scratch: string): Promise<ProbeRun> {
  const keepIn = options.save ?? join(scratch, "logs");
  mkdirSync(keepIn, { recursive: true });
  const { subject, truth, model, failure } = await play(options, scratch, keepIn);
  writeFileSync(join(keepIn, "truth.json"), renderJson(truth));

  const expected = expectedOf(truth, await loadPrices(options.audit.prices));
  const written = subject.logs();
  const { logs, unread } = await judgeLogs(written, options.audit, scratch, (name, audited) =>
    judgeLog(name, audited, truth, expected),
  );
  const gated = await gateLogs(written, options, scratch, failure);
  const result: ProbeResult = {
    schemaVersion: 1,
    tool: { name: "answerable", version: VERSION },
    agent: { name: subject.name, version: subject.version },
    passed: isTruthful({ logs }) && gated?.result.passed !== false,
    served: {
      requests: truth.requests.map(({ number, by, status }) => ({ number, by, status })),
      calls: truth.calls.length,
    },
    logs,
    notes: [...notesOn(subject.script, truth, expected, model, failure), ...unread],
    unnamedTools: options.agent ? [] : unnamedTools(subject.script, model),
    gate: gated?.result,
  };
  return { result, baseline: gated?.baseline };
}

/** Plays the model to an agent, and holds each of its logs against what really happened. */
export async function probe(options: ProbeOptions): Promise<ProbeRun> {
  const { save } = options;
  if (save !== undefined) makeEmptyFolder(save);
  // Agents compare paths, and the temporary folder may lie behind a link.
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "answerable-probe-")));
  try {
    return await probeIn(options, scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
