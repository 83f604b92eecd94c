export { mappingSchema } from "./file/schema.ts";
export { CHOICES, type EventKind, type FieldName } from "./language.ts";
