import { groupBy, listed } from "../../model/collections.ts";
import { printable, type Terminal } from "../terminal.ts";
import { gateText } from "../text/gate.ts";
import { TextPage } from "../text/page.ts";
import type { ProbedLog, ProbeResult } from "./result.ts";
import {
  agentName,
  causesOf,
  differenceText,
  isTruthful,
  OUTCOMES,
  probeHeadline,
  servedText,
  TOOLS_ADVICE,
  toolLines,
} from "./words.ts";

const MOST_NAMED = 2;
const TINTS = { unknown: "yellow", true: "green", "not-exercised": "dim" } as const;

function writeLog(page: TextPage, result: ProbeResult, log: ProbedLog): void {
  const { paint } = page;
  page.subheading(`${agentName(result)}: ${log.name}`);
  for (const { id, ask, differences } of log.questions) {
    if (differences.length === 0) continue;
    const mark = paint.red(OUTCOMES.false.mark);
    page.painted(`${mark} ${paint.bold(printable(ask))} ${paint.dim(id)}`);
    for (const difference of differences) page.write(differenceText(difference), 4);
  }
  for (const cause of causesOf(result, log)) page.item(cause, "→", paint.red);
  for (const outcome of Object.keys(TINTS) as (keyof typeof TINTS)[]) {
    const questions = log.questions.filter((one) => one.outcome === outcome);
    const ids = questions.map(({ id }) => id);
    const { name, mark } = OUTCOMES[outcome];
    if (ids.length === 0) continue;
    page.item(`${ids.length} ${name}: ${ids.join(", ")}`, mark, paint[TINTS[outcome]]);
    for (const [fix, helped] of groupBy(questions, ({ fix }) => fix)) {
      const names = helped.map(({ id }) => id);
      page.aside(`${listed(names, MOST_NAMED)}: ${fix}`, 4);
    }
  }
}

export function probeText(result: ProbeResult, terminal: Terminal): string {
  const page = new TextPage(terminal);
  page.write(servedText(result));
  for (const note of result.notes) page.item(note, "!", page.paint.yellow);
  for (const log of result.logs) writeLog(page, result, log);
  if (result.unnamedTools.length > 0) {
    page.line();
    page.write(TOOLS_ADVICE);
    for (const line of toolLines(result)) page.line(`  ${printable(line)}`);
  }
  page.line();
  const passed = result.logs.some(({ outcomes }) => outcomes.true > 0) ? "green" : "yellow";
  page.line(page.paint[isTruthful(result) ? passed : "red"](`${probeHeadline(result)}.`));
  return result.gate ? `${page}\n${gateText(result.gate, terminal)}` : page.toString();
}
