import type { CallOptions } from '../../src/client.js';
import type {
  CreateMessageResult,
  ElicitRequestFormParams,
  ElicitResult,
  ListRootsResult,
} from '../../src/protocol.js';
import { compact } from './exact-json.js';
import { Draft } from './form/draft.js';
import { formQuestion, pageQuestion, type Question, rootsQuestion, sampleQuestion } from './questions.js';
import { Store } from './store.js';
import type { Originals } from './wire/originals.js';

export type Reply = { readonly action: 'accept'; readonly answer: object } | { readonly action: 'decline' | 'cancel' };

export interface Ask extends Question {
  readonly id: number;
  /** The id of the entry whose call it belongs to. An older server does not always say. */
  readonly owner: string | undefined;
  readonly draft: Draft;
  reply(reply: Reply): void;
}

/** Thrown when the person declines sampling or roots. The protocol has no result for declining those. */
export class Declined extends Error {}

const mostRemembered = 100;

/** The server's open questions. The person answers them all, including sampling requests. */
export class Asks {
  readonly open = new Store<readonly Ask[]>([]);
  readonly #running: () => string[];
  /** For each open ask, the running calls that it may belong to. */
  readonly #callers = new Map<Ask, Set<string>>();
  /** What was entered for each question, until its call succeeds. */
  readonly #entered = new Map<string, Pick<Ask, 'owner' | 'draft'>>();
  #count = 0;

  /** @param running Gives the ids of the entries whose calls are running. */
  constructor(running: () => string[]) {
    this.#running = running;
  }

  /** The callbacks that ask the person: for the call of the entry `owner`, or else for the whole client. */
  answerers(originals: Originals, owner?: string): CallOptions {
    const insist = async (question: Question, signal: AbortSignal): Promise<object> => {
      const reply = await this.#ask(question, owner, signal);
      if (reply.action === 'accept') return reply.answer;
      throw new Declined('You declined');
    };
    return {
      // Not `onElicit`, which would fill in the defaults of fields that the person has deliberately emptied.
      onAsk: {
        'elicitation/create': async (params, { signal }) => {
          const { message, requestedSchema } = params as ElicitRequestFormParams;
          const schema = originals.of(requestedSchema);
          const reply = await this.#ask(formQuestion(message, schema), owner, signal);
          return (reply.action === 'accept' ? reply.answer : reply) as ElicitResult;
        },
      },
      onElicitUrl: async ({ message, url }, { signal }) => ({
        action: (await this.#ask(pageQuestion(message, url), owner, signal)).action,
      }),
      onSample: (request, { signal }) =>
        insist(
          sampleQuestion({ ...request, messages: originals.of(request.messages) }),
          signal,
        ) as Promise<CreateMessageResult>,
      onListRoots: (_, { signal }) => insist(rootsQuestion, signal) as Promise<ListRootsResult>,
    };
  }

  /**
   * Cancels the questions that no running call waits for. Entered answers are forgotten only if the call succeeded, so
   * that a retry starts with them.
   */
  callEnded(entryId: string, hasSucceeded: boolean): void {
    for (const [ask, callers] of this.#callers) {
      if (callers.delete(entryId) && callers.size === 0) ask.reply({ action: 'cancel' });
    }
    for (const [key, { owner = entryId }] of this.#entered) {
      if (hasSucceeded && owner === entryId) this.#entered.delete(key);
    }
  }

  #ask(question: Question, owner: string | undefined, signal: AbortSignal): Promise<Reply> {
    return new Promise((resolve) => {
      if (signal.aborted) return resolve({ action: 'cancel' });
      const key = compact([owner, question.message, question.schema, question.request]);
      const draft = this.#entered.get(key)?.draft ?? new Draft();
      this.#entered.delete(key);
      const reply = (answer: Reply): void => {
        if (!this.#callers.delete(ask)) return;
        this.#entered.set(key, { owner, draft });
        if (this.#entered.size > mostRemembered) this.#entered.delete(this.#entered.keys().next().value as string);
        this.open.set([...this.#callers.keys()]);
        resolve(answer);
      };
      const ask: Ask = { ...question, id: ++this.#count, owner, draft, reply };
      this.#callers.set(ask, new Set(owner === undefined ? this.#running() : [owner]));
      this.open.set([...this.#callers.keys()]);
      signal.addEventListener('abort', () => reply({ action: 'cancel' }), { once: true });
    });
  }
}
