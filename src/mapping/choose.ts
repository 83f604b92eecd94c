import { existsSync } from "node:fs";
import type { Format } from "../formats/format.ts";
import { FORMATS } from "../formats/index.ts";
import type { Scheme } from "../model/scheme.ts";
import { didYouMean } from "../model/suggest.ts";
import { UserError } from "../model/user-error.ts";

const namesOf = (format: Format) => [format.id, ...format.schemes.map(({ id }) => id)];

export const FORMAT_NAMES = FORMATS.flatMap(namesOf);

/** The built-in formats that have this id, or a scheme with it. */
export const formatsNamed = (id: string): Format[] =>
  FORMATS.filter((format) => namesOf(format).includes(id));

/** The formats that a log may be in, given what the user said with `--from`. */
export async function chooseFormats(from: string | undefined): Promise<readonly Format[]> {
  if (from === undefined) return FORMATS;
  const named = formatsNamed(from);
  if (named.length > 0) return named;
  if (/[./\\]/.test(from) || existsSync(from)) {
    const [{ readMapping }, { formatOf }] = await Promise.all([
      import("./file/parse.ts"),
      import("./format.ts"),
    ]);
    return [formatOf(readMapping(from))];
  }
  const next = didYouMean(from, FORMAT_NAMES, "`answerable formats` lists them");
  throw new UserError(`there is no format or mapping file "${from}"; ${next}`);
}

/** The scheme that has this id, or else all those of the formats that it chooses. */
export async function chooseSchemes(from: string | undefined): Promise<Scheme[]> {
  const all = (await chooseFormats(from)).flatMap((format) => format.schemes);
  const named = all.filter(({ id }) => id === from);
  return named.length > 0 ? named : all;
}
