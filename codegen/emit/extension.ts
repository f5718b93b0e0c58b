import type { Definitions } from '../schema.js';
import { borrowedBy, type ExtensionModel } from '../tables/extension.js';
import { type CheckOptions, emitChecks } from './checks/modules.js';
import { checksOf, emitValidate, rowsOf, rowsTypeOf } from './revision.js';
import { exportedConstant, type Files, importPath, printModule, type Statement } from './source.js';
import { emitTypes } from './types.js';

interface ExtensionOptions extends CheckOptions {
  /** Writes out the type of each table, as a project with `isolatedDeclarations` needs. */
  readonly annotatesTables?: boolean;
}

/**
 * `types.ts`, `validate.ts`, `checks/` and, if there are methods, `methods.ts`.
 * @param described The model's definitions, with the descriptions that the types get.
 */
export async function emitExtension(
  model: ExtensionModel,
  described: Definitions,
  options: ExtensionOptions,
): Promise<Files> {
  const { definitions, clientRequests, clientNotifications, inputRequests, serverNotifications } = model;
  const { runtime, depth = 1 } = options;
  const groups = {
    server: checksOf([...clientRequests, ...clientNotifications]),
    client: checksOf(serverNotifications),
    inputs: checksOf(inputRequests),
  };
  const checks = emitChecks(definitions, groups, options);
  const borrowed = borrowedBy(definitions);
  const coreTypes = borrowed.length > 0 ? `import type { ${borrowed.sort().join(', ')} } from "../types.js";\n\n` : '';

  const tables = [
    ['requests', 'The requests that a client sends.', clientRequests, 'RequestRow'],
    ['notifications', 'The notifications that a server sends.', serverNotifications, 'NotificationRow'],
    ['clientNotifications', 'The notifications that a client sends.', clientNotifications, 'NotificationRow'],
    ['inputRequests', 'What a server may ask of a client.', inputRequests, 'RequestRow'],
  ] as const;
  const used = tables.filter(([, , rows]) => rows.length > 0);
  const rowTypes = [...new Set(used.map(([, , , type]) => type))].sort();
  const methods: Statement[] = [
    `import type { ${rowTypes.join(', ')} } from ${importPath(runtime.table, depth)};`,
    ...checks.importsOf(Object.values(groups).flat()),
    ...used.map(([name, doc, rows, type]) =>
      exportedConstant(
        name,
        doc,
        `${rowsOf(rows)} as const satisfies { [method: string]: ${type} }`,
        options.annotatesTables ? rowsTypeOf(rows) : undefined,
      ),
    ),
  ];

  return {
    ...checks.files,
    'types.ts': coreTypes + (await emitTypes(described)),
    'validate.ts': emitValidate(definitions, checks, importPath(runtime.issues, depth)),
    ...(used.length > 0 && { 'methods.ts': printModule(methods) }),
  };
}
