import { neededEvidence, type Switches } from "../../../catalog/verdict.ts";
import { html } from "../markup.ts";
import { answeredCell, answeredIn, answeredPlot, type RunCounts } from "../pictures/answered.ts";
import { whatIf } from "../what-if.ts";
import { all, data, write } from "./data.ts";

const byText = new Intl.Collator("en", { numeric: true }).compare;

const valueIn = (cell: HTMLElement | undefined) =>
  cell?.classList.contains("in-doubt") ? "" : (cell?.dataset.value ?? "");

/** Orders the rows by the heading that is marked. What is unknown comes last, either way. */
function sortAgain(table: HTMLTableElement): void {
  const [heading] = all<HTMLTableCellElement>("[aria-sort]", table);
  if (!heading) return;
  const sign = heading.getAttribute("aria-sort") === "ascending" ? 1 : -1;
  const rows = all<HTMLTableRowElement>("tbody tr", table).map((row) => ({
    row,
    value: valueIn(row.cells[heading.cellIndex]),
  }));
  const areNumbers =
    heading.cellIndex > 0 && rows.every(({ value }) => Number.isFinite(Number(value)));
  rows.sort(({ value: a }, { value: b }) => {
    if (a === "" || b === "") return Number(a === "") - Number(b === "");
    return sign * (areNumbers ? Number(a) - Number(b) : byText(a, b));
  });
  table.tBodies[0]?.append(...rows.map(({ row }) => row));
}

/** A figure sorts with the highest first, and anything else with the lowest. A second tap turns it. */
export function makeSortable(table: HTMLTableElement): void {
  const headings = all("thead th", table);
  for (const heading of headings) {
    const button = document.createElement("button");
    button.type = "button";
    button.className = "link";
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const now = heading.getAttribute("aria-sort");
      const descends = now ? now === "ascending" : heading.matches(".figure");
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
      sortAgain(table);
      table.parentElement?.scrollTo({ top: 0 });
    });
  }
}

const entryAt = (place: unknown) => data.entries?.[Number(place)] as RunCounts;

/** Brings the plots, and the tables of runs and groups, into line with the switches and the chosen question. */
export function showEntries(switches: Switches): void {
  const [log] = data.logs ?? [];
  if (!log) return;
  const { results } = whatIf(log, switches);
  const [chosen] = all<HTMLOptionElement>("#group-question :checked");
  const question = chosen?.value ? Number(chosen.value) : undefined;
  write(
    "#chosen-question",
    question === undefined ? "" : `Shown: the share of runs that answer “${chosen?.text}”`,
  );

  for (const { by, groups } of data.plots ?? []) {
    const plotted = groups.map((group) => ({ ...group, ...entryAt(group.entry) }));
    const { source } = html`${answeredPlot(by, plotted, results, question)}`;
    for (const plot of all(`[data-plot="${by}"]`)) plot.innerHTML = source;
  }

  for (const table of all<HTMLTableElement>("table.entries")) {
    const asked = table.closest("#groups") ? question : undefined;
    // A figure whose evidence is off may not stand, even as a bound.
    const inDoubt = all("[data-from]", table).map(({ dataset }) =>
      log.questions.some(
        ({ id, needs }) =>
          id === dataset.from && neededEvidence(needs).some((own) => switches.off.has(own)),
      ),
    );
    for (const row of all("[data-entry]", table)) {
      const { source } = answeredCell(answeredIn(entryAt(row.dataset.entry), results, asked));
      for (const cell of all(".answered", row)) cell.outerHTML = source;
      for (const [at, cell] of all(".figure", row).entries())
        cell.classList.toggle("in-doubt", inDoubt[at]);
    }
    sortAgain(table);
  }
}
