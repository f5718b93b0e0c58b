import { errorCodes } from '../../../generated/constants.js';
import type { RequestId } from '../../../generated/types.js';
import { Refusal } from '../../protocol/errors.js';
import { toUtf8 } from '../../protocol/support/bytes.js';
import { encodeError } from '../../protocol/wire/encode-message.js';
import { type ParsedMessage, parseOlderMessage } from '../../protocol/wire/parse-message.js';
import type { Limits } from '../../server/api/limits.js';
import { batchRefusal } from '../../server/serving/direct.js';
import { declaresVersion, isHandshake } from '../../server/serving/era.js';
import type { LegacyDialect } from './dialect.js';

/** The messages of a batch. Those that cannot stand in one are marked invalid. Throws if it is refused as a whole. */
export function membersOf(messages: readonly unknown[], { gaps }: LegacyDialect, limits: Limits): ParsedMessage[] {
  if (!gaps.batches) throw new Refusal(400, batchRefusal);
  if (messages.length > limits.batchLength) {
    throw new Refusal(400, { message: `A batch holds ${limits.batchLength} messages at most (limits.batchLength)` });
  }
  return messages.map((message) => {
    // A string in a batch is invalid. It is passed as `null`, or the parser would read it as JSON text.
    const parsed = parseOlderMessage(typeof message === 'string' ? null : message, limits);
    if (parsed.kind !== 'batch' && !isHandshake(parsed) && !declaresVersion(parsed)) return parsed;
    const error = { code: errorCodes.InvalidRequest, message: 'This message cannot be part of a batch' };
    return { kind: 'invalid', id: parsed.kind === 'request' ? parsed.message.id : undefined, error };
  });
}

/** Gathers the replies of a batch's members into one reply. */
export class BatchReply {
  readonly #replies: string[] = [];
  readonly #done: (text: string | undefined) => void;
  readonly #messageBytes: number;
  #outstanding: number;
  #bytes = 1;

  /** @param done Gets the array as text, or `undefined` if every request was cancelled. */
  constructor(members: readonly ParsedMessage[], { messageBytes }: Limits, done: (text: string | undefined) => void) {
    this.#done = done;
    this.#messageBytes = messageBytes;
    this.#outstanding = members.filter(isAnswered).length;
    for (const member of members)
      if (member.kind === 'invalid') this.add(member.id, encodeError(member.id, member.error));
  }

  add(id: RequestId | undefined, text: string | undefined): void {
    if (text !== undefined) this.#replies.push(this.#withinLimit(id, text));
    if (--this.#outstanding === 0) this.#done(this.#replies.length > 0 ? `[${this.#replies.join(',')}]` : undefined);
  }

  /** The array is one message, so a reply that it has no room for gives way to an error. */
  #withinLimit(id: RequestId | undefined, text: string): string {
    const bytes = this.#bytes + toUtf8(text).length + 1;
    if (bytes > this.#messageBytes) {
      const message = `The batch's replies are over ${this.#messageBytes} bytes (limits.messageBytes)`;
      return encodeError(id, { code: errorCodes.InternalError, message });
    }
    this.#bytes = bytes;
    return text;
  }
}

export function isAnswered({ kind }: ParsedMessage): boolean {
  return kind === 'request' || kind === 'invalid';
}
