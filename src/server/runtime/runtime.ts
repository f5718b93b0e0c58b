import { allRevisions, legacyRevisions } from '../../../generated/revisions.js';
import type { Lazy } from '../../loading/lazy.js';
import type { Bytes } from '../../protocol/support/bytes.js';
import type { Auth } from '../api/auth.js';
import { type Limits, resolveLimits } from '../api/limits.js';
import type { ServerOptions } from '../api/options.js';
import type { Bus, Store } from '../api/store.js';
import type { Changes } from './changes.js';
import { Load } from './load.js';
import { Log } from './log.js';
import { memoryBus } from './memory-bus.js';
import { memoryStore } from './memory-store.js';
import { secretsOf } from './secret.js';
import { TransportCount } from './transport-count.js';
import { Uploads } from './uploads.js';

/**
 * What a server needs in order to run, apart from its definitions. A request carries the runtime of the server that
 * received it, and keeps that one inside any server that it is passed on to.
 */
export class Runtime {
  readonly limits: Limits;
  readonly auth: Auth<unknown> | undefined;
  readonly identified: boolean;
  readonly log: Log;
  readonly store: Store;
  /** Whether the store is the `store` option's. */
  readonly sharesStore: boolean;
  readonly bus: Bus;
  /** Whether other replicas may publish on the bus. */
  readonly sharesBus: boolean;
  /** The keys from the `secret` option; `undefined` means a random key for this process. */
  readonly secrets: readonly Bytes[] | undefined;
  /** Those that are served, newest first. */
  readonly revisions: readonly string[];
  readonly legacyRevisions: readonly string[];
  readonly load: Load;
  readonly uploads: Uploads;
  readonly transports = new TransportCount();
  readonly changes: Lazy<Changes>;
  /** How many changes this process has announced, whether or not clients are told. */
  changeCount = 0;
  /** Whether its server lasts for one request, so that what is mounted on it must not remember it. */
  isFleeting = false;
  /** Whether `withLocals` has been called. */
  declaresLocals = false;

  constructor(options: ServerOptions<unknown>, changes: Lazy<Changes>) {
    this.changes = changes;
    this.limits = resolveLimits(options.limits);
    this.auth = options.auth;
    this.identified = options.identified === true;
    this.log = new Log(options.name, options.logger, options.onError);
    this.revisions = revisionsOf(options);
    this.legacyRevisions = legacyRevisions.filter((revision) => this.revisions.includes(revision));
    this.secrets = secretsOf(options);
    this.store = options.store ?? memoryStore();
    this.bus = options.bus ?? memoryBus();
    this.sharesStore = options.store !== undefined;
    this.sharesBus = options.bus !== undefined;
    this.load = new Load(this.limits);
    this.uploads = new Uploads(this.limits);
  }

  /** Warns if `withLocals` was called but a transport has no `locals`. It does not throw, as all may be optional. */
  checkLocals(given: unknown): void {
    if (this.declaresLocals && given === undefined)
      this.log.warn('This server has withLocals(), but is served without the `locals` option');
  }
}

function revisionsOf({ revisions: wanted }: ServerOptions<unknown>): string[] {
  const isValid =
    Array.isArray(wanted) && wanted.length > 0 && wanted.every((revision) => allRevisions.includes(revision));
  if (wanted !== undefined && !isValid) {
    throw new TypeError(`revisions must list one or more of ${allRevisions.join(', ')}`);
  }
  return allRevisions.filter((revision) => wanted?.includes(revision) ?? true);
}
