import type { RevisionModel } from '../model.js';
import type { Docs, Overlay } from '../overlay.js';
import type { Warn } from '../problems.js';
import { type Definitions, mapValues, refName } from '../schema.js';
import type { Method } from '../tables/methods.js';
import { keySource } from '../user-schema/text.js';
import { checkName } from './checks/compile.js';
import { type CheckModules, emitChecks } from './checks/modules.js';
import type { CheckRules } from './checks/plan.js';
import { errorCodesConstant } from './constants.js';
import { withDocs } from './document.js';
import { exportedConstant, type Files, importPath, literal, objectOf, printModule, type Runtime } from './source.js';
import { emitTypes } from './types.js';

export interface EmitOptions {
  readonly docs: Docs;
  readonly rules: CheckRules & Pick<Overlay, 'checkedOften'>;
  readonly runtime: Runtime;
  readonly warn: Warn;
}

/**
 * The files of one revision's folder, and which of them holds each check.
 * @param lent The definitions that extensions use. Their checks stay out of `rest.ts`, so extensions need not load it.
 */
export async function emitRevision(
  model: RevisionModel,
  options: EmitOptions,
  lent: readonly string[],
): Promise<Omit<CheckModules, 'importsOf'>> {
  const { revision, definitions } = model;
  const { runtime } = options;
  const asksInResults = model.modern && 'InputRequiredResult' in definitions;
  const groups = {
    server: checksOf([...model.clientRequests, ...model.clientNotifications]),
    client: checksOf(model.serverNotifications),
    inputs: [...checksOf(model.inputRequests), ...(asksInResults ? ['InputRequiredResult'] : [])],
    lent,
  };
  const rules = rulesFor(model, options.rules);
  const checks = emitChecks(definitions, groups, {
    ...options,
    rules,
    asCode: model.modern ? rules.checkedOften : [],
    warn: (message) => options.warn(`${revision}: ${message}`),
  });
  const importTypes = (names: string): string => `import type { ${names} } from ${importPath(runtime.table, 1)};`;
  const serverTable = objectOf([
    ['revision', literal(revision)],
    ['requests', rowsOf(model.clientRequests)],
    ['notifications', rowsOf(model.clientNotifications)],
  ]);

  const files: Files = {
    ...checks.files,
    'types.ts': await emitTypes(withDocs(definitions, revision, options.docs)),
    'constants.ts': printModule([errorCodesConstant(model.errorCodes)]),
    'server.ts': printModule([
      importTypes('ServerTable'),
      ...checks.importsOf(groups.server),
      exportedConstant('serverTable', 'What a server receives.', `${serverTable} as const satisfies ServerTable`),
    ]),
    'notifications.ts': printModule([
      importTypes('NotificationRow, Rows'),
      ...checks.importsOf(groups.client),
      exportedConstant(
        'notifications',
        'The notifications that a server sends.',
        `${rowsOf(model.serverNotifications)} as const satisfies Rows<NotificationRow>`,
      ),
    ]),
    'client.ts': printModule([
      'import { notifications } from "./notifications.js";',
      'import { serverTable } from "./server.js";',
      exportedConstant(
        'clientTable',
        'The requests that a client sends, and the notifications that it receives.',
        `{ revision: ${literal(revision)}, requests: serverTable.requests, notifications }`,
        `{ readonly revision: ${literal(revision)}; readonly requests: typeof serverTable.requests; readonly notifications: typeof notifications }`,
      ),
    ]),
    'inputs.ts': printModule([
      importTypes('RequestRow, Rows'),
      ...checks.importsOf(groups.inputs),
      exportedConstant(
        'inputRows',
        'What a server may ask of a client.',
        `${rowsOf(model.inputRequests)} as const satisfies Rows<RequestRow>`,
      ),
      ...(asksInResults
        ? [exportedConstant('inputRequiredResult', 'Checks a result that asks.', checkName('InputRequiredResult'))]
        : []),
    ]),
    'validate.ts': emitValidate(definitions, checks, importPath(runtime.issues, 1)),
    'index.ts': printModule([
      ...['client', 'constants', 'inputs', 'server'].map((file) => `export * from "./${file}.js";`),
      'export type * from "./types.js";',
      'export * as validate from "./validate.js";',
    ]),
  };
  return { ...checks, files };
}

