import { type AllGaps, ownErrorCodes } from '../gaps.js';
import type { Model, RevisionModel } from '../model.js';
import type { Method } from '../tables/methods.js';
import { type EmittedChecks, inlinerBeside } from './checks/inline.js';
import { gapsSource } from './gaps.js';
import { exportedConstant, importPath, literal, objectOf, printModule, type Runtime } from './source.js';

const rowsFunction = `
function rows(cells, direction = "clientToServer") {
  return Object.fromEntries(
    Object.entries(cells).map(([method, [params, result, capability]]) => [
      method,
      { method, direction, params: shapeCheck(params), ...(result && { result: shapeCheck(result) }), capability },
    ]),
  );
}`;

/**
 * Emits `legacy-server.ts`, a compact copy of all that a server needs from the handshake revisions, since every server
 * bundle includes them all. Each revision's own folder has the readable version and the public validators.
 */
export function emitLegacyServer(
  { modern, legacy, union }: Model,
  checksIn: (revision: RevisionModel) => EmittedChecks,
  gaps: AllGaps['legacy'],
  runtime: Runtime,
): string {
  const { shapeOf, imports } = inlinerBeside(checksIn(union));
  const revisions = legacy.map((each) => {
    const { requests, notifications, asks } = servedBy(each, union);
    // A server takes the other columns from the model's row.
    const cellsOf = ({ params, result, capability }: Method): string => {
      const cells = [shapeOf(checksIn(each), params)];
      if (result || capability) cells.push(result ? shapeOf(checksIn(each), result) : 'undefined');
      if (capability) cells.push(literal(capability));
      return `[${cells.join(', ')}]`;
    };
    const rows = (methods: readonly Method[], direction?: Method['direction']): string => {
      const cells = objectOf(methods.map((row) => [row.method, cellsOf(row)]));
      return `/* @__PURE__ */ rows(${cells}${direction ? `, ${literal(direction)}` : ''})`;
    };
    const server = objectOf([
      ['revision', literal(each.revision)],
      ['requests', rows(requests)],
      ['notifications', rows(notifications)],
    ]);
    const members = {
      server,
      inputs: rows(asks, 'serverToClient'),
      gaps: gapsSource({ ...gaps[each.revision], errorCodes: ownErrorCodes(each, modern) }, 'RevisionGaps', literal),
    };
    return [each.revision, objectOf(Object.entries(members))] as const;
  });
  return printModule([
    '// @ts-nocheck',
    `import { shapeCheck } from ${importPath(runtime.issues, 0)};`,
    `import type { RequestRow, RevisionGaps, Rows, ServerTable } from ${importPath(runtime.table, 0)};`,
    'import type { LegacyRevision } from "./revisions.js";',
    ...imports,
    rowsFunction,
    exportedConstant(
      'legacyServers',
      'For each handshake revision: what a server receives, what it may ask, and the gaps.',
      objectOf(revisions),
      'Readonly<Record<LegacyRevision, { readonly server: ServerTable; readonly inputs: Rows<RequestRow>; readonly gaps: RevisionGaps }>>',
    ),
  ]);
}

/**
 * The rows of a handshake revision that a server can need: the model's methods, and that revision's own requests, such
 * as `ping`, unless they need a capability that the model does not have.
 */
function servedBy(each: RevisionModel, model: RevisionModel): Record<'requests' | 'notifications' | 'asks', Method[]> {
  const among = (known: readonly Method[]) => (row: Method) => known.some(({ method }) => method === row.method);
  const capabilities = model.definitions.ServerCapabilities?.properties ?? {};
  const canBeDeclared = ({ capability: [name] = [] }: Method): boolean => !name || Object.hasOwn(capabilities, name);
  return {
    requests: each.clientRequests.filter((row) => among(model.clientRequests)(row) || canBeDeclared(row)),
    notifications: each.clientNotifications.filter(among(model.clientNotifications)),
    asks: each.inputRequests.filter(among(model.inputRequests)),
  };
}
