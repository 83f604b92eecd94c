import { isObject } from "../../input/json.ts";
import { memo } from "../../model/collections.ts";
import { LOSABLE_TABLES, type LossFacts } from "../../model/facts.ts";
import { snake } from "../names.ts";
import type { Focus } from "../paths.ts";
import { anyOf } from "../patterns.ts";
import { readNumber } from "../spellings.ts";
import { ignoreFix } from "../unread/doubts.ts";
import type { ReadPlan } from "./plan.ts";

const DEEPEST = 3;
/** The rates of a sound, in hertz. */
const AUDIO_RATES = [8000, 11_025, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 88_200, 96_000];

export const namesSampleRate = memo((key) =>
  /(?:^|_)sampl(?:e|er|ing)_?(?:rate|ratio|probability|fraction)$/.test(snake(key)),
);

/** The path of a rate by which not all is kept: a share such as 0.1, or one in so many, such as 10. */
function rateIn(value: unknown, depth: number): string | undefined {
  if (!isObject(value) || depth === 0) return undefined;
  for (const key in value) {
    const rate = namesSampleRate(key) && readNumber(value[key], { decimal: "." });
    if (typeof rate === "number" && rate > 0 && rate !== 1 && !AUDIO_RATES.includes(rate))
      return key;
    const below = rateIn(value[key], depth - 1);
    if (below) return `${key}.${below}`;
  }
  return undefined;
}

/** The loss that a sampler's rate shows. One inside a mapped field, such as arguments, is content. */
export function samplingIn(root: Focus, { mapping, findKeys }: ReadPlan): LossFacts | undefined {
  const path = rateIn(root.record, DEEPEST);
  if (!path || anyOf(mapping.ignore ?? [])(path)) return undefined;
  const key = findKeys(root).find((one) => `${path}.`.startsWith(`${one.path}.`));
  return (
    key && {
      cause: "sampled",
      detail: "a sample rate says that only some records were kept",
      fix: `Audit the log from before the sampler. ${ignoreFix(mapping, [key.name])}`,
      tables: LOSABLE_TABLES,
    }
  );
}
