import { lazyModule } from '../../loading/lazy.js';
import { own } from '../../protocol/json.js';
import { assertValid, ConstantOutcome, isAsk } from './outcome.js';
import type { Stage } from './pipeline.js';

/** The checks of asks, which a server that never asks does not load. */
const questions = /* @__PURE__ */ lazyModule(() => import('./questions.js'));

/** Holds every result to the model, whether a handler or a stage made it. */
export const checkStage: Stage = {
  name: 'check',
  place: 'check',
  wrap({ row }, next) {
    const invalid = `Invalid result for ${row.method}`;
    return async (params, round) => {
      const outcome = await next(params, round);
      if (ConstantOutcome.answers(row, outcome)) return outcome;
      if (row.inputRequired && isAsk(outcome)) {
        (await questions()).checkAsk(outcome, round);
        return outcome;
      }
      if ('toJSON' in outcome) throw new TypeError(`${invalid}: its toJSON would replace it`);
      assertValid((round.resultTypes && own(round.resultTypes, outcome.resultType)) ?? row.result, outcome, invalid);
      return outcome;
    };
  },
};
