import type { Diagnostic } from '../../../src/client.js';
import type { CheckedMessage, FollowedExchange } from '../../../src/protocol/check-message.js';
import { isRecord, type JsonRecord } from '../../../src/protocol/json.js';
import { describeIssues } from '../../../src/protocol.js';
import { parseJson, withDigits } from '../exact-json.js';
import { Originals } from './originals.js';
import type { Message, WireLog } from './wire-log.js';

type Direction = Message['direction'];

interface Watcher {
  wants(method: string, params: JsonRecord): boolean;
  /** Takes the response as the server wrote it, before the client has repaired or completed anything. */
  onAnswer(response: JsonRecord): void;
}

interface OpenRequest {
  readonly began: number;
  readonly isQuiet: boolean;
  readonly watchers: readonly Watcher[];
}

const mostOpen = 1_000;
const looksAround = /\/list$|^server\/discover$/;

/** Sees all that travels on one connection: checks it, logs it, and keeps what the client's results leave out. */
export class Tap {
  readonly originals = new Originals();
  readonly #exchange: FollowedExchange;
  readonly #log: WireLog;
  readonly #open = new Map<string, OpenRequest>();
  readonly #watchers = new Set<Watcher>();
  readonly #reported = new Set<string>();
  #isQuiet = false;
  /** Whether the client is now taking in a message whose faults have been logged already. */
  #isTakingFaulty = false;

  constructor(exchange: FollowedExchange, log: WireLog) {
    this.#exchange = exchange;
    this.#log = log;
  }

  /** Follows the requests that are sent from now on. Gives the function that stops it. */
  watch(watcher: Watcher): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  /** Runs `work` without logging its list and discovery requests, which would bury the person's own calls. */
  async quietly<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#isQuiet = true;
    try {
      return await work();
    } finally {
      this.#isQuiet = false;
    }
  }

  onMessage(direction: Direction, given: string): void {
    const text = direction === 'sent' ? withDigits(given) : given;
    const checked = this.#exchange.check(text, direction === 'sent' ? 'client' : 'server');
    let exact: unknown;
    const [request] = (checked.members ?? [checked]).map((member, at) =>
      this.#follow(direction, member, () => {
        exact ??= parseJson(text.trimStart());
        return Array.isArray(exact) ? exact[at] : exact;
      }),
    );
    if (direction === 'received') {
      this.#isTakingFaulty = checked.findings.length > 0;
      queueMicrotask(() => {
        this.#isTakingFaulty = false;
      });
    }
    if (request?.isQuiet) return;
    const elapsedMs = request && checked.parsed.kind === 'response' ? performance.now() - request.began : undefined;
    const findings = checked.findings.map(({ path, message }) => `${path} ${message}`.trim());
    this.#log.add(checked.method ?? 'message', findings, { direction, kind: kindOf(checked), text, elapsedMs });
  }

  onDiagnostic({ message, issues, isBlameless }: Diagnostic): void {
    if (this.#isQuiet && this.#reported.has(message)) return;
    if (this.#reported.size < mostOpen) this.#reported.add(message);
    // The issues are left out here, as the message's own row already shows them, with paths into the raw message.
    if (issues.length > 0) this.#log.note(message.replace(`: ${describeIssues(issues)}`, ''));
    else if (isBlameless || this.#isTakingFaulty) this.#log.note(message);
    else this.#log.warn(message);
  }

  /** Gives the request that the message is, or answers. */
  #follow(direction: Direction, { parsed }: CheckedMessage, exact: () => unknown): OpenRequest | undefined {
    if (parsed.kind === 'batch') return undefined;
    if (direction === 'received' && parsed.kind !== 'invalid') this.originals.note(parsed.message, exact);
    if (parsed.kind === 'notification') return undefined;
    if (parsed.kind === 'request') {
      const { id, method, params = {} } = parsed.message;
      const isOurs = direction === 'sent';
      const request = {
        began: performance.now(),
        isQuiet: isOurs && this.#isQuiet && looksAround.test(method),
        watchers: isOurs ? [...this.#watchers].filter((watcher) => watcher.wants(method, params)) : [],
      };
      this.#open.set(`${direction} ${id}`, request);
      if (this.#open.size > mostOpen) this.#open.delete(this.#open.keys().next().value as string);
      return request;
    }
    // The client also takes an answer whose envelope is faulty, such as one with `"error": null`.
    const key = `${direction === 'sent' ? 'received' : 'sent'} ${parsed.kind === 'invalid' ? parsed.id : parsed.message.id}`;
    const request = this.#open.get(key);
    this.#open.delete(key);
    for (const watcher of request?.watchers ?? []) {
      const response = exact();
      if (this.#watchers.has(watcher) && isRecord(response)) watcher.onAnswer(response);
    }
    return request;
  }
}

function kindOf({ parsed }: CheckedMessage): string {
  if (parsed.kind === 'request' || parsed.kind === 'notification') return '';
  if (parsed.kind !== 'response') return parsed.kind;
  if (parsed.message.error) return 'error';
  return parsed.message.result?.resultType === 'input_required' ? 'asks' : 'result';
}
