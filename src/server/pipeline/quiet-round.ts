import { type Facts, readFacts } from '../../../generated/facts.js';
import type { NotificationMessage } from '../../protocol/wire/parse-message.js';
import type { Logger } from '../api/context.js';
import type { Server } from '../api/server.js';
import { callerIdOf } from '../runtime/caller.js';
import { Log } from '../runtime/log.js';
import type { Runtime } from '../runtime/runtime.js';
import { headerFacts } from './header-facts.js';
import { type Link, noLocals, type Round } from './round.js';

export interface QuietOptions<Locals = unknown> {
  /** Gets the notifications that a client would: progress needs a `progressToken` fact, and logs a `logLevel`. */
  emit?: (notification: NotificationMessage) => unknown;
  signal?: AbortSignal;
  logger?: Logger;
  locals?: Locals;
}

/** A round with no connection. */
export function quietRound(
  { server, runtime }: { readonly server: Server; readonly runtime: Runtime },
  given: Partial<Facts> = {},
  options: QuietOptions = {},
): Round {
  const { emit, signal = new AbortController().signal, logger, locals } = options;
  const defaults = readFacts({ id: 0, method: 'tools/call' }, {});
  const headers = given.headers ?? {};
  const facts: Facts = Object.freeze({
    ...defaults,
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
    headers: headerFacts(Object.getOwnPropertyNames(headers).map((name) => [name, headers[name]])),
  });
  const link: Link = {
    signal,
    get isCancelled() {
      return signal.aborted;
    },
    httpRequest: undefined,
    streams: false,
    hold: async () => {},
    progress: -Infinity,
    async notify(method, params) {
      if (!signal.aborted) await emit?.({ jsonrpc: '2.0', method, params: { ...params } });
    },
  };
  const log = new Log(runtime.log.name, logger, undefined);
  return {
    runtime,
    server,
    log,
    link,
    callerId: callerIdOf(facts),
    identity: facts,
    facts: () => facts,
    locals: locals ?? noLocals,
    journal: {},
    scripted: true,
  };
}
