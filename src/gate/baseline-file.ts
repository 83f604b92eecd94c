import { existsSync } from "node:fs";
import { isObject, parseJson } from "../input/json.ts";
import { readText } from "../input/read-text.ts";
import { UserError } from "../model/user-error.ts";
import type { Baseline } from "./baseline-schema.ts";

const WRITE_ONE = "write one with `answerable check --update`";

export async function readBaseline(file: string): Promise<Baseline> {
  if (!existsSync(file)) throw new UserError(`${file}: there is no baseline yet; ${WRITE_ONE}`);
  const { baselineSchema } = await import("./baseline-schema.ts");
  try {
    const text = readText(file);
    const { data } = baselineSchema.safeParse(parseJson(text), { jitless: true });
    // The YAML parser is slow to load, but it can point at a mistake.
    return (
      data ?? (await import("../config/yaml-file.ts")).parseYaml(text, file, baselineSchema).value
    );
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const [fault] = error.message.split("; ");
    throw new UserError(`${fault}; restore the baseline, or ${WRITE_ONE}`);
  }
}

const isLeaf = (value: unknown): boolean =>
  Array.isArray(value) ? !value.some(isObject) : !isObject(value);

/** Sorted JSON with one question, piece of evidence or group of fields on each line. */
function layOut(value: unknown, indent: string): string {
  if (!isObject(value) && !Array.isArray(value)) return JSON.stringify(value);
  const inner = `${indent}  `;
  const parts = Array.isArray(value)
    ? value.map((item) => layOut(item, inner)).sort()
    : Object.entries(value)
        .filter(([, member]) => member !== undefined)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([key, member]) => `${JSON.stringify(key)}: ${layOut(member, inner)}`);
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const inline = Array.isArray(value) || indent.length > 2;
  return parts.length === 0 || (inline && Object.values(value).every(isLeaf))
    ? `${open}${parts.join(", ")}${close}`
    : `${open}\n${parts.map((part) => inner + part).join(",\n")}\n${indent}${close}`;
}

export const baselineText = (baseline: Baseline): string => `${layOut(baseline, "")}\n`;
