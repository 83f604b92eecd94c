import { createHash } from "node:crypto";
import { buildSync } from "esbuild";
import { inPackage } from "../../package-root.ts";

// The build replaces this module with its values, so the package needs no bundler to run.

function bundle(entry: string): string {
  const { outputFiles } = buildSync({
    entryPoints: [inPackage(`src/report/html/${entry}`)],
    bundle: true,
    minify: true,
    write: false,
    target: ["chrome111", "firefox115", "safari16.4"],
  });
  return outputFiles.map(({ text }) => text).join("");
}

export const SCRIPT: string = bundle("script/main.ts");
export const STYLE: string = bundle("styles/page.css");

const hashOf = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** The page may run its own script and style, and load nothing. */
export const POLICY: string = `default-src 'none'; script-src ${hashOf(SCRIPT)}; style-src ${hashOf(STYLE)}; base-uri 'none'; form-action 'none'`;
