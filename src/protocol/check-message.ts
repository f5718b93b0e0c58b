import { metaKeys } from '../../generated/constants.js';
import { modernGaps } from '../../generated/gaps.js';
import { legacyRevisions, modernRevisions, type Revision } from '../../generated/revisions.js';
import { checkParams, checkResult, type Finding, findingsOf, questionsIn, violation, warning } from './check-body.js';
import { isRecord, type JsonRecord, own, quote, toPointer, valueAt } from './json.js';
import { loadRules, type RevisionRules, type Sender } from './revisions/revision-rules.js';
import { toModel } from './revisions/translate.js';
import type { MessageRow, RequestRow } from './table.js';
import {
  type NotificationMessage,
  type ParsedMessage,
  parseMessage,
  type RequestMessage,
  type ResponseMessage,
} from './wire/parse-message.js';

export type { Finding, Sender };

export interface CheckedMessage {
  /** The message, sorted by its envelope. */
  readonly parsed: ParsedMessage;
  /** Its method, or that of the request that it answers. */
  readonly method?: string | undefined;
  /** The revision that it was held to. */
  readonly revision: Revision;
  /** With JSON pointers that start at the message, such as `/result/tools/0/name`. They may hold a peer's text. */
  readonly findings: readonly Finding[];
  /** A batch's messages. Their findings are among the batch's own. */
  readonly members?: readonly CheckedMessage[];
}

export interface FollowedExchange {
  /**
   * Takes each message of both sides, in the order of travel: text, UTF-8 bytes or a parsed value. Never throws.
   * Without `sender`, that is worked out from the method or the id.
   */
  check(message: unknown, sender?: Sender): CheckedMessage;
}

/**
 * Follows one exchange between a client and a server, and holds each message to the revision that they speak.
 * @param assumed The revision, until a handshake or a request's `_meta` tells it.
 */
export async function followExchange(assumed?: Revision): Promise<FollowedExchange> {
  return new Follower(await loadRules(), assumed);
}

/** Past this many unanswered requests, or unanswered questions, the oldest is forgotten. */
const mostOpen = 10_000;
const senders: readonly Sender[] = ['client', 'server'];

interface OpenRequest {
  readonly method: string;
  readonly row: RequestRow | undefined;
  readonly rules: RevisionRules;
  /** What is called or read, which ties a retry to the questions that it answers. */
  readonly subject: unknown;
  readonly wantedTask: boolean;
  readonly order: number;
  isCancelled?: boolean;
}

type Verdict = Omit<CheckedMessage, 'parsed'>;

class Follower implements FollowedExchange {
  readonly #all: readonly RevisionRules[];
  /** By sender and id. */
  readonly #open = new Map<string, OpenRequest>();
  /** By method, subject and key. */
  readonly #questions = new Map<string, RequestRow>();
  /** The rules of the latest request's revision, by which notifications are checked first. */
  #rules: RevisionRules;
  /** The rules of the handshake's revision, for every later request that names none. */
  #agreed: RevisionRules | undefined;
  /** The rules of each modern revision that a request has named. Such requests may run side by side. */
  readonly #named = new Set<RevisionRules>();
  #isGuess: boolean;
  #requests = 0;
  /** How many requests came before the latest handshake. */
  #connectedAt = 0;

  constructor(all: readonly RevisionRules[], assumed: Revision | undefined) {
    this.#all = all;
    this.#rules = this.#rulesOf(assumed ?? modernRevisions[0]) as RevisionRules;
    this.#isGuess = assumed === undefined;
  }

