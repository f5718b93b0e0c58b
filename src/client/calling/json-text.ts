import type { ContentBlock } from '../../../generated/types.js';
import { significantDigits } from '../../json-schema/json.js';
import type { JsonRecord } from '../../protocol/json.js';

/** Rebuilds a missing `structuredContent` from the last JSON text, unless that would round a number. */
export function withStructure(result: JsonRecord): JsonRecord | undefined {
  for (const block of (result.content as ContentBlock[]).toReversed()) {
    const text = block.type === 'text' ? block.text : '';
    const structuredContent = parseJson(text);
    if (structuredContent !== undefined) return roundsNumber(text) ? undefined : { ...result, structuredContent };
  }
  return undefined;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Whether parsing this valid JSON rounds one of its numbers. */
function roundsNumber(text: string): boolean {
  // Without its escapes, a string ends at the next quote.
  const outsideStrings = text.replace(/\\./g, '').replace(/"[^"]*"/g, '');
  return outsideStrings.match(/\d[\d.e+-]*/gi)?.some(isRounded) ?? false;
}

/** Whether parsing loses digits. A double printed with up to 17, such as 0.10000000000000001, loses none. */
function isRounded(numeral: string): boolean {
  const digits = significantDigits(numeral);
  const number = Number(numeral);
  if (digits === significantDigits(String(number))) return false;
  return /^\d+$/.test(numeral) || digits.length > 17 || digits !== significantDigits(number.toPrecision(digits.length));
}
