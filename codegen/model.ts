import { isDeepStrictEqual } from 'node:util';
import { type Aligned, unite } from './bridge/union.js';
import type { LoadedSchema } from './load.js';
import { covers, type Overlay } from './overlay.js';
import { GenerateError, type Warn } from './problems.js';
import { type Definitions, propertiesOf, resolve, type Schema } from './schema.js';
import { findFacts, type SchemaFact, shortName } from './tables/facts.js';
import { findMethods, type Methods } from './tables/methods.js';

export interface RevisionModel extends Methods {
  readonly revision: string;
  readonly modern: boolean;
  readonly primesStreams: boolean;
  readonly definitions: Definitions;
  /** `definitions`, with renamed types under the model's names and moved members in the model's places. */
  readonly aligned?: Definitions;
  readonly errorCodes: Readonly<Record<string, number>>;
}

/** Everything that the emitters read. Lists of revisions are newest first; the rest is the union of the modern ones. */
export interface Model {
  readonly modern: readonly [RevisionModel, ...RevisionModel[]];
  readonly legacy: readonly RevisionModel[];
  /** The model itself. It is one of `modern` if that revision contains all the others, and otherwise a merge. */
  readonly union: RevisionModel;
  readonly definitions: Definitions;
  readonly facts: readonly SchemaFact[];
  readonly errorCodes: Readonly<Record<string, number>>;
  readonly httpStatusOfError: readonly (readonly [code: number, status: number])[];
  readonly metaKeys: Readonly<Record<string, string>>;
  readonly requiredMetaKeys: readonly string[];
  readonly identityFields: readonly string[];
  readonly capabilityFlags: readonly string[];
  readonly logLevels: readonly string[];
}

/** Builds the model from corrected schemas, given newest first. */
export function buildModel(schemas: readonly LoadedSchema[], overlay: Overlay, warn: Warn): Model {
  const { definitions, revisions: compared } = unite(
    schemas.filter(({ revision }) => revision >= overlay.firstModernRevision),
    overlay,
  );
  const revisions = schemas.map((schema) => buildRevision(schema, compared.get(schema.revision), overlay, warn));
  const [newest, ...earlier] = revisions.filter(({ modern }) => modern);
  if (!newest) throw new GenerateError(`There must be a revision dated ${overlay.firstModernRevision} or later.`);

  const errorCodes = uniteErrorCodes([newest, ...earlier]);
  // The union's warnings are dropped, as each has already been given for one of the revisions.
  const union = [newest, ...earlier].find((each) => isDeepStrictEqual(each.definitions, definitions)) ?? {
    ...buildRevision({ revision: newest.revision, definitions }, undefined, overlay, () => undefined),
    errorCodes,
  };
  warnOfUnusedFilters(union, warn);
  assertNoOptionClashes(definitions, overlay);
  return {
    union,
    modern: [newest, ...earlier],
    legacy: revisions.filter(({ modern }) => !modern),
    definitions,
    facts: findFacts(definitions, overlay.facts),
    errorCodes,
    httpStatusOfError: Object.entries(overlay.httpStatusOfError).flatMap(([name, status]) => {
      const code = errorCodes[name];
      if (code === undefined)
        warn(`schema/overlay.ts gives a status to ${name}, an error that no modern revision has.`);
      return code === undefined ? [] : [[code, status] as const];
    }),
    metaKeys: findMetaKeys(definitions, overlay),
    requiredMetaKeys: definitions.RequestMetaObject?.required ?? [],
    identityFields: findIdentityFields(definitions, overlay),
    // The model gives no type to a member that is added to an open object, so each revision is read too.
    capabilityFlags: [
      ...new Set(
        [union, newest, ...earlier].flatMap((each) => findFlags(each.definitions.ServerCapabilities, each.definitions)),
      ),
    ],
    logLevels: rankLogLevels(definitions, overlay),
  };
}

function buildRevision(
  { revision, definitions }: LoadedSchema,
  compared: Aligned | undefined,
  overlay: Overlay,
  warn: Warn,
): RevisionModel {
  const modern = revision >= overlay.firstModernRevision;
  const codes = new Map([
    ...findErrorCodes(definitions),
    ...overlay.errorCodes.filter((error) => covers(error, revision)).map(({ name, code }) => [name, code] as const),
  ]);
  return {
    revision,
    modern,
    primesStreams: !modern && revision >= overlay.firstPrimingRevision,
    definitions,
    ...(compared && { aligned: compared.aligned }),
    errorCodes: Object.fromEntries([...codes].sort(([, a], [, b]) => a - b)),
    ...findMethods({
      revision,
      modern,
      definitions: { ...compared?.aligned, ...(compared?.settled ?? definitions) },
      overlay,
      warn,
    }),
  };
}

