import { McpError } from '../../protocol/errors.js';
import type { Identity } from '../../protocol/identity.js';
import type { Governor } from '../define/entries.js';
import { mayUse } from '../pipeline/scopes.js';
import type { Deliver } from '../runtime/changes.js';
import type { Changing } from './changing.js';
import { governorOf } from './governor.js';

/** The definitions that say who may hear a notification about `uri`. */
export function guardsOf(server: Changing, method: string, uri: unknown): Governor[] {
  return [server.registry.feeds.get(method) ?? {}, (typeof uri === 'string' && governorOf(server, uri)) || {}];
}

export interface Listener {
  readonly identity: Identity;
  readonly deliver: Deliver;
  /** Whether the listener may watch a URI, for one where scopes alone do not decide, as with `authorize`. */
  mayWatch(uri: string): Promise<boolean | undefined>;
  /** Gets an error that `mayWatch` threw, unless it was a refusal. */
  report(error: unknown): void;
}

/**
 * Delivers only what a listener may hear. That is asked of each change, since a right can be withdrawn, and a
 * protected definition may come to govern a URI that is already watched.
 */
export function guarded(server: Changing, { identity, deliver, mayWatch, report }: Listener): Deliver {
  /** The changes that wait to be checked, one at a time. Equal ones count as one. */
  const waiting = new Map<string, Parameters<Deliver>>();
  let wake: () => void;

  /** Runs in the listener's request, not the announcer's, since workerd stops a request's I/O when it ends. */
  async function checkEach(): Promise<never> {
    for (;;) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
      for (const [change, [method, params]] of waiting) {
        waiting.delete(change);
        try {
          if (await mayWatch(params.uri as string)) deliver(method, params);
        } catch (error) {
          if (!(error instanceof McpError)) report(error);
        }
      }
    }
  }

  checkEach();
  return (method, params) => {
    const guards = guardsOf(server, method, params.uri);
    if (!guards.every((guard) => mayUse(guard, identity, server.runtime))) return;
    if (!guards.some((guard) => guard.isConditional)) return deliver(method, params);
    const change = JSON.stringify([method, params]);
    if (waiting.has(change)) return;
    if (waiting.size >= server.runtime.limits.listenUris) {
      return server.runtime.log.warn(`A ${method} was not sent: too many wait for authorize (limits.listenUris)`);
    }
    waiting.set(change, [method, params]);
    wake();
  };
}
