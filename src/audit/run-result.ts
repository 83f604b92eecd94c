import { labelsUsedBy } from "../catalog/added-columns.ts";
import type { Judgement } from "../catalog/judge.ts";
import type { Measure } from "../catalog/measure.ts";
import type { Question } from "../catalog/question.ts";
import { NO_SUBTOTAL, type Subtotal, subtotalOf } from "../catalog/subtotal.ts";
import type { Basis } from "../catalog/verdict.ts";
import { type Gap, union } from "../evidence/unknown.ts";
import { commonestFirst, remembered } from "../model/collections.ts";
import { EVIDENCE_IDS, type EvidenceId, isLabel, type LabelId } from "../model/evidence.ts";
import type { Position } from "../model/facts.ts";
import { type Lazy, unpacked } from "../model/lazy.ts";
import { neverRecords, type Scheme } from "../model/scheme.ts";
import type { Run } from "../runs/run.ts";
import type { Tables } from "../tables/build.ts";
import { isSettled } from "../tables/missing-rows.ts";

/** Indexes into `RunResult.gaps`. */
type GapIndexes = number[];

/**
 * All that an audit takes from one run, as plain JSON data. An `Audit` is a fold over these, and so
 * is any group of runs. It holds no content, unless that was asked for.
 */
export interface RunResult {
  id: string;
  /** Where its root session is first named. */
  at: Position;
  /** Every file that it has records in. */
  files: string[];
  /** Those of its sessions, the root's first. */
  schemes: [Scheme, ...Scheme[]];
  version?: string;
  /** The folder that the agent worked in. */
  project?: string;
  /** The model that gave most responses in its root session. */
  model?: string;
  /** Its value for each of the labels in the settings that it has one for. */
  labels?: Record<string, string>;
  /** In milliseconds since 1970; `null` if it has events and no times. */
  started?: number | null;
  sessions: number;
  /** Of those, the ones that another session names and the log lacks. */
  absentSessions: number;
  /** Its tool calls and model calls. */
  events: number;
  /** Work was still going on when the log ended. */
  open: boolean;
  /** It may be part of another run of the log, so its figures are added to no other's. */
  piece?: true;
  forkOf?: string;
  /** In each gap, `scheme` is an index into `schemes`. */
  gaps: (Omit<Gap, "scheme"> & { scheme: number })[];
  /** Why totals over the log are lower bounds, though this run is whole. */
  sampling: GapIndexes;
  /** One for each question of the catalog. With no gap, it is answered. 0 is a figure of no rows. */
  questions: {
    gaps: GapIndexes;
    /** Under `--without`, the gaps that a fix must close, in place of `gaps`. */
    toMend?: GapIndexes;
    figures: Lazy<(Subtotal | 0)[]>;
  }[];
  /** One for each piece of evidence, in the order of `EVIDENCE_IDS`, and then for each label in use. */
  evidence: { label?: LabelId; usable: number; applicable: number; gaps: GapIndexes }[];
  /** What each answer rests on, where that was asked for. */
  bases?: Basis[];
}

/** The evidence that an audit counts: all that is built in, and the labels that its questions use. */
export const evidenceFor = (questions: readonly Question[]): EvidenceId[] => [
  ...EVIDENCE_IDS,
  ...labelsUsedBy(questions),
];

/** A run's gaps, each with its scheme. */
export const gapsOf = ({ gaps, schemes }: RunResult): Gap[] =>
  gaps.map((gap) => ({ ...gap, scheme: schemes[gap.scheme] ?? schemes[0] }));

export const subtotalsOf = ({ figures }: RunResult["questions"][number]): Subtotal[] =>
  unpacked(figures).map((figure) => figure || NO_SUBTOTAL);

/**
 * A scheme that never records one of these has no rows to lack it. So that it still scores 0, each
 * run counts as one record that does.
 */
const SHOWN_ONLY_BY_ROWS = new Set<EvidenceId>([
  "prompt",
  "tool-name",
  "approval-decision",
  "end-reason",
  "input-tokens",
  "output-tokens",
  "side-call-tokens",
  "parent-link",
  "spawn-link",
  "child-sessions",
]);

export interface TabledRun {
  run: Run;
  tables: Tables;
}

