import picocolors from "picocolors";
import type { Verdict } from "../catalog/verdict.ts";

export interface Terminal {
  colour: boolean;
  width: number;
  /** Show everything, however many screens it takes. */
  verbose?: boolean;
}

export const PLAIN: Terminal = { colour: false, width: 80 };

const WIDEST = 100;

export function terminalOf(stream: NodeJS.WriteStream): Terminal {
  if (!stream.isTTY) return PLAIN;
  return { colour: stream.hasColors(), width: Math.min(stream.columns || PLAIN.width, WIDEST) };
}

export type Paint = ReturnType<typeof picocolors.createColors>;

export const paintFor = ({ colour }: Terminal): Paint => picocolors.createColors(colour);

export const MARKS = { answered: "✓", unknown: "?", "requires-interpretation": "~" } as const;

export const TINTS = {
  answered: "green",
  unknown: "yellow",
  "requires-interpretation": "cyan",
} as const;

export const markOf = (verdict: Verdict, paint: Paint): string =>
  paint[TINTS[verdict]](MARKS[verdict]);

/** A CI runner obeys `::error::` at the start of a line, and `##[error]` or `##vso[…]` anywhere. */
export const withoutCiCommands = (lines: string): string =>
  lines.replace(/^(\s*):(?=:)/gm, "$1: ").replace(/##(?=\w*\[)/g, "## ");

/** Text from a log that does nothing: control characters and direction overrides are spelled out. */
export const printable = (text: string): string =>
  withoutCiCommands(
    text.replace(
      /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    ),
  );

/** Text from a log as a page may show it: printable, and cut between whole characters if long. */
export function printableExcerpt(text: string, longest: number): string {
  const shown = printable(text);
  return shown.length > longest ? `${shown.slice(0, longest).replace(/\p{Cs}$/u, "")}…` : shown;
}