  check(message: unknown, sender?: Sender): CheckedMessage {
    const parsed = parseMessage(message);
    if (parsed.kind !== 'batch') return this.#single(parsed, sender);
    // A string in a batch is invalid. It is passed as `true`, or the parser would read it as JSON text.
    const members = parsed.messages.map((each) => this.#single(parseMessage(typeof each === 'string' || each), sender));
    const { revision, batches } = this.#rules;
    const findings = members.flatMap(({ findings: inner }, index) =>
      inner.map((finding) => ({ ...finding, path: `/${index}${finding.path}` })),
    );
    if (!batches) findings.unshift(violation('', `${revision} has no batches`));
    return { parsed, revision, findings, members };
  }

  #single(parsed: ParsedMessage, sender: Sender | undefined): CheckedMessage {
    if (parsed.kind === 'request') return { parsed, ...this.#request(parsed.message, sender) };
    if (parsed.kind === 'notification') return { parsed, ...this.#notification(parsed.message, sender) };
    if (parsed.kind === 'response') return { parsed, ...this.#response(parsed.message, sender) };
    const fault = parsed.kind === 'batch' ? 'a batch cannot hold a batch' : parsed.error.message.replace(/^.*?: /, '');
    const [, member, rest] = /^"(\w+)" (.*)/.exec(fault) ?? [];
    const finding = member && rest ? violation(`/${member}`, rest) : violation('', fault);
    return { parsed, revision: this.#rules.revision, findings: [finding] };
  }

  #request({ id, method, params }: RequestMessage, given: Sender | undefined): Verdict {
    const { rules, findings } = this.#learn(method, params);
    // A handshake may open a new connection, whose ids start again.
    if (method === 'initialize') this.#connectedAt = this.#requests;
    // Either side may send a ping. If the client has used its id, it is the server's.
    const isServers = own(rules.requests.server, method) && this.#open.has(keyOf('client', id));
    const { row, from, unknown } = this.#lookUp(rules, 'requests', method, given ?? (isServers ? 'server' : undefined));
    const key = keyOf(from, id);
    const earlier = this.#open.get(key);
    if (earlier && !earlier.isCancelled && earlier.order >= this.#connectedAt)
      findings.push(violation('/id', `is that of a ${quote(earlier.method)} that has not been answered`));
    const gaps = own(modernGaps, rules.revision);
    const { name, uri, inputResponses } = (gaps ? toModel(gaps, 'requests', method, params) : params) ?? {};
    const subject = name ?? uri;
    const wantedTask = params?.task !== undefined;
    remember(this.#open, key, { method, row, rules, subject, wantedTask, order: this.#requests++ });

    const place = gaps?.requests[method]?.movesOut?.find(({ from }) => `${from}` === 'inputResponses')?.to;
    const answers = Object.entries(isRecord(inputResponses) ? inputResponses : {}).flatMap(([asked, answer]) => {
      const question = this.#questions.get(keyOf(method, subject, asked));
      const path = toPointer(['params', ...(place ?? ['inputResponses']), asked]);
      return question ? findingsOf(question.result, answer, path) : [];
    });
    const body = answers.length > 0 ? answers : row ? checkParams(row, params, '/params') : unknown;
    return { method, revision: rules.revision, findings: [...findings, ...body] };
  }

  #notification({ method, params }: NotificationMessage, given: Sender | undefined): Verdict {
    const checkUnder = (rules: RevisionRules): { from: Sender; verdict: Verdict } => {
      const { row, from, unknown } = this.#lookUp(rules, 'notifications', method, given);
      const findings = row ? checkParams(row, params, '/params') : unknown;
      return { from, verdict: { method, revision: rules.revision, findings } };
    };
    const { from, verdict } = checkUnder(this.#rules);
    const cancelled = method === 'notifications/cancelled' && this.#open.get(keyOf(from, params?.requestId));
    if (cancelled) cancelled.isCancelled = true;
    if (verdict.findings.length === 0 || !this.#named.has(this.#rules)) return verdict;
    const others = [...this.#named].filter((rules) => rules !== this.#rules).map((rules) => checkUnder(rules).verdict);
    return others.find(({ findings }) => findings.length === 0) ?? verdict;
  }

  #response({ id, result }: ResponseMessage, given: Sender | undefined): Verdict {
    // Both sides may use one id. With no sender given, the response goes to the request it fits best, else the later.
    const [answered] = senders
      .filter((asker) => asker !== given)
      .flatMap((asker) => {
        const key = keyOf(asker, id);
        const request = this.#open.get(key);
        return request ? [{ key, request, ...this.#answer(request, result) }] : [];
      })
      .sort((a, b) => a.findings.length - b.findings.length || b.request.order - a.request.order);
    if (!answered) {
      const findings = id == null ? [] : [violation('/id', 'is not that of a request that awaits its answer')];
      return { revision: this.#rules.revision, findings };
    }
    const { key, request, rules, findings } = answered;
    this.#open.delete(key);
    if (result && request.method === 'initialize') this.#rules = this.#agreed = rules;
    for (const [name, { method }] of result ? questionsIn(result) : []) {
      const row = own(rules.asks?.rows ?? {}, typeof method === 'string' ? method : '');
      if (row) remember(this.#questions, keyOf(request.method, request.subject, name), row);
    }
    return { method: request.method, revision: rules.revision, findings };
  }

  #answer(request: OpenRequest, result: JsonRecord | undefined): { rules: RevisionRules; findings: Finding[] } {
    const { method, row, rules, wantedTask } = request;
    if (!result || !row) return { rules, findings: [] };
    if (method !== 'initialize') return { rules, findings: checkResult(row, result, rules, wantedTask) };
    const agreed = this.#rulesOf(result.protocolVersion);
    const handshake = agreed?.requests.client[method];
    if (agreed && handshake) return { rules: agreed, findings: checkResult(handshake, result, agreed, false) };
    return { rules, findings: [violation('/result/protocolVersion', `must be one of ${legacyRevisions.join(', ')}`)] };
  }

  /** Finds the revision's rules for a request, and makes them the current rules of the exchange. */
  #learn(method: string, params: JsonRecord | undefined): { rules: RevisionRules; findings: Finding[] } {
    const isHandshake = method === 'initialize';
    const path = isHandshake ? ['protocolVersion'] : ['_meta', metaKeys.protocolVersion];
    const named = valueAt(params, path);
    const family: readonly Revision[] = isHandshake ? legacyRevisions : modernRevisions;
    const known = family.find((revision) => revision === named);
    const wasGuess = this.#isGuess;
    this.#isGuess = false;
    if (isHandshake) this.#agreed = undefined;
    const namesOne = isHandshake || named !== undefined;
    const rules = namesOne ? (this.#rulesOf(known ?? family[0]) as RevisionRules) : (this.#agreed ?? this.#rules);
    // After a slow start, a client may repeat discovery following its handshake. That does not change the revision.
    if (!this.#agreed || method !== 'server/discover') this.#rules = rules;
    if (known && !isHandshake) this.#named.add(rules);
    const held = `so it is held to ${rules.revision}`;
    if (typeof named === 'string' && !known) {
      const message = `${quote(named)} is not a known revision of its kind, ${held}`;
      return { rules, findings: [warning(toPointer(['params', ...path]), message)] };
    }
    const isUnnamed = wasGuess && !isHandshake && !known;
    return { rules, findings: isUnnamed ? [warning('', `nothing so far names a revision, ${held}`)] : [] };
  }

  /** `unknown` is the finding to give if there is no row. */
  #lookUp<Kind extends 'requests' | 'notifications'>(
    rules: RevisionRules,
    kind: Kind,
    method: string,
    given: Sender | undefined,
  ): { row: RevisionRules[Kind][Sender][string] | undefined; from: Sender; unknown: Finding[] } {
    type Row = RevisionRules[Kind][Sender][string];
    const rowOf = (sender: Sender): MessageRow | undefined => own<MessageRow>(rules[kind][sender], method);
    const { revision } = rules;
    const from = given ?? senders.find(rowOf) ?? 'client';
    const row = rowOf(from) as Row | undefined;
    if (row) return { row, from, unknown: [] };
    const isOurs = this.#all.some(({ requests, notifications }) =>
      senders.some((sender) => Object.hasOwn(requests[sender], method) || Object.hasOwn(notifications[sender], method)),
    );
    const finding = isOurs
      ? violation('/method', `is not among the ${kind} ${given ? `that a ${given} sends in` : 'of'} ${revision}`)
      : warning('/method', 'is not a method of the protocol, so only the envelope is checked');
    return { row, from, unknown: [finding] };
  }

  #rulesOf(revision: unknown): RevisionRules | undefined {
    return this.#all.find((rules) => rules.revision === revision);
  }
}

function keyOf(...parts: unknown[]): string {
  return JSON.stringify(parts);
}

function remember<Value>(table: Map<string, Value>, key: string, value: Value): void {
  table.set(key, value);
  if (table.size > mostOpen) table.delete(table.keys().next().value as string);
}
