import type { Audit } from "../audit/audit-schema.ts";
import type { Auditor } from "../audit/auditor.ts";
import type { RunDetails } from "./html/details.ts";
import { renderJson } from "./json.ts";
import { PLAIN, type Terminal } from "./terminal.ts";

/** `details` is for a report that shows single runs. */
type Renderer = (audit: Audit, terminal: Terminal, details?: RunDetails) => Promise<string>;

// Each is loaded only when it is asked for.
const RENDERERS = {
  text: async (audit, terminal) => (await import("./text/audit.ts")).renderText(audit, terminal),
  json: async (audit) => renderJson(audit),
  markdown: async (audit) => (await import("./markdown/audit.ts")).renderMarkdown(audit),
  html: async (audit, _, details) => (await import("./html/report.ts")).renderHtml(audit, details),
  sarif: async (audit) => (await import("./ci/sarif.ts")).auditSarif(audit),
  junit: async (audit) => (await import("./ci/junit.ts")).auditJunit(audit),
} satisfies Record<string, Renderer>;

export type ReportFormat = keyof typeof RENDERERS;

export const REPORT_FORMATS = Object.keys(RENDERERS) as ReportFormat[];

export function render(
  audit: Audit,
  format: ReportFormat,
  { terminal = PLAIN, details }: { terminal?: Terminal; details?: RunDetails } = {},
): Promise<string> {
  const renderer: Renderer = RENDERERS[format];
  return renderer(audit, terminal, details);
}

/** An audit that is made already, an auditor to make it, or both. With an auditor, a page shows runs. */
export type AuditSource =
  { audit: Audit; auditor?: Auditor } | { audit?: undefined; auditor: Auditor };

export async function renderFrom(source: AuditSource, format: ReportFormat, terminal: Terminal) {
  const { auditor } = source;
  const page =
    auditor && format === "html"
      ? (await import("./html/details.ts")).auditWithDetails(auditor)
      : undefined;
  const audit = source.audit ?? page?.audit ?? source.auditor.audit();
  return { audit, text: await render(audit, format, { terminal, details: page?.details }) };
}
