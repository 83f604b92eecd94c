import { formatNumber, plural } from "../../catalog/says.ts";
import { listed } from "../../model/collections.ts";
import { DIMENSION_IDS } from "../../model/evidence.ts";
import type { Improvement, PlannedFix, Volume } from "../../plan/log-plan.ts";
import type { PlannedEvidence, RecordingPlan } from "../../plan/plan.ts";
import type { Terminal } from "../terminal.ts";
import { describeLog, reachOf, share } from "../words/audit.ts";
import { TextPage } from "./page.ts";

const MOST_QUESTIONS = 6;
const MOST_STEPS = 10;
const MOST_WAYS = 3;

const firstFew = (ids: readonly string[]) => listed(ids, MOST_QUESTIONS - 1);

function writeChecklist(page: TextPage, title: string, evidence: readonly PlannedEvidence[]): void {
  if (evidence.length > 0) page.heading(title);
  for (const { id, holds, questions, fields } of evidence) {
    const besides = id === "edit-markers" ? ", and a list of what each tool does" : "";
    page.item(`${id}: ${holds}`, "[ ]");
    page.aside(`for ${firstFew(questions)}`, 4);
    page.aside(`as ${fields.join(", ")}${besides}`, 4);
  }
}

/** A plan as a checklist. */
export function renderPlan(
  { questions, unanswerable, evidence, optional }: RecordingPlan,
  terminal: Terminal,
): string {
  const page = new TextPage(terminal);
  const pieces = plural(evidence.length, "piece");
  page.write(`To answer ${plural(questions.length, "question")}, record ${pieces} of evidence.`);
  for (const id of DIMENSION_IDS) {
    const own = evidence.filter(({ dimension }) => dimension === id);
    writeChecklist(page, id, own);
  }
  writeChecklist(page, "Optional, and used where recorded", optional);
  if (unanswerable.length > 0) {
    page.heading("Beyond any scheme");
    page.write(unanswerable.join(", "));
  }
  page.line();
  page.write("With --format schema, this is a JSON Schema to start from.");
  return page.toString();
}

/** Leaves out a step that earns nothing beyond the better ones that it includes. */
const addsToEarlier = (step: PlannedFix, index: number, steps: readonly PlannedFix[]) => {
  const parts = steps
    .slice(0, index)
    .filter(({ evidence }) => evidence.every((id) => step.evidence.includes(id)));
  return step.verdicts > Math.max(0, ...parts.map(({ verdicts }) => verdicts));
};

function writeSteps(
  page: TextPage,
  title: string,
  steps: readonly PlannedFix[],
  runs: number,
): void {
  if (steps.length > 0) page.heading(title);
  for (const step of steps.slice(0, MOST_STEPS)) {
    const { evidence, earns, how, fields } = step;
    const where = fields.length > 0 ? ` (${firstFew(fields)})` : "";
    page.item(evidence.join(" + ") + where, `+${earns.length}`.padEnd(3));
    page.write(`answers ${firstFew(earns)}${reachOf(step, runs)}`, 4);
    for (const way of how.slice(0, Math.max(MOST_WAYS, evidence.length))) page.aside(way, 4);
  }
  const more = steps.length - MOST_STEPS;
  if (more > 0) page.aside(`and ${more} more, which --format json lists`, 0);
}

function writeVolume(page: TextPage, { bytes, unneeded, largest }: Volume): void {
  const size = `${formatNumber(bytes)} bytes of records`;
  page.heading("Volume");
  if (unneeded === 0) page.write(`The chosen questions may need all of the log's ${size}.`);
  else {
    const most = largest.map(({ path, bytes: own }) => `${path} ${share(own, bytes)}`);
    const part = share(unneeded, bytes);
    page.write(`At least ${part} of the log's ${size} serve none of the chosen questions.`);
    page.write(`Most of that: ${most.join(", ")}`);
  }
}

/** What to add to a scheme, the best first, and what it could do without. */
export function renderImprovement(
  { log, verdicts, fixes, unearned, volume }: Improvement,
  terminal: Terminal,
): string {
  const page = new TextPage(terminal);
  const total = Object.values(verdicts).reduce((a, b) => a + b);
  const unknown = `${verdicts.unknown || "none"} ${verdicts.unknown > 1 ? "are" : "is"} unknown`;
  page.write(describeLog({ log }));
  page.write(`Of ${plural(total, "question")}, ${unknown}.`);

  const steps = fixes.filter(addsToEarlier);
  const alone = steps.filter(({ evidence }) => evidence.length === 1);
  const together = steps.filter(({ evidence }) => evidence.length > 1);
  writeSteps(page, "What one change would answer", alone, log.runs);
  writeSteps(page, "What several would answer together", together, log.runs);
  if (unearned.length > 0) {
    page.heading("No new field would be enough");
    page.write(`${unearned.join(", ")}; \`answerable audit\` says why.`);
  }
  if (volume) writeVolume(page, volume);
  return page.toString();
}
