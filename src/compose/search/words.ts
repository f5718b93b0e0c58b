import { stem } from 'porter2';
import { paraphrases, stopWords, vagueWords } from './everyday-words.js';

/** One word of a request: its own stem, unless it is a stop word, and the stems that may stand for it. */
export interface Wanted {
  readonly term: string | undefined;
  readonly alternatives: ReadonlySet<string>;
  /** It is a pronoun or the like, which is often there for the grammar alone. */
  readonly isVague: boolean;
}

const mostWords = 32;
const longestWord = 40;
const longestPhrase = 3;

let segmenter: Intl.Segmenter | undefined;

/** Sets apart the words of scripts that join them, to each other or to particles. */
function spaced(text: string): string {
  return text
    .normalize('NFC')
    .replace(/[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]{1,1000}/gu, (run) => {
      // A longer run is taken in parts, as the segmenter's time grows with the square of its length.
      segmenter ??= new Intl.Segmenter('th', { granularity: 'word' });
      return Array.from(segmenter.segment(run), ({ segment }) => ` ${segment} `).join('');
    })
    .replace(/\p{sc=Hangul}{2,}/gu, (run) => ` ${run.replace(/(?<=.).(?=.)/g, '$& $&')} `);
}

/**
 * In lower case and without accents. Names are split at their capitals too, Chinese and Japanese at each sign, and
 * Korean into pairs of syllables. Arabic loses its article.
 */
function wordsOf(text: string): string[] {
  return (
    spaced(text)
      .normalize('NFKD')
      .replace(/[\u0300-\u036f\u064b-\u0655]/g, '')
      .replace(/(?<![\p{L}\p{M}])(?:[وفبك]?ال|لل)(?:ال)?(?=\p{sc=Arabic}{2})/gu, '')
      .replace(/(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, ' ')
      .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, ' $& ')
      .toLowerCase()
      .replace(/\bre-(?=\p{L})/gu, 're')
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  ).filter((word) => word.length <= longestWord);
}

/** The stems of the words that say something. */
export function termsOf(text: string): string[] {
  return wordsOf(text)
    .filter((word) => !stopWords.has(word))
    .map(stem);
}

/** By the stems of a word or phrase. */
const alternativesOf = new Map<string, string[]>();
for (const [said = '', meant = ''] of paraphrases.map((line) => line.split(':'))) {
  for (const phrase of said.split(',').map((each) => wordsOf(each).map(stem).join(' '))) {
    alternativesOf.set(phrase, [...(alternativesOf.get(phrase) ?? []), ...termsOf(meant)]);
  }
}

export function wantedBy(request: string): Wanted[] {
  const words = wordsOf(request).slice(0, mostWords);
  const stems = words.map(stem);
  const wanted = new Map<string, Wanted>();
  for (const [at, word] of words.entries()) {
    const alternatives = new Set<string>();
    for (let length = 1; length <= longestPhrase; length++) {
      for (const each of alternativesOf.get(stems.slice(at, at + length).join(' ')) ?? []) alternatives.add(each);
    }
    // "Take a label off" is "take off".
    for (const later of words.slice(at + 2).filter((each) => /^(off|out|away|down|back|up)$/.test(each))) {
      for (const each of alternativesOf.get(`${stems[at]} ${later}`) ?? []) alternatives.add(each);
    }
    const term = stopWords.has(word) ? undefined : stems[at];
    if (term !== undefined) alternatives.delete(term);
    if (term !== undefined || alternatives.size > 0)
      wanted.set(word, { term, alternatives, isVague: vagueWords.has(word) });
  }
  return [...wanted.values()];
}
