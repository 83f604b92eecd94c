import type { GateResult } from "../gate/finding.ts";
import { renderJson } from "./json.ts";
import { PLAIN, type Terminal } from "./terminal.ts";

type GateRenderer = (result: GateResult, terminal: Terminal) => Promise<string>;

const RENDERERS = {
  text: async (result, terminal) => (await import("./text/gate.ts")).gateText(result, terminal),
  json: async (result) => renderJson(result),
  markdown: async (result) => (await import("./markdown/gate.ts")).gateMarkdown(result),
  sarif: async (result) => (await import("./ci/sarif.ts")).gateSarif(result),
  junit: async (result) => (await import("./ci/junit.ts")).gateJunit(result),
  github: async (result) => (await import("./ci/github.ts")).gateAnnotations(result),
} satisfies Record<string, GateRenderer>;

export type GateFormat = keyof typeof RENDERERS;

export const GATE_FORMATS = Object.keys(RENDERERS) as GateFormat[];

export const renderGate = (result: GateResult, format: GateFormat, terminal = PLAIN) =>
  (RENDERERS[format] as GateRenderer)(result, terminal);
