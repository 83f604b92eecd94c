import { COST_ROUNDING } from "../builder/usage.ts";
import type { Ledger } from "../evidence/ledger.ts";
import {
  both,
  equals,
  isUnknown,
  knownPart,
  lacksFor,
  not,
  plus,
  type Truth,
  type UnknownCell,
  unknownOf,
  unknownWith,
  type Value,
} from "../evidence/unknown.ts";
import { isMissing, type MissingReason } from "../model/cell.ts";
import { isStep, type Row } from "../model/facts.ts";
import type { PriceList } from "../prices/rates.ts";
import { type Cost, checkEstimate, priceCall, RECORDED } from "./cost.ts";
import type { ModelCallRow, Tokens } from "./rows.ts";
import { isLater, type Scope } from "./scope.ts";
import { NO_TOKENS, plausibleUsage, sideTokensOf, tokensOf, wasRefused } from "./usage.ts";

const BROKE_OFF: MissingReason = {
  cause: "interrupted",
  detail: "a request failed midway, with no usage",
};
const FAILED_SOMEHOW: MissingReason = {
  cause: "interrupted",
  detail: "a request failed with no usage, and the log does not say that it was refused",
  fix: "Record the HTTP status of a failed request: one that was refused used no tokens.",
};
const INNER_CALL: MissingReason = {
  cause: "blind-spot",
  detail: "a request cost more than its tokens, as when the model asks an advisor",
};
const SIDE_CALL = { purpose: "other", step: null, growth: null, cacheBroke: false, retried: false };
const NO_COST: Cost = { usd: null, priceSource: null };

const isUnstated = (value: unknown): value is UnknownCell => lacksFor(value, "absent");

type ModelCall = Row<"modelCalls">;

/** Why a call has no usage, where its outcome tells. */
function whyUnmetered({ outcome, httpStatus }: ModelCall): MissingReason | undefined {
  if (isMissing(outcome)) return outcome;
  if (outcome !== "failed") return undefined;
  return httpStatus === undefined ? FAILED_SOMEHOW : BROKE_OFF;
}

/** The model of a failed attempt or of a side call, which counts towards no score. */
function otherModel(call: ModelCall, tokens: Tokens, ledger: Ledger): Value<string> {
  // A side call that is not metered is one gap, whether or not it names its model.
  const unnamed = !isStep(call) && typeof call.model !== "string";
  if (unnamed && isUnknown(tokens.input)) return unknownWith(tokens.input.gaps);
  return ledger.part("model-name", call.model ?? whyUnmetered(call), call);
}

function wasRetried(call: ModelCall, failed: Truth, ledger: Ledger): Truth {
  const outcome = call.outcome ?? "ok";
  // A request that is still under way has not been sent again.
  if (outcome === "ok" || (isMissing(outcome) && call.retried === undefined)) {
    return ledger.isOff("request-attempts") ? failed : false;
  }
  return both(failed, equals(ledger.part("request-attempts", call.retried, call), true));
}

function errorOf({ error, httpStatus = 0, outcome }: ModelCall): string | null {
  if (typeof error === "string") return error;
  if (httpStatus >= 400) return `HTTP ${httpStatus}`;
  return outcome === "failed" ? "unspecified" : null;
}

/** An estimate above the most that the counted tokens can cost may be that of a further call. */
function doubtInnerCalls(call: ModelCall, { usd }: Cost, scope: Scope): void {
  if (typeof usd !== "number" || Number(call.cost) <= usd * (1 + COST_ROUNDING)) return;
  const unknown = scope.ledger.unknown("side-call-tokens", INNER_CALL, call, "loss");
  scope.mayHave("modelCalls", unknown, SIDE_CALL);
  scope.mayHave("toolCalls", unknown, { edited: false, unseenCommand: false });
}

