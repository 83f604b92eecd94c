import { fileURLToPath } from "node:url";

/** A path in the installed package. This module and the bundle both lie one folder down. */
export const inPackage = (path: string): string =>
  fileURLToPath(new URL(`../${path}`, import.meta.url));
