import { truthOf } from "../story/truth.ts";
import { claimsOf } from "./figures.ts";
import { worldsOf } from "./worlds.ts";

/** A second resend may land inside the first, and so make a copy that really has a gap. */
const onlyRepeats = ({ kinds }) =>
  kinds.filter((kind) => kind !== "copyFile").join() === (kinds.includes("resend") ? "resend" : "");

/** Evidence that a result or a count is made of, and that is therefore lost with it. */
const LOST_WITH = {
  "tool-arguments": ["edit-paths", "edit-diffs", "model-input", "model-output"],
  "tool-result": ["exit-code", "tool-status", "model-input", "spawn-link"],
  "input-tokens": ["side-call-tokens"],
  "output-tokens": ["side-call-tokens"],
};

const isKnown = ({ verdict }) => verdict !== "unknown";
const figuresOf = ({ verdict, answer, facts, atLeast }) => ({
  verdict,
  ...(answer ?? facts ?? atLeast),
});
const show = (result) =>
  JSON.stringify(figuresOf(result), (key, value) =>
    key === "file" || key === "line" ? undefined : value,
  );
const reasons = ({ missing }) =>
  missing.map(({ evidence, cause, message }) => `${evidence} ${cause}: ${message}`).join("; ");

/** An answer equals the truth, and `atLeast` never exceeds it. */
function* neverWrong(log, results) {
  let doubted = results.flatMap(claimsOf);
  for (const events of worldsOf(log)) {
    const truth = truthOf(events, log.writer.tools);
    doubted = doubted.filter(({ result, holds }) => !holds(truth[result.id] ?? {}));
    if (doubted.length === 0) return;
  }
  const real = truthOf(log.story.events, log.writer.tools);
  for (const { result, figure } of doubted) {
    const property = isKnown(result) ? "false answer" : "false bound";
    yield [
      property,
      result.id,
      `${figure} of ${show(result)}, but ${JSON.stringify(real[result.id])}`,
    ];
  }
}

/** A log is called complete if nothing was lost, and not if an event was lost with a sign. */
function* completeness(log, results) {
  const result = results.find(({ id }) => id === "capture-complete");
  if (!isKnown(result)) return;
  const { lost, silent, kept } = log.losses;
  const told = new Set([...kept].flatMap(({ tells }) => tells));
  const shows = lost.some(
    (entry) => !silent.has(entry) && entry.tells.some((event) => !told.has(event)),
  );
  const whole = onlyRepeats(log);
  if (result.answer.incomplete > 0 ? whole : shows) yield ["false answer", result.id, show(result)];
}

/** What a question may lack in a whole log of this story, through no fault of the format. */
function excuses({ events }) {
  const has = (test) => events.some(test);
  return [
    "earlier-attempts",
    has(({ does }) => does === "command") && "command-effects",
    has(({ kind }) => kind === "title") && "side-call-tokens",
    has(
      ({ kind, session }) =>
        kind === "start" &&
        !session.parent &&
        events.findLast((event) => event.session === session).kind !== "exit",
    ) && "shutdown-marker",
    // A fork's context begins in another log.
    has(({ session }) => session.source) && "prompt",
  ];
}

/** A whole log is answered wherever its format can answer. */
function* answered(log, results) {
  const { story, writer } = log;
  const killed = story.events.some(({ kind, result }) => kind === "call" && !result);
  const excused = [
    ...excuses(story),
    ...writer.lacks,
    ...story.events.flatMap((event) => writer.lacksAfter?.(event) || []),
  ];
  for (const result of results) {
    if (killed && !["tool-calls", "repeated-calls", "unfinished-calls"].includes(result.id))
      continue;
    if (result.missing.some(({ evidence }) => !excused.includes(evidence)))
      yield ["needless unknown", result.id, reasons(result)];
  }
}

/** The properties that hold a damaged log against the whole one. */
function* compared(log, results, before) {
  const harmless = onlyRepeats(log);
  const withheld =
    log.kinds.length === 1 && log.withheld !== log.writer.listsCallsIn && log.withheld;
  const lost = [withheld, ...(LOST_WITH[withheld] ?? [])];
  const isAnotherRun = log.losses.silent.size > 0 || log.writer.readsAs?.(log.story.events, log);
  for (const [index, result] of results.entries()) {
    const { id, needs } = result;
    const earlier = before[index];
    if (harmless && show(result) !== show(earlier)) {
      yield [
        "resending changed it",
        id,
        `${show(earlier)} became ${show(result)} ${reasons(result)}`,
      ];
    }
    if (isKnown(result) && !isKnown(earlier) && !isAnotherRun && id !== "capture-complete") {
      yield [
        "damage earned an answer",
        id,
        `${show(result)}, though the whole log lacks ${reasons(earlier)}`,
      ];
    }
    const needed = [needs.all, needs.anyOf, needs.whereRecorded].flat(2);
    if (
      withheld &&
      isKnown(earlier) &&
      !isKnown(result) &&
      !needed.some((evidence) => lost.includes(evidence))
    ) {
      yield ["an unknown spread", id, reasons(result)];
    }
  }
}

/** Every broken property. `before` is the audit of the same log without its damage. */
export function violations(log, results, before) {
  const found = [
    ...neverWrong(log, results),
    ...completeness(log, results),
    ...(log.kinds.length === 0 ? answered(log, results) : compared(log, results, before)),
  ];
  return found.map(([property, question, detail]) => ({ property, question, detail }));
}
