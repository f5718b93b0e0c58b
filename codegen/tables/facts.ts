import type { Overlay } from '../overlay.js';
import { GenerateError } from '../problems.js';
import { type Definitions, isIdentifier, propertiesOf, type Schema } from '../schema.js';

/** A fact that the schema declares, and where a request carries it. */
export interface SchemaFact {
  readonly name: string;
  readonly source: 'meta' | 'params';
  readonly key: string;
  readonly schema: Schema;
}

/** The definitions that `Facts` and the unversioned files are written in terms of. */
export const cornerstones = ['RequestId', 'RequestMetaObject', 'InputResponseRequestParams', 'InputResponses'];

/** The facts of every request, whatever the schema and the overlay say. */
const envelopeFacts = ['requestId', 'operation', 'meta'] as const;

/** The type that a `moved` line names for each source of facts. */
const movedTypes = { meta: 'RequestMetaObject', params: '*' };

/** A key's short name: `io.modelcontextprotocol/related-task` gives `relatedTask`. A vendor's key has none. */
export function shortName(key: string, { prefix, renamed }: Overlay['facts']): string | undefined {
  if (Object.hasOwn(renamed, key)) return renamed[key];
  const name = key.startsWith(prefix) ? key.slice(prefix.length) : key;
  return name.includes('/') ? undefined : name.replace(/[-.]+(.)/g, (_, letter: string) => letter.toUpperCase());
}

/** The facts that request `_meta` keys and retry params give. Stops at one that would shadow another name. */
export function findFacts(definitions: Definitions, overlay: Overlay['facts']): SchemaFact[] {
  const metaKeys = Object.entries(propertiesOf(definitions.RequestMetaObject, definitions));
  const retryParams = Object.entries(propertiesOf(definitions.InputResponseRequestParams, definitions)).filter(
    ([key]) => key !== '_meta' && !Object.hasOwn(overlay.given, key),
  );
  const taken = new Set([...envelopeFacts, ...Object.keys(overlay.given), ...overlay.reserved]);

  function factsOf(source: SchemaFact['source'], members: [string, Schema][]): SchemaFact[] {
    return members.flatMap(([key, schema]) => {
      const name = shortName(key, overlay);
      if (name === undefined) return [];
      const rival = members.find(([other]) => shortName(other, overlay) === name)?.[0];
      if (rival !== key) {
        // The newest revision's keys come first, so `rival` is the new key.
        const line = `${JSON.stringify(`${movedTypes[source]}.${key}`)}: ${JSON.stringify(rival)}`;
        throw new GenerateError(
          `The keys ${JSON.stringify(key)} and ${JSON.stringify(rival)} would both become the fact ${JSON.stringify(name)}. In schema/overlay.ts, add ${line} under \`moved\` if it has moved, or else give the new key another name under \`facts.renamed\`.`,
        );
      }
      if (taken.has(name) || !isIdentifier(name)) {
        const problem = taken.has(name) ? 'which Context already uses' : 'which is not an identifier';
        throw new GenerateError(
          `The key ${JSON.stringify(key)} would become the fact ${JSON.stringify(name)}, ${problem}. Give it another name under \`facts.renamed\` in schema/overlay.ts.`,
        );
      }
      taken.add(name);
      return { name, source, key, schema };
    });
  }

  return [...factsOf('meta', metaKeys), ...factsOf('params', retryParams)];
}
