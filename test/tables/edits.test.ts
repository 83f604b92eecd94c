import { expect, test } from "vitest";
import { auditEvents } from "../support/example.ts";

test.each([
  ["/work/./a.js", "/work/a.js"],
  ["/work//a.js", "/work/a.js"],
  ["/work/lib/../a.js", "/work/a.js"],
  ["/work/.hidden/..a.js", "/work/.hidden/..a.js"],
  ["C:/work/a.js", "C:\\work\\a.js"],
])("an edit of %s changes %s", async (path, spelt) => {
  const { asked } = await auditEvents([{ call: { path } }]);
  expect(asked["files-changed"].answer.paths).toEqual([spelt]);
});
