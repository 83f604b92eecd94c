import { enableChips } from "./chips.ts";
import { all } from "./data.ts";
import { makeSortable } from "./entries.ts";
import { enableRuns } from "./runs.ts";

// The page's script. The build bundles it with the command's own verdict and score code.

enableChips();
enableRuns();
for (const table of all<HTMLTableElement>("table.entries")) makeSortable(table);
for (const button of all<HTMLButtonElement>("button")) button.disabled = false;
document.body.classList.add("live");
