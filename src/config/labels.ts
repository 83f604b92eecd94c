import * as z from "zod";
import { EVIDENCE_IDS, LABEL_PREFIX } from "../model/evidence.ts";

const path = z.string().min(1);

export const labelsSchema = z
  .record(z.string(), z.union([path, z.array(path).min(1)]))
  .describe(
    "Fields of the log that tell runs apart: a name for each, with its path or paths. A name is one word, and not that of a column.",
  );

/** Built-in evidence, or a label. */
export const evidenceIdSchema = z.union([
  z.enum(EVIDENCE_IDS),
  z.templateLiteral([LABEL_PREFIX, z.string()]),
]);
