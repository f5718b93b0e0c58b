import type { Gaps, GapsByPart, MessageGaps, Passage, RevisionGaps } from '../src/protocol/gaps.js';
import { addedParams, indispensableIn } from './bridge/added-params.js';
import { type Crossing, defined, gapsBetween, withoutEmpty } from './bridge/difference.js';
import { assertNothingLost } from './bridge/losses.js';
import { movesOf } from './bridge/moves.js';
import { admits, jsonTypesOf } from './bridge/shapes.js';
import { StandIns } from './bridge/stand-ins.js';
import type { Model, RevisionModel } from './model.js';
import type { Overlay } from './overlay.js';
import { type Definitions, propertiesOf, refTo, resolve } from './schema.js';
import { type Method, methodsOf } from './tables/methods.js';

/** The gaps of every revision against the model, by revision. */
export interface AllGaps {
  readonly modern: Readonly<Record<string, MessageGaps>>;
  readonly legacy: Readonly<Record<string, RevisionGaps>>;
}

/**
 * Compares each revision with the model. Stops if the overlay lacks a value that bridging them takes.
 * @param extended The requests of the official extensions.
 */
export function findAllGaps(model: Model, overlay: Overlay, extended: readonly Method[] = []): AllGaps {
  const { modern, legacy, union } = model;
  assertNothingLost(model, overlay);
  const standIns = new StandIns(overlay);
  const ofModern = modern.map(
    (each) => [each.revision, findModernGaps(union, each, modern, standIns, extended)] as const,
  );
  standIns.assertComplete();
  // Handshake peers ignore params and capabilities that they do not know, so they are sent the same requests, client
  // notifications and capabilities as the first modern revision.
  const {
    requests = {},
    clientNotifications = {},
    serverCapabilities,
    clientCapabilities,
  } = ofModern.at(-1)?.[1] ?? {};
  const asInFirst = {
    requests,
    clientNotifications,
    ...defined(Object.entries({ serverCapabilities, clientCapabilities })),
  };
  const ofLegacy = legacy.map(
    (old) => [old.revision, { ...findGaps(union, old, standIns, modern.at(-1)), ...asInFirst }] as const,
  );
  const added = addedParams(model, overlay);
  const byRevision = <Each extends MessageGaps>(all: (readonly [string, Each])[]): Record<string, Each> =>
    Object.fromEntries(
      all.map(([revision, gaps]) => [
        revision,
        { ...gaps, ...dispensableIn(gaps, union, overlay), ...indispensableIn(gaps, added) },
      ]),
    );
  return { modern: byRevision(ofModern), legacy: byRevision(ofLegacy) };
}

/** An ask can do without the params that the overlay lists, and those that the overlay gives a value for. */
function dispensableIn(gaps: MessageGaps, model: RevisionModel, overlay: Overlay): Pick<MessageGaps, 'dispensable'> {
  const rows = model.inputRequests.flatMap(({ method }) => {
    const supplied = gaps.received?.params[method]?.supplies?.map(({ member }) => member) ?? [];
    const allowed = [...supplied, ...(overlay.methods[method]?.dispensable ?? [])];
    const names = gaps.params[method]?.lacks?.filter((name) => allowed.includes(name)) ?? [];
    return names.length > 0 ? [[method, names] as const] : [];
  });
  return rows.length > 0 ? { dispensable: Object.fromEntries(rows) } : {};
}

/** Compares the results, asks, answers and notifications of the model with those that a handshake revision takes. */
export function findGaps(
  model: RevisionModel,
  old: RevisionModel,
  standIns = new StandIns({ supplied: {}, substitutes: {} }),
  firstModern = model,
): RevisionGaps {
  const crossing: Crossing = {
    revision: old.revision,
    way: 'toHandshake',
    from: model.definitions,
    to: old.definitions,
    firstModern: firstModern.aligned ?? firstModern.definitions,
    standIns,
  };
  return {
    requests: {},
    clientNotifications: {},
    answers: byMethod(model.inputRequests, old.inputRequests, 'result', crossing),
    results: byMethod(model.clientRequests, old.clientRequests, 'result', crossing),
    params: byMethod(sentByServer(model), sentByServer(old), 'params', crossing),
    ...named({ implementation: 'Implementation' }, crossing),
    ...lackedMethods(model, old),
    requiredMetaKeys: [],
    errorCodes: old.errorCodes,
    batches: 'JSONRPCBatchRequest' in old.definitions,
    primesStreams: old.primesStreams,
  };
}

function findModernGaps(
  model: RevisionModel,
  own: RevisionModel,
  modern: Model['modern'],
  standIns: StandIns,
  extended: readonly Method[],
): MessageGaps {
  const { revision, aligned: definitions = own.definitions } = own;
  const earlier = modern.slice(modern.indexOf(own) + 1);
  const errorCodes = ownErrorCodes(own, modern);
  const metaObject = definitions.RequestMetaObject ?? {};
  const hasMoved = (key: string): boolean => movesOf(metaObject).some(({ from }) => from[0] === key);
  const down: Crossing = { revision, way: 'toModern', from: model.definitions, to: definitions, standIns };
  const up: Crossing = { revision, way: 'toModel', from: definitions, to: model.definitions, standIns };
  const received = passage(own, model, up, extended);
  const { progressToken = {} } = propertiesOf(definitions.RequestMetaObject, definitions);
  const tokenTypes = jsonTypesOf(progressToken, definitions) ?? ['integer'];
  const differs = Object.values(received).some((part) => Object.keys(part).length > 0);
  return {
    ...keepingLaterMembers(passage(model, own, down, extended), own, earlier),
    ...named(
      {
        implementation: 'Implementation',
        serverCapabilities: 'ServerCapabilities',
        clientCapabilities: 'ClientCapabilities',
      },
      down,
    ),
    ...lackedMethods(model, own),
    ...(differs && { received }),
    ...(!admits(tokenTypes, 'integer') && { textTokens: true }),
    ...(Object.keys(errorCodes).length > 0 && { errorCodes }),
    requiredMetaKeys: metaObject.required?.filter((key) => !hasMoved(key)) ?? [],
  };
}

