import { fingerprint } from "../input/fingerprint.ts";
import { isObject, type JsonObject } from "../input/json.ts";
import { type Text, textOf } from "../input/text.ts";
import type { Cell } from "../model/cell.ts";
import { filterMark, type MarkFinder } from "./marks.ts";

import { objects } from "./values.ts";

const EXCERPT_LENGTH = 2000;
const MOST_NESTING = 32;
export const MEDIA = /image|audio|video|document/;

/** The whole of a text that may have come from a `bulk` path. */
export const stringOf = (value: unknown): string | undefined => textOf(value)?.toString();

/** The size of a text, and 0 for anything else. */
export const textSize = (value: unknown): number => textOf(value)?.size ?? 0;

export const totalSize = (texts: readonly (Text | undefined)[]): number =>
  texts.reduce((sum, text) => sum + (text?.size ?? 0), 0);

/** Content that is either a string or a list of blocks, as blocks. */
export const blocksOf = (content: unknown): JsonObject[] =>
  textOf(content) ? [{ text: content }] : objects(content);

/** About the length of a JSON value as text. */
export function sizeOfData(value: unknown, depth = 0): number {
  const text = textOf(value);
  if (text) return text.size;
  if (value === undefined || value === null || depth > MOST_NESTING) return 0;
  if (typeof value !== "object") return String(value).length;
  let size = 2;
  for (const key of Object.keys(value)) {
    size += key.length + sizeOfData(Reflect.get(value, key), depth + 1);
  }
  return size;
}

const proseOf = (block: unknown): Text | undefined =>
  textOf(isObject(block) ? (block.text ?? block.thinking) : block);

function sizeOfBlock(block: unknown): number {
  const prose = proseOf(block);
  if (prose) return prose.size;
  if (!isObject(block) || typeof block.type !== "string") return sizeOfData(block);
  if (block.type === "text" || block.type === "thinking") return 0;
  // The bytes of a picture say nothing of the tokens that it takes.
  return MEDIA.test(block.type) ? 1 : sizeOfData(block);
}

/** The size in characters of a text, a list of content blocks or any other JSON value. */
export function sizeOf(content: unknown): number {
  if (!Array.isArray(content)) return sizeOfData(content);
  let size = 0;
  for (const block of content) size += sizeOfBlock(block);
  return size;
}

/** The text of content that is one text, bare or in a block. */
export function onlyText(content: unknown): Text | undefined {
  if (!Array.isArray(content)) return textOf(content);
  const [block] = content;
  const isText = content.length === 1 && (!isObject(block) || (block.type ?? "text") === "text");
  return isText ? proseOf(block) : undefined;
}

/** Stands for some content in comparisons, unless a filter has left its mark on it. */
export const fingerprintOf = (content: unknown, find?: MarkFinder): Cell<number> =>
  filterMark(content, find) ?? fingerprint(content);

/** The start of some content as text under `--show-content`, and nothing otherwise. */
export function excerpt(content: unknown, options: { showContent: boolean }): string | undefined {
  if (!options.showContent || content === undefined) return undefined;
  const text = Array.isArray(content) ? proseOf(content[0]) : textOf(content);
  return text?.head(EXCERPT_LENGTH) ?? JSON.stringify(content).slice(0, EXCERPT_LENGTH);
}
