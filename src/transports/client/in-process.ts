import type { Transport } from '../../client/connecting/carrier.js';
import { isLargerThan } from '../../protocol/json.js';
import type { Sender } from '../../server/serving/channel.js';
import { serviceOf } from '../../server/serving/service.js';
import { Outbox } from '../outbox.js';
import { type OpenSession, StreamPeer } from '../stream-peer.js';

/** Runs `work` in a microtask. It uses a promise, since Jest's fake timers replace `queueMicrotask`. */
const soon = <Result>(work: () => Result | Promise<Result>): Promise<Result> => Promise.resolve().then(work);

/** Reaches a server object as stdio would: every message is serialised, and arrives after its sender has moved on. */
export function inProcess(server: object, caller: Sender, openSession: OpenSession): Transport {
  const service = serviceOf(server);
  return {
    open(listener) {
      const write = (text: string): boolean => {
        soon(() => listener.onMessage(text));
        return true;
      };
      const peer = new StreamPeer(service, new Outbox({ write }), caller, openSession);
      return {
        send(text) {
          const { messageBytes } = service.runtime.limits;
          if (isLargerThan(text, messageBytes)) throw new Error(`The message is over the server's limits.messageBytes`);
          soon(() => peer.receive(text));
        },
        close: () => soon(() => peer.close(0)),
      };
    },
  };
}