/** Merges the error codes. Throws if a revision renumbers an error, as the runtime sends one code to all of them. */
function uniteErrorCodes(modern: readonly RevisionModel[]): Record<string, number> {
  const united: Record<string, number> = {};
  for (const { revision, errorCodes } of modern.toReversed()) {
    for (const [name, code] of Object.entries(errorCodes)) {
      united[name] ??= code;
      if (united[name] === code) continue;
      const line = `{ name: ${JSON.stringify(name)}, code: ${united[name]}, since: ${JSON.stringify(revision)} }`;
      throw new GenerateError(
        `${revision} changes the code of ${name} to ${code}, and the modern revisions must share one. Under \`errorCodes\` in schema/overlay.ts, add ${line} to keep the earlier code for them all.`,
      );
    }
  }
  return united;
}

function findIdentityFields(definitions: Definitions, { identity }: Overlay): string[] {
  const fields = Object.keys(propertiesOf(definitions.Implementation, definitions));
  const clash = fields.find((field) => identity.reserved.includes(field));
  if (clash === undefined) return fields;
  throw new GenerateError(
    `Implementation.${clash} has the name of a server's own option, which would then be sent to every client. Add ${JSON.stringify(clash)} to \`identity.leftOut\` in schema/overlay.ts.`,
  );
}

function assertNoOptionClashes(definitions: Definitions, overlay: Overlay): void {
  const clashes = Object.entries(overlay.definitions.reserved).flatMap(([type, options]) => {
    const members = propertiesOf(definitions[type], definitions);
    return options.filter((name) => name in members).map((name) => JSON.stringify(`${type}.${name}`));
  });
  if (clashes.length === 0) return;
  throw new GenerateError(
    `A new field has the name of a definition's own option, which is not sent to clients. Add ${clashes.join(', ')} to \`definitions.leftOut\` in schema/overlay.ts.`,
  );
}

function warnOfUnusedFilters({ definitions, serverNotifications }: RevisionModel, warn: Warn): void {
  for (const field of Object.keys(propertiesOf(definitions.SubscriptionFilter, definitions))) {
    if (serverNotifications.some(({ filter }) => filter === field)) continue;
    warn(
      `SubscriptionFilter.${field} opts in to nothing. Make it a notification's \`filter\` under \`methods\` in schema/overlay.ts. If it renames a field, leave \`filter\` as it is, and add a line under \`moved\`.`,
    );
  }
}

/** The dotted paths of the booleans among capabilities, and among the members of each. */
function findFlags(capabilities: Schema | undefined, definitions: Definitions, depth = 3): string[] {
  return Object.entries(depth > 0 ? propertiesOf(capabilities, definitions) : {}).flatMap(([name, member]) =>
    resolve(member, definitions).type === 'boolean'
      ? name
      : findFlags(member, definitions, depth - 1).map((path) => `${name}.${path}`),
  );
}

/** An error's definition describes either the `error` member or the whole response. */
function findErrorCodes(definitions: Definitions): (readonly [string, number])[] {
  return Object.entries(definitions).flatMap(([name, definition]) => {
    const members = propertiesOf(definition, definitions);
    const code = (members.code ?? propertiesOf(members.error, definitions).code)?.const;
    // JSON-RPC's own names for these two keep the suffix.
    const short = name === 'ParseError' || name === 'InternalError' ? name : name.replace(/Error$/, '');
    return typeof code === 'number' ? [[short, code] as const] : [];
  });
}

function findMetaKeys(definitions: Definitions, overlay: Overlay): Record<string, string> {
  const keys = Object.keys(definitions)
    .filter((name) => name.endsWith('MetaObject'))
    .flatMap((name) => Object.keys(propertiesOf(definitions[name], definitions)));
  const named = new Map<string, string>();
  for (const key of keys.sort()) {
    const name = shortName(key, overlay.facts);
    if (name === undefined) continue;
    if ((named.get(name) ?? key) !== key) {
      throw new GenerateError(
        `Two \`_meta\` keys have the short name ${JSON.stringify(name)}. Give one another under \`facts.renamed\` in schema/overlay.ts.`,
      );
    }
    named.set(name, key);
  }
  return Object.fromEntries(named);
}

function rankLogLevels(definitions: Definitions, { logLevels }: Overlay): readonly string[] {
  const levels = definitions.LoggingLevel?.enum ?? logLevels;
  if (levels.toSorted().join() === logLevels.toSorted().join()) return logLevels;
  throw new GenerateError(
    `The schema's log levels are ${JSON.stringify(levels)}. List exactly those, by severity, as \`logLevels\` in schema/overlay.ts.`,
  );
}
