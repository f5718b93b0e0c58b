import { lazyModule, whenReady } from '../../loading/lazy.js';
import { type JsonRecord, jsonCopy } from '../../protocol/json.js';
import type { NotificationRow } from '../../protocol/table.js';
import type { Notifier } from '../api/notifications.js';
import type { ListName } from '../define/entries.js';
import { checkedRow, sentRows } from '../pipeline/notification-rows.js';
import type { Changing } from './changing.js';

/** A listen needs this module too, so an announcement that has a listener never waits for the import. */
export const publishing = /* @__PURE__ */ lazyModule(() => import('./publishing.js'));

export interface Announcement {
  readonly method: string;
  /** Announcements in a row that have no params are merged into one notification. */
  readonly params?: JsonRecord;
  /** What it is about, for a notification that is listened for by subject. */
  readonly subject?: string | undefined;
  /** It results from adding or removing a definition, so it is not sent before the server's first request. */
  readonly isImplied?: boolean;
  /** Its subscribers have it already, so it only outdates what is cached. */
  readonly isDelivered?: boolean;
}

export function listChange(list: ListName, isImplied = false): Announcement {
  return { method: `notifications/${list}/list_changed`, isImplied };
}

/** The sending side of subscriptions. It is all that a server without listeners loads. */
export class Announcer {
  readonly #server: Changing;
  readonly #pending = new Map<string, Promise<void>>();
  readonly #relays: ((announcement: Announcement) => Promise<void>)[] = [];
  readonly notifier: Notifier = {
    resourceUpdated: (uri) =>
      this.announce({ method: 'notifications/resources/updated', params: { uri: String(uri) }, subject: String(uri) }),
    toolsListChanged: () => this.announce(listChange('tools')),
    promptsListChanged: () => this.announce(listChange('prompts')),
    resourcesListChanged: () => this.announce(listChange('resources')),
    send: (method, ...[params = {}]) => this.#send(method, params as JsonRecord),
  };

  constructor(server: Changing) {
    this.#server = server;
    server.registry.observe({ changed: (list) => this.announce(listChange(list, true)) });
  }

  /** Passes every announcement to `relay`, whether or not this server itself notifies clients. */
  relayTo(relay: (announcement: Announcement) => Promise<void>): void {
    this.#relays.push(relay);
  }

  async announce(announcement: Announcement): Promise<void> {
    const { runtime, announces } = this.#server;
    runtime.changeCount++;
    const isTold = announces && !announcement.isDelivered && (runtime.load.hasServed || !announcement.isImplied);
    await Promise.all([isTold && this.#tell(announcement), ...this.#relays.map((relay) => relay(announcement))]);
  }

  async #send(given: NotificationRow | string, written: JsonRecord): Promise<void> {
    const params = jsonCopy(written);
    const { method, filterBy } = checkedRow(given, params);
    if (!this.#server.registry.feeds.has(method) && !sentRows[method]?.filter) {
      throw new TypeError(`No client can listen for ${method}: give its row to announces(), or send it by ctx.notify`);
    }
    await this.announce({ method, params, subject: filterBy && String(params[filterBy]) });
  }

  /** Merges repeated changes within one microtask. A timer could be dropped when the request ends, as on workerd. */
  #tell(announcement: Announcement): Promise<void> {
    const { method, params } = announcement;
    if (params) return this.#publish(announcement);
    const told =
      this.#pending.get(method) ??
      Promise.resolve().then(() => {
        this.#pending.delete(method);
        return this.#publish(announcement);
      });
    this.#pending.set(method, told);
    return told;
  }

  async #publish(announcement: Announcement): Promise<void> {
    await whenReady(publishing(), ({ publishShown }) => publishShown(this.#server, announcement));
  }
}
