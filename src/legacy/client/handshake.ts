import type { InitializeResult } from '../../../generated/2025-11-25/types.js';
import { legacyTables } from '../../../generated/legacy.js';
import { type LegacyRevision, legacyRevisions } from '../../../generated/revisions.js';
import { accept } from '../../client/accept.js';
import { capabilitiesOf, defaultClientInfo } from '../../client/connecting/capabilities.js';
import type { Link } from '../../client/connecting/link.js';
import type { Opening } from '../../client/connecting/negotiate.js';
import { ClientError, RemoteError, statusOf } from '../../client/errors.js';
import { lazyPart } from '../../client/lazy-part.js';
import type { Spoken } from '../../client/rows.js';
import type { Lazy } from '../../loading/lazy.js';
import { type JsonRecord, quote } from '../../protocol/json.js';
import { translate } from '../../protocol/revisions/translate.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { RequestRow } from '../../protocol/table.js';
import type { HttpEndpoint } from '../../transports/client/http-endpoint.js';
import { LegacyLink } from './legacy-link.js';
import { ServerRequests } from './server-requests.js';
import { SessionCarrier } from './session-carrier.js';
import { openSseCarrier } from './sse-transport.js';

/** Starts a session with `initialize`. @param endpoint The server's, if it is reached over HTTP. */
export async function handshake(
  opening: Opening,
  offer: LegacyRevision,
  endpoint: HttpEndpoint | undefined,
): Promise<Link> {
  const { runtime, operation } = opening;
  const offered = await load(offer);
  const { raw, carrier } = await (endpoint
    ? initializeOverHttp(opening, offered, endpoint)
    : initialize(opening, offered));
  const pinned = runtime.config.options.protocolVersion;
  const revision = legacyRevisions.find((each) => each === raw.protocolVersion && each === (pinned ?? each));
  if (!revision) {
    const answered = quote(String(raw.protocolVersion));
    throw new ClientError('unsupported', `The client offered ${offer}, and the server ${answered}`);
  }

  const spoken = await load(revision);
  const newest = await load(legacyRevisions[0]);
  // The newest revision's check also covers the members that an older one does not know.
  const check = (newest.requests.initialize as RequestRow).result;
  const result = accept(check, raw, 'result of initialize', runtime.config) as InitializeResult;
  carrier?.agree(revision);
  const link = new LegacyLink(opening.rpc, runtime, spoken, result, carrier);
  await link.start(operation);
  return link;
}

const tables = new Map(legacyRevisions.map((revision) => [revision, lazyPart(() => importTables(revision))]));
const load = (revision: LegacyRevision): Awaitable<Spoken> => (tables.get(revision) as Lazy<Spoken>)();

async function importTables(revision: LegacyRevision): Promise<Spoken> {
  const { client, server, gaps: loadGaps } = legacyTables[revision];
  // One at a time, since Jest's linker fails on concurrent imports that share a module.
  return { ...(await client()), sends: (await server()).notifications, gaps: await loadGaps() };
}

/** The server's answer, and the carrier if it came over Streamable HTTP. */
interface Initialized {
  readonly raw: JsonRecord;
  readonly carrier?: SessionCarrier;
}

async function initialize({ rpc, runtime, operation }: Opening, offered: Spoken): Promise<Initialized> {
  const { options } = runtime.config;
  const params = {
    protocolVersion: offered.revision,
    capabilities: translate(capabilitiesOf({}, options), offered.gaps.clientCapabilities),
    clientInfo: translate(options.clientInfo ?? defaultClientInfo, offered.gaps.implementation),
  };
  // A server may ping before it answers.
  const requests = new ServerRequests(rpc, runtime, offered);
  rpc.inbox = {
    isModern: false,
    onNotification() {},
    onRequest: (request) => requests.answer(request, undefined),
  };
  return { raw: await rpc.call('initialize', params, operation, { opens: true }) };
}

/** Initializes over Streamable HTTP. If the POST is refused, falls back to the HTTP+SSE transport of 2024-11-05. */
async function initializeOverHttp(opening: Opening, offered: Spoken, endpoint: HttpEndpoint): Promise<Initialized> {
  const carrier = new SessionCarrier(endpoint, opening.runtime);
  await opening.dial(() => carrier);
  try {
    return { ...(await initialize(opening, offered)), carrier };
  } catch (error) {
    const status = statusOf(error);
    if (status !== 400 && status !== 404 && status !== 405) throw error;
    // After a JSON-RPC refusal the GET may open a Streamable HTTP stream, which sends no endpoint, so wait briefly.
    const { runtime, operation } = opening;
    const idleMs = error instanceof RemoteError ? runtime.config.limits.probeMs : Number.POSITIVE_INFINITY;
    const options = { ...operation.options, signal: operation.signal, timeout: { idleMs } };
    // An idle stream that has gone silent is given up only if another may take its place.
    const silenceMs = runtime.config.limits.reconnects > 0 ? operation.idleMs : Number.POSITIVE_INFINITY;
    await opening
      .dial(() => runtime.run(options, (probe) => openSseCarrier(endpoint, opening.rpc, probe, silenceMs)))
      .catch((fault) => {
        throw fault?.kind === 'http' || fault?.kind === 'timeout' ? error : fault;
      });
    return initialize(opening, offered);
  }
}
