import type { LossFacts } from "../../model/facts.ts";
import type { EventKind, FieldName } from "../language.ts";
import type { Rule } from "../mapping.ts";
import { TABLES } from "../read/losses.ts";
import { takesFailedAttempts } from "./topics.ts";

// What every session of a log may have lost because its mapping does not fit it.

/** A rule that takes nothing, and has not been seen to fit the log. A real run may lack the path. */
export const unproven = (kind: EventKind, path: string): LossFacts => ({
  cause: "lost",
  detail: `no record has ${path}, so nothing shows that the mapping would find a ${kind}`,
  fix: "Check the path. If it is right, audit this log together with one that has it.",
  tables: TABLES[kind],
});

export const mistyped = (kind: EventKind, written: string): LossFacts => ({
  cause: "absent",
  detail: `the mapping's "${written}" is not in the log, though something like it is`,
  fix: "Correct it in the mapping; the audit's warning names the likely one.",
  tables: TABLES[kind],
});

export const RENAMED_FIX =
  "The audit's warning gives that name: put it in the mapping, or list it under `ignore`.";

const OF_ATTEMPTS: readonly unknown[] = ["attempt", "retries", "retried"];

function reachOf(rule: Rule, field: FieldName | undefined): Partial<LossFacts> {
  if (field === "parent") return { evidence: "parent-link", tables: ["sessions"] };
  if (field) {
    const known = OF_ATTEMPTS.includes(field) ? { responded: false } : undefined;
    return { tables: TABLES[rule.kind], known };
  }
  if (takesFailedAttempts(rule)) return { tables: TABLES.modelCall, known: { responded: false } };
  return { tables: TABLES[rule.kind] };
}

/** A value or a path that the log does not have, while it has another that may mean the same. */
export const renamed = (rule: Rule, written: string, field?: FieldName): LossFacts => ({
  cause: "absent",
  detail: `the mapping's "${written}" is not in the log, which may have another name for it`,
  fix: RENAMED_FIX,
  ...reachOf(rule, field),
});
