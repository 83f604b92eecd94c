import type { Audit } from "../../../audit/audit-schema.ts";
import { formatNumber, plural } from "../../../catalog/says.ts";
import type { RunDetails } from "../details.ts";
import { byAmount, type FigureTitle, type Grouping, type TableEntry } from "../lists.ts";
import { type Content, html, type Markup } from "../markup.ts";
import { folded, type Section, sentence, timeText } from "../parts.ts";
import { answeredIn, answeredPlot, lowest, PLOTTED } from "../pictures/answered.ts";
import { runPictures } from "../run-view.ts";
import type { WhatIfResult } from "../what-if.ts";
import {
  amountText,
  entryTable,
  filterValues,
  groupButton,
  runButton,
  shortened,
} from "./entries.ts";
import { inGroups } from "./questions.ts";

/** The pictures of a log that has only a few runs. */
export function picturesSection({ drawn, questions }: RunDetails): Section {
  const name = drawn.length > 1 ? "Pictures" : "The run";
  return {
    id: "run",
    name,
    title: name,
    lead: "Drawn from the log as it was captured. Hatching marks what the log cannot tell.",
    body:
      drawn.length > 0 &&
      drawn.map((judged) => [
        drawn.length > 1 && html`<h3>Run ${judged.result.id}</h3>`,
        runPictures(judged, questions),
      ]),
  };
}

function filters(details: RunDetails): Content {
  const values = filterValues(details);
  const choices = details.groupings.map(
    ({ by, groups }) =>
      html`<optgroup label="${sentence(by)}">${groups.map(({ id, name }) => html`<option value="${values.get(id)}">${name}</option>`)}</optgroup>`,
  );
  return html`<div class="controls scripted">
    <label>Find <input type="search" id="run-search" placeholder="Id, project, version or date"></label>
    ${choices.length > 0 && html`<label>Only <select id="run-group"><option value="">All runs</option>${choices}</select></label>`}
  </div>
  <p class="quiet" id="runs-shown" aria-live="polite"></p>`;
}

export function runsSection({ log }: Audit, details: RunDetails, results: WhatIfResult[]): Section {
  const { listed } = details;
  const values = filterValues(details);
  const table = entryTable(details, results, {
    label: "Runs",
    entries: listed.toSorted(byAmount("Failed")),
    sortedBy: "Failed",
    attributes: ({ groups }) =>
      html`data-groups="${groups.flatMap((id) => values.get(id) ?? []).join(" ")}"`,
    before: [{ title: "Run", value: ({ name }) => name, shown: (run) => runButton(run, details) }],
    after: [
      {
        title: "Started (UTC)",
        value: ({ started }) => started,
        shown: ({ started }) => started && timeText(started),
      },
      {
        title: "Written by",
        value: ({ producer }) => producer,
        shown: ({ producer }) => shortened(producer),
      },
      {
        title: "Project",
        value: ({ project }) => project,
        shown: ({ project }) => shortened(project),
      },
    ],
  });
  const some =
    listed.length < log.runs &&
    html`<ul class="notices"><li>Only ${formatNumber(listed.length)} of ${plural(log.runs, "run")} are listed: those with most calls, failures or cost, those that answer least, and the newest. <code>answerable runs</code> lists them all. The rest of this page counts every run.</li></ul>`;
  return {
    id: "runs",
    name: "Runs",
    title: plural(log.runs, "run"),
    lead: [
      "≥ marks a lower bound, and ? a figure of which nothing is known. ",
      html`<span class="scripted">A heading sorts the table, and a run opens with its answers, pictures and files.</span>`,
    ],
    body: listed.length > 0 && [some, html`<div class="card">${filters(details)}${table}</div>`],
  };
}

