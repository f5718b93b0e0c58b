import type { LoadedExtension } from '../load.js';
import type { Model } from '../model.js';
import { GenerateError, type Warn } from '../problems.js';
import { type Definitions, refTo, resolve, type Schema } from '../schema.js';
import { methodsOf } from '../tables/methods.js';
import { memberAt } from './shapes.js';

/* A revision may move an extension's features into the core. The extension's code then serves that revision too. */

/**
 * Throws if a revision has moved part of an extension into the core and the overlay does not say so. Otherwise its
 * methods and filters would be refused under the revisions whose core lacks them, and newer peers would declare its
 * capability in a place that the extension does not read.
 */
export function assertStillServed(extension: LoadedExtension, { union }: Model): void {
  const { name, overlay } = extension;
  const { definitions } = union;
  const has = (type: string, member: string): unknown => memberAt(refTo(type), [member], definitions);
  const listed = (names: readonly string[]): string => names.map((each) => JSON.stringify(each)).join(', ');
  const methods = methodsOf(union).filter((method) => Object.hasOwn(overlay.methods, method));
  const filters = Object.values(overlay.methods).flatMap(({ filter }) =>
    filter && has('SubscriptionFilter', filter) ? `SubscriptionFilter.${filter}` : [],
  );
  const hasMoved = has('ClientCapabilities', name) || has('ServerCapabilities', name);
  const advice = [
    methods.length > 0 && `Under \`methods\`, add \`leftToExtension: true\` to ${listed(methods)}.`,
    filters.length > 0 && `Add ${listed(filters)} to \`definitions.leftOut\`.`,
    hasMoved && `Under \`moved\`, add "*.extensions.${overlay.identifier}": "${name}".`,
  ].filter(Boolean);
  if (advice.length === 0) return;
  throw new GenerateError(
    `${union.revision} takes part of the extension ${name} into the core. With these lines in schema/overlay.ts, the extension goes on serving it. ${advice.join(' ')}`,
  );
}

/**
 * Compares an extension's types with those of each revision that has its methods. These types are not translated, so a
 * member that only one side has is an error if it is required, and otherwise a warning.
 */
export function assertSameMembers(extension: LoadedExtension, { modern }: Model, warn: Warn): void {
  const { name, overlay, definitions: ours } = extension;
  const borrowed = modern.find(({ revision }) => revision === overlay.core)?.definitions ?? {};
  for (const { revision, definitions: theirs } of modern) {
    const methods = Object.values(theirs).map(({ properties }) => properties?.method?.const);
    if (!Object.keys(overlay.methods).some((method) => methods.includes(method))) continue;
    const differences = Object.keys(ours)
      .filter((type) => type in theirs && !(type in borrowed))
      .flatMap((type) => {
        const [before, after] = [membersIn(refTo(type), ours), membersIn(refTo(type), theirs)];
        return [...new Map([...before, ...after])]
          .filter(([member]) => before.has(member) !== after.has(member) && !/^(_meta|resultType)$/.test(member))
          .map(([member, isRequired]) => ({ member, isRequired }));
      });
    if (differences.length === 0) continue;
    const members = [...new Set(differences.map(({ member }) => member))].join(', ');
    const message = `${revision} and the extension ${name} differ in ${members}. The extension's members are sent under every revision.`;
    if (differences.some(({ isRequired }) => isRequired)) {
      throw new GenerateError(`${message} No overlay line bridges that: it needs a change in src/extensions/${name}/.`);
    }
    warn(message);
  }
}

/** The members of a type or of a message's params, in all its alternatives, and whether each is always required. */
function membersIn(given: Schema, definitions: Definitions): Map<string, boolean> {
  const { properties = {}, required = [], allOf = [], anyOf = [] } = resolve(given, definitions);
  if (properties.method && properties.params) return membersIn(properties.params, definitions);
  const members = new Map(Object.keys(properties).map((name) => [name, required.includes(name)]));
  const options = anyOf.map((option) => membersIn(option, definitions));
  const optional = options.flatMap((option) =>
    [...option.keys()].map((name) => [name, options.every((each) => each.get(name))] as const),
  );
  for (const [name, isRequired] of [...allOf.flatMap((part) => [...membersIn(part, definitions)]), ...optional])
    members.set(name, isRequired || members.get(name) === true);
  return members;
}
