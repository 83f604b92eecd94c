import { isBlank } from "../evidence/blank.ts";
import { OF, type Slot } from "../evidence/slots.ts";
import type { TableName } from "./rows.ts";
import type { Known, Scope } from "./scope.ts";
import { NO_TOKENS } from "./usage.ts";

const FAILED_ATTEMPT = {
  responded: false,
  failed: true,
  step: null,
  growth: null,
  cacheBroke: false,
  inputKept: null,
  outputSize: null,
  priceSource: null,
  seconds: null,
  // What such an attempt may have used is the scheme's blind spot, and no sign of a loss.
  ...NO_TOKENS,
  tokens: null,
  usd: null,
};

/**
 * Notes the tables that are empty only because nothing could have filled them, so that no query
 * reads that as zero, whatever its question says that it needs.
 */
export function markUnrecorded(scope: Scope): void {
  const { ledger, session } = scope;
  const unless = (evidence: Slot, table: TableName, known?: Known) => {
    const blank = ledger.unrecorded(evidence, session.facts);
    if (isBlank(blank)) scope.mayHave(table, blank, known);
  };
  unless(OF["turn-boundaries"], "turns");
  unless(OF["compaction-markers"], "compactions");
  unless(OF["approval-decision"], "approvals");
  unless(OF["request-attempts"], "modelCalls", FAILED_ATTEMPT);
  const { unseenAttempts } = session.facts;
  if (unseenAttempts) {
    const blank = ledger.take(OF["request-attempts"], unseenAttempts, session.facts);
    if (isBlank(blank)) scope.mayHave("modelCalls", blank, FAILED_ATTEMPT);
  }
  unless(OF.prompt, "messages");
  if (ledger.isOff(OF["edit-markers"])) unless(OF["edit-markers"], "edits");
  if (session.errors.length === 0) unless(OF["shutdown-marker"], "errors");
  if (session.calls.length === 0 && ledger.isNever(OF["tool-name"]))
    unless(OF["tool-name"], "toolCalls");
  if (session.modelCalls.length === 0 && ledger.isNever(OF["input-tokens"])) {
    unless(OF["input-tokens"], "modelCalls");
  }
}
