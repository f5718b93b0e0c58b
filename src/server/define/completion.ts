import type { CompleteRequestParams, CompleteResult } from '../../../generated/types.js';
import { invalidParams } from '../../protocol/errors.js';
import { own, quote } from '../../protocol/json.js';
import { contextOf } from '../pipeline/request-context.js';
import type { Round } from '../pipeline/round.js';
import { requireScopes } from '../pipeline/scopes.js';
import type { Registry } from './registry.js';

const mostValues = 100;

export async function complete(
  { prompts, templates, resources }: Registry,
  { ref, argument, context }: CompleteRequestParams,
  round: Round,
): Promise<CompleteResult> {
  const { type } = ref;
  const isPrompt = type === 'ref/prompt';
  if (!isPrompt && type !== 'ref/resource') throw invalidParams(`Nothing completes a ${quote(type)}`);
  const target = isPrompt ? prompts.get(ref.name) : (templates.get(ref.uri) ?? resources.get(ref.uri));
  if (!target)
    throw invalidParams(isPrompt ? `Unknown prompt: ${quote(ref.name)}` : `Unknown template: ${quote(ref.uri)}`);
  requireScopes(round, target);
  const completer = own(target.complete, argument.name);
  const values = completer ? await completer(argument.value, contextOf(round), context?.arguments ?? {}) : [];
  return {
    resultType: 'complete',
    completion: { values: values.slice(0, mostValues), total: values.length, hasMore: values.length > mostValues },
  };
}
