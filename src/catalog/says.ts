import type { Scalar } from "./selection.ts";
import type { Figure, Item } from "./subtotal.ts";

// `{name}` is a figure or limit. `{name|call}` counts a noun, `{name|$}` is money, `{name|%}` a
// share, `{name|s}` a time in seconds, and `{name.column}` a cell of a list's first row. `[…]` is
// left out if it has no value.
const PLACEHOLDER = /\{(\w+)(?:\.(\w+))?(?:\|([^}]+))?\}/g;
const OPTIONAL_PART = /\[([^[\]]*)\]/g;
const MOST_SHOWN = 4;

export const placeholdersOf = (template: string): string[] =>
  [...template.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);

/** Groups digits without `Intl`, whose first use costs more than a small audit. */
export function formatNumber(value: number): string {
  const rounded = Number.isInteger(value) ? String(value) : String(Number(value.toFixed(2)));
  return rounded.replace(/^-?\d{4,}/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

export function formatUsd(value: number): string {
  if (value !== 0 && value < 1)
    return `$${Number(value.toPrecision(3)).toFixed(Math.min(12, 2 - Math.floor(Math.log10(value))))}`;
  const [whole, cents] = value.toFixed(2).split(".");
  return `$${formatNumber(Number(whole))}.${cents}`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)}ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  if (minutes < 60) return `${minutes}m ${whole % 60}s`;
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function plural(count: number, noun: string): string {
  const many = noun.replace(/(?<![aeiou])y$/, "ie").replace(/(s|x|ch)$/, "$1e");
  return `${formatNumber(count)} ${count === 1 ? noun : `${many}s`}`;
}

function scalar(value: Scalar, unit: string | undefined): string {
  if (typeof value !== "number") return String(value);
  if (unit === "$") return formatUsd(value);
  if (unit === "s") return formatDuration(value);
  if (unit === "%") return `${Number((value * 100).toFixed(1))}%`;
  return unit ? plural(value, unit) : formatNumber(value);
}

const few = (parts: string[]) =>
  parts.length > MOST_SHOWN ? [...parts.slice(0, MOST_SHOWN), "…"].join(", ") : parts.join(", ");

const cellsOf = ({ file: _, line: __, ...cells }: Item) =>
  Object.values(cells).flatMap((cell) => (cell === null ? [] : scalar(cell, undefined)));

function phrase(figure: Figure | undefined, column?: string, unit?: string): string {
  if (figure === null || figure === undefined) return "";
  if (typeof figure === "number") return scalar(figure, unit);
  if (!Array.isArray(figure)) {
    return few(Object.entries(figure).map(([key, amount]) => `${key} ${scalar(amount, unit)}`));
  }
  if (column !== undefined) {
    const cell = (figure[0] as Item | undefined)?.[column] ?? null;
    return cell === null ? "" : scalar(cell, unit);
  }
  return few(
    figure.map((entry) =>
      typeof entry === "object" && entry !== null ? cellsOf(entry).join(" ") : scalar(entry, unit),
    ),
  );
}

/** Fills a template, or gives nothing if a figure that it cannot do without is missing. */
export function say(template: string, figures: Record<string, Figure>): string | undefined {
  const fill = (part: string) => {
    let whole = true;
    const text = part.replace(PLACEHOLDER, (_, name, column, unit) => {
      const shown = phrase(figures[name], column, unit);
      whole &&= shown !== "";
      return shown;
    });
    return whole ? text : undefined;
  };
  // Splitting on a pattern with a group leaves the optional parts at the odd places.
  const parts = template
    .split(OPTIONAL_PART)
    .map((part, index) => fill(part) ?? (index % 2 ? "" : undefined));
  return parts.includes(undefined) ? undefined : parts.join("");
}

/** A template that just names each figure. */
export const plainTemplate = (names: readonly string[]): string =>
  names.map((name, index) => `[${index > 0 ? "; " : ""}${name}: {${name}}]`).join("");
