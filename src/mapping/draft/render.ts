import { stringify } from "yaml";
import { RULE_KINDS } from "../language.ts";
import type { Draft, DraftEntry, DraftRule } from "./draft.ts";

const inline = (value: unknown) =>
  stringify(value, {
    collectionStyle: "flow",
    lineWidth: 0,
    blockQuote: false,
    doubleQuotedAsJSON: true,
  }).trim();

const indented = (lines: readonly string[]) => lines.map((line) => `  ${line}`);

const commented = (lines: readonly string[]) => lines.map((line) => `# ${line}`);

function linesOf(entries: Record<string, DraftEntry<unknown> | undefined>): string[] {
  return Object.entries(entries).flatMap(([key, entry]) => {
    if (!entry) return [];
    const line = `${inline(key)}: ${inline(entry.value)}`;
    if (entry.doubt) return `# ${line}  # ${entry.doubt}`;
    return entry.note ? [`# ${entry.note}`, line] : line;
  });
}

const isLive = (lines: readonly string[]) => lines.some((line) => !/^\s*#/.test(line));

function section(key: string, lines: readonly string[]): string[] {
  if (lines.length === 0) return [];
  return isLive(lines)
    ? [`${key}:`, ...indented(lines)]
    : commented([`${key}:`, ...indented(lines.map((line) => line.replace("# ", "")))]);
}

function ruleLines({ shape, when, fields }: DraftRule, type: string | undefined): string[] {
  const tests = { ...shape.when, ...when };
  const paths = Object.keys(tests);
  const short = paths.length === 1 && paths[0] === type ? Object.values(tests)[0] : tests;
  const lines = linesOf({
    each: shape.each === undefined ? undefined : { value: shape.each },
    when: paths.length > 0 ? { value: short } : undefined,
    ...fields,
  });
  return isLive(lines) ? lines : ["when: {}", ...lines];
}

function kindLines(rules: readonly DraftRule[], type: string | undefined): string[] {
  return rules.flatMap((rule) => {
    const own = ruleLines(rule, type);
    const lines =
      rules.length > 1 ? own.map((line, index) => `${index === 0 ? "-" : " "} ${line}`) : own;
    if (rule.doubt) return commented([`# ${rule.doubt}`, ...lines]);
    return rule.note ? [`# ${rule.note}`, ...lines] : lines;
  });
}

/** A draft as the text of a mapping file. */
export function renderDraft({ type, common, rules, settings, tools }: Draft): string {
  const events = RULE_KINDS.flatMap((kind) =>
    section(
      kind,
      kindLines(
        rules.filter((rule) => rule.kind === kind),
        type,
      ),
    ),
  );
  const suggested = linesOf(
    Object.fromEntries([...tools].map(([name, value]) => [name, { value }])),
  );
  const advice =
    "A name proves nothing, so check what each tool does: read, edit, command or spawn.";
  return [
    "# A draft. A line that is commented out is a guess: remove its # if it is right.",
    ...linesOf({ version: { value: 1 }, type: type === undefined ? undefined : { value: type } }),
    ...section("common", linesOf(common)),
    ...section("events", events),
    ...linesOf(settings),
    ...(tools.size > 0 ? [`# ${advice}`, "tools:", ...indented(commented(suggested))] : []),
    "",
  ].join("\n");
}