/** The codes of a revision's errors, apart from those that every modern revision has. */
export function ownErrorCodes({ errorCodes }: RevisionModel, modern: Model['modern']): Record<string, number> {
  return Object.fromEntries(
    Object.entries(errorCodes).filter(([name]) => modern.some((each) => !each.errorCodes[name])),
  );
}

function passage(from: RevisionModel, to: RevisionModel, crossing: Crossing, extended: readonly Method[]): Passage {
  /**
   * The gaps by method, with those of `base` under `*` for the methods of extensions. If there is a `*`, every core
   * method gets a row, even an empty one, so that it does not fall back to `*`.
   */
  const withBase = (part: 'params' | 'result', base: string): Record<string, Gaps> => {
    const rows = byMethod(from.clientRequests, to.clientRequests, part, crossing);
    const gaps = gapsBetween(base, base, crossing);
    return gaps
      ? { ...Object.fromEntries(to.clientRequests.map(({ method }) => [method, {}])), ...rows, '*': gaps }
      : rows;
  };
  const results = withBase('result', 'Result');
  return {
    requests: withBase('params', 'RequestParams'),
    clientNotifications: byMethod(from.clientNotifications, to.clientNotifications, 'params', crossing),
    answers: byMethod(from.inputRequests, to.inputRequests, 'result', crossing),
    results: { ...pagesOfCoreItems(extended, results['*'], crossing), ...results },
    params: byMethod(sentByServer(from), sentByServer(to), 'params', crossing),
    ...named({ inputRequired: 'InputRequiredResult' }, crossing),
  };
}

/** The gaps of extensions' paged results whose items are a core type, such as a skill directory's resources. */
function pagesOfCoreItems(
  extended: readonly Method[],
  base: Gaps | undefined,
  crossing: Crossing,
): Record<string, Gaps> {
  return defined(
    extended.map(({ method, paged }) => {
      const items = paged && gapsBetween(paged.item, paged.item, crossing);
      return [method, items && { ...base, members: { ...base?.members, [paged.field]: items } }];
    }),
  );
}

/**
 * Modern results and `_meta` accept unknown members, so members that later revisions added are still sent. Only those
 * that an earlier revision had, and this one dropped, stay in `lacks`.
 */
function keepingLaterMembers(gaps: Passage, own: RevisionModel, earlier: readonly RevisionModel[]): Passage {
  const membersOf = (name: string, definitions: Definitions): string[] =>
    Object.keys(propertiesOf(refTo(name), definitions));
  const metaKeys = earlier.flatMap(({ definitions, aligned = definitions }) =>
    Object.keys(aligned).flatMap((name) => (name.endsWith('MetaObject') ? membersOf(name, aligned) : [])),
  );
  const resultOf = ({ clientRequests }: RevisionModel, method: string): string =>
    clientRequests.find((row) => row.method === method)?.result ?? '';
  const lackingOnly = (known: readonly string[], each: Gaps = {}): Gaps | undefined =>
    withoutEmpty({ ...each, lacks: each.lacks?.filter((name) => known.includes(name)) ?? [] });

  function opened(part: keyof GapsByPart): Record<string, Gaps> {
    const rows = Object.entries(gaps[part]).map(([method, each]) => {
      const members = defined(Object.entries({ ...each.members, _meta: lackingOnly(metaKeys, each.members?._meta) }));
      const isOpen =
        part === 'results' && resolve(refTo(resultOf(own, method)), own.definitions).additionalProperties !== false;
      const known = isOpen
        ? earlier.flatMap((old) => membersOf(resultOf(old, method), old.definitions))
        : (each.lacks ?? []);
      return [method, lackingOnly(known, { ...each, members })] as const;
    });
    const hasBase = rows.some(([method, each]) => method === '*' && each);
    return defined(rows.map(([method, each]) => [method, each ?? (hasBase ? {} : undefined)]));
  }
  const parts = ['requests', 'clientNotifications', 'answers', 'results', 'params'] as const;
  return { ...gaps, ...Object.fromEntries(parts.map((part) => [part, opened(part)])) };
}

/** The model's methods that a revision lacks. A two-way notification counts only if it lacks both directions. */
function lackedMethods(model: RevisionModel, revision: RevisionModel): Pick<MessageGaps, 'lacksMethods'> {
  const known = methodsOf(revision);
  const lacksMethods = [...new Set(methodsOf(model))].filter((method) => !known.includes(method));
  return lacksMethods.length > 0 ? { lacksMethods } : {};
}

const sentByServer = (revision: RevisionModel): Method[] => [
  ...revision.serverNotifications,
  ...revision.inputRequests,
];

function byMethod(
  from: readonly Method[],
  to: readonly Method[],
  part: 'params' | 'result',
  crossing: Crossing,
): Record<string, Gaps> {
  return defined(
    from.map((row) => [
      row.method,
      gapsBetween(row[part], to.find(({ method }) => method === row.method)?.[part], crossing),
    ]),
  );
}

/** The gaps of definitions that both sides know by one name, for those that have any. */
function named<Key extends string>(names: Record<Key, string>, crossing: Crossing): { [Each in Key]?: Gaps } {
  const found = Object.entries<string>(names).map(([key, name]) => [key, gapsBetween(name, name, crossing)] as const);
  return defined(found) as { [Each in Key]?: Gaps };
}
