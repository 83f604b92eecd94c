import type { EvidenceId } from "../../../model/evidence.ts";
import { all, data } from "./data.ts";
import { showEntries } from "./entries.ts";
import { showLog, showStatus } from "./show.ts";

const switches = { off: new Set<EvidenceId>(), on: new Set<EvidenceId>() };
const chips = all<HTMLButtonElement>(".chip").map((button) => ({
  button,
  id: button.dataset.evidence as EvidenceId,
  taps: (button.dataset.taps?.split(" ") ?? []) as ("on" | "off")[],
  captured: button.getAttribute("aria-pressed") ?? "true",
}));

/**
 * Shows the switches' effect. The page scrolls so that `anchor`, the chip that was tapped, stays
 * where it is.
 */
function show(anchor: Element): void {
  const { top } = anchor.getBoundingClientRect();
  for (const { button, id, taps, captured } of chips) {
    const state = taps.find((tap) => switches[tap].has(id));
    button.setAttribute("aria-pressed", state ? String(state === "on") : captured);
    button.toggleAttribute("data-switched", state !== undefined);
  }
  for (const button of all(".chips .reset")) {
    button.hidden = !button.parentElement?.querySelector("[data-switched]");
  }
  showStatus(
    (data.logs ?? []).map((log, index) => showLog(log, index, switches)),
    switches,
  );
  showEntries(switches);
  scrollBy(0, anchor.getBoundingClientRect().top - top);
}

function reset(): void {
  const [first] = all("[data-switched]");
  if (!first) return;
  const leavesFocus = document.activeElement?.matches(".reset");
  switches.off.clear();
  switches.on.clear();
  show(first);
  if (leavesFocus) first.focus({ preventScroll: true });
}

export function enableChips(): void {
  for (const { button, id, taps } of chips) {
    button.addEventListener("click", () => {
      const next = taps[taps.findIndex((tap) => switches[tap].delete(id)) + 1];
      if (next) switches[next].add(id);
      show(button);
    });
  }
  for (const button of all(".reset")) button.addEventListener("click", reset);
  addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && !document.querySelector("dialog[open]")) reset();
  });
  document
    .getElementById("group-question")
    ?.addEventListener("change", () => showEntries(switches));
}
