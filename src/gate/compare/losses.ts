import type { EvidenceId } from "../../model/evidence.ts";
import type { FormatBaseline, Support } from "../baseline-schema.ts";
import type { Census } from "../census/census.ts";
import { isUnder } from "../census/names.ts";
import { ITEM } from "../census/walk.ts";
import { unique } from "../lists.ts";
import { gapsOf, isNewGap } from "../standing.ts";
import { type Comparison, gatedQuestions } from "./comparison.ts";
import { type Change, fieldsIn, isOfType } from "./field-changes.ts";

/** One format's records, then and now. */
export interface Scene extends Comparison {
  before: FormatBaseline;
  census: Census;
  changes: readonly Change[];
}

const isFinished = ({ audit }: Scene) => !audit.questions.some(({ soFar }) => soFar);

const covers = (change: Change, path: string, event: string) =>
  (event === change.event || event.startsWith(change.event + ITEM)) &&
  (path === change.path || isUnder(path, change.path));

function supportsAt(change: Change, { before, census }: Scene): Support[] {
  return before.supports.filter(({ fields, event }) => {
    // A support of one kind's type is about its value, which only a change of type loses.
    const ofType = event !== undefined && fields.some((path) => census.layout.tellsKind(path));
    if (ofType || isOfType(change)) return ofType && isOfType(change) && event === change.event;
    // An object has had its own trial, and may be spare where one of its fields is not.
    if (event === undefined && fields.length === 1) return fields[0] === change.path;
    const kinds = event === undefined ? Object.keys(before.events) : [event];
    return fields.some((path) => kinds.some((name) => covers(change, path, name)));
  });
}

/** Whether every field of a support has gone, as far as this log could show. */
function hasFallen(support: Support, { before, census, changes }: Scene): boolean {
  const stands = (path: string, name: string) =>
    Boolean(census.kinds.get(name)?.fields.get(path)?.filled) &&
    !changes.some((change) => covers(change, path, name));
  return !Object.entries(before.events).some(
    ([name, event]) =>
      (support.event ?? name) === name &&
      support.fields.some((path) => Object.hasOwn(fieldsIn(event), path) && stands(path, name)),
  );
}

/** Whether a field that the reader knows has come in a lost one's place, as after an upgrade. */
function hasHeir(
  change: Change,
  evidence: readonly EvidenceId[],
  { before, census }: Scene,
): boolean {
  const { layout, kinds } = census;
  const old = fieldsIn(before.events[change.event] ?? {});
  const remapped = layout.mapping !== undefined && !layout.reads(change.path);
  return [...(kinds.get(change.event)?.fields ?? [])].some(
    ([path, { watched, filled }]) =>
      watched &&
      filled > 0 &&
      !Object.hasOwn(old, path) &&
      (remapped || layout.evidenceAt(path).some((id) => evidence.includes(id))),
  );
}

/** The gaps that the change can have made, with the questions that they hurt. */
function gapsFrom(change: Change, evidence: readonly EvidenceId[], scene: Scene) {
  const { baseline, audit, census } = scene;
  const hadSome = (id: EvidenceId) => ["all", "some"].includes(baseline.evidence[id]?.held ?? "");
  const hasNone = (id: EvidenceId) => audit.evidence.find((one) => one.id === id)?.usable === 0;
  const vanished = change.how !== "thinned";
  // A gap of a kind that the baseline has too may be luck, unless the change is certain or total.
  const hasGrown = (id: EvidenceId, question: string) => {
    const fell = baseline.questions[question] !== "unknown" && isFinished(scene);
    const isTotal = fell || (census.layout.mapping !== undefined && hasNone(id));
    return hadSome(id) && (change.sure || (vanished && isTotal));
  };
  return gatedQuestions(scene).flatMap(({ id, missing }) =>
    missing
      .filter((gap) => evidence.includes(gap.evidence))
      .filter((gap) => isNewGap(gap, baseline) || (!gap.accident && hasGrown(gap.evidence, id)))
      .map((gap) => ({ question: id, evidence: gap.evidence })),
  );
}

/** A finished run that seems to have lost records, just where a field went, has lost the field. */
function seemsLost(change: Change, evidence: readonly EvidenceId[], scene: Scene): boolean {
  const lost = evidence.some((id) => gapsOf(scene.audit, id).some(({ cause }) => cause === "lost"));
  return lost && (isFinished(scene) || change.how === "thinned");
}

/** What one change costs. `declared` is the evidence that its field held, lost or not. */
export function lossFrom(change: Change, scene: Scene) {
  const supports = supportsAt(change, scene);
  const declared = isOfType(change) ? [] : scene.census.layout.evidenceAt(change.path);
  const related = unique([...declared, ...supports.flatMap(({ evidence }) => evidence)]);
  const gaps = gapsFrom(change, related, scene);

  const sure = change.sure || gaps.length > 0 || seemsLost(change, related, scene);
  const counts = sure && !hasHeir(change, related, scene);
  const fallen = counts ? supports.filter((support) => hasFallen(support, scene)) : [];
  const silently = fallen.flatMap((support) => support.silently ?? []);
  // What left a gap in the baseline's run may leave none in this one, and be lost all the same.
  const proven =
    gaps.length === 0 &&
    change.how !== "thinned" &&
    (change.renamedTo ?? change.sign ?? change.blanked);
  const unseen = proven ? fallen.flatMap(({ evidence }) => evidence) : [];
  const quiet = gatedQuestions(scene)
    .filter(
      ({ id, needs }) =>
        silently.includes(id) ||
        (scene.baseline.questions[id] !== "unknown" &&
          needs.all.some((need) => unseen.includes(need))),
    )
    .map(({ id }) => id);
  return {
    questions: [...gaps.map(({ question }) => question), ...quiet],
    evidence: [...gaps.map(({ evidence }) => evidence), ...(quiet.length > 0 ? related : [])],
    declared,
  };
}
