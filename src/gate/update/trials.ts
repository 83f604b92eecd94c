import type { Audit } from "../../audit/audit-schema.ts";
import { type AuditOptions, Auditor } from "../../audit/auditor.ts";
import { Feed } from "../../ingest/feed.ts";
import { UserError } from "../../model/user-error.ts";
import type { Occurrence, Sample } from "./sample.ts";

/** A sample's audit with some values gone, or replaced. There is none if no event is left. */
export type Trial = (changed: readonly Occurrence[], replacement?: string) => Audit | undefined;

export async function trialsOn({ format, files }: Sample, options: AuditOptions): Promise<Trial> {
  const whole = { ...options, without: [], since: undefined, until: undefined };
  const auditor = await Auditor.create(whole, { formats: [format] });
  return (changed, replacement) => {
    for (const { object, key } of changed) {
      if (replacement === undefined) Reflect.deleteProperty(object, key);
      else Reflect.set(object, key, replacement);
    }
    try {
      // One auditor serves every trial, so that questions are compiled and prices found once.
      auditor.log.stores.clear();
      for (const [file, records] of files) {
        const feed = new Feed(auditor.log, file, format);
        for (const { record, line } of records) feed.record(record, line);
      }
      return auditor.audit();
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    } finally {
      for (const { object, key, value } of changed) Reflect.set(object, key, value);
    }
  };
}
