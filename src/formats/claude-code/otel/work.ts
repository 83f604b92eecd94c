import { finishOf } from "../../../builder/providers.ts";
import { lackingUsage } from "../../../builder/usage.ts";
import { ABSENT, type Cell, isMissing, type MissingReason } from "../../../model/cell.ts";
import type {
  LossFacts,
  ModelCallFacts,
  Outcome,
  ToolCallFacts,
  TurnEnd,
} from "../../../model/facts.ts";
import { GUESSES, purposeOf, unmetered } from "../usage.ts";
import { type Export, joinBy } from "./join.ts";
import { FIXES } from "./scheme.ts";
import { combine, first, keyOf, ofKind, type SignalGroup } from "./signals.ts";

// Tells the builder of each turn, request and call once, from its events, spans and bodies.

const MOST_ATTEMPTS = 100;

const NO_SOURCE: MissingReason = {
  cause: "absent",
  detail: "a request does not say whether it is a side call",
};
const NOT_RUN: MissingReason = {
  cause: "blind-spot",
  detail: "a call that no event reports may have been refused",
};

const SUMMED: MissingReason = {
  cause: "blind-spot",
  detail: "a span's counts may include those of a stream that broke off",
  fix: FIXES.logs,
};
const OTHER_MODEL: MissingReason = {
  cause: "blind-spot",
  detail: "a model declined a request, and no record names the one that answered it",
};

const FAILED_STREAM: LossFacts = {
  cause: "blind-spot",
  evidence: "request-attempts",
  detail: "a stream ended in an error, and its tokens are in no record",
  tables: ["modelCalls"],
  known: { responded: false, failed: true, step: null, growth: null, cacheBroke: false },
};
const REFUSED_CALLS: LossFacts = {
  cause: "blind-spot",
  evidence: "tool-name",
  detail: "a call that is refused before it runs leaves no event and no span",
  fix: FIXES.bodies,
  tables: ["toolCalls"],
  known: { status: "error", failed: true, finished: true, edited: false, unseenCommand: false },
};
const SILENT_DENIALS: LossFacts = {
  cause: "blind-spot",
  evidence: "approval-decision",
  detail: "a call that a rule denies before it runs leaves no decision",
  fix: "Audit the session's transcript together with its export.",
  tables: ["approvals"],
  known: { decision: "denied" },
};
const UNREAD_BLOCK: LossFacts = {
  cause: "unread",
  detail: "a response has a block, such as a hosted tool's call, that no event accounts for",
  fix: SILENT_DENIALS.fix,
  tables: ["toolCalls", "modelCalls"],
};

const purposeIn = (request: SignalGroup) => purposeOf(first(request, "querySource"));

/** A request's counts and cost, without those that Claude Code guessed or added up. */
function spendOf(request: SignalGroup, countsReasoning: boolean): ModelCallFacts {
  const [{ source, brokeOff, restarted }] = request;
  const facts = combine(request.map(({ modelCall }) => modelCall));
  if (first(request, "costIsGuess")) facts.cost = undefined;
  if (restarted) return { ...facts, ...lackingUsage(SUMMED), cacheWrite: SUMMED, cost: SUMMED };
  // A span calls a broken stream a success. All that shows it is that its last counts never came.
  const uncounted = source === "span" && countsReasoning && facts.reasoning === undefined;
  return brokeOff || (uncounted && !first(request, "failed")) ? { ...facts, ...GUESSES } : facts;
}

