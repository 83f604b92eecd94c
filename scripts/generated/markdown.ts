export const code = (name) => `\`${name}\``;
export const codes = (names) => names.map(code).join(", ");

export const table = (head, rows) =>
  [head, head.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");

export const page = (title, ...blocks) =>
  `${[`# ${title}`, "<!-- Written by `npm run generate`. -->", ...blocks.flat(2)].join("\n\n")}\n`;
