import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { backgroundTimer } from '../../protocol/support/timers.js';

/** The pause between two pipelined requests that start ahead of their turn. */
const paceMs = 10;

/** No pipelined request starts early while more than this many bytes of responses wait to be sent. */
const mostAheadBytes = 1024 * 1024;

const sockets = new WeakMap<object, ClientSocket>();

/**
 * One client's connection, and the responses that wait on it behind another because their requests were pipelined.
 * node:http would start all those at once, buffer their answers without limit, and never say that they have closed.
 */
export class ClientSocket {
  /** Stands for a caller who has no identity and no session. */
  readonly id = Symbol();
  /** The bytes of the answers that wait. */
  unread = 0;
  readonly #socket: Socket;
  readonly #queued = new Set<ServerResponse>();
  /** For each waiting response whose request has not begun, the function that starts it, in order. */
  readonly #starts = new Map<ServerResponse, () => void>();
  #pace: ReturnType<typeof setTimeout> | undefined;
  #isWatched = false;

  static of(incoming: IncomingMessage): ClientSocket {
    // Under HTTP/2 each request has a stand-in for the socket of its session.
    const key = (incoming as { stream?: { session?: object } }).stream?.session ?? incoming.socket ?? incoming;
    let known = sockets.get(key);
    if (!known) {
      known = new ClientSocket(incoming.socket);
      sockets.set(key, known);
    }
    return known;
  }

  private constructor(socket: Socket) {
    this.#socket = socket;
  }

  /** Takes a response that has no socket yet, and sees to it that it closes if the client leaves before its turn. */
  enqueue(response: ServerResponse): void {
    if (!this.#isWatched) this.#socket.once('close', () => this.#closeQueued());
    this.#isWatched = true;
    this.#queued.add(response);
    const leave = (): void => {
      this.#queued.delete(response);
      this.#start(response);
    };
    response.once('socket', leave).once('close', leave);
    if (this.#socket.destroyed) this.#closeQueued();
  }

  isQueued(response: ServerResponse): boolean {
    return this.#queued.has(response);
  }

  /** Calls `start` at the response's turn, or sooner while the client keeps up with what it is sent. */
  whenDue(response: ServerResponse, start: () => void): void {
    this.#starts.set(response, start);
    if (!this.#pace) this.#advance();
  }

  /** Counts a finished response's bytes as unread until the response gets the socket. */
  hold(response: ServerResponse, bytes: number): void {
    this.#starts.delete(response);
    this.unread += bytes;
    response.once('socket', () => {
      this.unread -= bytes;
    });
  }

  #advance(): void {
    const [next] = this.#starts.keys();
    this.#pace = next && backgroundTimer(paceMs, () => this.#advance());
    if (next && !this.#socket.writableNeedDrain && this.unread <= mostAheadBytes) this.#start(next);
  }

  #start(response: ServerResponse): void {
    const start = this.#starts.get(response);
    this.#starts.delete(response);
    start?.();
  }

  #closeQueued(): void {
    for (const response of this.#queued) response.destroy().emit('close');
  }
}
