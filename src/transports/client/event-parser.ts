import { createParser } from 'eventsource-parser';
import { tooLarge } from '../../client/errors.js';

/** Where a stream of events has got to. */
export interface StreamPosition {
  lastEventId?: string | undefined;
  retryMs?: number;
}

export type OnEvent = (data: string, name: string) => void;

/**
 * Makes the function that is fed a stream of server-sent events. It throws if an event is over `messageBytes`. An event
 * with no data only updates `position`.
 */
export function eventParser(
  position: StreamPosition,
  onEvent: OnEvent,
  onComment: () => void,
  messageBytes: number,
): (bytes: Uint8Array) => void {
  const decoder = new TextDecoder();
  const parser = createParser({
    // Room for the field's name beside the message.
    maxBufferSize: messageBytes + 'data: \r'.length,
    onEvent({ id, event = 'message', data }) {
      position.lastEventId = id ?? position.lastEventId;
      if (data.length > messageBytes) throw tooLarge(messageBytes);
      if (data.trim()) onEvent(data, event);
    },
    onComment,
    onRetry(ms) {
      position.retryMs = ms;
    },
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded') throw tooLarge(messageBytes);
    },
  });
  return (bytes) => parser.feed(decoder.decode(bytes, { stream: true }));
}
