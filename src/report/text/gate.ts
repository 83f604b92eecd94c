import type { Finding, GateResult } from "../../gate/finding.ts";
import { printable, type Terminal } from "../terminal.ts";
import { findingLines, gateHeadline } from "../words/gate.ts";
import { TextPage } from "./page.ts";

const MARKS = { failure: "✗", waived: "!", note: "·" };
const TINTS = { failure: "red", waived: "yellow", note: "dim" } as const;

function noteLines({ message, rule, questions, fix }: Finding): string[] {
  if (rule === "accident") return [message, `Unknown here: ${questions.join(", ")}.`];
  return fix === undefined ? [message] : [message, fix];
}

function writeFinding(page: TextPage, finding: Finding): void {
  const { paint } = page;
  const { level, at } = finding;
  const [head = "", ...rest] = level === "note" ? noteLines(finding) : findingLines(finding);
  page.item(head, MARKS[level], paint[TINTS[level]]);
  if (at && level !== "note") page.line(`    ${paint.dim(printable(`${at.file}:${at.line}`))}`);
  for (const line of rest) page.write(line, 4);
}

export function gateText(result: GateResult, terminal: Terminal): string {
  const page = new TextPage(terminal);
  for (const [index, finding] of result.findings.entries()) {
    writeFinding(page, finding);
    // Notes come last, and stand together.
    if (finding.level !== "note" || index === result.findings.length - 1) page.line();
  }
  page.painted(page.paint[result.passed ? "green" : "red"](`${printable(gateHeadline(result))}.`));
  return page.toString();
}
