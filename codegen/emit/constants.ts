import { alternativesOf, memberAt, membersOfType, type Placed, requiredOf, valuesOf } from '../bridge/shapes.js';
import type { Model } from '../model.js';
import type { Overlay } from '../overlay.js';
import { refTo } from '../schema.js';
import type { Method } from '../tables/methods.js';
import { exportedConstant, literal, objectOf, printModule, type Statement } from './source.js';

const constantRecord = (record: Readonly<Record<string, unknown>>): string =>
  `${objectOf(Object.entries(record).map(([key, value]) => [key, literal(value)]))} as const`;

export function errorCodesConstant(codes: Model['errorCodes']): Statement {
  return exportedConstant('errorCodes', 'The JSON-RPC error codes that the protocol defines.', constantRecord(codes));
}

const capabilityColumns = ({ capability = [], capabilityFlag }: Method): string =>
  literal({ capability, ...(capabilityFlag && { capabilityFlag }) });

export function emitConstants(model: Model, { passedToMounts }: Pick<Overlay, 'passedToMounts'>): string {
  const withheld = Object.keys(passedToMounts).filter((name) => !passedToMounts[name]);
  const { definitions } = model;
  const { clientRequests, serverNotifications, inputRequests } = model.union;
  const membersAt = (name: string): Map<string, Placed[]> => membersOfType(name, definitions);
  /** The members of these definitions, apart from those that the runtime itself sets or reads. */
  const namesIn = (names: readonly string[], known: readonly string[] = []): string[] =>
    [...new Set(names.flatMap((name) => [...membersAt(name).keys()]))].filter((member) => !known.includes(member));
  const othersIn = (...given: Parameters<typeof namesIn>): string => `${literal(namesIn(...given))} as const`;
  const { protocolVersion, clientCapabilities, clientInfo, logLevel, progressToken } = model.metaKeys;
  const ownMetaKeys = [protocolVersion, clientCapabilities, clientInfo, logLevel, progressToken].map(String);
  const lists = clientRequests.flatMap(({ paged, params }) => (paged ? params : []));
  const elicitation = inputRequests.find(({ method }) => method === 'elicitation/create');
  const modes = membersAt(elicitation?.params ?? '').get('mode') ?? [];
  const blocks = alternativesOf([{ schema: refTo('ContentBlock'), place: '' }], definitions).flatMap(({ schema }) => {
    const types = valuesOf(memberAt(schema, ['type'], definitions) ?? {}) ?? [];
    return types.map((type) => [type, requiredOf(schema, definitions).filter((name) => name !== 'type')]);
  });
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
      othersIn(['CallToolResult'], ['resultType', 'content', 'structuredContent', 'isError']),
    ),
    exportedConstant(
      'blockMembers',
      'By its `type`, the other members that a block of content requires.',
      constantRecord(Object.fromEntries(blocks)),
    ),
    exportedConstant(
      'askExtras',
      'The members of `InputRequiredResult` that a handler may give beside its questions and state.',
      othersIn(['InputRequiredResult'], ['resultType', '_meta', 'inputRequests', 'requestState']),
    ),
    exportedConstant(
      'argumentExtras',
      "The members of `PromptArgument` that an argument's schema may give beside its title and description.",
      othersIn(['PromptArgument'], ['name', 'title', 'description', 'required']),
    ),
    exportedConstant(
      'progressExtras',
      'The params of a progress notification that `reportProgress` does not take.',
      othersIn(['ProgressNotificationParams'], ['_meta', 'progressToken', 'progress', 'total', 'message']),
    ),
    exportedConstant(
      'metaExtras',
      "The protocol's keys of a request's `_meta` that only a program sets or reads.",
      othersIn(['RequestMetaObject'], ownMetaKeys),
    ),
    exportedConstant(
      'definitionFields',
      'The fields that a definition and its annotations pass on to lists, separated by spaces.',
      constantRecord({
        Tool: namesIn(['Tool'], ['name']).join(' '),
        Prompt: namesIn(['Prompt'], ['name', 'arguments']).join(' '),
        Resource: namesIn(['Resource', 'ResourceTemplate'], ['uri', 'uriTemplate']).join(' '),
        annotations: namesIn(['ToolAnnotations', 'Annotations']).join(' '),
      }),
    ),
    exportedConstant(
      'listParams',
      'The params of lists that mounts are given.',
      othersIn(lists, ['_meta', 'cursor', ...withheld]),
    ),
    exportedConstant(
      'methodsWithArguments',
      'The requests that have the param `arguments`.',
      literal(clientRequests.flatMap(({ method, params }) => (membersAt(params).has('arguments') ? method : []))),
      'readonly string[]',
    ),
    exportedConstant(
      'elicitationModes',
      'Each is also a member of the capability `elicitation`.',
      `${literal([...new Set(modes.flatMap(({ schema }) => valuesOf(schema) ?? []))])} as const`,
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
