import { groupOf, loadCatalog } from "../../src/catalog/catalog.ts";
import { FORMATS } from "../../src/formats/index.ts";
import { groupBy } from "../../src/model/collections.ts";
import { DIMENSIONS, EVIDENCE, evidenceOfDimension } from "../../src/model/evidence.ts";
import { groupByGaps } from "../../src/report/text/formats.ts";
import { TABLES } from "../../src/tables/columns.ts";
import { keysPage } from "./keys.ts";
import { code, codes, page, table } from "./markdown.ts";

function questionSection({ id, ask, groups, means, needs, params, interpret }) {
  const facts = [
    needs.all.length > 0 && `Needs ${codes(needs.all)}.`,
    needs.anyOf.length > 0 && `Needs either ${needs.anyOf.map(codes).join("; or ")}.`,
    needs.whereRecorded.length > 0 &&
      `Where it would change the answer: ${codes(needs.whereRecorded)}.`,
    ...Object.entries(params).map(([name, value]) => `Limit: \`--set ${id}.${name}=${value}\`.`),
    interpret && `To weigh: ${interpret}`,
  ];
  return [
    `### ${code(id)}${groups.includes("core") ? " (core)" : ""}`,
    `**${ask}** ${means}`,
    facts
      .filter(Boolean)
      .map((fact) => `- ${fact}`)
      .join("\n"),
  ];
}

async function catalogPage() {
  const questions = (await loadCatalog()).sort((a, b) => a.position - b.position);
  return page(
    "The catalog",
    "Look up what a question means, and which [evidence](#evidence) it needs. `answerable questions tool-failures` prints one entry, and `answerable questions --evidence` the evidence. `--only` takes these ids and groups, or `core` for the questions that lead every report.",
    [...new Set(questions.map(groupOf))].map((group) => [
      `## Group ${code(group)}`,
      ...questions.filter((question) => groupOf(question) === group).flatMap(questionSection),
    ]),
    "## Evidence",
    Object.entries(DIMENSIONS).map(([dimension, asks]) => [
      `### ${dimension}: ${asks}`,
      table(
        ["Evidence", "The log holds"],
        evidenceOfDimension(dimension).map((id) => [code(id), EVIDENCE[id].holds]),
      ),
    ]),
  );
}

/** A column that means the same in this many tables is described once. */
const SHARED_BY = 4;

function tablesPage() {
  const keyOf = (entry) => entry.join();
  const uses = groupBy(
    Object.values(TABLES).flatMap(({ columns }) => Object.entries(columns)),
    keyOf,
  );
  const isShared = (entry) => uses.get(keyOf(entry)).length >= SHARED_BY;
  const meanings = (entries) =>
    table(
      ["Column", "Meaning"],
      entries.map(([column, meaning]) => [code(column), meaning]),
    );
  return page(
    "Tables and columns",
    "Look up what [a question of your own](../questions.md) can ask about, as in `from: toolCalls`. A cell is a value, null where the row has no such thing, or unknown.",
    "## Shared columns",
    meanings([...uses.values()].map(([entry]) => entry).filter(isShared)),
    Object.entries(TABLES).map(([name, { row, columns }]) => {
      const shared = Object.entries(columns).filter(isShared);
      const own = Object.entries(columns).filter((entry) => !isShared(entry));
      return [
        `## ${code(name)}`,
        shared.length > 0 ? `${row} Shared columns: ${codes(shared.map(([id]) => id))}.` : row,
        own.length > 0 ? meanings(own) : [],
      ];
    }),
  );
}

/** Each blind spot once, under the schemes that have it. */
function blindSpotSections(schemes) {
  const spots = [...new Set(schemes.flatMap(({ blindSpots }) => blindSpots))];
  const having = (spot) => schemes.filter(({ blindSpots }) => blindSpots.includes(spot));
  return [...groupBy(spots, (spot) => codes(having(spot).map(({ id }) => id)))].map(
    ([ids, shared]) => [`### ${ids}`, shared.map((spot) => `- ${spot}`).join("\n")],
  );
}

function formatsPage() {
  const schemes = FORMATS.flatMap((format) => format.schemes);
  const { inAll, groups } = groupByGaps(schemes);
  return page(
    "Formats",
    "Look up what a built-in format cannot tell you. `answerable formats codex` prints one format's entry, with the fields that hold each piece of evidence and the setting that turns each on.",
    "## What each never records",
    `A format has a place for all [evidence](catalog.md#evidence) that is not listed beside it, though a log may leave that place empty.${inAll.length > 0 ? ` None records ${codes(inAll)}.` : ""}`,
    table(
      ["Format", "Never records"],
      groups.map(({ members, never, notApplicable }) => [
        members.map(({ id, title }) => `${code(id)}: ${title}`).join("<br>"),
        [codes(never), notApplicable.length > 0 && `has no use for ${codes(notApplicable)}`]
          .filter(Boolean)
          .join("; "),
      ]),
    ),
    "## Blind spots",
    "Each stands once, under all the formats that have it, so look for your format's id in every heading.",
    blindSpotSections(schemes),
  );
}

export const pageFiles = async () => [
  ["docs/reference/catalog.md", await catalogPage()],
  ["docs/reference/tables.md", tablesPage()],
  ["docs/reference/formats.md", formatsPage()],
  ["docs/reference/keys.md", keysPage()],
];