function card(
  { by, groups, total }: Grouping,
  details: RunDetails,
  results: WhatIfResult[],
): Markup {
  const isPlotted = PLOTTED.includes(by);
  const table = entryTable(details, results, {
    label: `By ${by}`,
    entries: isPlotted ? groups : groups.toSorted(byAmount("Cost")),
    sortedBy: isPlotted ? undefined : "Cost",
    before: [
      {
        title: by === "week" ? "Week of" : sentence(by),
        value: ({ name }) => name,
        shown: (group) => groupButton(group, details),
      },
      { title: "Runs", value: ({ runs }) => runs, shown: ({ runs }) => formatNumber(runs) },
    ],
  });
  const which =
    by === "week" ? "the latest" : "the largest, the costliest and those that answer least";
  return html`<div class="card" id="by-${by}">
    <h3>By ${by}</h3>
    ${groups.length < total && html`<p class="quiet">Only ${formatNumber(groups.length)} of ${formatNumber(total)} are shown: ${which}. <code>answerable runs --by ${by}</code> lists them all.</p>`}
    ${isPlotted && html`<div data-plot="${by}">${answeredPlot(by, groups, results)}</div>`}
    ${isPlotted ? folded(`The table of ${plural(groups.length, by)}`, table) : table}
  </div>`;
}

export function groupsSection(
  { questions }: Audit,
  details: RunDetails,
  results: WhatIfResult[],
): Section {
  const { groupings } = details;
  const choices = inGroups(questions).map(
    ([group, own]) =>
      html`<optgroup label="${sentence(group)}">${own.map((result) => html`<option value="${questions.indexOf(result)}">${result.ask}</option>`)}</optgroup>`,
  );
  return {
    id: "groups",
    name: "Groups",
    title: "Which runs answer less, and since when",
    lead: [
      `How many of the ${plural(questions.length, "question")} the average run answers`,
      html`<span class="scripted">; or, for one question, the share of runs that answer it</span>. `,
      groupings.some(({ by }) => by === "week") &&
        "A week begins on Monday, in UTC, and one with no runs is left out.",
    ],
    body: groupings.length > 0 && [
      html`<div class="controls scripted"><label>Question <select id="group-question"><option value="">All questions</option>${choices}</select></label></div>
      <p class="printed" id="chosen-question"></p>`,
      groupings.map((grouping) => card(grouping, details, results)),
    ],
  };
}

const tile = (title: string, figure: Content, link: Content) =>
  html`<li class="card"><p class="quiet">${title}</p><b>${figure}</b><p>${link}</p></li>`;

function highest<E extends TableEntry>(
  title: string,
  figure: FigureTitle,
  entries: readonly E[],
  link: (entry: E) => Content,
) {
  const [first] = entries.toSorted(byAmount(figure));
  if (!first?.amounts[figure]?.atLeast) return undefined;
  return tile(title, amountText(figure, first.amounts[figure]), link(first));
}

/** The runs and groups that a reader of many runs looks for first. */
export function highlights(details: RunDetails, results: readonly WhatIfResult[]): Content {
  const groupsBy = (by: string) => details.groupings.find((own) => own.by === by)?.groups ?? [];
  const run = (entry: TableEntry) => ["Run ", runButton(entry, details)];
  const projects = groupsBy("project").filter(({ key }) => key[0] !== null);
  const least = lowest(
    groupsBy("version").map((group) => ({ ...group, ...answeredIn(group, results) })),
  );
  const tiles = [
    highest("Most failed calls", "Failed", details.listed, run),
    highest("Costliest run", "Cost", details.listed, run),
    highest("Costliest project", "Cost", projects, (group) => groupButton(group, details)),
    least &&
      tile(
        "Version that answers least",
        [
          `${least.text} of ${results.length}`,
          html` <span class="quiet">in ${plural(least.runs, "run")}</span>`,
        ],
        groupButton(least, details),
      ),
  ].filter(Boolean);
  const hasBounds = details.listed.some(({ amounts }) =>
    [amounts.Failed, amounts.Cost].some((amount) => amount?.value === null),
  );
  return (
    tiles.length > 0 &&
    html`<div class="unswitched">
      <ul class="highlights">${tiles}</ul>
      ${hasBounds && html`<p class="quiet">Ranked by what is known. Where a figure is only a lower bound (≥), the true order may differ.</p>`}
    </div>`
  );
}
