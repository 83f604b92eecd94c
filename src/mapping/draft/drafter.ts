import { FREE_TEXT } from "../../builder/unread.ts";
import { uncountedCalls } from "./check-counts.ts";
import { checkFields } from "./check-fields.ts";
import { checkModels } from "./check-models.ts";
import { checkTools } from "./check-tools.ts";
import { commonFinder, hoistCommon, localeOf } from "./common.ts";
import type { DraftEntries, DraftRule } from "./draft.ts";
import { ignoreOf } from "./ignore.ts";
import { modelRules } from "./model-rules.ts";
import { checkOthers, otherRules } from "./other-rules.ts";
import type { Profile, RecordShape } from "./profile.ts";
import { renderDraft } from "./render.ts";
import { isDocument } from "./sessions.ts";
import { toolRules, toolsOf } from "./tool-rules.ts";
import { isOfTools } from "./tool-shapes.ts";
import { usageSettings } from "./usage.ts";

const COMMON = [
  "session",
  "parent",
  "spawnCall",
  "cwd",
  "time",
  "sequence",
  "order",
  "turn",
] as const;

const IGNORE_NOTE =
  "Nothing reads these types and keys. Check that none of them is a call or a failure.";

const given = (entries: DraftEntries): DraftEntries =>
  Object.fromEntries(Object.entries(entries).filter(([, entry]) => entry));

/** No `when` can name records whose type is a message of their own. */
const canBeNamed = ({ when }: RecordShape) => !Object.values(when).includes(FREE_TEXT);

/**
 * The text of a mapping for a profiled log, or nothing if it shows no event of an agent. Names
 * suggest the rules, and the samples decide which of them are active.
 */
export function draftMapping({ type, shapes: all }: Profile): string | undefined {
  const shapes = all.filter(canBeNamed);
  const commonOf = commonFinder(shapes);
  const withCommon = (rule: DraftRule): DraftRule => ({
    ...rule,
    fields: { ...commonOf(rule.shape), ...given(rule.fields) },
  });
  const ofTools = toolRules(shapes).map(withCommon);
  const ofModels = modelRules(shapes, new Set(shapes.filter(isOfTools))).map(withCommon);
  const ofRecords = [
    ...checkTools(ofTools, all),
    ...checkModels(ofModels, all),
    ...checkOthers(otherRules(shapes).map(withCommon)),
  ];
  const checked = [...ofRecords, ...uncountedCalls(ofRecords, shapes)].map((rule) =>
    rule.kind === "loss" ? withCommon(rule) : checkFields(rule),
  );
  const rules = checked.filter(({ shape }) => canBeNamed(shape));
  if (ofTools.length + ofModels.length === 0 || rules.every(({ doubt }) => doubt)) return undefined;

  // A turn that its calls do not name would seem to have none, and to have taken no time.
  const ofCalls = rules.filter(({ kind, doubt }) => !doubt && /Call$/.test(kind));
  if (
    !ofCalls.every(({ fields }) => fields.turn) &&
    !rules.some(({ kind }) => kind === "turnEnd")
  ) {
    for (const { fields } of rules) fields.turn = undefined;
  }
  const ignore = ignoreOf(checked, all, type);
  const [root] = shapes;
  const isOfDocuments =
    root !== undefined &&
    isDocument(root, shapes) &&
    root.columns.some(({ samples }) => samples.length > 1) &&
    rules.every(({ kind, shape, fields }) => !fields.session && (shape.each || kind === "total"));
  return renderDraft({
    type,
    common: hoistCommon(rules, COMMON),
    rules,
    settings: {
      sessionPer: isOfDocuments ? { value: "record" } : undefined,
      ignore: ignore.length > 0 ? { value: ignore, note: IGNORE_NOTE } : undefined,
      ...usageSettings(rules),
      ...localeOf(shapes),
    },
    tools: toolsOf(rules),
  });
}
