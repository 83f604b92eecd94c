import type { Audit } from "../../audit/audit-schema.ts";
import type { Auditor } from "../../audit/auditor.ts";
import { jumpIn } from "../../catalog/question.ts";
import { headline } from "../words/audit.ts";
import { renderDocument } from "./document.ts";
import { aboutSection } from "./sections/about.ts";
import { dimensionsSection } from "./sections/dimensions.ts";
import { fleetSection } from "./sections/fleet.ts";
import { matrixSection } from "./sections/matrix.ts";
import { questionsSection } from "./sections/questions.ts";
import { runsSection } from "./sections/runs.ts";
import { summary } from "./sections/summary.ts";
import { type Survey, Surveyor, surveyRuns } from "./survey.ts";

function pageOf(audit: Audit, survey: Survey, auditor?: Auditor): string {
  return renderDocument({
    title: headline(audit),
    summary: summary(audit),
    sections: [
      dimensionsSection(audit, survey),
      fleetSection(audit, survey.fleet),
      runsSection(audit, survey.drawn, auditor && jumpIn(auditor.questions)),
      matrixSection(audit),
      questionsSection(audit),
      aboutSection(audit),
    ],
    logs: [survey.whatIf],
  });
}

/** An audit as one page. With the auditor that made it, the page draws its runs too. */
export const renderHtml = (audit: Audit, auditor?: Auditor): string =>
  pageOf(audit, surveyRuns(audit, auditor), auditor);

/** Audits a log and makes its page, in one pass over the runs. */
export function auditAsHtml(auditor: Auditor): { audit: Audit; text: string } {
  const surveyor = new Surveyor(auditor.questions);
  const audit = auditor.audit((judged) => surveyor.add(judged));
  return { audit, text: pageOf(audit, surveyor.survey(audit), auditor) };
}
