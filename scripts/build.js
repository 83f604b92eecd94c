import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";
import { licencesOf } from "./licences.js";
import { loadSource } from "./load-source.js";

const PROGRAMS = ["cli", "worker", "dsh-worker"];
const LIBRARIES = ["index", "dsh"];
const FOR_NODE = { outdir: "dist", platform: "node", target: "node20", logLevel: "warning" };

/** Replaces each `*.baked.ts` module with its exports' values, worked out now. */
const bake = {
  name: "bake",
  setup({ onLoad }) {
    onLoad({ filter: /\.baked\.ts$/ }, async ({ path }) => ({
      contents: Object.entries(await loadSource(path))
        .map(
          ([name, value]) =>
            `export const ${name} = JSON.parse(${JSON.stringify(JSON.stringify(value))});`,
        )
        .join("\n"),
    }));
  },
};

const importThroughLoader = {
  name: "import-through-loader",
  setup: ({ onLoad }) =>
    onLoad({ filter: /import-file\.ts$/ }, () => ({
      contents: "export const { importFile } = fromLoader",
    })),
};

const escaped = (text) =>
  text.replace(/./gs, (unit) => `\\u${unit.charCodeAt().toString(16).padStart(4, "0")}`);

/** One script of all the entry points, for src/load-bundle.ts. Each module runs when first needed. */
async function bundle() {
  const paths = { program: "cli/program" };
  for (const name of [...PROGRAMS, ...LIBRARIES]) paths[name] = name;
  const contents = Object.entries(paths)
    .map(([name, path]) => `exports["${name}"] = () => require("./${path}.ts");`)
    .join("\n");
  const { metafile, outputFiles } = await build({
    ...FOR_NODE,
    stdin: { contents, resolveDir: "src" },
    // The hash tells the cache one build from another.
    entryNames: "bundle-[hash]",
    bundle: true,
    format: "cjs",
    // V8 would parse an arrow function twice.
    banner: {
      js: '(function (fromLoader) { "use strict"; const { require } = fromLoader, exports = {};',
    },
    footer: { js: "return exports; })" },
    define: { "import.meta.url": "fromLoader.url" },
    mainFields: ["module", "main"],
    // Without the first, each use of such a pattern would compile it anew.
    supported: { "regexp-unicode-property-escapes": true, "dynamic-import": false },
    // SQLite loads its WebAssembly from its own folder.
    external: ["node-sqlite3-wasm"],
    metafile: true,
    write: false,
    // Names stay, so that a stack trace still reads well.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    // A field that is only declared would first be `undefined`, and so never be stored as a plain number.
    tsconfigRaw: {
      compilerOptions: { useDefineForClassFields: false, verbatimModuleSyntax: true },
    },
    plugins: [bake, importThroughLoader],
  });
  writeFileSync("dist/LICENSES.md", licencesOf(metafile));
  const [{ path, text }] = outputFiles;
  // esbuild leaves patterns and tagged templates as they are, and ASCII is quicker to load.
  writeFileSync(path, text.replace(/\P{ASCII}/gu, escaped));
  return basename(path);
}

async function writeEntryPoints(bundleName) {
  const define = { BUNDLE: JSON.stringify(bundleName) };
  const asModule = { ...FOR_NODE, format: "esm", bundle: true };
  await build({ ...asModule, entryPoints: ["src/load-bundle.ts"], define });
  const { entries } = await import("../dist/load-bundle.js");
  const head = 'import { entries } from "./load-bundle.js";';
  for (const name of PROGRAMS) {
    const text = `#!/usr/bin/env node\n${head}\nentries["${name}"]();\n`;
    writeFileSync(`dist/${name}.js`, text, { mode: 0o755 });
  }
  for (const name of LIBRARIES) {
    const names = Object.keys(entries[name]()).join(", ");
    writeFileSync(`dist/${name}.js`, `${head}\nexport const { ${names} } = entries.${name}();\n`);
  }
  const toLibrary = {
    name: "to-library",
    setup: ({ onResolve }) =>
      onResolve({ filter: /index\.ts$/ }, () => ({ path: "./index.js", external: true })),
  };
  const matcher = { entryPoints: ["src/vitest.ts"], external: ["vitest"], plugins: [toLibrary] };
  await build({ ...asModule, ...matcher });
}

mkdirSync("dist", { recursive: true });
for (const stale of globSync("dist/*.{js,bin}")) rmSync(stale);
await writeEntryPoints(await bundle());
execFileSync(process.execPath, ["scripts/compile.js"], { stdio: ["ignore", "ignore", "inherit"] });
