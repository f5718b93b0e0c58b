import type { Model } from '../model.js';
import { propertiesOf } from '../schema.js';
import type { Method } from '../tables/methods.js';
import { exportedConstant, literal, objectOf, printModule, type Statement } from './source.js';

const constantRecord = (record: Readonly<Record<string, unknown>>): string =>
  `${objectOf(Object.entries(record).map(([key, value]) => [key, literal(value)]))} as const`;

export function errorCodesConstant(codes: Model['errorCodes']): Statement {
  return exportedConstant('errorCodes', 'The JSON-RPC error codes that the protocol defines.', constantRecord(codes));
}

const capabilityColumns = ({ capability = [], capabilityFlag }: Method): string =>
  literal({ capability, ...(capabilityFlag && { capabilityFlag }) });

export function emitConstants(model: Model): string {
  const { serverNotifications, inputRequests } = model.union;
  const toolResultExtras = Object.keys(propertiesOf(model.definitions.CallToolResult, model.definitions)).filter(
    (name) => !['resultType', 'content', 'structuredContent', 'isError'].includes(name),
  );
  return printModule([
    errorCodesConstant(model.errorCodes),
    exportedConstant(
      'httpStatusOfError',
      'The HTTP status of each error code that is not sent with 200.',
      objectOf(model.httpStatusOfError.map(([code, status]) => [`${code}`, `${status}`])),
      'Readonly<Record<number, number>>',
    ),
    exportedConstant('metaKeys', "The protocol's own `_meta` keys, by short name.", constantRecord(model.metaKeys)),
    exportedConstant(
      'requiredMetaKeys',
      'The `_meta` keys that a request has in the model. `modernGaps` gives those of each revision.',
      `${literal(model.requiredMetaKeys)} as const`,
    ),
    exportedConstant(
      'identityFields',
      'The members of `Implementation`, by which a server or a client says who it is.',
      `${literal(model.identityFields)} as const`,
    ),
    exportedConstant(
      'toolResultExtras',
      'The members of `CallToolResult` that a handler may give beside its content and structured value.',
      `${literal(toolResultExtras)} as const`,
    ),
    exportedConstant(
      'capabilityFlags',
      "The paths of a server's capabilities that are booleans, joined with dots.",
      literal(model.capabilityFlags),
      'readonly string[]',
    ),
    exportedConstant(
      'changeFlags',
      'The paths of the capability flags by which a server promises change notifications.',
      literal(serverNotifications.flatMap((row) => (row.filter && row.capabilityFlag ? [row.capability] : []))),
      'readonly (readonly string[])[]',
    ),
    exportedConstant(
      'askCapabilities',
      "The capability columns of each ask's row, for a client that has not loaded the rows.",
      `${objectOf(inputRequests.map((row) => [row.method, capabilityColumns(row)]))} as const`,
    ),
    exportedConstant('logLevels', 'From least to most severe.', `${literal(model.logLevels)} as const`),
  ]);
}
