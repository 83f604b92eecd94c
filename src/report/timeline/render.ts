import type { JudgedRun } from "../../audit/judge-runs.ts";
import type { EvidenceId } from "../../model/evidence.ts";
import { didYouMean } from "../../model/suggest.ts";
import { UserError } from "../../model/user-error.ts";
import type { Tables } from "../../tables/build.ts";
import { paragraph } from "../paragraph.ts";
import { PLAIN, paintFor, printable, type Terminal } from "../terminal.ts";
import { producerName } from "../words/audit.ts";
import { cite } from "../words/citations.ts";
import { describeEvent } from "./describe.ts";
import { filterTimelines, namesIn, type TimelineFilter } from "./filter.ts";
import { type SessionTimeline, type TimelineEvent, timelinesOf } from "./timeline.ts";

const MARKS = { plain: "·", ok: "✓", failed: "✗", unknown: "?" } as const;
const TINTS = { plain: "dim", ok: "green", failed: "red", unknown: "yellow" } as const;
const OWN_MARKS: Partial<Record<string, string>> = {
  session: "◆",
  turnStart: "▸",
  callStart: "→",
  loss: "!",
};
const HEADINGS = ["session", "turnStart", "turnEnd"];

/**
 * One event on one line, which ends with its place in the log; any content goes on lines below.
 * The place is only a line number if the event stands in `file`.
 */
export function eventLine(
  event: TimelineEvent | SessionTimeline,
  terminal: Terminal = PLAIN,
  file?: string,
): string {
  const paint = paintFor(terminal);
  const { tone, title, details, content } = describeEvent(event);
  const { kind, row } = event;
  const tint = paint[TINTS[tone]];
  const place = row.file === file ? `:${row.line}` : cite([row]);
  const mark = tint(OWN_MARKS[kind] ?? MARKS[tone]);
  const name = HEADINGS.includes(kind) ? paint.bold(printable(title)) : printable(title);
  const detailTint = tone === "ok" ? paint.dim : tint;
  const parts = [
    `${mark} ${name}`,
    details.length > 0 && detailTint(printable(details.join(" · "))),
    kind !== "turnEnd" && paint.dim(printable(place)),
  ];
  const below = content.map((text) => paragraph(printable(text.replace(/\s+/g, " ")), 4, terminal));
  return [parts.filter(Boolean).join("  "), ...below].join("\n");
}

/** What a reader would wrongly take for "did not happen" where the evidence is absent. */
const UNSHOWN: [EvidenceId, string][] = [
  ["tool-name", "which tools ran"],
  ["request-attempts", "failed attempts at requests"],
  ["turn-boundaries", "turns"],
  ["compaction-markers", "compactions"],
  ["child-sessions", "subagents"],
  ["event-order", "the true order of events"],
];

/** How far a session's rule and its turn indent what happens in it. */
const NESTING = 6;

/**
 * Notes on the kinds of event that the format leaves out altogether, which have no place in the
 * timeline.
 */
function caveats({ ledger, missingRows }: Tables): string[] {
  const unshown = UNSHOWN.filter(([id]) => ledger.whyAbsent(id).length > 0).map(([, what]) => what);
  const blindSpots = [...missingRows.toolCalls, ...missingRows.modelCalls]
    .flatMap(({ unknown }) => unknown.gaps)
    .filter(({ cause }) => cause === "never" || cause === "blind-spot")
    .flatMap(({ detail }) => detail ?? []);
  return [
    ...(unshown.length > 0 ? [`This log does not show ${unshown.join(", ")}.`] : []),
    ...Array.from(new Set(blindSpots), (detail) => `Events may be missing: ${detail}.`),
  ];
}

function* sessionLines(
  timeline: SessionTimeline,
  outer: Terminal,
  margin: string,
): Generator<string> {
  const terminal = { ...outer, width: outer.width - NESTING };
  const inner = `${margin}${paintFor(terminal).dim("│")} `;
  yield margin + eventLine(timeline, terminal);
  let indent = "";
  for (const item of timeline.items) {
    if (item.kind === "turnEnd") indent = "";
    if (item.kind === "session") yield* sessionLines(item, terminal, `${inner}${indent}  `);
    else {
      const lines = eventLine(item, terminal, timeline.row.file).split("\n");
      for (const line of lines) yield inner + indent + line;
    }
    if (item.kind === "turnStart") indent = "  ";
  }
}

function renderRun(
  { result, tables }: JudgedRun,
  timelines: SessionTimeline[],
  terminal: Terminal,
): string {
  const paint = paintFor(terminal);
  const { schemes, version, at } = result;
  const heading = `${producerName(schemes[0].title, version)} · ${at.file}`;
  return [
    paint.dim(printable(heading)),
    ...timelines.flatMap((timeline) => [...sessionLines(timeline, terminal, "")]),
    ...caveats(tables).map((caveat) => paint.yellow(paragraph(printable(caveat), 0, terminal))),
  ].join("\n");
}

/** Each run's timeline, turn by turn, with its subagents nested. */
export function renderTimeline(
  runs: Iterable<JudgedRun>,
  filter: TimelineFilter = {},
  terminal: Terminal = PLAIN,
): string {
  const shown: string[] = [];
  const notes = new Set<string>();
  const names = { tool: new Set<string>(), session: new Set<string>() };
  for (const judged of runs) {
    const all = timelinesOf(judged.tables);
    const timelines = filterTimelines(all, filter);
    if (timelines.length > 0) shown.push(renderRun(judged, timelines, terminal));
    if (shown.length > 0) continue;
    for (const [kind, name] of namesIn(all)) names[kind].add(name);
    for (const caveat of caveats(judged.tables)) notes.add(caveat);
  }
  if (shown.length > 0) return `${shown.join("\n\n")}\n`;

  const { session, tool = [] } = filter;
  if (session !== undefined && ![...names.session].some((id) => id.startsWith(session))) {
    const next = didYouMean(session, names.session, "the timeline names each session");
    throw new UserError(`--session ${session}: the log has no such session; ${next}`);
  }
  const hints = tool
    .filter((name) => ![...names.tool].some((own) => own.toLowerCase() === name.toLowerCase()))
    .map((name) => `No call ran "${name}"; ${didYouMean(name, names.tool, "check its name.")}`);
  return `${["No event matches.", ...hints, ...notes].map(printable).join("\n")}\n`;
}
