import type { Position } from "../../model/facts.ts";

const LONGEST_NAME = 26;

/** A file by the end of its path, since many logs share a name. JSON has the whole path. */
function shortName(file: string): string {
  if (file.length <= LONGEST_NAME) return file;
  return `…${file.slice(1 - LONGEST_NAME).replace(/^[^/\\]*(?=[/\\])/, "")}`;
}

/** A few places, as in `a.jsonl:3, :9`. */
export function cite(places: readonly Position[], most = 3): string {
  const distinct = places.filter(
    ({ file, line }, index) => file !== places[index - 1]?.file || line !== places[index - 1]?.line,
  );
  return distinct
    .slice(0, most)
    .map(
      ({ file, line }, index) =>
        `${file === distinct[index - 1]?.file ? "" : shortName(file)}:${line}`,
    )
    .join(", ");
}

/** A text with some of its places after it, if it has any. */
export const cited = (text: string, places: readonly Position[], most: number): string =>
  places.length > 0 ? `${text} (${cite(places, most)})` : text;
