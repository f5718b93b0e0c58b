import { ClientError, type Transport } from '../../../src/client.js';
import {
  type ProcessEvent,
  relayFaultHeader,
  relayPaths,
  type TargetSummary,
  type WatchEvent,
} from '../../../src/playground/relay-contract.js';
import type { Link } from './link.js';

const stopped = 'tenon dev cannot be reached. If it was restarted, open the address that it printed.';

/** The page was served by `tenon dev`, which holds the target and its credentials. */
export function relayedLink(): Link {
  let listening: Promise<void> | undefined;
  return {
    takesToken: false,
    async route(onEvent) {
      const { label, url, revision }: TargetSummary = await (await ask(address(relayPaths.target))).json();
      if (url !== undefined) {
        const forward = (url: string, init: RequestInit): Promise<Response> =>
          ask(address(relayPaths.http, { url }), init);
        return { label, revision, target: url, fetch: forward };
      }
      listening ??= subscribe(onEvent);
      await listening;
      return { label, revision, target: relayedProcess };
    },
  };
}

/** Resolves once the relay is listening, so that nothing which a server prints at its start is missed. */
function subscribe(onEvent: (event: WatchEvent) => void): Promise<void> {
  return new Promise((resolve) => {
    const events = new EventSource(address(relayPaths.events));
    events.onmessage = ({ data }) => onEvent(JSON.parse(data));
    events.onopen = () => resolve();
    // `EventSource` retries by itself. If the relay is gone, the connection attempt that follows reports that.
    events.onerror = () => resolve();
  });
}

const relayedProcess: Transport = {
  reopens: true,
  open: (listener) =>
    new Promise((resolve, reject) => {
      const events = new EventSource(address(relayPaths.process));
      const end = (cause: string): void => {
        const error = new ClientError('closed', cause);
        events.close();
        reject(error);
        listener.onClose(error);
      };
      // Messages are posted one at a time, as concurrent requests could arrive out of order.
      let sending: Promise<unknown> = Promise.resolve();
      const sender = (id: string) => (body: string) => {
        const post = (): Promise<Response> => ask(address(relayPaths.process, { id }), { method: 'POST', body });
        const sent = sending.then(post);
        sending = sent.catch(() => {});
        return sent;
      };
      events.onerror = () => end(stopped);
      events.onmessage = ({ data }) => {
        const event: ProcessEvent = JSON.parse(data);
        if (event.type === 'started') resolve({ send: sender(event.id), close: () => events.close() });
        else if (event.type === 'message') listener.onMessage(event.text);
        else end(event.cause);
      };
    }),
};

function address(path: string, query: Record<string, string> = {}): string {
  const token = new URLSearchParams(location.search).get('token') ?? '';
  return `${path}?${new URLSearchParams({ token, ...query })}`;
}

async function ask(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch((cause) => {
    throw init?.signal?.aborted ? cause : new ClientError('closed', stopped, { cause });
  });
  if (!response.headers.has(relayFaultHeader)) return response;
  const cause = await response.text();
  throw response.status === 401
    ? new ClientError('unauthorized', cause, { status: 401 })
    : new ClientError('closed', cause);
}