/** Each request has a row for every try before its last. */
export function addRequests(log: Export): void {
  // A whole body says more of a response than its text does, and so comes last.
  const replies = ofKind(log.signals, "reply").sort((a, b) => +!!a.calls - +!!b.calls);
  const replyTo = new Map(replies.map((reply) => [reply.request, reply]));
  const bodies = new Map(ofKind(log.signals, "body").map((body) => [body.id, body]));
  const reasons = log.signals.some(({ modelCall }) => modelCall?.reasoning !== undefined);
  const declined = new Set(ofKind(log.signals, "declined").map(({ request }) => request));
  const callIds = new Set<unknown>(log.calls.map(([{ id }]) => id));

  for (const request of log.requests) {
    const [head] = request;
    const facts = spendOf(request, reasons);
    const { time, endTime } = request.findLast((one) => one.time !== undefined) ?? head;
    const [failed, purpose] = [first(request, "failed"), purposeIn(request)];
    const reply = head.id === undefined ? undefined : replyTo.get(head.id);
    const body = reply?.body === undefined ? undefined : bodies.get(reply.body);
    const doubt = log.mingled ?? (first(request, "querySource") ? undefined : NO_SOURCE);
    const at = () => log.at(request, { began: time ?? head.stamp, doubt, turn: log.mingled });
    const common = { purpose, model: facts.model, time: time ?? ABSENT };
    // The request's duration holds all its tries.
    const retry = { ...common, outcome: "failed", retried: true, endTime: time } as const;

    const attempts = Math.min(first(request.toReversed(), "attempts") ?? 1, MOST_ATTEMPTS);
    for (let attempt = 1; attempt < attempts; attempt++) {
      at().response({ ...retry, refused: true, key: `${keyOf(head)}/${attempt}` });
    }
    const wasDeclined = declined.has(head.id);
    if (wasDeclined) {
      at().response({ ...unmetered(retry), error: "refusal", key: `${keyOf(head)}/declined` });
    }
    const session = at();
    session.response({
      ...facts,
      ...common,
      ...(wasDeclined && { model: OTHER_MODEL, cost: OTHER_MODEL }),
      ...((failed || head.brokeOff) && { outcome: "failed", retried: head.retried ?? false }),
      ...(purpose === "step" && { estimateIsWider: true }),
      endTime,
      inputKept: body && (body.results ? true : { cause: "cut" }),
      outputSize: reply?.size,
    });
    if (reply?.unread) session.lose(UNREAD_BLOCK);
    if (failed || purpose !== "step" || head.retried) continue;
    if (first(request, "unstreamed")) session.lose(FAILED_STREAM);
    const showsCalls = reply?.calls?.every(({ id }) => callIds.has(id));
    if (first(request, "stop") !== "end_turn" && !showsCalls)
      for (const loss of [REFUSED_CALLS, SILENT_DENIALS]) session.lose(loss);
  }
}

export function addCalls(log: Export): void {
  const { calls, mingled } = log;
  const results = log.signals.flatMap((signal) => signal.results ?? []);
  const sent = new Map(results.map(({ id, outcome }) => [id, outcome]));
  sent.delete(undefined);
  // A span holds a tool's bare output and a body what the model saw of it, so only one is compared.
  const inSpans = new Set(
    calls.flat().flatMap(({ call, outcome }) => (outcome?.result === undefined ? [] : call?.tool)),
  );
  // The same goes for an event's input, which has gained defaults that a body's lacks.
  const fromBodies = calls.every((records) => records.some(({ source }) => source === "body"));

  for (const records of calls) {
    const [head] = records;
    const key = keyOf(head);
    const approval = first(records, "approval");
    if (approval) log.at(records).approval({ ...approval, callId: key });
    // With no id, a decision cannot be tied to its result, which is then what counts the call.
    const denied = approval?.decision === "denied";
    if (head.id === undefined && head.source === "event" && !head.ended && !denied) continue;

    const call = combine<ToolCallFacts>(
      (fromBodies ? records.toReversed() : records).map((one) => one.call),
    );
    const returned = sent.get(head.id);
    const doubted = returned?.status === "error" || isMissing(returned?.status);
    const outcome = combine<Outcome>([
      ...records.map((record) => record.outcome),
      { endTime: first(records, "endTime") },
      doubted || !inSpans.has(call.tool) ? { ...returned, status: undefined } : undefined,
      denied ? { status: "error", error: "denied", endTime: head.stamp } : undefined,
    ]);
    // What the model was told outweighs a healthy status.
    if (doubted && outcome.status !== "error") outcome.status = returned?.status;
    const ended = denied || returned !== undefined || first(records, "ended");
    const session = log.at(records, { doubt: mingled });
    session.call({
      ...call,
      ...outcome,
      ...(mingled && { arguments: mingled }),
      id: head.id,
      time: first(records, "time"),
      response: first(records, "request"),
      finished: ended || (head.source === "body" ? NOT_RUN : undefined),
    });
    if (head.source === "body") session.lose(SILENT_DENIALS);
    if (outcome.status === "ok" && first(records, "diff")) {
      log.at(records).edit({ callId: key, path: call.path, diff: true });
    }
  }
}

