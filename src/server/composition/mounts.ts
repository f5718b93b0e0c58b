import { lazy, lazyModule, whenReady } from '../../loading/lazy.js';
import { type JsonRecord, quote, valueAt } from '../../protocol/json.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import { longestWaitMs } from '../../protocol/support/timers.js';
import type { MessageRow, RequestRow } from '../../protocol/table.js';
import type { MountOptions } from '../api/source.js';
import { type Announcer, listChange } from '../changes/announcer.js';
import type { Follower, Governing } from '../changes/changing.js';
import type { ListRow } from '../define/catalog.js';
import type { ListName } from '../define/entries.js';
import type { Outcome } from '../pipeline/outcome.js';
import type { Step } from '../pipeline/pipeline.js';
import type { Round } from '../pipeline/round.js';
import type { Service } from '../serving/service.js';
import {
  type Backend,
  backendOf,
  type Found,
  type Host,
  type Items,
  type Mount,
  mountedCapabilities,
  type Named,
  type NamedKind,
} from './backend.js';
import { inside } from './inside.js';
import { Names } from './names.js';
import { appsPath, isVisibleTo } from './views.js';

const routing = /* @__PURE__ */ lazyModule(() => import('./router.js'));

/** A server's two roles in mounting: the host of what is mounted on it, and a backend to servers that mount it. */
export class Mounts implements Backend {
  readonly names: Names;
  readonly governing: Governing;
  readonly followers: Follower[] = [];
  isMounted = false;
  readonly #service: Service;
  readonly #announcer: Announcer;
  readonly #mounts: Mount[] = [];
  readonly #hosts: Host[] = [];
  readonly #router = lazy(async () => new (await routing()).Router(this.#service, this.#mounts, this.#announcer));

