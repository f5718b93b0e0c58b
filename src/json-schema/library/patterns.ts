import { isPattern } from '../keywords.js';

/** An escape, a class in brackets, or any one character. */
const atom = /\\.|\[(?:\\.|[^\]\\])*\]|./gs;

/** A pattern that means the same and is valid with the `u` flag, which forbids `[\w-.]` and `\_`; or `undefined`. */
export function portablePattern(source: string): string | undefined {
  if (isPattern(source)) return source;
  const mended = source.replace(atom, (found) => {
    if (!found.startsWith('[')) return found.replace(/^\\([-_ !"#%&',:;<=>@`~])$/, '$1');
    return found.replace(/\\[wsdWSD]-(?!\]$)|-(?=\\[wsdWSD])|\\./gs, (part) =>
      part.endsWith('-') && part !== '\\-'
        ? `${part.slice(0, -1)}\\-`
        : part.replace(/^\\([_ !"#%&',:;<=>@`~])$/, '$1'),
    );
  });
  return isPattern(mended) ? mended : undefined;
}

/**
 * Whether a pattern still matches all that it did once it has the `u` flag. Without the flag an emoji is two
 * characters, which matters wherever a wildcard or a negated class is counted.
 */
export function survivesUnicode(source: string): boolean {
  if (/\\[pP]|\\u(\{|[dD][89a-fA-F])|[\ud800-\udfff]/.test(source)) return false;
  const isWide = (found: string): boolean => /^\.$|^\[\^|\\[SWD]|\\u[e-fE-F]|[\ue000-\uffff]/.test(found);
  const shape = source.replace(atom, (found) => (isWide(found) ? 'w' : /^[*+?{()|]$/.test(found) ? found : 'x'));
  return !/w(?![*+])|w[*+][*+?()|]*w/.test(shape) && !(shape.includes('w') && /\)\{|\(\?/.test(shape));
}
