import type { Script } from "node:vm";
import { importFile } from "./import-file.ts";

// Compiling would take a third of a short command, and V8 can take compiled code only for a script.
// So the build makes one script of all modules, and the package's entry points load it from here.

// `import` would also load every optional part of these.
const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const { fileURLToPath } = process.getBuiltinModule("node:url");
const vm = process.getBuiltinModule("node:vm");

/** The script's name, which the build fills in. */
declare const BUNDLE: string;

const filename = fileURLToPath(new URL(BUNDLE, import.meta.url));

/** Compiled code serves only the Node that made it. Any other compiles the script as it goes. */
export const COMPILED = `${filename}.${process.version}-${process.arch}.bin`;

export const script: Script = new vm.Script(readFileSync(filename, "latin1"), {
  filename,
  cachedData: existsSync(COMPILED) ? readFileSync(COMPILED) : undefined,
});

/** For each entry point, the function that runs it and gives its exports. */
export const entries: Record<string, () => object> = script.runInThisContext()({
  require: createRequire(import.meta.url),
  url: import.meta.url,
  importFile,
});
