import { formatNumber, plural } from "../../../catalog/says.ts";
import type { ModelCallRow } from "../../../tables/rows.ts";
import { type SessionTimeline, walk } from "../../timeline/timeline.ts";
import { type Content, html } from "../markup.ts";
import { percent } from "../parts.ts";
import { columnsOf, eventText, picture, swatch } from "./frame.ts";

const TITLE = "Context size by step";
const MOST_LABELS = 12;

interface Step {
  row: ModelCallRow;
  /** What came between it and the step before. */
  after: Set<string>;
}

function stepsOf({ items }: SessionTimeline): Step[] {
  const steps: Step[] = [];
  let after = new Set<string>();
  for (const item of items) {
    if (item.kind === "modelCall" && item.row.step !== null) {
      steps.push({ row: item.row, after });
      after = new Set();
    } else after.add(item.kind);
  }
  return steps;
}

const measured = (value: unknown) => (typeof value === "number" ? value : 0);

/**
 * The top of an axis: the least round number, whose half is round too, that is not below `peak`.
 */
function roundUp(peak: number): number {
  const unit = 10 ** Math.floor(Math.log10(peak));
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 5, 6, 8].find((step) => step * unit >= peak) ?? 10);
}

/** The input of each step of a run's main session. Growth of more than `jump` tokens stands out. */
export function contextPicture(timelines: SessionTimeline[], jump = Infinity): Content {
  const sessions = [...walk(timelines)].flatMap(({ item }) =>
    item.kind === "session" ? [item] : [],
  );
  const session = sessions.find((timeline) => stepsOf(timeline).length > 0);
  if (!session) return picture(TITLE, "The log shows no model response.", null);
  const steps = stepsOf(session);
  const peak = steps.reduce((most, { row }) => Math.max(most, measured(row.input)), 0);
  const top = roundUp(Math.max(peak, 1));
  const { columns, each, width } = columnsOf(steps);
  const isJump = ({ row }: Step) => measured(row.growth) > jump;
  const isUnknown = ({ row }: Step) => typeof row.input !== "number";

  const drawn = columns.map(({ things, x }, at) => {
    const { row } = things.reduce((a, b) =>
      measured(b.row.input) > measured(a.row.input) ? b : a,
    );
    const size = measured(row.input);
    const grown = Math.max(...things.filter(isJump).map((step) => measured(step.row.growth)), 0);
    const block = (kind: string, upper: number, height: number) =>
      html`<rect class="${kind}" x="${x(0.1)}" y="${percent(top - upper, top)}" width="${width(0.8)}" height="${percent(height, top)}"/>`;
    const rule = (after: string, kind: string) =>
      things.some((step) => step.after.has(after)) &&
      html`<line class="${kind}" x1="${x()}" x2="${x()}" y2="100%"/>`;
    return html`<g><title>${eventText({ kind: "modelCall", row })}</title>${[
      things.some(isUnknown) && block("hatched", top, top),
      size > 0 && block(grown > 0 ? "jumped" : "ok", size, size),
      grown > 0 && block("jump", size, Math.min(grown, size)),
      rule("compaction", "rule"),
      rule("loss", "rule hole"),
      at % Math.ceil(columns.length / MOST_LABELS) === 0 &&
        html`<text x="${x(0.5)}" y="100%" dy="1.3em">${things[0]?.row.step}</text>`,
    ]}</g>`;
  });

  const came = (kind: string) => steps.some(({ after }) => after.has(kind));
  const unknown = steps.filter(isUnknown).length;
  const key = [
    peak > 0 && swatch("ok", "input tokens"),
    steps.some(isJump) && swatch("jump", `a jump of more than ${formatNumber(jump)}`),
    came("compaction") && swatch("repeat upright", "compaction"),
    came("loss") && swatch("gap upright", "records are missing"),
    unknown > 0 && swatch("hatched", "size unknown"),
  ];
  const caption = [
    `${plural(steps.length, "step")} of ${session.row.root ? "the main session" : `session ${session.row.session}`}`,
    each > 1 && `, ${each} to a column`,
    peak > 0 && `; the largest${unknown > 0 ? " known" : ""} held ${plural(peak, "token")}`,
    unknown > 0 && `; the size is unknown for ${formatNumber(unknown)}`,
    ".",
  ];
  const ticks = peak > 0 ? [top, top / 2, 0] : [];
  return picture(
    TITLE,
    caption,
    html`<div class="plot">
      <div aria-hidden="true">${ticks.map((tick) => html`<span>${formatNumber(tick)}</span>`)}</div>
      <svg role="img" aria-label="The input tokens of each step.">${[0, 50, 100].map((y) => html`<line class="grid" x2="100%" y1="${y}%" y2="${y}%"/>`)}${drawn}</svg>
    </div>
    <ul class="legend">${key}</ul>`,
  );
}
