import type { ClientOptions } from '../client.js';

const callbacks = {
  elicit: 'onElicit',
  elicitUrl: 'onElicitUrl',
  sample: 'onSample',
  listRoots: 'onListRoots',
} as const;

const methods = {
  elicit: 'elicitation/create',
  elicitUrl: 'elicitation/create',
  sample: 'sampling/createMessage',
  listRoots: 'roots/list',
} as const;

type Kind = keyof typeof callbacks;
export type CallbackName = (typeof callbacks)[Kind];
type Callback<Of extends Kind> = NonNullable<ClientOptions[(typeof callbacks)[Of]]>;

/**
 * For each kind of question, its answers in the order of asking: results, or functions of the question.
 * `false` makes a client that lacks the capability.
 */
export type Answers = {
  readonly [Of in Kind]?: readonly (Awaited<ReturnType<Callback<Of>>> | Callback<Of>)[] | false | undefined;
};

export type Question = { [Of in Kind]: { readonly kind: Of; readonly params: Parameters<Callback<Of>>[0] } }[Kind];

/** Hands out scripted answers, each once. */
export class Script {
  readonly questions: Question[] = [];
  /** The error of the latest question that had no answer. */
  failure: Error | undefined;
  readonly #answers: Answers;

  constructor(answers: Answers) {
    for (const [kind, list] of Object.entries(answers)) {
      if (!Object.hasOwn(callbacks, kind))
        throw new TypeError(`answers.${kind} is not one of ${Object.keys(callbacks).join(', ')}`);
      if (list && !Array.isArray(list)) throw new TypeError(`answers.${kind} must be an array of answers, or false`);
    }
    this.#answers = answers;
  }

  /** The client options that answer from the script. A kind that it does not mention is left to `onAsk`, if that has it. */
  callbacks(onAsk: ClientOptions['onAsk']): Pick<ClientOptions, CallbackName> {
    const offered = (Object.keys(callbacks) as Kind[]).filter(
      (kind) => (this.#answers[kind] ?? !onAsk?.[methods[kind]]) !== false,
    );
    return Object.fromEntries(offered.map((kind) => [callbacks[kind], this.#answerer(kind)]));
  }

  #answerer(kind: Kind): (params: object, context: object) => unknown {
    const list: readonly unknown[] = this.#answers[kind] || [];
    let asked = 0;
    return (params, context) => {
      this.questions.push({ kind, params } as Question);
      const answer = list[asked++];
      if (asked <= list.length) return typeof answer === 'function' ? answer(params, context) : answer;
      const about = 'message' in params ? ` (${JSON.stringify(params.message)})` : '';
      const has = list.length > 0 ? `has only ${list.length}` : 'has none';
      this.failure = new Error(`No answer for ${kind} question ${asked}${about}: answers.${kind} ${has}`);
      throw this.failure;
    };
  }
}
