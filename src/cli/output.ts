import { fstatSync, writeFileSync } from "node:fs";
import { fileError } from "../input/read-text.ts";
import { type AuditSource, type ReportFormat, renderFrom } from "../report/render.ts";
import { PLAIN, printable, type Terminal, terminalOf } from "../report/terminal.ts";
import type { SharedFlags } from "./options.ts";

/** Colour and width for a result that goes to stdout, unless it goes to the file `output`. */
export const terminalFor = (output?: string): Terminal =>
  output === undefined ? terminalOf(process.stdout) : PLAIN;

/** A stream as a place for a live view. */
export const screenOn = (stream: NodeJS.WriteStream) => ({
  terminal: terminalOf(stream),
  write: (text: string): void => void stream.write(text),
});

/** Node's stream over a file takes the short write of a disk that fills up for success. */
function print(text: string): void {
  const { fd } = process.stdout;
  try {
    if (fstatSync(fd).isFile()) writeFileSync(fd, text);
    else process.stdout.write(text);
  } catch (error) {
    throw fileError("stdout", error, "the output is not whole");
  }
}

/** A command's result, to stdout or to the file that `--output` names. */
export async function deliver(text: string, output?: string): Promise<void> {
  if (output === undefined || output === "-") print(text);
  else (await import("../report/write-file.ts")).writeWholeFile(output, text);
}

/** For a command that runs long, and whose result would be lost if it could not be written. */
export async function checkOutput(output = "-"): Promise<void> {
  if (output !== "-") (await import("../report/write-file.ts")).checkWritable(output);
}

export function warn(message: string): void {
  process.stderr.write(`answerable: ${printable(message)}\n`);
}

export async function deliverAudit(source: AuditSource, flags: SharedFlags<ReportFormat>) {
  // Questions that were asked for by name are shown in full.
  const { format, output, verbose = flags.only !== undefined } = flags;
  const { audit, text } = await renderFrom(source, format, { ...terminalFor(output), verbose });
  for (const warning of audit.warnings) warn(warning);
  await deliver(text, output);
}
