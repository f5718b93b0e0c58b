import { Refusal, unavailable } from '../../protocol/errors.js';
import { backgroundTimer } from '../../protocol/support/timers.js';
import { governorOf } from '../../server/changes/governor.js';
import { watchFor } from '../../server/changes/watching.js';
import { mayUse } from '../../server/pipeline/scopes.js';
import type { Service } from '../../server/serving/service.js';
import { shuttingDown } from '../../server/serving/shutting-down.js';
import { type Exchange, senderOf } from '../../transports/http/exchange.js';
import { hearing } from '../server/hearing.js';
import { interestsOf } from '../server/session-methods.js';
import type { HttpSession, SessionRecord } from './http-session.js';
import type { ResumableStream } from './resumable-stream.js';
import { StreamShelf } from './stream-shelf.js';
import type { Switchboard } from './switchboard.js';

/** How often a GET stream reads its session's record, to make up for signals that the bus has lost. */
const rereadMs = 30_000;

/** The event streams of older clients: those that answer a POST, and the GET stream that carries changes. */
export class SessionStreams {
  readonly #service: Service;
  readonly #switchboard: Switchboard;
  readonly #shelf: StreamShelf;
  /** The GET streams that have not ended, and whether each has a reader, and so counts as a listen. */
  readonly #listening = new Map<ResumableStream, boolean>();
  #closed = false;

  constructor(service: Service, switchboard: Switchboard) {
    this.#service = service;
    this.#switchboard = switchboard;
    this.#shelf = new StreamShelf(service.runtime.limits);
  }

  forPost(session: HttpSession, exchange: Exchange): ResumableStream {
    const stream = this.#shelf.open('post', session, exchange);
    stream.onIdle = () => stream.hasEnded && this.#shelf.markIdle(stream);
    stream.attach(exchange);
    return stream;
  }

  /** Answers a GET: resumes the stream that `Last-Event-ID` names, or starts one for changes. */
  async serveGet(session: HttpSession, exchange: Exchange): Promise<void> {
    const lastEventId = exchange.header('last-event-id');
    const [, id = '', number = '0'] = /^([\w-]+)\.(\d{1,15})$/.exec(lastEventId ?? '') ?? [];
    const known = this.#shelf.find(session, id);
    const { auth } = exchange;
    const held = exchange.identity?.scopes ?? [];
    const covers = (some: readonly string[], others: readonly string[]): boolean =>
      others.every((scope) => auth?.grants(some, scope));
    if (id.startsWith('post-')) {
      // Tenon's client knows this by its words "resumed here", and tries again in the hope of another replica.
      if (!known) throw new Refusal(400, { message: 'That stream can no longer be resumed here (limits.resumeMs)' });
      if (auth && !covers(held, known.scopes)) throw auth.challenge(known.scopes, false);
      // 204 is how a reader of events is told not to come back.
      if (known.isSpent(Number(number))) exchange.respond(204, {});
      else known.attach(exchange, Number(number));
    } else if (known && !known.hasEnded && covers(held, known.scopes) && covers(known.scopes, held)) {
      this.#attachListener(known, exchange, Number(number));
    } else {
      await this.#listen(session, exchange);
    }
  }

  close(): void {
    this.#closed = true;
    for (const stream of this.#listening.keys()) stream.end();
  }

  async #listen(session: HttpSession, exchange: Exchange): Promise<void> {
    const service = this.#service;
    if (!service.announces) {
      throw new Refusal(405, { message: 'This server announces no changes' }, { allow: 'POST, DELETE' });
    }
    await this.#switchboard.ready();
    const caller = exchange.identity ?? {};
    const sender = senderOf(exchange);
    const deliver = hearing(service, session, sender, (text) => stream.send(text, false));
    const watch = await watchFor(service, deliver);
    const stream = this.#shelf.open('get', session, exchange);
    // A token that resumes the stream may have other claims, by which `authorize` must judge from then on.
    stream.onReader = (reader) => Object.assign(sender, senderOf(reader));
    const mayWatch = (uri: string): boolean => mayUse(governorOf(service, uri) ?? {}, caller, service.runtime);
    let changesSeen = -1;
    let watched: ReadonlySet<string> | undefined;
    const follow = ({ changes = 0, ended, ...settings }: SessionRecord): void => {
      if (ended) stream.end();
      if (ended || changes <= changesSeen) return;
      // The client subscribed with more scopes than this stream's token has. Ending the stream makes it reconnect.
      if (settings.uris?.some((uri) => watched?.has(uri) === false && !mayWatch(uri))) stream.end();
      this.#switchboard.noteFollowing(session.key, watch.follow(interestsOf(service, session.dialect, settings)));
      watched = new Set(settings.uris);
      changesSeen = changes;
    };
    // Only a stream announced after this one replaces it. Otherwise two that open together would end each other.
    let isAnnounced = false;
    const disconnect = this.#switchboard.connect(session.key, (signal) => {
      if (signal.kind === 'settings') follow(signal.settings);
      else if (signal.kind === 'listening' && signal.stream === stream.id) isAnnounced = true;
      else if (signal.kind === 'end' || (signal.kind === 'listening' && isAnnounced)) stream.end();
    });
    const reread = async (): Promise<void> => follow((await session.read()) ?? {});
    const later = (): ReturnType<typeof setTimeout> =>
      backgroundTimer(Math.min(rereadMs, session.expiresAt - Date.now()), () => {
        if (Date.now() >= session.expiresAt) return stream.end();
        timer = later();
        // A failing store has been logged.
        reread().catch(() => {});
      });
    let timer = later();
    stream.onIdle = () => {
      if (this.#listening.get(stream)) service.runtime.load.listens.add(stream.callerId, -1);
      this.#listening.set(stream, false);
      if (stream.hasEnded) {
        this.#listening.delete(stream);
        clearTimeout(timer);
        disconnect();
        watch.stop();
      }
      this.#shelf.markIdle(stream);
    };
    try {
      // Read again now that signals arrive: the session may have subscribed, or ended, since this request began.
      await reread();
      await session.signal({ kind: 'listening', stream: stream.id });
      if (this.#closed) throw unavailable(shuttingDown);
      this.#attachListener(stream, exchange, 0);
    } catch (error) {
      stream.end();
      throw error;
    }
  }

  #attachListener(stream: ResumableStream, exchange: Exchange, after: number): void {
    if (!stream.hasEnded) {
      if (!this.#listening.get(stream)) this.#service.runtime.load.countListen(stream.callerId);
      this.#listening.set(stream, true);
      this.#shelf.markBusy(stream);
    }
    stream.attach(exchange, after);
  }
}
