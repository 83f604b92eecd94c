import type { LossFacts } from "../../model/facts.ts";
import { didYouMean, likelyMeant } from "../../model/suggest.ts";
import type { EventKind } from "../language.ts";
import {
  type Condition,
  type Location,
  locate,
  locatePath,
  type Mapping,
  nameOf,
  type Rule,
  rulesFor,
} from "../mapping.ts";
import { cellsOf } from "./doubtful-cells.ts";
import { mistyped, renamed, unproven } from "./doubts.ts";
import { choosers, unreadIn } from "./lookouts.ts";
import { isSlip, letters } from "./near-paths.ts";
import { Seen } from "./sights.ts";
import { silencesOf } from "./silences.ts";
import { NEVER_COUNTED, NO_VALUE, OTHER_VALUE, type Stray, wordOf } from "./strays.ts";

interface Mismatch {
  where: Location | undefined;
  text: string;
  /** Where it may have hidden events, so that "none" would be a guess. */
  losses?: LossFacts[];
}

/** The start of a path as JSONPath and jq write it. */
const ROOT = /^\$?\./;

const OR_IGNORE = "If not, list that under ignore";

const hasMatched = (rule: Rule, seen: Seen) => seen.has("used", nameOf(rule));

const isIdle = (kind: EventKind, mapping: Mapping, seen: Seen) =>
  !rulesFor(mapping, kind).some((rule) => hasMatched(rule, seen));

/** Had there been calls that no rule took, their results would show it. */
const resultsWouldShow = (mapping: Mapping, seen: Seen) =>
  rulesFor(mapping, "toolResult").some((rule) => {
    const paths = choosers(rule);
    return paths.length > 0 && paths.every(({ text }) => seen.has("found", text));
  });

/** Other fields are holes where their path misses; these would read as "it did not happen". */
function lossesAt(path: string, slip: boolean, mapping: Mapping, seen: Seen): LossFacts[] {
  return mapping.rules.flatMap((rule) => {
    const { kind, fields } = rule;
    const chooses = !hasMatched(rule, seen) && choosers(rule).some(({ text }) => text === path);
    const defaults = Object.values(fields).some(
      ({ absent, paths }) => absent !== undefined && paths.some(({ text }) => text === path),
    );
    if ((slip && chooses) || (defaults && ROOT.test(path))) return mistyped(kind, path);
    if (!chooses || NEVER_COUNTED.includes(kind) || !isIdle(kind, mapping, seen)) return [];
    return kind === "toolCall" && resultsWouldShow(mapping, seen) ? [] : unproven(kind, path);
  });
}

function unmatchedPaths(mapping: Mapping, seen: Seen): Mismatch[] {
  const isUnread = unreadIn(mapping);
  return seen.of("missed").flatMap((path) => {
    if (seen.has("found", path)) return [];
    const near = seen.of("near", path).filter(isUnread);
    const isRooted = ROOT.test(path);
    const next = isRooted
      ? `did you mean "${path.replace(ROOT, "")}"?`
      : didYouMean(path, near, "check it against the log");
    const slip = isRooted || near.some((other) => isSlip(path, other));
    return {
      where: locatePath(mapping, path),
      text: `"${path}" matches nothing in the log; ${next}`,
      losses: lossesAt(path, slip, mapping, seen),
    };
  });
}

/** Paths whose lack means "no", that the log never has, beside a key that may say "yes". */
function replacedPaths(mapping: Mapping, seen: Seen): Mismatch[] {
  return silencesOf(mapping).flatMap((silence) => {
    const { rule, field, paths } = silence;
    const name = nameOf(silence);
    if (seen.has("used", name) || (!field && hasMatched(rule, seen))) return [];
    const [meant] = seen.of("instead", name);
    if (meant === undefined) return [];
    const written = paths[0]?.text ?? "";
    return {
      where: locate(mapping, silence),
      text: `"${written}" matches nothing in the log; did you mean "${meant}"? ${OR_IGNORE}`,
      losses: cellsOf(silence) ? [] : [renamed(rule, written, field)],
    };
  });
}

function unclearValues(mapping: Mapping, seen: Seen): Mismatch[] {
  const byPath = new Map(seen.all("unclear").map(([path, ...rest]) => [path, rest]));
  return [...byPath].map(([path, [shown, fix]]) => ({
    where: locatePath(mapping, path),
    text: `cannot tell what ${shown} at "${path}" means. ${fix}`,
  }));
}

function nextStep(meant: string, path: string): string {
  if (meant === NO_VALUE) {
    return `some with no "${path}" have its fields. If they are not, list ${NO_VALUE} under ignore`;
  }
  const hint =
    meant === OTHER_VALUE ? `is another value of "${path}" meant` : `did you mean "${meant}"`;
  return `${hint}? ${OR_IGNORE}`;
}

/** A rule may well take nothing, so it is suspect only beside a record that may be its event. */
function mistypedValues(mapping: Mapping, seen: Seen): Mismatch[] {
  const suspect = (rule: Rule, condition: Condition): Mismatch[] => {
    const strays = (sign: Stray["sign"]) => seen.of("stray", nameOf(condition), sign);
    const written = wordOf(condition) ?? `${condition.values?.[0]}`;
    const spelled = likelyMeant(written, strays("spelled")) ?? strays("spelled")[0];
    const likely = spelled ?? (isIdle(rule.kind, mapping, seen) ? strays("call")[0] : undefined);
    const meant = likely ?? strays("alike")[0];
    if (meant === undefined) return [];
    const loss = likely ? mistyped(rule.kind, written) : renamed(rule, written);
    const text = `no record is a "${written}"; ${nextStep(meant, condition.path.text)}`;
    return [{ where: locate(mapping, condition), text, losses: [loss] }];
  };
  const idle = mapping.rules.filter((rule) => !hasMatched(rule, seen));
  return idle.flatMap((rule) => rule.when.flatMap((condition) => suspect(rule, condition)));
}

function mistypedTools(mapping: Mapping, seen: Seen): Mismatch[] {
  const called = seen.of("tool");
  return Object.keys(mapping.tools ?? {}).flatMap((tool) => {
    const meant = !called.includes(tool) && called.find((name) => letters(name) === letters(tool));
    const where = locate(mapping, { at: ["tools", tool] });
    return meant ? { where, text: `no call is of "${tool}"; did you mean "${meant}"?` } : [];
  });
}

/** Paths that matched nothing, values that could not be read, and names that look mistyped. */
export function mismatchesOf(mapping: Mapping, names: ReadonlySet<string>) {
  const seen = new Seen(names);
  const finders = [unmatchedPaths, replacedPaths, unclearValues, mistypedValues, mistypedTools];
  const found = finders.flatMap((find) => find(mapping, seen));
  // Of two findings that open alike at one place, the later one says more.
  const warnings = new Map(
    found.map(({ where, text }) => {
      const warning = `${mapping.file}${where ? `:${where.line}:${where.column}` : ""}: ${text}`;
      return [warning.split(";")[0], warning];
    }),
  );
  const losses = found.flatMap(({ losses = [] }) => losses).filter(({ tables }) => tables?.length);
  return { warnings: [...warnings.values()], losses };
}
