import { metaKeys } from '../../../generated/constants.js';
import type { LoggingLevel } from '../../../generated/types.js';
import { type McpError, serverFault } from '../../protocol/errors.js';
import { isRecord, type JsonRecord } from '../../protocol/json.js';
import { withEmpties } from '../../protocol/revisions/empties.js';
import { translate } from '../../protocol/revisions/translate.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import { governorOf } from '../../server/changes/governor.js';
import { assertWatchable, grantOf, isWithheld, offersOf } from '../../server/changes/grant.js';
import { withChanges } from '../../server/define/discovery.js';
import { notFound } from '../../server/define/read-resources.js';
import { canonicalUri } from '../../server/parsing/uri-spelling.js';
import { modelRow } from '../../server/pipeline/model-rows.js';
import type { Route } from '../../server/pipeline/pipeline.js';
import type { Round } from '../../server/pipeline/round.js';
import { requireScopes } from '../../server/pipeline/scopes.js';
import type { Interest } from '../../server/runtime/changes.js';
import type { Service } from '../../server/serving/service.js';
import type { LegacyDialect } from './dialect.js';
import { type Handshake, type ServedSession, type SessionSettings, withDeclared } from './session.js';

/** The round of a request that concerns the session. */
export interface SessionRound extends Round {
  readonly service: Service;
  readonly session: ServedSession;
}

const methods: Record<string, (params: JsonRecord, round: SessionRound) => Awaitable<object | undefined>> = {
  async initialize({ capabilities, clientInfo }, { service, session }) {
    const { revision, gaps } = session.dialect;
    const remembered = await session.begin(handshakeOf(revision, { capabilities, clientInfo } as Handshake));
    const { identity, answer } = service.registry.discovery;
    const declared = remembered ? answer.capabilities : withChanges(answer.capabilities, false);
    return {
      protocolVersion: revision,
      capabilities: translate(declared, gaps.serverCapabilities),
      serverInfo: translate(identity, gaps.implementation),
      instructions: answer.instructions,
    };
  },

  ping: () => undefined,

  async 'logging/setLevel'({ level }, { session }) {
    await session.memory?.change((settings) => ({ ...settings, logLevel: level as LoggingLevel }));
  },

  async 'resources/subscribe'({ uri }, round) {
    const { service, session } = round;
    requireScopes(round, governorOf(service, uri as string) ?? {});
    const { memory } = session;
    const request = { key: memory?.key ?? '', uri: uri as string };
    memory?.subscribing.add(request);
    let isWanted: boolean | undefined;
    try {
      if (await isWithheld(service, request.uri, round)) throw notFound(request.uri);
    } finally {
      isWanted = memory?.subscribing.delete(request);
    }
    if (!memory) throw needsSession('A subscription');
    if (!isWanted) return;
    await memory.change((settings) => {
      const uris = [...new Set(settings.uris).add(request.uri)];
      assertWatchable(uris, service.runtime.limits);
      return { ...settings, uris };
    });
  },

  async 'resources/unsubscribe'({ uri }, { session: { memory }, runtime }) {
    // A longer URI cannot have been subscribed to.
    const fits = (each: string): boolean => each.length <= runtime.limits.uriLength;
    if (!memory || !fits(uri as string)) return;
    const unwanted = canonicalUri(uri as string);
    const isUnwanted = (each: string): boolean => fits(each) && canonicalUri(each) === unwanted;
    const { key, subscribing } = memory;
    for (const request of subscribing) if (request.key === key && isUnwanted(request.uri)) subscribing.delete(request);
    await memory.change((settings) => ({
      ...settings,
      uris: (settings.uris ?? []).filter((each) => !isUnwanted(each)),
    }));
  },
};

/** Repairs misplaced `null` and `[]` in a handshake once, since every later request is checked with it in `_meta`. */
function handshakeOf(revision: string, given: Handshake): Handshake {
  const sent = withDeclared({}, revision, given);
  const { _meta } = withEmpties(modelRow('server/discover').params, { _meta: sent }) as { _meta: JsonRecord };
  return { capabilities: _meta[metaKeys.clientCapabilities], clientInfo: _meta[metaKeys.clientInfo] } as Handshake;
}

/** The requests that only the handshake revisions have. The model has no row for them, so the edge checks them. */
export const sessionRoutes: ReadonlyMap<string, Route> = new Map(
  Object.entries(methods).map(([method, run]): [string, Route] => [
    method,
    {
      row: { method, direction: 'clientToServer', params: isRecord, result: isRecord },
      origin: 'builtIn',
      handle: async (params, round) => ({ resultType: 'complete', ...(await run(params, round as SessionRound)) }),
    },
  ]),
);

export function needsSession(what: string): McpError {
  const remedy = 'the client must send its Mcp-Session-Id, which a Fetch handler issues only with the `secret` option';
  return serverFault(`${what} needs a session: ${remedy}`);
}

/** An older client has no filter. It hears of all that has no subject, and of the resources that it has subscribed to. */
export function interestsOf(service: Service, dialect: LegacyDialect, { uris = [] }: SessionSettings): Interest[] {
  const wanted = offersOf(service, dialect).map(({ filter, filterBy }) => [
    filter,
    !filterBy || (filterBy === 'uri' && uris),
  ]);
  return grantOf(service, Object.fromEntries(wanted), dialect).interests;
}
