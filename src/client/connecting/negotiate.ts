import { errorCodes } from '../../../generated/constants.js';
import { allRevisions, type LegacyRevision, legacyRevisions } from '../../../generated/revisions.js';
import { quote } from '../../protocol/json.js';
import { within } from '../../protocol/support/timers.js';
import { ClientError, connectionFailed, hasCode, isClosed, RemoteError } from '../errors.js';
import type { Operation } from '../running/operation.js';
import type { ClientRuntime } from '../running/runtime.js';
import type { Carrier, TransportListener } from './carrier.js';
import type { Credentials } from './credentials.js';
import type { Link } from './link.js';
import { ModernLink, versionsOffered } from './modern-link.js';
import { Rpc } from './rpc.js';

/** The ways to reach one server. The entry file puts them together. */
export interface Dialer {
  readonly url?: string;
  /** Those of the target. */
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly credentials?: Credentials | undefined;
  readonly reopens: boolean;
  dial(listener: TransportListener): Carrier | Promise<Carrier>;
  /** Loads the handshake revisions, and starts a session by offering one of them. */
  handshake(opening: Opening, revision: LegacyRevision): Promise<Link>;
}

/** The versions that a modern server lists; `undefined` if the probe shows that the server is an older one. */
type Versions = readonly unknown[] | undefined;

/** One attempt to open a link, which owns its connection until it succeeds. */
export class Opening {
  readonly runtime: ClientRuntime;
  readonly operation: Operation;
  rpc: Rpc;
  /** What the child of the last connection said, before another was started. */
  earlierWords: string | undefined;

  constructor(runtime: ClientRuntime, operation: Operation) {
    this.runtime = runtime;
    this.operation = operation;
    this.rpc = new Rpc(runtime);
  }

  /** Opens a connection, in place of the last one. */
  async dial(open: Dialer['dial']): Promise<void> {
    await this.rpc.close();
    this.earlierWords = this.rpc.child?.lastWords();
    this.operation.throwIfStopped();
    this.rpc = new Rpc(this.runtime);
    await this.rpc.open(open);
  }
}

/** Connects, and finds the best revision that both sides speak. @param known The revision of an earlier link. */
export function openLink(dialer: Dialer, runtime: ClientRuntime, known?: string): Promise<Link> {
  let opening: Opening | undefined;
  return runtime
    .run({ signal: known ? undefined : runtime.config.options.signal }, (operation) => {
      opening = new Opening(runtime, operation);
      return negotiate(dialer, opening, known);
    })
    .catch((error) => {
      // Closing is not awaited, since killing a child process takes a moment and should not delay the error.
      opening?.rpc.close();
      const hint = error instanceof ClientError && hintFor(error, dialer, opening);
      throw hint ? new ClientError(error.kind, `${error.message}. ${hint}`, { cause: error.cause }) : error;
    });
}

function hintFor(error: ClientError, dialer: Dialer, opening: Opening | undefined): string | undefined {
  if (mayBeCors(error, dialer)) return `The server is down, or does not allow the origin ${location.origin} (CORS)`;
  if (dialer.url?.startsWith('https:') && /wrong version number|packet length too long/.test(error.message))
    return 'That port may expect http:, not https:';
  // A child that does not start has often said what it is waiting for, such as a sign-in.
  return error.kind === 'timeout' ? opening?.rpc.child?.lastWords() || opening?.earlierWords : undefined;
}

/** A browser does not say why a request to another origin has failed. */
function mayBeCors(error: unknown, { url }: Dialer): boolean {
  const origin = globalThis.location?.origin;
  const isFromFetch = isClosed(error) && error.message.startsWith(connectionFailed);
  return isFromFetch && url !== undefined && origin !== undefined && new URL(url).origin !== origin;
}

