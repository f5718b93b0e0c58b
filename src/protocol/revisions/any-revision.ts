import { modernGaps } from '../../../generated/gaps.js';
import type { GapsByPart } from '../gaps.js';
import { toModel } from './translate.js';

/** A part of a message in the model's terms, where its revision is not known. Each revision's own places are read. */
export function fromAnyRevision<Value>(part: keyof GapsByPart, method: string, value: Value): Value {
  return Object.values(modernGaps).reduce((read, gaps) => toModel(gaps, part, method, read), value);
}
