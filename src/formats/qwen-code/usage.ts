import type { Builder } from "../../builder/builder.ts";
import { stringOf } from "../../builder/content.ts";
import type { Note } from "../../builder/sink.ts";
import { lackingUsage, readUsage, type UsageLayout } from "../../builder/usage.ts";
import { count, object, time } from "../../builder/values.ts";
import type { JsonObject } from "../../input/json.ts";
import { lowerBound } from "../../model/cell.ts";
import type { LossFacts, Usage } from "../../model/facts.ts";
import { notesOf, type QwenNote, sessionIdOf } from "./notes.ts";

/** With Gemini's own API the output lacks the reasoning, which the total then shows. */
export const USAGE: UsageLayout = {
  inputIncludesCache: true,
  outputIncludesReasoning: true,
  keys: {
    promptTokenCount: "input",
    candidatesTokenCount: "output",
    cachedContentTokenCount: "cacheRead",
    thoughtsTokenCount: "reasoning",
    totalTokenCount: "total",
  },
};

const AT_EXIT: UsageLayout = {
  ...USAGE,
  keys: {
    inputTokens: "input",
    outputTokens: "output",
    cachedTokens: "cacheRead",
    thoughtsTokens: "reasoning",
    totalTokens: "total",
    requests: "ignored",
    totalLatencyMs: "ignored",
  },
};

const NO_TOTAL: LossFacts = {
  cause: "never",
  evidence: "side-call-tokens",
  detail: "a chat leaves out some requests, and no total of the session says that there were none",
  tables: ["modelCalls"],
  known: { purpose: "other", step: null, growth: null, cacheBroke: false },
};
const ONLY_IN_TOTAL: LossFacts = {
  ...NO_TOTAL,
  cause: "blind-spot",
  detail: "some requests, as to recall a memory, are only in the session's total",
};

/** Whether a count of reasoning is the one that Qwen Code makes up when the provider gives none. */
export function isEstimate(usage: JsonObject, thoughts: readonly JsonObject[]): boolean {
  const text = thoughts.map((part) => stringOf(part.text)).join("");
  const wide = text.replace(/[\0-\x7f]/g, "").length;
  const estimate = Math.ceil((text.length - wide) / 4 + (wide * 11) / 10);
  const written = count(usage.thoughtsTokenCount) ?? 0;
  // The text is trimmed after it is measured.
  const least = Math.min(estimate, count(usage.candidatesTokenCount) || estimate);
  return written > 0 && written >= least && written <= estimate + 1;
}

/** A line of `usage_record.jsonl`. It has 0 for reasoning that was not counted, so that is left out. */
export const exitOf = (record: JsonObject): QwenNote<"exit"> => ({
  kind: "exit",
  from: time(record.startTime) ?? Infinity,
  to: time(record.timestamp) ?? 0,
  totals: Object.entries(object(record.models)).map(([model, usage]) => ({
    ...readUsage(usage, AT_EXIT),
    reasoning: undefined,
    model,
  })),
});

const inputOf = (usages: readonly (Usage | undefined)[]) =>
  usages.reduce((sum, usage) => sum + lowerBound(usage?.input), 0);

/**
 * Only the total at an exit has every request of its process. One that resumed the session adds
 * those that the chat had by then.
 */
export function checkExits(notes: readonly Note<QwenNote>[], out: Builder<never>, root: string) {
  const own = notesOf("transcript", notes).find(({ value }) => value.agent === undefined);
  if (!own) return;
  const requests = notesOf("request", notes).map(({ value: { facts } }) => ({
    usage: facts.usage,
    end: lowerBound(facts.endTime),
  }));
  const exits = notesOf("exit", notes);
  const isInProcess = (end: number) =>
    exits.some(({ value }) => value.from <= end && end <= value.to);
  const isCovered = exits.length > 0 && requests.every(({ end }) => isInProcess(end));
  const surpluses = exits.map(({ value: { to, totals } }) => {
    const inChat = requests.filter(({ end }) => end <= to).map(({ usage }) => usage);
    return inputOf(totals) - inputOf(inChat);
  });
  if (isCovered && surpluses.every((surplus) => surplus === 0)) return;

  for (const note of notesOf("transcript", notes)) {
    out.cite(note);
    out.session(sessionIdOf(root, note.value.agent)).lose(isCovered ? ONLY_IN_TOTAL : NO_TOTAL);
  }
  // The total of a fork, or of a later process, is not that of this run.
  const [exit, ...later] = exits;
  if (!exit || !isCovered || later.length > 0 || own.value.isFork) return;
  out.cite(exit);
  const session = out
    .session(root)
    .at({ key: "exit", time: exit.value.to, byTime: true, turn: null });
  // A row for the rest says that the total exceeds only the side calls, and not the steps.
  session.sideCall("other", {
    usage: lackingUsage({ cause: "blind-spot", detail: ONLY_IN_TOTAL.detail }),
  });
  for (const total of exit.value.totals) session.total(String(total.model), total);
}