function modelCallRow(call: ModelCall, scope: Scope, prices: PriceList): ModelCallRow {
  const { ledger } = scope;
  const { purpose = "step" } = call;
  const outcome = call.outcome ?? "ok";
  const inLoop = isStep(call);
  const event = scope.event(call, inLoop);
  const responded = isMissing(outcome)
    ? ledger.unknown("request-attempts", outcome, call)
    : outcome === "ok";
  const failed = ledger.isOff("request-attempts")
    ? equals(ledger.part("request-attempts", true, call), true)
    : not(responded);

  const refused = wasRefused(call) && !call.input && !call.output;
  const why = whyUnmetered(call);
  const usage = plausibleUsage(call);
  const meter = inLoop ? tokensOf : sideTokensOf;
  const tokens = refused ? NO_TOKENS : meter(usage, ledger, call, why);
  const answeredStep = responded === true && inLoop;
  const model = answeredStep
    ? ledger.take("model-name", call.model, call)
    : otherModel(call, tokens, ledger);
  let cost = NO_COST;
  if (!refused) {
    const usd = ledger.take("cost", usage.cost ?? why, call);
    const listPrice = () => priceCall(call, model, event.time, tokens, prices, ledger);
    if (typeof usd !== "number") {
      // A list price does not settle which of two recorded costs was billed.
      cost = lacksFor(usd, "contradictory") ? { usd, priceSource: null } : listPrice();
    } else if (call.costIsEstimate) cost = checkEstimate(usd, listPrice(), call, ledger);
    else cost = { usd, priceSource: RECORDED };
  }
  if (call.estimateIsWider && lacksFor(cost.usd, "contradictory")) {
    const dearest = {
      ...call,
      cacheWriteHour: call.cacheWriteHour ?? knownPart(tokens.cacheWrite),
    };
    doubtInnerCalls(call, priceCall(dearest, model, event.time, tokens, prices, ledger), scope);
  }
  const unsure = inLoop && isUnstated(responded) ? responded : null;

  return {
    key: event.key,
    file: event.file,
    line: event.line,
    session: event.session,
    subagent: event.subagent,
    root: event.root,
    order: event.order,
    time: event.time,
    turn: event.turn,
    input: tokens.input,
    output: tokens.output,
    cacheRead: tokens.cacheRead,
    cacheWrite: tokens.cacheWrite,
    reasoning: tokens.reasoning,
    usd: cost.usd,
    priceSource: cost.priceSource,
    model,
    purpose,
    step: null,
    responded,
    failed,
    retried: wasRetried(call, failed, ledger),
    error: errorOf(call),
    seconds: scope.seconds(event.time, call.endTime, call),
    tokens: refused ? null : plus(tokens.input, tokens.output),
    contextWindow: answeredStep ? ledger.take("context-window", call.contextWindow, call) : null,
    growth: unsure,
    cacheBroke: unsure ?? false,
    inputKept: answeredStep ? ledger.take("model-input", call.inputKept, call) : unsure,
    outputSize: answeredStep ? ledger.take("model-output", call.outputSize, call) : null,
    afterLastEdit: false,
  };
}

function change(
  now: Value<number>,
  then: Value<number>,
  doubt: UnknownCell | undefined,
): Value<number> {
  if (typeof now === "number" && typeof then === "number") return doubt ?? now - then;
  return unknownOf(unknownOf(now, then), doubt) ?? null;
}

/** Numbers the answered steps, and holds each against the one before it. */
function compareSteps(rows: readonly ModelCallRow[], scope: Scope): void {
  const steps = rows.filter(({ purpose, responded }) => purpose === "step" && responded === true);
  let doubt = steps.reduce((why, { order }) => unknownOf(why, order), scope.lostSteps);
  // An attempt that does not say how it went may have been a step between two others.
  doubt = rows.reduce(
    (why, { responded }) => (isUnstated(responded) ? unknownOf(why, responded) : why),
    doubt,
  );
  const inOrder = steps.map((step, index) => {
    const before = index > 0 && steps[index - 1];
    if (doubt || !before) return doubt ?? true;
    return isLater(step.order, before.order, "event-order", scope.ledger, step);
  });
  steps.forEach((step, index) => {
    step.step = index + 1;
    const before = index > 0 && steps[index - 1];
    if (!before) {
      const earlier = scope.earlier(step);
      if (earlier) step.growth = step.cacheBroke = earlier;
      return;
    }
    const disorder = unknownOf(
      unknownOf(inOrder[index - 1], inOrder[index]),
      inOrder.at(index + 1),
    );
    step.growth = change(step.input, before.input, disorder);
    const cached = change(step.cacheRead, before.cacheRead, disorder);
    step.cacheBroke = isUnknown(cached) ? cached : (cached ?? 0) < 0;
  });
}

export function modelCallRows(scope: Scope, prices: PriceList): ModelCallRow[] {
  const rows = scope.session.modelCalls.map((call) => modelCallRow(call, scope, prices));
  compareSteps(rows, scope);
  return rows;
}
