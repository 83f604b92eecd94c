import { addTo } from "../../model/group-by.ts";
import type { Support } from "../baseline-schema.ts";
import type { Layout } from "../census/layout.ts";
import { isUnder } from "../census/names.ts";
import { unique } from "../lists.ts";
import { type Harm, harmSince, untriedHarm } from "./harm.ts";
import type { Occurrence } from "./sample.ts";
import type { Trial } from "./trials.ts";

/** Where a gap shows the loss anyway, a long list of its side effects is not worth keeping. */
const MOST_BESIDE_A_GAP = 5;

const UNKNOWN_TYPE = "answerable-unknown-type";

type Group = [Occurrence, ...Occurrence[]];

/** An occurrence is in a group for each of its keys. */
function groupsOf(all: readonly Occurrence[], keysOf: (one: Occurrence) => string[]): Group[] {
  const groups = new Map<string, Group>();
  for (const one of all) for (const key of keysOf(one)) addTo(groups, key, one);
  return [...groups.values()];
}

const pathsIn = (group: Group) => unique(group.map(({ slot }) => slot.path));

/** The sets of fields that may stand in for each other, as they share a name or some evidence. */
function standInsAmong(spare: readonly Occurrence[], layout: Layout): Group[] {
  const groups = groupsOf(spare, ({ key, slot }) => [`.${key}`, ...layout.evidenceAt(slot.path)]);
  const distinct = new Map(groups.map((group) => [pathsIn(group).sort().join(), group]));
  return [...distinct.values()].filter((group) => {
    const paths = pathsIn(group);
    return paths.length > 1 && !paths.some((path) => paths.some((other) => isUnder(path, other)));
  });
}

function supportOf(group: Group, harm: Harm, layout: Layout, event?: string): Support {
  const fields = pathsIn(group);
  const declared = fields.flatMap((path) =>
    layout.tellsKind(path) ? [] : layout.evidenceAt(path),
  );
  const isNoise = harm.evidence.length > 0 && (harm.silently?.length ?? 0) > MOST_BESIDE_A_GAP;
  const evidence = unique([...harm.evidence, ...declared]);
  return { fields, event, evidence, silently: isNoise ? undefined : harm.silently };
}

/**
 * Finds what the answers rest on by experiment: it audits a sample again without each field, each
 * set of fields that may stand in for each other, and each kind of record.
 */
export function findSupports(all: readonly Occurrence[], layout: Layout, trial: Trial): Support[] {
  const control = trial([]);
  if (!control) return [];
  const harmOf = harmSince(control);
  const supports: Support[] = [];
  const keep = (group: Group, harm: Harm | undefined, event?: string) => {
    if (harm) supports.push(supportOf(group, harm, layout, event));
  };
  const holders = new Set(all.map(({ slot }) => slot.holder.replace(/\[\]$/, "")));
  const harmless = new Set<string>();

  for (const group of groupsOf(all, ({ slot }) => [slot.path])) {
    const { path, tellsKind } = group[0].slot;
    const harm = harmOf(trial(group));
    keep(group, harm ?? (layout.mapping && untriedHarm(layout.evidenceAt(path), control)));
    if (!harm) harmless.add(path);
    const kinds = groupsOf(group, ({ kind }) => [kind]);
    const mayHideInOneKind = harm && (layout.mapping || harm.evidence.length === 0);
    if (!mayHideInOneKind || kinds.length < 2 || holders.has(path) || tellsKind) continue;
    for (const ofKind of kinds) {
      const own = harmOf(trial(ofKind));
      if (own?.evidence.length === 0) keep(ofKind, own, ofKind[0].kind);
    }
  }

  const spare = all.filter(({ slot }) => harmless.has(slot.path) && !holders.has(slot.path));
  for (const group of standInsAmong(spare, layout)) keep(group, harmOf(trial(group)));

  const types = all.filter(({ slot }) => slot.tellsKind);
  for (const group of groupsOf(types, ({ kind, slot }) => [`${kind}\0${slot.path}`])) {
    keep(group, harmOf(trial(group, UNKNOWN_TYPE)), group[0].kind);
  }
  return supports;
}
