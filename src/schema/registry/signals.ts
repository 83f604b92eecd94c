import { matcher } from "../../mapping/patterns.ts";
import type { SchemaNode } from "../read/documents.ts";
import type { RegistryFiles } from "./files.ts";
import { genaiGroups } from "./genai-groups.ts";
import { type Attribute, groupsIn, type RegistryGroup } from "./groups.ts";

/** A span or an event, with all the attributes that it has from the groups that it builds on. */
export interface RegistrySignal extends Pick<RegistryGroup, "kind" | "name" | "node"> {
  /** Its own id, and then those of the groups that it builds on. */
  lineage: string[];
  attributes: Attribute[];
  /** The ids of the groups that it builds on and that are nowhere to be found. */
  unresolved: string[];
}

/** The first syntax begins an id with its kind, as in `span.gen_ai.inference.client`; the second does not. */
export const bareId = (id: string): string => id.replace(/^(span|event)\./, "");

const withId = (groups: readonly RegistryGroup[], id: string) =>
  groups.find((group) => group.id === id) ??
  groups.find((group) => [group.id, group.name].map(bareId).includes(bareId(id)));

/** One attribute for each key. A later mention changes only what it says, and is cited if it sets the level. */
function merged(mentions: readonly Attribute[]): Attribute[] {
  const byKey = new Map<string, Attribute>();
  for (const mention of mentions) {
    const earlier = byKey.get(mention.key);
    const deciding = mention.level || !earlier?.level ? mention : earlier;
    byKey.set(mention.key, { ...deciding, type: mention.type ?? earlier?.type });
  }
  return [...byKey.values()];
}

/** The spans and events that a registry defines or imports. */
export function signalsOf(files: RegistryFiles): RegistrySignal[] {
  const own = files.own.flatMap(groupsIn);
  const inherited = files.inherited.flatMap(groupsIn);
  const written = [...own, ...inherited];
  const definitions = new Map(
    written
      .toReversed()
      .flatMap(({ attributes }) => attributes.filter(({ type }) => type))
      .map((one) => [one.key, one]),
  );

  const resolve = (group: RegistryGroup, below: readonly RegistryGroup[] = []): RegistrySignal => {
    if (below.includes(group)) throw group.node.error(`${group.id} extends itself; end the circle`);
    const others = written.filter((other) => other !== group);
    const unresolved: string[] = [];
    const parents = group.parents.flatMap(({ id, node }) => {
      const parent = withId(others, id) ?? withId(genaiGroups(node, files.release), id);
      if (!parent) unresolved.push(id);
      return parent ? resolve(parent, [...below, group]) : [];
    });
    return {
      ...group,
      lineage: [group.id, ...unresolved, ...parents.flatMap(({ lineage }) => lineage)],
      attributes: merged([...parents.flatMap(({ attributes }) => attributes), ...group.attributes]),
      unresolved: [...unresolved, ...parents.flatMap((parent) => parent.unresolved)],
    };
  };

  const withDefinition = (attribute: Attribute): Attribute => {
    const { type, level, absentIfNone } = definitions.get(attribute.key) ?? {};
    return {
      ...attribute,
      type: attribute.type ?? type,
      ...(!attribute.level && { level, absentIfNone }),
    };
  };

  const importedBy = (wildcard: SchemaNode, kind: RegistryGroup["kind"]) => {
    const fits = matcher(bareId(String(wildcard.value)));
    const isNamed = (group: RegistryGroup) => group.kind === kind && fits(bareId(group.name));
    const local = inherited.filter(isNamed);
    return local.length > 0 ? local : genaiGroups(wildcard, files.release).filter(isNamed);
  };

  const defined = own.filter(({ kind }) => kind !== "other").map((group) => resolve(group));
  // Where the registry refines a signal that it imports, its logs follow the refinement.
  const refined = new Set(defined.flatMap(({ lineage }) => lineage.map(bareId)));
  const imported = files.own
    .flatMap((file) => file.child("imports") ?? [])
    .flatMap((imports) =>
      (["span", "event"] as const).flatMap((kind) =>
        imports.list(`${kind}s`).flatMap((wildcard) => importedBy(wildcard, kind)),
      ),
    )
    .filter(({ id }) => !refined.has(bareId(id)))
    .map((group) => resolve(group));
  return [...defined, ...imported].map((signal) => ({
    ...signal,
    attributes: signal.attributes.map(withDefinition),
  }));
}
