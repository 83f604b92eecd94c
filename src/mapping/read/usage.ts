import { type Counts, DISAGREE, noteCount, usageOf } from "../../builder/usage.ts";
import { isObject } from "../../input/json.ts";
import { type Cell, isMissing } from "../../model/cell.ts";
import { memo } from "../../model/collections.ts";
import { PRICED_COUNTS, type Usage } from "../../model/facts.ts";
import { isNamed, NAMES, snake, word } from "../names.ts";
import { readNumber } from "../spellings.ts";
import { ignoreFix } from "../unread/doubts.ts";
import type { UnreadKey } from "../unread/keys.ts";
import type { MappedEvent } from "./event.ts";

const PARTS = ["cacheRead", "cacheWrite", "reasoning"] as const;
const COUNTS = ["input", "output", ...PARTS, ...PRICED_COUNTS] as const;

const OF_USAGE = word("usage|token|tok|cache|cached");
const NO_COUNT = word("max|limit|budget|remaining|window|ms|time|second|latency|per|rate|cost|id");
const BREAKDOWN = /details/i;
const ONE_PATH = "Leave only the right path for that field in the mapping.";

/** Whether a key's name suggests tokens. That only ever raises a doubt. */
export const mayCountTokens = memo(
  (path) => OF_USAGE.test(snake(path)) && !NO_COUNT.test(snake(path.split(".").at(-1) ?? "")),
);

interface UnreadCount extends UnreadKey {
  value: number;
}

function countsUnder(key: UnreadKey): UnreadCount[] {
  const { path, value } = key;
  if (!mayCountTokens(path)) return [];
  if (isObject(value)) {
    return Object.entries(value).flatMap(([below, member]) =>
      countsUnder({ ...key, path: `${path}.${below}`, value: member }),
    );
  }
  const count = readNumber(value, {}, true);
  return Number.isInteger(count) && Number(count) > 0 ? [{ ...key, value: Number(count) }] : [];
}

const isTotal = ({ path }: UnreadKey) => NAMES.totalTokens.some((name) => isNamed(path, name));

/** Adds what an event's unread numbers say: a total to check against, or that counts are missing. */
function weighUnread(event: MappedEvent, counts: Counts): string[] {
  const known: unknown[] = COUNTS.map((name) => counts[name]);
  const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0 } = counts;
  const [unread, cached] = [event.unreadKeys.flatMap(countsUnder), cacheRead + cacheWrite];
  const total = unread.find(({ value }) => value === input + output) ?? unread.find(isTotal);
  // A log often gives one count twice, or once with the cache and once without.
  known.push(total?.value, input + cached, input - cached, input - cacheRead);
  const others = unread.filter(({ value }) => !known.includes(value));
  counts.total = total?.value;
  if (others.length > 0) {
    counts.unread = others.every(({ path }) => BREAKDOWN.test(path)) ? "part" : "extra";
  }
  return [...new Set([...others, ...(total ? [total] : [])].map(({ name }) => name))];
}

export function usageIn(event: MappedEvent): Usage {
  const { mapping } = event;
  const counts: Counts = {};
  for (const name of [...COUNTS, "cost"] as const) {
    for (const one of event.maps(name) ? event.spellingsOf(name) : []) {
      const amount = name === "cost" ? one.amount(name) : one.count(name);
      if (typeof amount === "number") noteCount(counts, name, amount);
    }
  }
  const unread = (counts.input ?? counts.output) === undefined ? [] : weighUnread(event, counts);
  // A part that the mapping does not name is none of the count, but is not known to be 0 either.
  for (const part of PARTS) if (!event.maps(part)) counts[part] = 0;
  const usage = usageOf(counts, mapping);

  const withFix = <T>(cell: Cell<T> | undefined, setting?: string) => {
    if (!isMissing(cell) || cell.cause === "absent") return cell;
    if (cell.detail === DISAGREE.detail) return { ...cell, fix: ONE_PATH };
    const line = `Add \`${setting}: true\` or \`${setting}: false\` to the mapping.`;
    return { ...cell, fix: cell.cause === "ambiguous" ? line : ignoreFix(mapping, unread) };
  };
  for (const part of PARTS) if (!event.maps(part)) usage[part] = undefined;
  return Object.assign(usage, {
    input: withFix(usage.input, "inputIncludesCache"),
    output: withFix(usage.output, "outputIncludesReasoning"),
    unpriced: withFix<never>(usage.unpriced),
    cost: withFix(usage.cost) ?? event.amount("cost"),
  });
}
