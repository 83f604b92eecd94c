import { plural } from "../../../catalog/says.ts";
import { isUnknown } from "../../../evidence/unknown.ts";
import { commonestFirst } from "../../../model/collections.ts";
import type { ToolCallRow } from "../../../tables/rows.ts";
import { toolOf } from "../../timeline/describe.ts";
import { type SessionTimeline, type TimelineEvent, walk } from "../../timeline/timeline.ts";
import { type Content, html, joined } from "../markup.ts";
import { columnsOf, eventText, picture, swatch } from "./frame.ts";

const MOST_LANES = 10;
const MOST_TOLD = 3;
const LANE = 26;
const OTHER_TOOLS = "other tools";

/** The first that fits a call, and the first among several calls, is the one that shows. */
const KINDS = [
  { kind: "failed", means: "failed", fits: (row: ToolCallRow) => row.failed === true },
  {
    kind: "hatched",
    means: "outcome unknown",
    fits: (row: ToolCallRow) => isUnknown(row.failed) || row.finished === false,
  },
  { kind: "edit", means: "edit", fits: (row: ToolCallRow) => row.edited === true },
  { kind: "ok", means: "succeeded", fits: () => true },
];

const kindOf = (calls: readonly ToolCallRow[]) => KINDS.find(({ fits }) => calls.some(fits));

const callsAmong = (events: readonly TimelineEvent[]) =>
  events.flatMap((event) => (event.kind === "call" ? [event.row] : []));

function lanesOf(calls: readonly ToolCallRow[]): string[] {
  const tools = commonestFirst(calls.map(toolOf));
  return tools.length > MOST_LANES ? [...tools.slice(0, MOST_LANES - 1), OTHER_TOOLS] : tools;
}

/** Says which calls a mark stands for, beginning with those that gave it its colour. */
function tooltip(calls: readonly ToolCallRow[]): Content {
  const rank = (row: ToolCallRow) => KINDS.findIndex(({ fits }) => fits(row));
  const told = calls.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_TOLD);
  const lines = told.map((row) => eventText({ kind: "call", row }));
  const more =
    calls.length > told.length ? [`and ${plural(calls.length - told.length, "more call")}`] : [];
  return joined([...lines, ...more], html`&#10;`);
}

/** Times order the sessions of a run, where every call has one. A session keeps its own order. */
function interleaved(events: TimelineEvent[]): TimelineEvent[] {
  if (callsAmong(events).some(({ time }) => typeof time !== "number")) return events;
  const clocks = new Map<string, number>();
  let time = 0;
  const timed = events.map((event) => {
    const { session } = event.row;
    if (event.kind === "call") time = Number(event.row.time);
    time = Math.max(time, clocks.get(session) ?? 0);
    clocks.set(session, time);
    return { event, time };
  });
  return timed.sort((a, b) => a.time - b.time).map(({ event }) => event);
}

const isLastEdit = (event: TimelineEvent) => event.kind === "call" && event.lastEdit;

/** A run's calls in order, a lane for each tool, with its last edit and the tail after it. */
export function callsPicture(timelines: SessionTimeline[]): Content {
  const events = interleaved(
    [...walk(timelines)].flatMap(({ item }) =>
      item.kind === "call" || item.kind === "loss" ? [item] : [],
    ),
  );
  const calls = callsAmong(events);
  if (calls.length === 0) return picture("Tool calls", "The log shows none.", null);
  const lanes = lanesOf(calls);
  const laneOf = (call: ToolCallRow) => (lanes.includes(toolOf(call)) ? toolOf(call) : OTHER_TOOLS);
  const { columns, each, width } = columnsOf(events);

  const drawn = columns.map(({ things, x }) => {
    const own = callsAmong(things);
    const loss = things.find((event) => event.kind === "loss");
    const band = (kind: string, title?: string) =>
      html`<rect class="${kind}" x="${x()}" width="${width()}" height="100%">${title && html`<title>${title}</title>`}</rect>`;
    const marks = lanes.map((lane, at) => {
      const here = own.filter((call) => laneOf(call) === lane);
      const repeated = here.some(({ repeat }) => repeat === true);
      return (
        here.length > 0 &&
        html`<rect class="${kindOf(here)?.kind}" x="${x(0.1)}" y="${at * LANE + 5}" width="${width(0.8)}" height="13" rx="2"><title>${tooltip(here)}</title></rect>${repeated && html`<rect class="repeat" x="${x(0.1)}" y="${at * LANE + 20}" width="${width(0.8)}" height="3"/>`}`
      );
    });
    return [
      own.some(({ afterLastEdit }) => afterLastEdit === true)
        ? band("tail")
        : own.some(({ afterLastEdit }) => isUnknown(afterLastEdit)) && band("unsure"),
      loss && band("hatched hole", eventText(loss)),
      marks,
      things.some(isLastEdit) && html`<line class="rule" x1="${x(1)}" x2="${x(1)}" y2="100%"/>`,
    ];
  });

  const hasLosses = events.length > calls.length;
  const tail = calls.some(({ afterLastEdit }) => afterLastEdit === true);
  const unsure = calls.some(({ afterLastEdit }) => isUnknown(afterLastEdit));
  const key = [
    KINDS.filter((kind) => calls.some((call) => kindOf([call]) === kind))
      .reverse()
      .map(({ kind, means }) => swatch(kind, means)),
    calls.some(({ repeat }) => repeat === true) && swatch("repeat thin", "repeats an earlier call"),
    events.some(isLastEdit) && swatch("repeat upright", "last recorded edit"),
    tail && swatch("tail", "after the last edit"),
    unsure && swatch("unsure", "unknown whether after the last edit"),
    hasLosses && swatch("hatched hole", "records are missing (full height)"),
  ];
  const caption = [
    `The log shows ${plural(calls.length, "call")}, drawn in order${each > 1 ? `, ${each} to a column` : ""}.`,
    calls.some(({ repeat }) => isUnknown(repeat)) &&
      " Which calls are repeats is not wholly known.",
  ];
  return picture(
    "Tool calls",
    caption,
    html`<div class="lanes">
      <ul aria-label="Tools">${lanes.map((lane) => html`<li title="${lane}">${lane}</li>`)}</ul>
      <svg role="img" aria-label="Each call by its tool and its outcome. The questions give the counts." height="${lanes.length * LANE}">${drawn}</svg>
    </div>
    <ul class="legend">${key}</ul>`,
  );
}
