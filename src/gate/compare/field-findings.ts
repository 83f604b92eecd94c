import type { EvidenceId } from "../../model/evidence.ts";
import { addTo } from "../../model/group-by.ts";
import type { FormatBaseline } from "../baseline-schema.ts";
import type { Census } from "../census/census.ts";
import { ITEM, labelIn, UNTYPED } from "../census/walk.ts";
import { type Finding, failure, note, RESTORE } from "../finding.ts";
import { listed, unique } from "../lists.ts";
import { changesSince } from "./changes.ts";
import type { Comparison } from "./comparison.ts";
import { type Change, isOfType } from "./field-changes.ts";
import { lossFrom } from "./losses.ts";

const REMAP =
  "Write it as before, or put the new name in the mapping and run `answerable check --update`.";

function describe(changes: readonly [Change, ...Change[]]): string {
  const [{ how, path, event, renamedTo, sign }] = changes;
  const events = unique(changes.map((change) => change.event.replace(UNTYPED + ITEM, ""))).filter(
    (name) => name !== UNTYPED,
  );
  const quoted = events.map((name) => `"${name}"`);
  const records = events.length > 0 ? `${listed(quoted, 3)} records` : "records";
  const what = {
    gone: `${path} has gone from ${records}`,
    blank: `${path} is now blank in ${records}`,
    retyped: `${path} holds another type of value in ${records}`,
    thinned: `${path} is now missing from some ${records}`,
    "type-renamed": `no ${path} is "${labelIn(event)}" any more`,
    "type-gone": `no ${path} is "${labelIn(event)}" any more`,
  }[how];
  if (renamedTo) return `${what}; likely renamed to ${renamedTo}`;
  return sign ? `${what}, though the log still shows ${sign.replace("=", ": ")}` : what;
}

const isWritten = (path: string, { kinds }: Census) =>
  [...kinds.values()].some(({ fields }) => fields.get(path)?.filled);

const hasOtherField = (id: EvidenceId, path: string, census: Census) =>
  [...census.kinds.values()]
    .flatMap(({ fields }) => [...fields])
    .some(
      ([other, { filled }]) =>
        other !== path && filled > 0 && census.layout.evidenceAt(other).includes(id),
    );

/** A finding for each field or kind of record of one format that is not as it was. */
export function fieldFindings(
  before: FormatBaseline,
  census: Census,
  comparison: Comparison,
): Finding[] {
  const all = changesSince(before, census, comparison.audit);
  const groups = new Map<string, [Change, ...Change[]]>();
  for (const change of all.toSorted((a, b) => Number(b.sure) - Number(a.sure))) {
    const key = isOfType(change) ? change.event : `\0${change.path}`;
    addTo(groups, key, change);
  }
  return [...groups.values()].flatMap((changes) => {
    const [first] = changes;
    const losses = changes.map((change) =>
      lossFrom(change, { ...comparison, before, census, changes: all }),
    );
    const questions = unique(losses.flatMap((loss) => loss.questions));
    const { path, renamedTo, at } = first;
    const place = { fields: [path], events: changes.map(({ event }) => event), renamedTo, at };
    if (questions.length > 0) {
      const evidence = unique(losses.flatMap((loss) => loss.evidence));
      const fix = census.layout.mapping && renamedTo ? REMAP : RESTORE;
      return failure("field-lost", describe(changes), { ...place, questions, evidence, fix });
    }
    if (isOfType(first)) return [];
    const evidence = unique(losses.flatMap((loss) => loss.declared));
    const supplied = evidence.filter((id) => hasOtherField(id, path, census));
    if (first.sure) {
      const why =
        supplied.length > 0
          ? `other fields still supply ${listed(supplied)}`
          : "no answer rested on it";
      return note("field-gone", `${describe(changes)}; ${why}`, { ...place, evidence });
    }
    if (first.how === "thinned" || evidence.length === 0 || isWritten(path, census)) return [];
    const why =
      supplied.length > 0
        ? `other fields supply ${listed(supplied)}`
        : "nothing shows that it should have";
    return note("untried", `this run never wrote ${path}; ${why}`, { ...place, evidence });
  });
}
