import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Format } from "../formats/format.ts";
import { FORMATS } from "../formats/index.ts";
import { importFile } from "../import-file.ts";
import type { FormatSource } from "../ingest/threads/messages.ts";
import { chooseFormats, chooseSchemes } from "../mapping/choose.ts";
import type { Mapping } from "../mapping/mapping.ts";
import type { Scheme } from "../model/scheme.ts";
import { UserError } from "../model/user-error.ts";

export interface FormatOptions {
  /**
   * A format's id or the path of a mapping, to read every file with; or the path of a module, which
   * is added as under `formats`. By default each file's format is recognised.
   */
  from?: string;
  /** Modules and mappings to add beside the built-in formats. A module is code, and is run. */
  formats?: readonly string[];
}

const isModule = (path: string) => /\.[cm]?[jt]s$/.test(path);

async function importFormat(path: string): Promise<Format> {
  if (!existsSync(path)) throw new UserError(`${path}: no such file; name a format's module`);
  const { default: format } = await importFile(pathToFileURL(path).href).catch((error: Error) => {
    throw new UserError(`${path}: the module does not load: ${error.message.split("\n")[0]}`);
  });
  if (typeof format?.open !== "function" || !Array.isArray(format.schemes)) {
    throw new UserError(
      `${path}: the module has no format; write \`export default defineFormat({…})\``,
    );
  }
  return { ...format, module: path };
}

/** The formats that a log may be in, in the order in which they are asked to recognise it. */
export async function loadFormats({
  from,
  formats = [],
}: FormatOptions): Promise<readonly Format[]> {
  const added = [...new Set(from !== undefined && isModule(from) ? [from, ...formats] : formats)];
  if (added.length === 0) return chooseFormats(from);
  // A module may take a log that resembles a built-in one. A mapping is too loose to be asked first.
  const modules = await Promise.all(added.filter(isModule).map(importFormat));
  const mappings = await Promise.all(added.filter((path) => !isModule(path)).map(chooseFormats));
  const all = [...modules, ...FORMATS, ...mappings.flat()];
  const twice = all.find(({ id }, index) => all.findIndex((other) => other.id === id) < index);
  if (twice) throw new UserError(`two formats have the id "${twice.id}"; give yours another`);
  if (from === undefined || isModule(from)) return all;
  const named = all.filter(({ id }) => id === from);
  return named.length > 0 ? named : chooseFormats(from);
}

/** The schemes of a format's id, a mapping or a module; with none named, all that are built in. */
export const loadSchemes = async (name?: string): Promise<readonly Scheme[]> =>
  name !== undefined && isModule(name) ? (await importFormat(name)).schemes : chooseSchemes(name);

/** Makes on another thread the format that a source stands for. */
export async function formatFrom({ id, module, recipe }: FormatSource): Promise<Format> {
  if (module !== undefined) return importFormat(module);
  if (recipe) return (await import("../mapping/format.ts")).formatOf(recipe as Mapping);
  return FORMATS.find((format) => format.id === id) as Format;
}
