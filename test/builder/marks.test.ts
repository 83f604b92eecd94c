import { expect, test } from "vitest";
import { filterMark, markAnywhereOn } from "../../src/builder/marks.ts";

test.each(["abc[truncated]", "abc...[truncated]", "abc … [truncated]"])(
  "of %s, only the text before the mark counts as kept",
  (text) => {
    expect(filterMark(text, markAnywhereOn)).toEqual(filterMark("abc(truncated)", markAnywhereOn));
    expect(filterMark(text, markAnywhereOn).atLeast).toBe(3);
  },
);

test("a text that was cut inside a mask keeps nothing to compare", () => {
  expect(filterMark("key: [REDAC...[truncated]", markAnywhereOn)).toEqual({ cause: "cut" });
});
