import { VERSION } from "../../model/version.ts";
import { POLICY, SCRIPT, STYLE } from "./assets.baked.ts";
import { type Content, html, Markup } from "./markup.ts";
import type { Section } from "./parts.ts";
import type { WhatIfLog } from "./what-if.ts";

interface Page {
  title: string;
  /** What comes below the title, before the sections. */
  summary: Content;
  /** Those with no body are left out. */
  sections: readonly Section[];
  logs: readonly WhatIfLog[];
}

const asData = (value: unknown) => new Markup(JSON.stringify(value).replaceAll("<", "\\u003c"));

const section = ({ id, title, lead, body }: Section) =>
  html`<section id="${id}" aria-labelledby="${id}-title">
    <h2 id="${id}-title">${title}</h2>
    ${lead && html`<p class="lead">${lead}</p>`}
    ${body}
  </section>`;

/** One file that opens offline. All of it reads without the script, which only works the chips. */
export function renderDocument({ title, summary, sections, logs }: Page): string {
  const shown = sections.filter(({ body }) => body);
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${POLICY}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${title}</title>
      <style>${new Markup(STYLE)}</style>
    </head>
    <body>
      <svg class="defs" aria-hidden="true"><pattern id="hatch" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="1.5" height="5"/></pattern></svg>
      <header>
        <p class="masthead"><b>answerable</b> Telemetry fidelity report</p>
        <nav aria-label="Sections">${shown.map(({ id, name }) => html`<a href="#${id}">${name}</a>`)}</nav>
      </header>
      <main>
        <h1>${title}</h1>
        ${summary}
        ${shown.map(section)}
      </main>
      <aside id="switched" aria-label="What the switches change" hidden>
        <div role="status"></div>
        <button type="button">Reset</button>
      </aside>
      <footer>Made by answerable ${VERSION}. This page is one file, and loads nothing.</footer>
      <script type="application/json" id="logs">${asData(logs)}</script>
      <script>${new Markup(SCRIPT)}</script>
    </body>
    </html>
  `.source;
}
