import type { Ledger } from "../../evidence/ledger.ts";
import type { Value } from "../../evidence/unknown.ts";
import { addTo } from "../../model/collections.ts";
import type { EvidenceId } from "../../model/evidence.ts";
import type { Tables } from "../../tables/build.ts";
import type {
  ApprovalRow,
  CompactionRow,
  ErrorRow,
  LossRow,
  MessageRow,
  ModelCallRow,
  SessionRow,
  ToolCallRow,
  TurnRow,
} from "../../tables/rows.ts";

/** One thing that happened in a session. `callStart` is for a call whose result may yet come. */
export type TimelineEvent =
  | { kind: "turnStart" | "turnEnd"; row: TurnRow }
  | { kind: "prompt"; row: MessageRow }
  | { kind: "modelCall"; row: ModelCallRow }
  | { kind: "callStart" | "call"; row: ToolCallRow; lastEdit?: boolean }
  | { kind: "approval"; row: ApprovalRow }
  | { kind: "compaction"; row: CompactionRow }
  | { kind: "error"; row: ErrorRow }
  | { kind: "loss"; row: LossRow };

/** A session's events in order, with each subagent after the call that started it. */
export interface SessionTimeline {
  kind: "session";
  row: SessionRow;
  items: (TimelineEvent | SessionTimeline)[];
}

/** A sum over no rows is a true zero only if the log could have held such rows. */
function unlessUnrecorded(sum: Value<number>, evidence: EvidenceId, ledger: Ledger): Value<number> {
  const gaps = sum === 0 ? ledger.whyAbsent(evidence) : [];
  return gaps.length > 0 ? { gaps } : sum;
}

const withUsage = <R extends SessionRow | TurnRow>(row: R, ledger: Ledger): R => ({
  ...row,
  input: unlessUnrecorded(row.input, "input-tokens", ledger),
  output: unlessUnrecorded(row.output, "output-tokens", ledger),
  usd: unlessUnrecorded(row.usd, "input-tokens", ledger),
});

/** Listed in the order that events of one record come in. */
function eventsOf({ rows, ledger }: Tables): TimelineEvent[] {
  const lastEdits = new Set(
    rows.edits.filter(({ last }) => last === true).map(({ session, call }) => `${session} ${call}`),
  );
  const prompts = rows.messages.filter(({ role, text }) => role === "user" && text !== null);
  return [
    ...rows.losses.map((row) => ({ kind: "loss", row }) as const),
    ...rows.turns.map((row) => ({ kind: "turnStart", row: withUsage(row, ledger) }) as const),
    ...prompts.map((row) => ({ kind: "prompt", row }) as const),
    ...rows.compactions.map((row) => ({ kind: "compaction", row }) as const),
    ...rows.modelCalls.map((row) => ({ kind: "modelCall", row }) as const),
    ...rows.toolCalls.map(
      (row) =>
        ({ kind: "call", row, lastEdit: lastEdits.has(`${row.session} ${row.key}`) }) as const,
    ),
    ...rows.approvals.map((row) => ({ kind: "approval", row }) as const),
    ...rows.errors.map((row) => ({ kind: "error", row }) as const),
  ];
}

function byPlace({ row: a }: TimelineEvent, { row: b }: TimelineEvent): number {
  if (a.file === b.file) return a.line - b.line;
  return a.file < b.file ? -1 : 1;
}

/**
 * An event with no order of its own, such as a sign of loss, goes just before the next in its file.
 */
function inOrder(events: readonly TimelineEvent[]): TimelineEvent[] {
  const asWritten = events.toSorted(byPlace);
  let rank = Number.MAX_VALUE;
  const ranked = asWritten.reverse().map((event) => {
    if ("order" in event.row && typeof event.row.order === "number") rank = event.row.order;
    return { event, rank };
  });
  return ranked
    .reverse()
    .sort((a, b) => a.rank - b.rank)
    .map(({ event }) => event);
}

const turnOf = ({ row }: TimelineEvent) => ("turn" in row ? row.turn : undefined);

/** Opens each turn before its first event, and ends it after the last that may be its own. */
function withTurns(events: readonly TimelineEvent[]): TimelineEvent[] {
  const turns = new Map<unknown, TurnRow>();
  for (const event of events) if (event.kind === "turnStart") turns.set(event.row.turn, event.row);

  const placed: TimelineEvent[] = [];
  let current: TurnRow | undefined;
  let end = 0;
  const close = () => current && placed.splice(end, 0, { kind: "turnEnd", row: current });
  for (const event of events) {
    const turn = turnOf(event);
    const opened = turns.get(turn);
    if (opened) {
      close();
      turns.delete(turn);
      current = opened;
      end = placed.push({ kind: "turnStart", row: opened });
    }
    if (event.kind === "turnStart") continue;
    placed.push(event);
    if (turn !== null) end = placed.length;
  }
  close();
  return placed;
}

/** A run's timelines: its root session, and any whose parent the log does not give. */
export function timelinesOf(tables: Tables): SessionTimeline[] {
  const events = new Map<string, TimelineEvent[]>();
  for (const event of eventsOf(tables)) addTo(events, event.row.session, event);

  const sessions = tables.rows.sessions.map((row) => ({
    ...withUsage(row, tables.ledger),
    calls: unlessUnrecorded(row.calls, "tool-name", tables.ledger),
  }));
  const ids = new Set<unknown>(sessions.map(({ session }) => session));
  const isTop = ({ root, parent }: SessionRow) => root || !ids.has(parent);
  const children = new Map<unknown, SessionRow[]>();
  for (const row of sessions) if (!isTop(row)) addTo(children, row.parent, row);

  const timelineOf = (row: SessionRow): SessionTimeline => {
    const bySpawn = new Map<unknown, SessionRow[]>();
    for (const child of children.get(row.session) ?? []) addTo(bySpawn, child.spawnCall, child);
    const own = withTurns(inOrder(events.get(row.session) ?? []));
    const items = own.flatMap((event): SessionTimeline["items"] => {
      if (event.kind !== "call") return [event];
      const call = event.row.id ?? event.row.key;
      const spawned = bySpawn.get(call) ?? [];
      bySpawn.delete(call);
      return [event, ...spawned.map(timelineOf)];
    });
    // A subagent that names no call comes after all the calls. Being next to one does not link it.
    const unlinked = [...bySpawn.values()].flat().map(timelineOf);
    return { kind: "session", row, items: [...items, ...unlinked] };
  };
  return sessions.filter(isTop).map(timelineOf);
}

/** Everything in some timelines, each session before what happened in it. */
export function* walk(
  items: SessionTimeline["items"],
  depth = 0,
): Generator<{ item: TimelineEvent | SessionTimeline; depth: number }> {
  for (const item of items) {
    yield { item, depth };
    if (item.kind === "session") yield* walk(item.items, depth + 1);
  }
}
