import { modernGaps } from '../../../generated/gaps.js';
import type { GapsByPart } from '../gaps.js';
import { toModel } from './translate.js';

/** Translates part of a message of unknown revision to the model, by applying each modern revision's translation. */
export function fromAnyRevision<Value>(part: keyof GapsByPart, method: string, value: Value): Value {
  return Object.values(modernGaps).reduce((read, gaps) => toModel(gaps, part, method, read), value);
}