/** How the turn ends after each request that was answered with text and no call. */
function endsByReply({ signals, calls }: Export): Map<unknown, Cell<TurnEnd>> {
  const issuers = new Set(calls.map((records) => first(records, "request")));
  const replies = issuers.has(undefined) ? [] : ofKind(signals, "reply");
  const ends = new Map<unknown, Cell<TurnEnd>>();
  for (const { request, stop } of replies) {
    const finish = finishOf(stop) ?? ends.get(request) ?? ABSENT;
    if (request && !issuers.has(request) && finish !== "tools") ends.set(request, finish);
  }
  return ends;
}

/** How a turn ended, if its last request shows that it did. */
function endingOf(
  request: SignalGroup,
  ends: ReturnType<typeof endsByReply>,
): Cell<TurnEnd> | undefined {
  if (first(request, "failed")) return "error";
  const finish = finishOf(first(request, "stop"));
  if (finish !== undefined) return finish === "tools" ? undefined : finish;
  return purposeIn(request) === "compaction" ? "completed" : ends.get(request[0].id);
}

/** A turn for each prompt and each subagent, whichever records show it. */
export function addTurns(log: Export): void {
  const prompts = ofKind(log.signals, "prompt");
  const hasEvents = prompts.some(({ source }) => source === "event");
  const alone = [...prompts, ...ofKind(log.signals, "completed")].map((one): SignalGroup => [one]);
  const items = [...alone, ...log.requests, ...log.calls]
    .filter((item) => log.turnOf(item))
    .sort(([a], [b]) => (a.stamp ?? 0) - (b.stamp ?? 0));
  const turns = joinBy(items, (item) => log.turnOf(item));
  const ends = endsByReply(log);
  const latest = turns.findLast(([item]) => !first(item, "agent"));

  for (const turn of turns) {
    const records = turn.flat();
    // An interaction that no request ties to a prompt is one that the events have counted already.
    if (hasEvents && records.every((one) => one.kind === "prompt" && one.source === "span"))
      continue;
    const starts = records.flatMap((one) => (one.kind === "request" ? one.time : one.stamp) ?? []);
    const session = log.at(turn[0]);
    const time = starts.length > 0 ? starts.reduce((a, b) => Math.min(a, b)) : ABSENT;
    session.startTurn({ key: log.turnOf(turn[0]), time });

    const lastFor = (purpose: string) =>
      turn.findLast((item) => item[0].kind === "request" && purposeIn(item) === purpose);
    const last = lastFor("step") ?? lastFor("compaction");
    const span = ofKind(records, "prompt").find(({ ended }) => ended);
    const shown = last ? endingOf(last, ends) : span && "completed";
    const end = span?.failed ? "error" : shown;
    const left = first(records, "agent") ? ofKind(records, "completed")[0] : turn !== latest;
    const endTime = span?.endTime ?? (end ? last?.[0].endTime : undefined) ?? ABSENT;
    if (span || end || left) session.endTurn(end, { time: endTime });
  }
  for (const prompt of prompts.filter(({ source }) => (source === "event") === hasEvents)) {
    const { size, text, injected } = prompt;
    log.at([prompt]).message(injected ? "context" : "user", { size, text });
  }
}
