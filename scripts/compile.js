// Saves the bundle's compiled code. V8 compiles a function when it is first called, so this runs the usual commands.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { COMPILED, entries, script } from "../dist/load-bundle.js";

const scratch = mkdtempSync(join(tmpdir(), "answerable-build-"));
process.env.XDG_CACHE_HOME = scratch;

const LOG = "examples/rich.jsonl";
const COMMANDS = [
  ["audit", LOG],
  ["audit", "examples/thin.jsonl", "--format", "json"],
  ["audit", "examples/labels/traces.jsonl"],
  ["runs", "examples/runs/runs.jsonl", "--from", "examples/runs/mapping.yaml"],
  ["timeline", LOG],
  ["check", LOG, "--baseline", join(scratch, "baseline.json"), "--update"],
];
for (const command of COMMANDS) await entries.program().main(["", "", ...command]);
for (const _ of ["first", "again"]) await entries.index().audit(LOG, { cache: true });

rmSync(scratch, { recursive: true });
writeFileSync(COMPILED, script.createCachedData());
