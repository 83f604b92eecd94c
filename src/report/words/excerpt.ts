import { printable } from "../terminal.ts";

/** Text from a log as a page may show it: printable, and cut between whole characters if long. */
export function excerpt(text: string, longest: number): string {
  const shown = printable(text);
  return shown.length > longest ? `${shown.slice(0, longest).replace(/\p{Cs}$/u, "")}…` : shown;
}
