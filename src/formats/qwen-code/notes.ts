import type { RecordPlace, ResponseEvent } from "../../builder/events.ts";
import type { Note } from "../../builder/sink.ts";
import type { Cell } from "../../model/cell.ts";
import type { ToolCallFacts, TotalFacts } from "../../model/facts.ts";

/** The notes of one session and its subagents, by kind. `agent` is left out for the session's own. */
interface Kinds {
  transcript: { agent?: string; isFork: boolean };
  /** One that a transcript has. `estimate` is its count of reasoning, if that may be Qwen Code's own. */
  response: { agent?: string; key: string; model?: string; thinks: boolean; estimate?: number };
  /** One that the telemetry has. It is the response with this `key`, if there is one. */
  request: { agent?: string; key: string; place: RecordPlace; facts: ResponseEvent };
  failure: { agent?: string; place: RecordPlace; facts: ResponseEvent };
  /** A prompt of the session's own, by whose time the telemetry finds its turn. */
  turn: { turn: Cell<string>; from: number };
  /** A subagent's call, as the telemetry has it. */
  call: { agent: string; place: RecordPlace; facts: ToolCallFacts };
  meta: { agent: string; parent?: string; spawnCall?: string };
  /** What a process had used when it ended, by model. */
  exit: { from: number; to: number; totals: TotalFacts[] };
}

export type QwenNote<K extends keyof Kinds = keyof Kinds> = {
  [Kind in K]: { kind: Kind } & Kinds[Kind];
}[K];

export const notesOf = <K extends keyof Kinds>(kind: K, notes: readonly Note<QwenNote>[]) =>
  notes.filter((note): note is Note<QwenNote & QwenNote<K>> => note.value.kind === kind);

export const sessionIdOf = (root: string, agent: string | undefined): string =>
  agent === undefined ? root : `${root}/${agent}`;
