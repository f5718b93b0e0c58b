import { unavailable } from '../../protocol/errors.js';
import type { Limits } from '../api/limits.js';
import type { CallerId } from './caller.js';
import { Ledger } from './ledger.js';
import { Shares } from './shares.js';

/** What one server holds for its callers at the moment, over all its transports. */
export class Load {
  readonly requests: Shares;
  readonly listens: Shares;
  /** The bytes of HTTP responses that their readers have not taken. */
  readonly unread: Shares;
  /** The bytes that a shared bus has yet to take. */
  readonly publishing: Shares;
  /** What this process has written to a store that does not keep its own accounts. */
  readonly stored: Ledger;
  /** Until the first request, nobody can have a list that a new definition would outdate. */
  hasServed = false;

  constructor(limits: Limits) {
    this.requests = new Shares(limits.requestsInFlight);
    this.listens = new Shares(limits.listenStreams);
    this.unread = new Shares(limits.totalUnreadBytes);
    this.publishing = new Shares(limits.busBytes);
    this.stored = new Ledger(limits.storeBytes);
  }

  /** Counts a request as in flight, or throws a 503 if there is no room. Release it on the `Shares` that this gives. */
  countRequest(caller: CallerId): Shares {
    if (this.requests.take(caller)) return this.requests;
    throw unavailable(`More than ${this.requests.limit} requests are in flight (limits.requestsInFlight)`);
  }

  /** Takes a place among the open subscriptions, or throws a 503 if there is none for this caller. */
  countListen(caller: CallerId): Shares {
    if (this.listens.take(caller)) return this.listens;
    throw unavailable(`${this.listens.limit} listens are open (limits.listenStreams)`);
  }
}
