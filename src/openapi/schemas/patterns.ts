import { isPattern } from '../../json-schema/keywords.js';

/** What JavaScript would read differently: `[[:alpha:]]`, `[a-z&&[^b]]`, and a literal's flags, as in `^[a-z]$/i`. */
const foreign = /\[:\^?[a-z]+:\]|&&\[|(^|[^\\])\$\/[a-z]+$|^\/\^.*\/[a-z]+$/s;
const token = /\\[pPux]\{[^{}]*\}|\\.|\{\d+(?:,\d*)?\}|./gsu;
const classEscape = /^\\[dDsSwWpP]/;
const anchors: Readonly<Record<string, string>> = { '\\A': '^', '\\z': '$', '\\Z': '$' };

/** The same pattern, spelt so that it is valid with the `u` flag, or `undefined` if there is no such spelling. */
export function unicodePattern(written: string): string | undefined {
  // Some authors keep the slashes of a literal, with which the pattern could match nothing.
  const pattern = /^\/(\^.*|.*\$)\/$/s.exec(written)?.[1] ?? written;
  if (foreign.test(pattern)) return undefined;
  if (isPattern(pattern)) return pattern;
  const respelt = respell(pattern);
  return isPattern(respelt) ? respelt : undefined;
}

/** Drops escapes that mean nothing, as in `\_`, and adds those that are missing, as in `[\w-.]` and `{id}`. */
function respell(pattern: string): string {
  const tokens: string[] = pattern.match(token) ?? [];
  let isInClass = false;
  const respelt = tokens.map((each, index) => {
    if (/^\\[^\dA-Za-z^$\\.*+?()[\]{}|/]$/u.test(each)) return isInClass && each === '\\-' ? each : each.slice(1);
    if (/^\\x\{/.test(each)) return each.replace('x', 'u');
    if (!isInClass) {
      isInClass = each === '[';
      return /^[{}\]]$/.test(each) ? `\\${each}` : (anchors[each] ?? each);
    }
    isInClass = each !== ']';
    const touchesClass = [tokens[index - 1], tokens[index + 1]].some((other = '') => classEscape.test(other));
    return each === '-' && touchesClass ? '\\-' : each;
  });
  return respelt.join('');
}
