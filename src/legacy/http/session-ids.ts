import { invalidParams, Refusal } from '../../protocol/errors.js';
import type { Identity } from '../../protocol/identity.js';
import { deepFreeze, isLargerThan } from '../../protocol/json.js';
import { digestOf } from '../../protocol/support/digest.js';
import { callerKey } from '../../server/runtime/caller.js';
import type { Runtime } from '../../server/runtime/runtime.js';
import type { Sealer } from '../../server/runtime/sealer.js';
import type { SharedState } from '../../server/runtime/shared-state.js';
import type { Exchange } from '../../transports/http/exchange.js';
import type { Handshake } from '../server/session.js';

/** What a session id holds, sealed. */
interface Ticket {
  /** Random. It names the session in the store and on the bus. */
  readonly key: string;
  readonly expiresAt: number;
  /** A digest of the caller that it was issued to. */
  readonly caller: string;
  readonly revision: string;
  /** Absent if it was too large, and is in the store. */
  readonly handshake?: Handshake;
}

export type OpenTicket = Required<Ticket>;

const longestId = 1024;
/** Decrypting an id costs more than serving a call, so this many decrypted ids are cached. */
const mostRemembered = 1_000;

export function unknownSession(): Refusal {
  return new Refusal(404, { message: 'The session is unknown or has ended: initialize again' });
}

/** Session ids that carry their own handshake, so that any replica can serve one and an idle one costs nothing. */
export class SessionIds {
  readonly #runtime: Runtime;
  readonly #shared: SharedState;
  readonly #sealer: Sealer<Ticket>;
  readonly #recent = new Map<string, { readonly ticket: Ticket; readonly caller: string }>();

  constructor(shared: SharedState, runtime: Runtime) {
    this.#runtime = runtime;
    this.#shared = shared;
    this.#sealer = shared.sealer('session');
  }

  async issue(
    revision: string,
    { capabilities, clientInfo }: Handshake,
    { identity, callerId }: Pick<Exchange, 'identity' | 'callerId'>,
  ): Promise<string> {
    const { sessionLifeMs, handshakeBytes } = this.#runtime.limits;
    const { icons, ...named } = clientInfo ?? {};
    const handshake = { capabilities, clientInfo: named } as Handshake;
    if (isLargerThan(JSON.stringify(handshake), handshakeBytes)) {
      throw invalidParams(`The capabilities and clientInfo are over ${handshakeBytes} bytes (limits.handshakeBytes)`);
    }
    const caller = await digestOf(callerKey(identity));
    const ticket = { key: crypto.randomUUID(), expiresAt: Date.now() + sessionLifeMs, caller, revision };
    const whole = await this.#sealer.seal({ ...ticket, handshake });
    if (whole.length <= longestId) return whole;
    await this.#shared.for(callerId).write(`handshake:${ticket.key}`, handshake, sessionLifeMs);
    return this.#sealer.seal(ticket);
  }

  /** Throws a 404 for an id that is malformed, expired or another caller's. */
  async open(id: string, identity: Identity | undefined): Promise<OpenTicket> {
    const caller = callerKey(identity);
    const recent = this.#recent.get(id);
    const ticket = recent?.caller === caller ? recent.ticket : await this.#unseal(id, caller);
    if (ticket.expiresAt <= Date.now() || !this.#runtime.revisions.includes(ticket.revision)) throw unknownSession();
    if (ticket.handshake) return ticket as OpenTicket;
    const handshake = await this.#shared.read<Handshake>(`handshake:${ticket.key}`);
    if (!handshake) throw unknownSession();
    return { ...ticket, handshake };
  }

  async #unseal(id: string, caller: string): Promise<Ticket> {
    const ticket = id.length <= longestId ? await this.#sealer.open(id) : undefined;
    if (!ticket || ticket.caller !== (await digestOf(caller))) throw unknownSession();
    if (this.#recent.size >= mostRemembered) this.#recent.delete(this.#recent.keys().next().value as string);
    this.#recent.set(id, { ticket: deepFreeze(ticket), caller });
    return ticket;
  }
}
