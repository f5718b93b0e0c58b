import { askExtras } from '../../../generated/constants.js';
import type { InputRequests, InputRequiredResult } from '../../../generated/types.js';
import { pick } from '../../protocol/json.js';
import { brand } from '../../protocol/support/brand.js';
import { checkSpelling } from '../../protocol/support/spelling.js';

/** What a `replay` handler has learnt in earlier rounds. Part of the sealed state. */
export interface Journal {
  /** Each question: its key, the digest of its method and params, and its answer once there is one. */
  readonly asks: readonly (readonly [key: string, digest: string, answer?: unknown])[];
  readonly steps: readonly (readonly [key: string, result?: unknown])[];
}

export interface Ask {
  /** The questions, under keys of your choice. The next round has the answers in `ctx.inputResponses`. */
  readonly inputRequests?: InputRequests | undefined;
  /** Comes back as `ctx.requestState`. The client can neither read nor change it. */
  readonly requestState?: string | undefined;
}

/** Any members that a newer protocol schema adds to `InputRequiredResult`. */
export interface Ask extends Partial<Pick<InputRequiredResult, (typeof askExtras)[number]>> {}

/** Ends this round by asking the client. Made by `inputRequired`. */
export class InputRequired {
  static {
    brand(InputRequired, 'InputRequired');
  }

  /** Stops the compiler from accepting a plain object of the same shape. It does not exist at run time. */
  declare readonly '~inputRequired': true;
  /** @internal */
  declare readonly ask: Ask & { readonly journal?: Journal | undefined; readonly singleUse?: boolean | undefined };

  /** @internal */
  constructor(ask: InputRequired['ask']) {
    // Not enumerable, so that spreading or serialising an ask cannot show its journal.
    Object.defineProperty(this, 'ask', { value: ask });
  }
}

/** Asks the client for input. Return it from a tool, prompt or resource, which is called again with the answers. */
export function inputRequired({ inputRequests, requestState }: Ask): InputRequired;
export function inputRequired(options: Ask): InputRequired {
  checkSpelling('inputRequired', options, ['inputRequests requestState', ...askExtras].join(' '));
  const { inputRequests, requestState } = options;
  return new InputRequired({ inputRequests, requestState, ...pick(options, askExtras) });
}
