import { type Finding, type GateResult, RULES } from "../../gate/finding.ts";
import { printable } from "../terminal.ts";
import { checkoutPath, findingLines, gateHeadline } from "../words/gate.ts";

const COMMANDS = { failure: "error", waived: "warning", note: "notice" } as const;

const data = (text: string) => printable(text).replaceAll("%", "%25");
const property = (text: string) => data(text).replaceAll(":", "%3A").replaceAll(",", "%2C");

function annotation(finding: Finding): string {
  const { level, rule, at } = finding;
  const place = at ? `file=${property(checkoutPath(at.file))},line=${Math.max(1, at.line)},` : "";
  const message = findingLines(finding).map(data).join("%0A");
  return `::${COMMANDS[level]} ${place}title=${property(RULES[rule])}::${message}`;
}

/** GitHub's workflow commands, which it shows beside the lines of a pull request. */
export const gateAnnotations = (result: GateResult): string =>
  `${[...result.findings.map(annotation), `${printable(gateHeadline(result))}.`].join("\n")}\n`;
