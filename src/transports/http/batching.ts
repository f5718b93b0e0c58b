import type { IncomingMessage } from 'node:http';
import { Socket } from 'node:net';
import { scheduler } from 'node:timers/promises';
import type { Endpoint } from './endpoint.js';
import type { NodeExchange } from './node-exchange.js';

let batch: Promise<void> | undefined;

/** Resolves after the event loop's I/O phase. It avoids `setImmediate`, which fake timers in users' tests replace. */
function nextBatch(): Promise<void> {
  batch ??= scheduler.yield().then(() => {
    batch = undefined;
  });
  return batch;
}

/**
 * Whether a request may wait for a batch. A platform that only imitates node:http may not let one request wait on
 * another's timer. Over TLS, a client's close can arrive with its request, and would end the connection unanswered.
 */
function canWait({ socket }: IncomingMessage): boolean {
  return socket instanceof Socket && !('encrypted' in socket);
}

/**
 * Serves a request once the event loop has read all the sockets that are ready, which on an idle server is at once.
 * Requests that arrive together then take each step side by side, with no system call in between to empty the
 * processor's caches. Under load that can save a third of a call's cost.
 */
export function serveInBatch(endpoint: Endpoint, exchange: NodeExchange, request: IncomingMessage): void {
  let isWaiting = true;
  const serve = (hasOtherReader: boolean): void => {
    if (!isWaiting) return;
    isWaiting = false;
    exchange.hasOtherReader = hasOtherReader;
    endpoint.handle(exchange);
  };
  const isBeingRead = typeof request.readableFlowing === 'boolean' && !request.readableEnded;
  if (isBeingRead || !canWait(request)) {
    serve(isBeingRead);
    return;
  }
  // If other code starts reading the body during the wait, the request is served at once, or it would miss the data.
  request.on('resume', () => serve(true));
  request.on('newListener', (event) => (event === 'data' || event === 'readable') && serve(true));
  nextBatch().then(() => serve(false));
}
