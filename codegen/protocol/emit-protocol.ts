import { docs } from '../../schema/docs.js';
import { errata } from '../../schema/errata.js';
import { overlay } from '../../schema/overlay.js';
import { emitCheckHelpers } from '../emit/checks/modules.js';
import { emitExtension } from '../emit/extension.js';
import { emitFacts } from '../emit/facts.js';
import type { Files, Runtime } from '../emit/source.js';
import type { Overlay } from '../overlay.js';
import { applyErrata, withNamedItems, withNamedParams } from '../prepare/correct.js';
import { simplified } from '../prepare/simplify.js';
import { GenerateError, type Warn } from '../problems.js';
import { type Definitions, mapValues, refName, type Schema } from '../schema.js';
import { buildExtension, isRevision } from '../tables/extension.js';
import { cornerstones, findFacts } from '../tables/facts.js';
import type { Method } from '../tables/methods.js';
import { assertApplied } from './user-overlay.js';

const entry = 'tenon-mcp/protocol';
const runtime: Runtime = { table: entry, issues: entry, keywords: entry };
/** A draft is later than any revision, so it inherits each erratum that has no end. */
const draftDate = '9999-12-31';

/** The files that only some schemas produce. One left by an earlier run is removed if this run does not write it. */
export const optionalFiles = ['methods', 'facts', 'checks/server', 'checks/client', 'checks/inputs', 'checks/rest'].map(
  (name) => `${name}.ts`,
);

/** The files for a user's own schema, with its descriptions. They import nothing but `tenon-mcp/protocol`. */
export async function emitProtocol(
  source: string,
  given: Definitions,
  { identifier, methods }: { identifier: string | undefined; methods: Overlay['methods'] },
  warn: Warn,
): Promise<{ files: Files; methods: string[] }> {
  if (Object.keys(given).length === 0) throw new GenerateError(`${source} defines nothing.`);
  const hasFacts = cornerstones.every((name) => name in given);
  const whole = isRevision(given);
  const corrected =
    whole && hasFacts ? applyErrata(given, draftDate, errata, (fault) => warn(`${source}: ${fault}`)) : given;
  const known = whole ? overlay.methods : {};
  const named = withNamedParams(withNamedItems(whole ? corrected : simplified(corrected), methods));
  const model = buildExtension(source, named, {
    identifier,
    methods: { ...known, ...mapValues(methods, (columns, method) => ({ ...known[method], ...columns })) },
    // These warnings ask for changes to Tenon's own overlay, which the user cannot edit.
    warn: () => undefined,
  });
  const rows = [
    ...model.clientRequests,
    ...model.serverNotifications,
    ...model.clientNotifications,
    ...model.inputRequests,
  ];
  assertApplied(methods, rows);
  const definitions = withProtocolMembers(model.definitions, rows);

  const rules = whole ? overlay : { checkedAs: {}, checkedWhenRead: [] };
  // `shapeCheck` is no public export, so a user's module cannot call it.
  const options = { rules, runtime, warn, depth: 0, asCode: 'all', annotatesTables: true } as const;
  const files = await emitExtension({ ...model, definitions }, definitions, options);
  files['check-helpers.ts'] = emitCheckHelpers(runtime, { isForUser: true });
  if (hasFacts) {
    const facts = { ...overlay.facts, empty: {} };
    files['facts.ts'] = emitFacts({ facts: findFacts(definitions, facts) }, facts, docs);
  }
  files['index.ts'] = [
    ...['facts', 'methods'].filter((name) => files[`${name}.ts`]).map((name) => `export * from "./${name}.js";`),
    'export type * from "./types.js";',
    'export * as validate from "./validate.js";',
  ].join('\n');
  return { files, methods: [...new Set(rows.map(({ method }) => method))] };
}

/** The protocol adds `_meta` to any params and result, and `resultType` to a result, so closed ones must admit them. */
function withProtocolMembers(definitions: Definitions, rows: readonly Method[]): Definitions {
  const opened = { ...definitions };
  function admit(schema: Schema, members: Definitions): Schema {
    const name = refName(schema);
    if (name !== undefined) opened[name] = admit(opened[name] ?? {}, members);
    const parts = Object.entries(schema).filter(([keyword]) => /^(all|any|one)Of$/.test(keyword));
    const inside = mapValues(Object.fromEntries(parts), (each) =>
      (each as Schema[]).map((part) => admit(part, members)),
    );
    const rest = schema.additionalProperties;
    const isOpen = rest === undefined || rest === true || (rest !== false && Object.keys(rest).length === 0);
    return { ...schema, ...inside, ...(!isOpen && { properties: { ...members, ...schema.properties } }) };
  }
  const _meta = { type: 'object' };
  for (const { params, result } of rows) {
    opened[params] = admit(opened[params] ?? {}, { _meta });
    if (result) opened[result] = admit(opened[result] ?? {}, { _meta, resultType: { type: 'string' } });
  }
  return opened;
}
