import { formatNumber, formatUsd, plural } from "../../catalog/says.ts";
import { groupBy } from "../../model/collections.ts";
import type { Difference, ProbedLog, ProbeOutcome, ProbeResult } from "./result.ts";

/** In the order in which reports show them. */
export const OUTCOMES: Record<ProbeOutcome, { name: string; mark: string }> = {
  false: { name: "false", mark: "✗" },
  unknown: { name: "unknown in the log", mark: "?" },
  true: { name: "true", mark: "✓" },
  "not-exercised": { name: "not exercised", mark: "·" },
};

export const OUTCOME_ORDER = Object.keys(OUTCOMES) as ProbeOutcome[];

export const TOOLS_ADVICE =
  "These tools were never called. To check them too, add those that are safe to call to answerable.yaml, with real arguments:";

const SENDERS: Record<string, string> = {
  agent: "the agent's own",
  subagent: "the subagent's",
  side: "side calls",
  other: "outside the script",
};

export const agentName = ({ agent }: ProbeResult): string =>
  [agent.name, agent.version].filter(Boolean).join(" ");

export const isTruthful = ({ logs }: Pick<ProbeResult, "logs">): boolean =>
  logs.every(({ outcomes }) => outcomes.false === 0);

export function probeHeadline({ logs }: ProbeResult): string {
  const total = (outcome: ProbeOutcome) => logs.reduce((n, log) => n + log.outcomes[outcome], 0);
  const whose = logs.length > 1 ? `The ${logs.length} logs give` : "The log gives";
  if (total("false") + total("true") === 0) return `${whose} no answer that could be checked`;
  const wrong = total("false") > 0 ? plural(total("false"), "false answer") : "no false answer";
  return `${whose} ${wrong}, and ${plural(total("true"), "true one")}`;
}

export function servedText({ served: { requests, calls } }: ProbeResult): string {
  const refused = requests.filter(({ status }) => status !== 200).length;
  const responses = plural(requests.length - refused, "response");
  return `The scripted model served ${responses} with ${plural(calls, "tool call")}, and refused ${plural(refused, "request")}.`;
}

export const outcomesText = ({ outcomes }: ProbedLog): string =>
  OUTCOME_ORDER.map((outcome) => `${outcomes[outcome]} ${OUTCOMES[outcome].name}`).join(", ");

function amount(value: Difference["log"], unit: string): string {
  if (typeof value === "object") {
    const parts = Object.entries(value).map(([key, part]) => `${key}: ${amount(part, unit)}`);
    return `(${parts.join(", ") || "none"})`;
  }
  if (unit === "$") return formatUsd(value);
  return unit === "%" ? `${formatNumber(value * 100)}%` : formatNumber(value);
}

export function differenceText({ unit, log, atLeast, truth }: Difference): string {
  const said = [atLeast && "at least", amount(log, unit), unit.length > 1 && unit];
  return `the log says ${said.filter(Boolean).join(" ")}; the truth is ${amount(truth, unit)}`;
}

/** Which requests and calls lie behind a log's false answers. */
export function causesOf(
  { served }: ProbeResult,
  { outcomes, requests, calls }: ProbedLog,
): string[] {
  if (outcomes.false === 0) return [];
  const listed = (numbers: readonly number[] = [], what: string) => {
    const some = served.requests.filter(({ number }) => numbers.includes(number));
    const groups = [...groupBy(some, ({ by }) => by)].map(
      ([by, theirs]) => `${theirs.map(({ number }) => `#${number}`).join(", ")} (${SENDERS[by]})`,
    );
    return some.length > 0
      ? [`${plural(some.length, "request")} ${what}: ${groups.join("; ")}`]
      : [];
  };
  return [
    ...listed(requests?.missing, "with no usage in the log"),
    ...listed(requests?.doubled, "logged more than once"),
    ...listed(requests?.altered, "logged with other counts"),
    ...Object.entries(calls ?? {}).map(
      ([tool, more]) =>
        `${plural(Math.abs(more), "call")} of ${tool} ${more > 0 ? "too many in" : "missing from"} the log`,
    ),
  ];
}

/** YAML for the settings, a line each. */
export const toolLines = ({ unnamedTools }: ProbeResult): string[] => [
  "probe:",
  "  calls:",
  ...unnamedTools.flatMap((call) => [
    `    - tool: ${JSON.stringify(call.tool)}`,
    `      arguments: ${JSON.stringify(call.arguments)}`,
  ]),
];
