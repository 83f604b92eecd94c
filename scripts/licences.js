import { readdirSync, readFileSync } from "node:fs";

/** The licences of the packages whose code or data a build took in, which they ask to travel with it. */
export function licencesOf({ inputs }) {
  // What a baked module takes from a package is not among the inputs.
  const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const baked = Object.keys(dependencies).map((name) => `node_modules/${name}`);
  const folders = [...Object.keys(inputs), ...baked].flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  );
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `## ${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`;
  });
  return notices.join("\n");
}
