import type { Audit } from "../../audit/audit-schema.ts";
import { AS_CAPTURED } from "../../catalog/verdict.ts";
import { headline } from "../words/audit.ts";
import { withCostliestGapsFirst } from "../words/gaps.ts";
import type { RunDetails } from "./details.ts";
import { renderDocument } from "./document.ts";
import { PLOTTED } from "./pictures/answered.ts";
import type { PageData } from "./script/data.ts";
import { entriesOf } from "./sections/entries.ts";
import { matrixSection, questionsSection } from "./sections/questions.ts";
import { groupsSection, highlights, picturesSection, runsSection } from "./sections/runs.ts";
import { aboutSection, logName, summary } from "./sections/summary.ts";
import { dimensionsSection, liveHeadline } from "./sections/verdicts.ts";
import { whatIf } from "./what-if.ts";
import { whatIfLog } from "./what-if-log.ts";

function runData(details: RunDetails): Omit<PageData, "logs"> {
  const entries = entriesOf(details);
  return {
    entries: entries.map(({ runs, subset }) => ({ runs, subset })),
    views: details.listed.map(({ view }) => view),
    plots: details.groupings
      .filter(({ by }) => PLOTTED.includes(by))
      .map(({ by, groups }) => ({
        by,
        groups: groups.map((group) => ({
          name: group.name,
          key: group.key,
          entry: entries.indexOf(group),
        })),
      })),
  };
}

/** An audit as one page. With the details of its runs, the page lists and draws them too. */
export function renderHtml(given: Audit, details?: RunDetails): string {
  const audit = withCostliestGapsFirst(given);
  const log = whatIfLog(audit, details);
  const { results } = whatIf(log, AS_CAPTURED);
  return renderDocument({
    subject: logName(audit, details?.files),
    title: headline(audit),
    heading: liveHeadline(audit),
    summary: summary(audit, details && highlights(details, results)),
    sections: [
      ...(details
        ? [runsSection(audit, details, results), groupsSection(audit, details, results)]
        : []),
      dimensionsSection(audit, details !== undefined),
      ...(details ? [picturesSection(details)] : []),
      matrixSection(audit),
      questionsSection(audit),
      aboutSection(audit),
    ],
    data: { logs: [log], ...(details && runData(details)) },
  });
}
