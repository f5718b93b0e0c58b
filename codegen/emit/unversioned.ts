import type { Model, RevisionModel } from '../model.js';
import type { Method } from '../tables/methods.js';
import { exportedConstant, type Files, importPath, literal, objectOf, printModule, type Runtime } from './source.js';

/** The folder for a revision's files: its date, or `model` for a union that is not identical to any revision. */
export const folderOf = (each: RevisionModel, { modern, legacy }: Model): string =>
  modern.includes(each) || legacy.includes(each) ? each.revision : 'model';

/** The files that gather the revisions. Modern ones are imported statically, the others only on demand. */
export function emitUnversioned(model: Model, runtime: Runtime): Files {
  const { modern, legacy, union } = model;
  const header = (types: string, revisionType: string): string[] => [
    `import type { ${types} } from ${importPath(runtime.table, 0)};`,
    `import type { ${revisionType} } from "./revisions.js";`,
  ];
  const others = modern.filter((each) => each !== union);
  const importEach = (file: string, what: (alias: string) => string): string[] =>
    others.map((each) => `import ${what(aliasOf(each))} from "./${each.revision}/${file}.js";`);
  const byRevision = (revisions: readonly RevisionModel[], source: (each: RevisionModel) => string): string =>
    objectOf(revisions.map((each) => [each.revision, source(each)]));
  const tuple = (revisions: readonly RevisionModel[]): string =>
    `${literal(revisions.map(({ revision }) => revision))} as const`;

  const home = `./${folderOf(union, model)}`;
  const fromModel = (file: string, what: string): string => `import { ${what} } from "${home}/${file}.js";`;
  const inputsOf = (each: RevisionModel): string =>
    each === union
      ? 'inputModel'
      : `{ rows: ${aliasOf(each)}Rows, inputRequiredResult: ${aliasOf(each)}Result as Check<unknown> as Check<InputRequiredResult> }`;
  const inputTable = (rows: string): string =>
    `{ readonly rows: ${rows}; readonly inputRequiredResult: Check<InputRequiredResult> }`;

  return {
    'types.ts': `export type * from "${home}/types.js";\n`,
    'validate.ts': `export * from "${home}/validate.js";\n`,
    'notifications.ts': printModule([
      `import type { NotificationRow, Rows } from ${importPath(runtime.table, 0)};`,
      ...importEach('notifications', (alias) => `{ notifications as ${alias} }`),
      `export { notifications as notificationModel } from "${home}/notifications.js";`,
      exportedConstant(
        'notificationTables',
        'What a server sends, under each modern revision that is not the model.',
        byRevision(others, aliasOf),
        'Rows<Rows<NotificationRow>>',
      ),
    ]),
    'revisions.ts': printModule([
      exportedConstant('modernRevisions', 'The revisions with no handshake, newest first.', tuple(modern)),
      exportedConstant('legacyRevisions', 'The revisions that begin with `initialize`, newest first.', tuple(legacy)),
      exportedConstant('allRevisions', 'Every revision, newest first.', tuple([...modern, ...legacy])),
      '\nexport type ModernRevision = (typeof modernRevisions)[number];',
      'export type LegacyRevision = (typeof legacyRevisions)[number];',
      'export type Revision = ModernRevision | LegacyRevision;',
    ]),
    'server.ts': printModule([
      ...header('ServerTable', 'ModernRevision'),
      ...importEach('server', (alias) => `{ serverTable as ${alias} }`),
      fromModel('server', 'serverTable'),
      exportedConstant(
        'serverModel',
        'What a server receives under any modern revision.',
        'serverTable',
        'typeof serverTable',
      ),
      exportedConstant(
        'serverTables',
        'What a server receives.',
        byRevision(modern, (each) => (each === union ? 'serverTable' : aliasOf(each))),
        'Readonly<Record<ModernRevision, ServerTable>>',
      ),
      rowTypes('ServerRequests', 'each request that a server receives', union.clientRequests, 'serverTable.requests'),
      rowTypes(
        'ServerNotifications',
        'each notification that a server receives',
        union.clientNotifications,
        'serverTable.notifications',
      ),
    ]),
    'client.ts': printModule([
      ...header('ClientTable', 'ModernRevision'),
      ...importEach('client', (alias) => `{ clientTable as ${alias} }`),
      fromModel('client', 'clientTable'),
      exportedConstant(
        'clientModel',
        'What a client sends and receives under any modern revision.',
        'clientTable',
        'typeof clientTable',
      ),
      exportedConstant(
        'clientTables',
        'The requests that a client sends, and the notifications that it receives.',
        byRevision(modern, (each) => (each === union ? 'clientTable' : aliasOf(each))),
        'Readonly<Record<ModernRevision, ClientTable>>',
      ),
      rowTypes('ClientRequests', 'each request that a client sends', union.clientRequests, 'clientTable.requests'),
      rowTypes(
        'ClientNotifications',
        'each notification that a client receives',
        union.serverNotifications,
        'clientTable.notifications',
      ),
    ]),
    'inputs.ts': printModule([
      ...header('Check, RequestRow, Rows', 'ModernRevision'),
      'import type { InputRequiredResult } from "./types.js";',
      ...importEach('inputs', (alias) => `{ inputRequiredResult as ${alias}Result, inputRows as ${alias}Rows }`),
      fromModel('inputs', 'inputRequiredResult, inputRows'),
      exportedConstant(
        'inputModel',
        'What a server may ask under any modern revision.',
        '{ rows: inputRows, inputRequiredResult }',
        inputTable('typeof inputRows'),
      ),
      exportedConstant(
        'inputTables',
        'What a server may ask of a client, and the check of a result that asks.',
        byRevision(modern, inputsOf),
        `Readonly<Record<ModernRevision, ${inputTable('Rows<RequestRow>')}>>`,
      ),
      rowTypes('Asks', 'each thing that a server may ask of a client', union.inputRequests, 'inputRows'),
    ]),
    'legacy.ts': printModule([
      ...header('ClientTable, RequestRow, RevisionGaps, Rows, ServerTable', 'LegacyRevision'),
      '\nexport interface LegacyLoaders {\nserver(): Promise<ServerTable>;\nclient(): Promise<ClientTable>;\ninputs(): Promise<Rows<RequestRow>>;\ngaps(): Promise<RevisionGaps>;\n}',
      exportedConstant(
        'legacyTables',
        'Loads the tables of a handshake revision on first use.',
        byRevision(legacy, loadersOf),
        'Readonly<Record<LegacyRevision, LegacyLoaders>>',
      ),
    ]),
  };
}

const aliasOf = ({ revision }: RevisionModel): string => `v${revision.replaceAll('-', '')}`;

function loadersOf({ revision }: RevisionModel): string {
  const exported = { server: 'serverTable', client: 'clientTable', inputs: 'inputRows', gaps: 'gaps' };
  return objectOf(
    Object.entries(exported).map(([file, name]) => [
      file,
      `async () => (await import("./${revision}/${file}.js")).${name}`,
    ]),
  );
}

/** An interface from each method's name to its row in the model, which the source `rows` holds. */
function rowTypes(name: string, what: string, methods: readonly Method[], rows: string): string {
  const members = methods.map(({ method }) => `${literal(method)}: (typeof ${rows})[${literal(method)}];\n`);
  return `\n/** The row of ${what}, by method. */\nexport interface ${name} {\n${members.join('')}}`;
}
