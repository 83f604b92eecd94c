import type { Audit } from "../audit/audit-schema.ts";
import type { Auditor } from "../audit/auditor.ts";
import { renderJson } from "./json.ts";
import { PLAIN, type Terminal } from "./terminal.ts";

/** `auditor` is there when the audit is of a log, for a report that draws single runs. */
type Renderer = (audit: Audit, terminal: Terminal, auditor?: Auditor) => Promise<string>;

// Each is loaded only when it is asked for.
const RENDERERS = {
  text: async (audit, terminal) => (await import("./text/audit.ts")).renderText(audit, terminal),
  json: async (audit) => renderJson(audit),
  markdown: async (audit) => (await import("./markdown/audit.ts")).renderMarkdown(audit),
  html: async (audit, _, auditor) => (await import("./html/report.ts")).renderHtml(audit, auditor),
  sarif: async (audit) => (await import("./ci/sarif.ts")).auditSarif(audit),
  junit: async (audit) => (await import("./ci/junit.ts")).auditJunit(audit),
} satisfies Record<string, Renderer>;

export type ReportFormat = keyof typeof RENDERERS;

export const REPORT_FORMATS = Object.keys(RENDERERS) as ReportFormat[];

export function render(
  audit: Audit,
  format: ReportFormat,
  { terminal = PLAIN, auditor }: { terminal?: Terminal; auditor?: Auditor } = {},
): Promise<string> {
  const renderer: Renderer = RENDERERS[format];
  return renderer(audit, terminal, auditor);
}

/** The audit of all that an auditor has read, with its report. */
export async function auditAndRender(
  auditor: Auditor,
  format: ReportFormat,
  terminal: Terminal,
): Promise<{ audit: Audit; text: string }> {
  if (format === "html") return (await import("./html/report.ts")).auditAsHtml(auditor);
  const audit = auditor.audit();
  return { audit, text: await render(audit, format, { terminal }) };
}