/** The overlay's rules use the model's names. This extends them to the names that a revision has for the same types. */
function rulesFor(
  { definitions, aligned = {} }: RevisionModel,
  { checkedAs, checkedWhenRead, checkedOften }: EmitOptions['rules'],
): EmitOptions['rules'] {
  const olderNames = Object.keys(definitions).flatMap((name) => {
    const older = refName(aligned[name]);
    return older === undefined || older in definitions ? [] : [[name, older] as const];
  });
  const alsoAs = olderNames.flatMap(([name, older]) => (checkedAs[older] ? [[name, checkedAs[older]]] : []));
  const withNewerNames = (names: readonly string[]): string[] => [
    ...names,
    ...olderNames.flatMap(([name, older]) => (names.includes(older) ? name : [])),
  ];
  return {
    checkedAs: { ...checkedAs, ...Object.fromEntries(alsoAs) },
    checkedWhenRead: withNewerNames(checkedWhenRead),
    checkedOften: withNewerNames(checkedOften),
  };
}

/** @param issues The source of the specifier that exports `validator`. */
export function emitValidate(definitions: Definitions, checks: CheckModules, issues: string): string {
  // If a definition is called `Validator`, the import gets a lower-case alias, which no definition can clash with.
  const [type, imported] = definitions.Validator
    ? ['validatorOf', 'Validator as validatorOf']
    : ['Validator', 'Validator'];
  return printModule([
    `import { type ${imported}, validator } from ${issues};`,
    ...checks.importsOf(Object.keys(definitions)),
    'import type * as t from "./types.js";\n',
    ...Object.keys(definitions).map(
      (name) => `export const ${name}: ${type}<t.${name}> = /* @__PURE__ */ validator(${checkName(name)});`,
    ),
  ]);
}

export function checksOf(methods: readonly Method[]): string[] {
  return methods.flatMap(({ params, result, paged }) => [params, result ?? [], paged?.item ?? []].flat());
}

export function rowsOf(methods: readonly Method[]): string {
  return objectOf(methods.map((method) => [method.method, rowOf(method)]));
}

function rowOf({ method, direction, params, result, paged, ...columns }: Method): string {
  const key = paged?.key === undefined ? '' : `, key: ${literal(paged.key)}`;
  return objectOf([
    ['method', literal(method)],
    ['direction', literal(direction)],
    ['params', checkName(params)],
    ['result', result && checkName(result)],
    ['paged', paged && `{ field: ${literal(paged.field)}, item: ${checkName(paged.item)}${key} }`],
    ...Object.entries(columns).map(([column, value]) => [column, value && literal(value)] as const),
  ]);
}

/** The type that `as const` gives to `rowsOf(methods)`. */
export function rowsTypeOf(methods: readonly Method[]): string {
  const rowType = ({ method, direction, params, result, paged, ...columns }: Method): string =>
    readonlyType({
      method: literal(method),
      direction: literal(direction),
      params: checkType(params),
      result: result && checkType(result),
      paged:
        paged &&
        readonlyType({
          field: literal(paged.field),
          item: checkType(paged.item),
          key: paged.key === undefined ? undefined : literal(paged.key),
        }),
      ...mapValues(columns, (value) => value && `${Array.isArray(value) ? 'readonly ' : ''}${literal(value)}`),
    });
  return readonlyType(Object.fromEntries(methods.map((method) => [method.method, rowType(method)])));
}

const checkType = (definition: string): string => `typeof ${checkName(definition)}`;

function readonlyType(members: Readonly<Record<string, string | undefined>>): string {
  const lines = Object.entries(members).flatMap(([key, type]) =>
    type ? `readonly ${keySource(key)}: ${type};\n` : [],
  );
  return `{\n${lines.join('')}}`;
}
