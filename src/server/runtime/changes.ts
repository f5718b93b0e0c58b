import type { JsonRecord } from '../../protocol/json.js';
import { canonicalUri } from '../parsing/uri-spelling.js';
import type { CallerId } from './caller.js';
import type { Runtime } from './runtime.js';
import { SharedState } from './shared-state.js';
import { Topic } from './topic.js';

/** A notification method to listen for, and its subject if it has one, such as a resource's URI. */
export type Interest = readonly [method: string, subject?: string | undefined];

export type Deliver = (method: string, params: JsonRecord) => void;

interface Change {
  readonly key: string;
  readonly method: string;
  readonly params: JsonRecord;
}

export interface Watch {
  /** Replaces what is watched. */
  follow(interests: readonly Interest[]): void;
  stop(): void;
}

const keyOf = ([method, subject = '']: Interest): string => `${method} ${subject}`;

/** The key that routes a change to its watchers. It uses the canonical URI, so that every spelling matches. */
const routeOf = ([method, subject = '']: Interest): string => keyOf([method, canonicalUri(subject)]);

interface Watcher {
  readonly route: string;
  readonly deliver: Deliver;
  /** The subject as the client wrote it, which is how it must be told of it. */
  readonly spelling: string | undefined;
}

/** Bounds the spellings of one URI that a stream may watch, since each is sent its own copy of every update. */
const mostSpellings = 8;

function watchersOf(interests: readonly Interest[], deliver: Deliver): Watcher[] {
  const spellings = new Map<string, number>();
  return interests.flatMap((interest) => {
    const route = routeOf(interest);
    const count = (spellings.get(route) ?? 0) + 1;
    spellings.set(route, count);
    return count > mostSpellings ? [] : { route, deliver, spelling: interest[1] };
  });
}

/** Routes announced changes, from any replica, to the streams on this one that asked for them. */
export class Changes {
  readonly #watchers = new Map<string, Set<Watcher>>();
  readonly #topic: Topic<Change>;

  constructor(runtime: Runtime) {
    this.#topic = new Topic(new SharedState(runtime), 'changes', ({ key, method, params }) => {
      const subject = key.slice(method.length + 1);
      for (const { deliver, spelling } of this.#watchers.get(routeOf([method, subject])) ?? []) {
        deliver(method, params.uri === subject ? { ...params, uri: spelling } : params);
      }
    });
  }

  /** Never rejects: a failing bus has been logged, and the change itself has happened all the same. */
  publish(method: string, subject: string | undefined, params: JsonRecord, caller?: CallerId): Promise<void> {
    return this.#topic.publish({ key: keyOf([method, subject]), method, params }, caller).catch(() => {});
  }

  /** Resolves once changes are arriving. Nothing is delivered until `follow` says what. */
  async watch(deliver: Deliver): Promise<Watch> {
    await this.#topic.join();
    let own: readonly Watcher[] = [];
    let stopped = false;
    const follow = (interests: readonly Interest[]): void => {
      for (const watcher of own) {
        const watchers = this.#watchers.get(watcher.route);
        if (watchers?.delete(watcher) && watchers.size === 0) this.#watchers.delete(watcher.route);
      }
      own = stopped ? [] : watchersOf(interests, deliver);
      for (const each of own)
        this.#watchers.set(each.route, (this.#watchers.get(each.route) ?? new Set<Watcher>()).add(each));
    };
    const stop = (): void => {
      if (!stopped) this.#topic.leave();
      stopped = true;
      follow([]);
    };
    return { follow, stop };
  }
}
