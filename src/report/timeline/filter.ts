import { isUnknown } from "../../evidence/unknown.ts";
import { describeEvent } from "./describe.ts";
import { type SessionTimeline, type TimelineEvent, walk } from "./timeline.ts";

export interface TimelineFilter {
  /** What failed, or may have. */
  failures?: boolean;
  /** Calls to these tools, in any letter case. */
  tool?: readonly string[];
  /** One turn of each chosen session, with the subagents that it started. */
  turn?: number;
  /** The sessions whose id starts with this, with their subagents. */
  session?: string;
}

type TimelineItem = SessionTimeline["items"][number];

function sessionsNamed(items: readonly TimelineItem[], start: string): SessionTimeline[] {
  return items.flatMap((item) => {
    if (item.kind !== "session") return [];
    return item.row.session.startsWith(start) ? [item] : sessionsNamed(item.items, start);
  });
}

function oneTurn(timeline: SessionTimeline, turn: number): SessionTimeline {
  const [start = -1, end = -1] = (["turnStart", "turnEnd"] as const).map((kind) =>
    timeline.items.findIndex((item) => item.kind === kind && item.row.turn === turn),
  );
  return { ...timeline, items: start < 0 ? [] : timeline.items.slice(start, end + 1) };
}

/** Whatever might match is kept, since a filter that hid an unknown would read as "none". */
function mayMatch(event: TimelineEvent, { failures, tool }: TimelineFilter): boolean {
  if (event.kind === "loss") return true;
  if (failures && !["failed", "unknown"].includes(describeEvent(event).tone)) return false;
  if (!tool) return true;
  if (event.kind !== "call" && event.kind !== "approval") return false;
  const own = event.row.tool;
  return isUnknown(own) || tool.some((name) => name.toLowerCase() === own?.toLowerCase());
}

/** The matching events, under the sessions and turns that they happened in. */
function matching(items: readonly TimelineItem[], filter: TimelineFilter): TimelineItem[] {
  const kept: TimelineItem[] = [];
  for (const item of items) {
    if (item.kind === "session") {
      const inner = matching(item.items, filter);
      if (inner.length > 0) kept.push({ ...item, items: inner });
    } else if (item.kind === "turnStart" || mayMatch(item, filter)) kept.push(item);
    else if (item.kind === "turnEnd") {
      if (kept.at(-1)?.kind === "turnStart") kept.pop();
      else kept.push(item);
    }
  }
  return kept;
}

export function filterTimelines(
  timelines: readonly SessionTimeline[],
  filter: TimelineFilter,
): SessionTimeline[] {
  const { failures, tool, turn, session } = filter;
  let chosen = session === undefined ? timelines : sessionsNamed(timelines, session);
  if (turn !== undefined) {
    chosen = chosen
      .map((timeline) => oneTurn(timeline, turn))
      .filter(({ items }) => items.length > 0);
  }
  const items = failures || tool ? matching(chosen, filter) : chosen;
  return items.filter((item) => item.kind === "session");
}

/** The names that `tool` and `session` could be given for some timelines. */
export function* namesIn(timelines: SessionTimeline[]): Generator<["tool" | "session", string]> {
  for (const { item } of walk(timelines)) {
    if (item.kind === "session") yield ["session", item.row.session];
    if (item.kind === "call" && typeof item.row.tool === "string") yield ["tool", item.row.tool];
  }
}
