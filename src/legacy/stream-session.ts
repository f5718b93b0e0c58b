import { Refusal } from '../protocol/errors.js';
import type { ParsedMessage, ResponseMessage } from '../protocol/wire/parse-message.js';
import { type ClientWatch, watchFor } from '../server/changes/watching.js';
import type { Call } from '../server/serving/call.js';
import type { PeerSession, StreamPeer } from '../transports/stream-peer.js';
import { BatchReply, membersOf } from './server/batch.js';
import { type LegacyDialect, negotiate } from './server/dialect.js';
import { hearing } from './server/hearing.js';
import { LegacyEdge } from './server/legacy-edge.js';
import type { Handshake, ServedSession, SessionMemory, SessionSettings, Subscribing } from './server/session.js';
import { interestsOf } from './server/session-methods.js';

/** An older client on a pair of streams, as over stdio. Its session is the connection. */
export class StreamSession implements PeerSession, ServedSession, SessionMemory {
  readonly dialect: LegacyDialect;
  readonly memory = this;
  readonly key = '';
  readonly subscribing = new Set<Subscribing>();
  readonly awaited = new Map<unknown, (response: ResponseMessage) => void>();
  handshake: Handshake = { capabilities: {} };
  settings: SessionSettings = {};
  hasBegun = false;
  readonly #peer: StreamPeer;
  readonly #edge = new LegacyEdge(this);
  #watch: Promise<ClientWatch> | undefined;

  /** Opens under the revision that the client's first message asks for. */
  static async open(peer: StreamPeer, first: ParsedMessage): Promise<StreamSession> {
    const requested = first.kind === 'request' ? first.message.params?.protocolVersion : undefined;
    if (peer.service.announces) await peer.service.runtime.changes();
    return new StreamSession(peer, negotiate(peer.service.runtime, requested));
  }

  private constructor(peer: StreamPeer, dialect: LegacyDialect) {
    this.#peer = peer;
    this.dialect = dialect;
  }

  begin(handshake: Handshake): true {
    this.handshake = handshake;
    this.hasBegun = true;
    // Joined now, so that a change just after the handshake is not missed. A failing bus is tried again later.
    if (this.#peer.service.announces) this.#watching().catch(() => {});
    return true;
  }

  async change(update: (settings: SessionSettings) => SessionSettings): Promise<void> {
    this.settings = update(this.settings);
    await this.#follow();
  }

  newId(): string {
    return crypto.randomUUID();
  }

  send(_: Call, text: string): void {
    this.#peer.send(text);
  }

  receive(parsed: ParsedMessage, batch?: BatchReply): void {
    if (parsed.kind === 'request') {
      this.#peer.serve(parsed.message, this.#edge, batch && ((text) => batch.add(parsed.message.id, text)));
    } else if (parsed.kind === 'response') {
      this.awaited.get(parsed.message.id)?.(parsed.message);
    } else if (parsed.kind === 'batch') {
      this.#receiveBatch(parsed.messages);
    } else if (parsed.kind === 'notification') {
      // A failing bus has been logged, and a notification cannot be answered.
      if (parsed.message.method === 'notifications/initialized') this.#follow().catch(() => {});
      this.#peer.notice(parsed.message, this.#edge);
    } else if (!batch) {
      this.#peer.refuse(parsed.id, parsed.error);
    }
  }

  close(): void {
    this.#watch?.then((watch) => watch.stop()).catch(() => {});
  }

  #receiveBatch(messages: readonly unknown[]): void {
    const { limits } = this.#peer.service.runtime;
    try {
      const members = membersOf(messages, this.dialect, limits);
      const batch = new BatchReply(members, limits, (text) => text && this.#peer.send(text));
      for (const member of members) this.receive(member, batch);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#peer.refuse(undefined, error);
    }
  }

  async #follow(): Promise<void> {
    const { service } = this.#peer;
    if (service.announces) await (await this.#watching()).follow(interestsOf(service, this.dialect, this.settings));
  }

  #watching(): Promise<ClientWatch> {
    this.#watch ??= this.#join().catch((error) => {
      this.#watch = undefined;
      throw error;
    });
    return this.#watch;
  }

  async #join(): Promise<ClientWatch> {
    const { service, caller } = this.#peer;
    return watchFor(
      service,
      hearing(service, this, caller, (text) => this.#peer.announce(text)),
    );
  }
}
