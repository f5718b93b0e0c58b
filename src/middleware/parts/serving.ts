import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { Context } from '../../server/api/context.js';
import type { Middleware } from '../../server/api/middleware.js';
import type { Server } from '../../server/api/server.js';
import { addedKey, type OnAdded } from '../../server/middleware-stage.js';
import { report, roundOf } from '../../server/pipeline/request-context.js';
import type { Round } from '../../server/pipeline/round.js';
import type { Runtime } from '../../server/runtime/runtime.js';
import { serviceOf } from '../../server/serving/service.js';
import { remoteChangesOf } from './remote-changes.js';

/** How a request is being served, beyond what its context says. */
export interface Serving {
  /** Whether the server that received it has `auth` or is `identified`. */
  readonly identifiesCallers: boolean;
  /** Whether it is a later round of a call that asked the client for input. */
  readonly isRetry: boolean;
  /** Whether the server made the request itself, to check that a subscriber may be told of a resource's updates. */
  readonly isWatchCheck: boolean;
  /** Its `Mcp-Param-*` headers will be compared with its arguments, after all middleware. */
  readonly checksHeaders: boolean;
  /**
   * A number that changes whenever this server or another replica announces a change, or a definition changes.
   * It is `undefined` until the bus has been joined, and misses what a later outage loses.
   */
  changeMark(): Awaitable<number | undefined>;
  /** Hands an error to `onError`, without failing the request. */
  report(error: unknown): void;
}

/** How the request of `ctx` is being served. */
export function servingOf(ctx: Context<unknown, unknown>): Serving {
  return new RoundView(roundOf(ctx));
}

class RoundView implements Serving {
  readonly #round: Round;

  constructor(round: Round) {
    this.#round = round;
  }

  get identifiesCallers(): boolean {
    return identifiesCallers(this.#round.runtime);
  }
  get isRetry(): boolean {
    const { requestState, inputResponses } = this.#round.facts();
    const isRecalled = this.#round.journal.recalled !== undefined;
    return isRecalled || requestState !== undefined || Object.keys(inputResponses).length > 0;
  }
  get isWatchCheck(): boolean {
    return 'checkWatch' in this.#round;
  }
  get checksHeaders(): boolean {
    return this.#round.mirror !== undefined;
  }
  get changeMark(): Serving['changeMark'] {
    const { server, runtime } = this.#round;
    const local = (): number => serviceOf(server).runtime.changeCount + runtime.changeCount;
    if (!runtime.sharesBus) return local;
    const remote = remoteChangesOf(runtime);
    return async () => ((await remote.isFollowing()) ? local() + remote.count : undefined);
  }
  get report(): Serving['report'] {
    return (error) => report(error, this.#round);
  }
}

/** A server that middleware is being added to. */
export interface Use {
  /** What `ctx.server` will be. */
  readonly server: Server;
  /** The index of this middleware among those of the server. */
  readonly place: number;
  /** Whether it has `auth` or is `identified`. */
  readonly identifiesCallers: boolean;
}

/** Has `check` called whenever `middleware` is given to a server's `use`. It may throw, to refuse that server. */
export function onUse<Given extends Middleware<object, never>>(middleware: Given, check: (use: Use) => void): Given {
  const earlier = (middleware as { [addedKey]?: OnAdded })[addedKey];
  const added: OnAdded = (service, place) => {
    earlier?.(service, place);
    check({ server: service.server, place, identifiesCallers: identifiesCallers(service.runtime) });
  };
  return Object.assign(middleware, { [addedKey]: added });
}

function identifiesCallers({ auth, identified }: Runtime): boolean {
  return auth !== undefined || identified;
}
