import { randomUUID } from "node:crypto";
import {
  accessSync,
  constants,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { fileError } from "../input/read-text.ts";
import { UserError } from "../model/user-error.ts";

const temporaryPathOf = (path: string) => `${path}.${randomUUID().slice(0, 8)}.tmp`;

/** Not left to a library: those for atomic writes take a short write to a full disk for success. */
function replaceFile(path: string, text: string, mode?: number): void {
  const temporary = temporaryPathOf(path);
  try {
    writeFileSync(temporary, text, { mode, flush: true });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Fails now as `writeWholeFile` would later, for a result that cannot be made again. */
export function checkWritable(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    const old = statSync(path, { throwIfNoEntry: false });
    if (old?.isDirectory()) throw new UserError(`${path}: it is a folder; name a file`);
    if (old && !old.isFile()) accessSync(path, constants.W_OK);
    else {
      const temporary = temporaryPathOf(old ? realpathSync(path) : path);
      writeFileSync(temporary, "");
      rmSync(temporary);
    }
  } catch (error) {
    throw fileError(path, error, "name another file");
  }
}

/** Writes a whole file or leaves the old one: a kill or a full disk never leaves half. */
export function writeWholeFile(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    const old = statSync(path, { throwIfNoEntry: false });
    if (!old) replaceFile(path, text);
    else if (old.isFile()) replaceFile(realpathSync(path), text, old.mode);
    // A device or a pipe cannot be replaced.
    else writeFileSync(path, text);
  } catch (error) {
    throw fileError(path, error, "nothing was written");
  }
}