async function negotiate(dialer: Dialer, opening: Opening, known: string | undefined): Promise<Link> {
  const { runtime } = opening;
  const pinned = runtime.config.options.protocolVersion;
  await opening.dial(dialer.dial);
  const legacy = legacyRevisions.find((revision) => revision === (pinned ?? known));
  if (legacy) return dialer.handshake(opening, legacy);

  const { rpc, operation } = opening;
  const modern = new ModernLink(rpc, runtime, pinned);
  rpc.inbox = modern;
  const probe = versionsOf(modern, operation, pinned !== undefined);
  if (!rpc.hasResponses && !pinned) {
    const patienceMs = Math.min(runtime.config.limits.probeMs, operation.idleMs / 2);
    if (!(await within(patienceMs, Promise.allSettled([probe])))) return afterSilence(probe, modern, dialer, opening);
  }

  const offered = await probe.catch((error) => {
    if (pinned || known || !mayBeCors(error, dialer)) throw error;
    // An older server's CORS settings may list only the headers that it knows. Unlike a lost packet, that repeats.
    return versionsOf(modern, operation).catch((again) =>
      mayBeCors(again, dialer) ? undefined : Promise.reject(again),
    );
  });
  if (offered?.includes(modern.protocolVersion)) return modern.openSiblings(offered, operation);
  const revision = pinned ? undefined : legacyRevisions.find((each) => offered?.includes(each) ?? true);
  if (!revision) {
    // If the connection closed, its cause is a better error than "no shared revision".
    if (!offered && rpc.closedBy) throw rpc.closedBy;
    const ours = pinned ?? allRevisions.join(', ');
    const theirs = offered ? quote(offered.join(', ')) : 'only a handshake revision';
    throw new ClientError('unsupported', `The client speaks ${ours}, and the server ${theirs}`);
  }
  if (rpc.isOpen || !dialer.reopens)
    return orAfresh(dialer.handshake(opening, revision), rpc, dialer, opening, revision);
  await opening.dial(dialer.dial);
  return dialer.handshake(opening, revision);
}

/**
 * Repeats a failed handshake with a new child, since discovery may have spoilt the `probed` one. It breaks Python's SDK
 * before 1.9.4, which exits at the next line, and makes some bridges open the one session that they can have.
 */
function orAfresh(
  handshake: Promise<Link>,
  probed: Rpc,
  dialer: Dialer,
  opening: Opening,
  revision: LegacyRevision,
): Promise<Link> {
  return handshake.catch(async (error) => {
    const mayBeSpoilt = !probed.hasResponses && (error instanceof RemoteError || !probed.isOpen);
    if (!mayBeSpoilt || !dialer.reopens) throw error;
    await opening.dial(dialer.dial);
    return dialer.handshake(opening, revision).catch((again) => {
      // A server that cannot be started twice has still said why it refused.
      throw error instanceof RemoteError && isClosed(again) ? error : again;
    });
  });
}

async function versionsOf(modern: ModernLink, operation: Operation, isPinned = false): Promise<Versions> {
  try {
    return await modern.open(operation);
  } catch (error) {
    const offered = versionsOffered(error);
    if (offered && !offered.includes(modern.protocolVersion)) return offered;
    // A pinned revision has no fallback, so an internal error is reported and not taken to mean an older server.
    const isOwnFailure = isPinned && hasCode(error, errorCodes.InternalError);
    if (offered || isOwnFailure || !betraysOlderServer(error, modern.rpc)) throw error;
    return undefined;
  }
}

function betraysOlderServer(error: unknown, rpc: Rpc): boolean {
  // Some older servers die of a request that comes before the handshake.
  if (!rpc.hasResponses && isClosed(error)) return true;
  if (!(error instanceof RemoteError || error instanceof ClientError)) return false;
  const { status } = error;
  if (status && (status >= 500 || [401, 403, 408, 429].includes(status) || Math.floor(status / 100) === 3))
    return false;
  if (error instanceof ClientError) return status !== undefined;
  return error.code !== errorCodes.HeaderMismatch && error.code !== errorCodes.MissingRequiredClientCapability;
}

/**
 * Handles an unanswered discovery, which means an older server or a slow start. It sends the handshake as well: a
 * modern server that was only slow answers the discovery first.
 */
async function afterSilence(
  probe: Promise<Versions>,
  modern: ModernLink,
  dialer: Dialer,
  opening: Opening,
): Promise<Link> {
  const { rpc, operation } = opening;
  const unanswered = [...rpc.pending.values()];
  const handshake = dialer.handshake(opening, legacyRevisions[0]);
  const [{ status }] = await Promise.allSettled([handshake]);
  for (const request of unanswered) request.reject(new ClientError('timeout', 'Discovery was not answered'));
  const isModern = (offered: Versions): boolean => offered?.includes(modern.protocolVersion) ?? false;
  // Some servers speak only the older protocol after a handshake, so discovery is repeated if that succeeded.
  const works =
    (await probe.then(isModern, () => false)) &&
    (status === 'rejected' || (await versionsOf(modern, operation).then(isModern, () => false)));
  if (!works) return orAfresh(handshake, rpc, dialer, opening, legacyRevisions[0]);
  rpc.inbox = modern;
  return modern.openSiblings((await probe) ?? [], operation);
}
