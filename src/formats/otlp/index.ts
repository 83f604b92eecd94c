import { words } from "../declare.ts";
import type { Format } from "../format.ts";
import { DIALECTS } from "./dialects/index.ts";
import { otlp } from "./envelope.ts";
import type { OtlpNote } from "./notes.ts";
import { MARK_KEYS, PRODUCERS } from "./producers.ts";
import { openSpanReader } from "./read/reader.ts";
import { SAMPLING_KEYS } from "./read/sampling.ts";
import { CONVERSATION_KEYS, EXIT_CODE, HTTP_STATUS } from "./read/span.ts";
import { attributeFields, SCHEMES } from "./schemes.ts";
import { RELATED_TRACES, resolveTraces } from "./trace/resolve.ts";

const ATTRIBUTES = new Set([
  ...DIALECTS.flatMap(({ keys, usage, alsoReads }) => [
    ...Object.values({ ...keys, ...usage }).flat(),
    ...alsoReads,
  ]),
  ...MARK_KEYS,
  ...SAMPLING_KEYS,
  ...CONVERSATION_KEYS,
  EXIT_CODE,
  ...HTTP_STATUS,
  "error.type",
  "event.name",
]);

/** Agents traced by open conventions. It takes every OTLP record that no format before it does. */
export const otlpFormat: Format<OtlpNote> = {
  id: "otlp",
  title: "OpenTelemetry trace",
  schemes: SCHEMES,
  producers: PRODUCERS,
  envelope: otlp,
  stateless: true,
  kinds: attributeFields([...new Set(DIALECTS.flatMap(({ keys }) => keys.role ?? []))]),
  fields: [
    ...words(`signal traceId spanId parentSpanId traceState name scope scopeVersion startMs endMs status.code
      status.message events droppedAttributes droppedEvents timeMs eventName body bodies
      estimatedCost page others`),
    ...attributeFields([...ATTRIBUTES]),
  ],
  recognises: () => true,
  open: openSpanReader,
  related: RELATED_TRACES,
  resolve: resolveTraces,
};
