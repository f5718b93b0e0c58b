import { messageOf } from '../../protocol/errors.js';
import { guarded } from '../../server/changes/audience.js';
import { checkInside } from '../../server/changes/watch-check.js';
import type { Deliver } from '../../server/runtime/changes.js';
import { Call } from '../../server/serving/call.js';
import type { Sender } from '../../server/serving/channel.js';
import type { Service } from '../../server/serving/service.js';
import { type ServedSession, withDeclared } from './session.js';

/** Sends an older client the changes that it may hear. */
export function hearing(
  service: Service,
  session: ServedSession,
  sender: Sender,
  send: (text: string) => void,
): Deliver {
  const { dialect } = session;

  /** An older client has no listen request to run `authorize` in, so a call is made up and its answer discarded. */
  async function mayWatch(uri: string): Promise<boolean | undefined> {
    const declared = withDeclared({}, dialect.revision, session.handshake);
    let verdict: boolean | undefined;
    const answer = async (call: Call): Promise<string> => {
      const round = call.newRound({ dialect, declared });
      verdict = await checkInside(service.pipeline, uri, round, (inner) => service.mayWatch(uri, inner));
      return '{}';
    };
    const channel = { ...sender, streams: false, send: () => undefined, reply() {}, abandon() {} };
    await new Call(service, { jsonrpc: '2.0', id: '', method: 'subscriptions/listen' }, channel).run({ answer });
    return verdict;
  }

  return guarded(service, {
    identity: sender.identity ?? {},
    mayWatch,
    deliver(method, params) {
      const text = dialect.notification(method, params);
      if (text) send(text);
    },
    report: (error) => service.runtime.log.warn(`A change was not sent: ${messageOf(error)}`),
  });
}