  constructor(service: Service, announcer: Announcer) {
    this.#service = service;
    this.governing = service;
    this.#announcer = announcer;
    this.names = new Names(service.runtime.log.name, this.#hosts);
    service.registry.observe({
      adding: (list, entry) => list !== 'resources' && this.names.claim(list, entry),
      changed: (list, removed) => removed && list !== 'resources' && this.names.release(list, removed),
      grew: () => {
        for (const host of this.#hosts) this.#shareWith(host);
      },
    });
  }

  mount(name: string, source: object, options: MountOptions = {}): void {
    if (typeof name !== 'string' || !/^[\w.-]{0,64}$/.test(name)) {
      throw new TypeError('A prefix is up to 64 letters, digits, "_", "-" or "."');
    }
    const mount: Mount = {
      label: `The mount ${name ? quote(name) : `number ${this.#mounts.length + 1}, which has no prefix,`}`,
      prefix: name && `${name}_`,
      backend: backendOf(source),
      lent: new Set(),
      waitMs: waitOf(options),
    };
    mount.backend.attach(this.#asHost(mount));
    if (this.#mounts.push(mount) === 1) this.#addStages();
    const { registry, mounted } = this.#service;
    mounted.push(mount.backend.governing);
    for (const list of ['tools', 'prompts', 'resources'] as const) {
      if (registry.discovery.declares([list])) this.#announcer.announce(listChange(list, true));
    }
  }

  attach(host: Host): void {
    const { auth, transports } = this.#service.runtime;
    if (host.isWithin(this)) throw new TypeError('A server cannot be mounted inside itself');
    if (auth && auth !== host.runtime.auth) {
      throw new TypeError('Only the outermost server checks tokens, so give it the `auth` of the one that it mounts');
    }
    this.names.claimIn(host);
    this.#shareWith(host);
    this.isMounted = true;
    if (host.runtime.isFleeting) return;
    this.#hosts.push(host);
    this.#announcer.relayTo(host.announce);
    host.runtime.transports.watch((change) => transports.add(change));
    host.addFollower(this.#service.follow);
  }

  async list(row: ListRow, round: Round): Promise<Items> {
    return (await this.#router()).listForHost(row, round);
  }

  async find(kind: ListName, key: string, round: Round): Promise<Found | undefined> {
    return (await this.#router()).findForHost(kind, key, round);
  }

  holds(kind: NamedKind, key: string): boolean | undefined {
    if (this.#service.registry[kind].get(key)) return true;
    return this.#mounts.length > 0 ? undefined : false;
  }

  serve({ method }: RequestRow, params: JsonRecord, round: Round): Awaitable<Outcome> {
    return inside(this.#service, method)(params, round);
  }

  viewTools(name: string): string[] {
    const { tools, discovery } = this.#service.registry;
    const own = tools.get(name);
    if (own && discovery.declares(appsPath) && isVisibleTo('app', own.description)) return [name];
    return this.#mounts.flatMap(({ prefix, backend }) => backend.viewTools?.(name).map((key) => prefix + key) ?? []);
  }

  async mayWatch(uri: string, round: Round): Promise<boolean | undefined> {
    return (await this.#router()).mayWatch(uri, round);
  }

  #addStages(): void {
    const { pipeline } = this.#service;
    pipeline.add({
      name: 'mounts',
      place: 'prepare',
      wrap: ({ row }, next) => (row.method === 'tools/call' ? this.#redirecting(next) : next),
    });
    pipeline.add({
      name: 'mounts',
      place: 'route',
      wrap: ({ row, origin, isCustom }, next) => {
        const isLent = origin === 'borrowed' && !isCustom && row.nameHeader;
        if (!(isLent || origin === 'builtIn') || !mountedCapabilities.includes(row.capability?.[0] as never))
          return next;
        const way = isLent ? 'routeLent' : 'route';
        return (params, round) => whenReady(this.#router(), (router) => router[way](row, params, round, next));
      },
    });
  }

  /**
   * Gives an indirect call (through `call_tool`, or from an app's view) the real tool's name before middleware runs, so
   * that middleware checks the real tool.
   */
  #redirecting(next: Step): Step {
    const detoured: Step = (params, round) => {
      const named = this.names.get('tools', params.name as string);
      if (!named?.detour) return next(params, round);
      // The real tool may itself be indirect, as with nested searches.
      return named.detour(named, params, round, (real, onward) => (real === params ? next : detoured)(real, onward));
    };
    return (params, round) => {
      if (this.names.get('tools', params.name as string)) return detoured(params, round);
      const meant = this.viewTools(params.name as string);
      if (meant.length === 0 || meant.includes(params.name as string)) return next(params, round);
      return whenReady(this.#router(), (router) => router.callFromView(meant, params, round, next));
    };
  }

  /** Gives a host this server's capabilities, custom methods and custom notifications. */
  #shareWith(host: Host): void {
    const { discovery, routes, feeds } = this.#service.registry;
    const declared = ({ capability = [] }: MessageRow): unknown => valueAt(discovery.answer.capabilities, capability);
    for (const capability of mountedCapabilities) if (discovery.declares([capability])) host.declare([capability]);
    for (const feed of feeds.values()) host.offer(feed, declared(feed.row));
    for (const route of routes.values()) {
      const { row, origin } = route;
      if (origin !== 'builtIn') host.lend({ ...route, handle: inside(this.#service, row.method) }, declared(row));
    }
  }

  #asHost({ label, prefix, lent }: Mount): Host {
    const { runtime, registry, announces } = this.#service;
    const prefixed = (named: Named): Named => ({
      ...named,
      key: prefix + named.key,
      prefix: prefix + (named.prefix ?? ''),
    });
    return {
      runtime,
      announces,
      isWithin: (backend) => backend === this || this.#hosts.some((host) => host.isWithin(backend)),
      claim: (kind: NamedKind, named) => this.names.claim(kind, prefixed(named)),
      release: (kind, named) => this.names.release(kind, prefixed(named)),
      declare: (path, value) => registry.declare(path, value),
      lend(route, declared) {
        const { method, paged } = route.row;
        // Only the built-in lists are merged, so a mount's own paged method is shadowed by an existing one.
        if (paged && !lent.has(method) && registry.routes.has(method))
          runtime.log.warn(`${label} is left out of ${method}: it is already defined`);
        lent.add(method);
        registry.declareFor(route.row, declared);
        registry.addRoute({ ...route, origin: 'borrowed' });
      },
      offer(feed, declared) {
        registry.declareFor(feed.row, declared);
        if (!registry.feeds.has(feed.row.method)) registry.addFeed(feed);
      },
      announce: (announcement) => this.#announcer.announce(announcement),
      addFollower: (follower) => this.followers.push(follower),
    };
  }
}

/** How long a list waits for a mount, if it is optional. */
function waitOf(options: MountOptions): number | undefined {
  checkSpelling('mount', options, 'optional waitMs');
  const { optional = false, waitMs = 2_000 } = options;
  if (typeof optional !== 'boolean') throw new TypeError('mount: optional is true or false');
  if (!optional && options.waitMs !== undefined) throw new TypeError('mount: waitMs needs `optional: true`');
  if (typeof waitMs !== 'number' || !(waitMs > 0 && waitMs <= longestWaitMs)) {
    throw new TypeError('mount: waitMs is a positive number of milliseconds');
  }
  return optional ? waitMs : undefined;
}
