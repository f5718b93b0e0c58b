import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { Refusal } from '../../protocol/errors.js';
import { resolveLimits } from '../../server/api/limits.js';
import { EventStream } from '../../transports/http/event-stream.js';
import type { Exchange } from '../../transports/http/exchange.js';

const limits = resolveLimits(undefined);
export const { messageBytes } = limits;

export function readMessage(request: IncomingMessage): Promise<string> {
  if (Number(request.headers['content-length']) <= messageBytes) return text(request);
  throw new Refusal(413, { message: `A message must state its length, of at most ${messageBytes} bytes` });
}

export interface PageEvents<Event> {
  send(event: Event): void;
  end(last: Event): void;
}

/** Answers with a stream of events. A page that stops reading is dropped, as any client would be. */
export function openEvents<Event>(exchange: Exchange): PageEvents<Event> {
  const stream = new EventStream(exchange, limits);
  // Sends an SSE comment, since the response's headers go out only with the first write.
  stream.sendRaw(':\n\n');
  return {
    send: (event) => void stream.send(JSON.stringify(event), false),
    end: (last) => stream.end(JSON.stringify(last)),
  };
}
