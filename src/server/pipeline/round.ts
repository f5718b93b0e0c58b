import type { Facts } from '../../../generated/facts.js';
import type { Identity } from '../../protocol/identity.js';
import type { Check, Rows } from '../../protocol/table.js';
import type { Auth } from '../api/auth.js';
import type { Journal } from '../api/input-required.js';
import type { Server } from '../api/server.js';
import type { CallerId } from '../runtime/caller.js';
import type { Log } from '../runtime/log.js';
import type { Runtime } from '../runtime/runtime.js';
import type { Dialect } from './dialect.js';
import type { Mirror } from './mirrored-headers.js';

/** The way back to whoever is waiting for a request. */
export interface Link {
  readonly signal: AbortSignal;
  readonly isCancelled: boolean;
  readonly httpRequest: Request | undefined;
  /** What checked the caller's token, and can challenge it for another. Only HTTP has one. */
  readonly auth?: Auth<unknown> | undefined;
  /** Whether the caller takes messages ahead of the answer. */
  readonly streams: boolean;
  /** Progress has a reader even if the request gave no token. */
  readonly wantsProgress?: boolean;
  /** The highest progress reported so far. */
  progress: number;
  /** Sends a notification, unless the request has ended. A `replaceable` one gives way to the next while unsent. */
  notify(method: string, params: object, replaceable?: boolean): Promise<void> | undefined;
  /** Counts the request as a listen from now on. Resolves when it should end. */
  hold(): Promise<void>;
}

/** A host that may stop a request's code once its client has gone, unless it is told to wait. */
export interface RequestLifetime {
  waitUntil(work: Promise<unknown>): void;
}

/** What a `replay` handler has learnt, while a round adds to it. */
export interface OpenJournal {
  readonly asks: Map<string, Journal['asks'][number]>;
  readonly steps: Map<string, Journal['steps'][number]>;
  /** The digests of the questions put in this round. */
  readonly put: Map<string, string>;
}

/**
 * One run of a request through the pipeline. A handler's `Context` is the public view of it. A stage that has
 * something to tell those inside it passes on a copy with more members.
 */
export interface Round {
  /** The runtime of the server that received the request, even inside a mount. */
  readonly runtime: Runtime;
  /** The server whose pipeline the request is in now, and its log. */
  readonly server: Server;
  readonly log: Log;
  readonly link: Link;
  readonly callerId: CallerId;
  /** Who is calling. The facts say the same, but middleware that asks only this need not have them built. */
  readonly identity: Identity;
  /** The caller's revision. A direct call has none. */
  readonly dialect?: Dialect | undefined;
  /** Built on first use, so that a handler that reads none pays for none. */
  readonly facts: () => Facts;
  readonly locals: object;
  /** Present when HTTP headers must mirror the request's body. */
  readonly mirror?: Mirror | undefined;
  /** Present on workerd, for work that must outlast the answer. */
  readonly lifetime?: RequestLifetime | undefined;
  /** What this round and earlier ones have learnt. Every copy of the round shares it. */
  readonly journal: {
    readonly recalled?: Journal | undefined;
    /** Every `replay` handler that this round reaches writes here. */
    open?: OpenJournal;
    /** A resource's `authorize` ran, so the result must not be served from a cache, which would skip that check. */
    ranAuthorize?: true;
  };
  /** The name and arguments of each `server.callTool` that led here. They keep its `once` steps apart. */
  readonly nesting?: readonly unknown[];
  /** Set for a quiet context, whose `inputResponses` come from the program and count without being asked for. */
  readonly scripted?: true;
  /** What a stage adds to the handler's context. */
  readonly members?: object;
  /** The check of each further `resultType` that a stage allows. */
  readonly resultTypes?: Rows<Check>;
}

export const noLocals: object = /* @__PURE__ */ Object.freeze({});

/** The round with a new facts object. Providers cache by that object, so they are called again for this round. */
export function withFacts(round: Round, changes?: Partial<Facts>): Round {
  const facts = Object.freeze({ ...round.facts(), ...changes });
  return { ...round, facts: () => facts };
}