/** Switching one piece of evidence off leaves the count of each other piece as it was captured. */
function coverageOf(id: EvidenceId, { ledger }: Tables, captured: TabledRun) {
  const { usable, applicable, gaps } = captured.tables.ledger.coverageOf(id);
  if (ledger.isOff(id)) {
    return { usable: 0, applicable: Math.max(1, applicable), gaps: ledger.whyAbsent(id) };
  }
  const { scheme } = captured.run.sessions[0];
  if (applicable === 0 && SHOWN_ONLY_BY_ROWS.has(id) && neverRecords(scheme, id)) {
    return { usable, applicable: 1, gaps: captured.tables.ledger.whyAbsent(id) };
  }
  return { usable, applicable, gaps };
}

function startOf(runs: readonly Run[]): RunResult["started"] {
  let start: RunResult["started"];
  for (const { turns, messages, modelCalls, calls } of runs.flatMap((run) => run.sessions)) {
    for (const table of [turns, messages, modelCalls, calls]) {
      for (const { time } of table) {
        start = typeof time === "number" ? Math.min(start ?? time, time) : (start ?? null);
      }
    }
  }
  return start;
}

const mainModel = ({ rows }: Tables): string | undefined =>
  commonestFirst(
    rows.modelCalls.flatMap(({ root, responded, model }) =>
      root === true && responded === true && typeof model === "string" ? model : [],
    ),
  )[0];

/** A question cites only the first of its figures that has rows to cite. */
function figuresOf(tallies: Judgement["tallies"], measures: readonly Measure[]) {
  const citing = tallies.findIndex(({ cited }) => cited.length > 0);
  return measures.map((measure, index) => {
    const tally = tallies[index];
    const subtotal = tally ? subtotalOf(tally, measure, index === citing) : NO_SUBTOTAL;
    return subtotal === NO_SUBTOTAL ? (0 as const) : subtotal;
  });
}

export interface Judged extends TabledRun {
  /** The run as each format recorded it. */
  recordings: readonly Run[];
  judgements: readonly Judgement[];
  /** The same run with nothing switched off, which is what the scores count. */
  captured: TabledRun;
  toMend?: readonly (readonly Gap[])[];
}

/** `measures` has those of each question's figures. */
export function resultOf(
  judged: Judged,
  measures: readonly (readonly Measure[])[],
  evidenceIds: readonly EvidenceId[],
): RunResult {
  const { run, tables, recordings, judgements, captured, toMend } = judged;
  const [{ scheme, facts }] = run.sessions;
  const indexes = new Map<Gap, number>();
  const indexesOf = (gaps: readonly Gap[]) =>
    gaps.map((gap) => remembered(indexes, gap, () => indexes.size));

  const sampled = run.sessions.find((session) => session.facts.sampled)?.facts;
  const sampling =
    sampled?.sampled &&
    tables.ledger.unknown("capture-boundaries", sampled.sampled, sampled, "loss");
  const doubled = run.sessions
    .flatMap(({ losses }) => losses.filter(isSettled))
    .flatMap((loss) => tables.ledger.unknown("capture-boundaries", loss, loss, "loss").gaps);
  const evidence = evidenceIds.map((id) => {
    const { usable, applicable, gaps } = coverageOf(id, tables, captured);
    const all = id === "capture-boundaries" ? union(gaps, [...new Set(doubled)]) : gaps;
    const counts = { usable, applicable, gaps: indexesOf(all) };
    return isLabel(id) ? { label: id, ...counts } : counts;
  });
  const questions = judgements.map(({ gaps, tallies }, question) => ({
    gaps: indexesOf(gaps),
    ...(toMend && { toMend: indexesOf(toMend[question] ?? []) }),
    figures: figuresOf(tallies, measures[question] ?? []),
  }));
  const samplingGaps = indexesOf(sampling?.gaps ?? []);

  const schemes: RunResult["schemes"] = [scheme];
  const gaps = Array.from(indexes.keys(), (gap) => {
    if (!schemes.includes(gap.scheme)) schemes.push(gap.scheme);
    return { ...gap, scheme: schemes.indexOf(gap.scheme) };
  });
  const sessions = recordings.flatMap((recording) => recording.sessions);
  return {
    id: run.id,
    at: { file: facts.file, line: facts.line },
    files: [...new Set(sessions.flatMap(({ files }) => [...files]))].sort(),
    schemes,
    version: facts.version,
    project: facts.cwd,
    model: mainModel(tables),
    started: startOf(recordings),
    sessions: run.sessions.length,
    absentSessions: run.sessions.filter(({ absent }) => absent).length,
    events: tables.rows.toolCalls.length + tables.rows.modelCalls.length,
    open: tables.open,
    piece: run.sessions.find((session) => session.facts.piece)?.facts.piece,
    forkOf: facts.forkOf,
    gaps,
    sampling: samplingGaps,
    questions,
    evidence,
  };
}
