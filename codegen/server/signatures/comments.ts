import { ts } from 'ts-morph';
import type { Warn } from '../../problems.js';
import { faultAt, placeOf } from './place.js';
import { isOwnTag, isUsualTag, meansGuard, meantTag } from './tags.js';

export interface Tag {
  /** As written, without the `@`. */
  readonly name: string;
  readonly text: string;
}

export interface Comment {
  /** What the comment stands on. */
  readonly node: ts.Node;
  readonly description: string | undefined;
  readonly tags: readonly Tag[];
}

/** Code, in which an `@` is only text; or what may be a tag. `@scope/package` is no tag. */
const codeOrTag =
  /```[\s\S]*?```|`[^`\n]*`|(?<=^|[\s.,;:!?)]|[^\p{ASCII}\p{Ps}\p{Pi}])@([A-Za-z][\w-]*(?:[:=,({[]\S*)?)(?=\s|$)/gu;

/** @param before The character before the `@`. */
function isTagName(name: string | undefined, before = ' '): boolean {
  if (name === undefined) return false;
  // Chinese and Japanese put no space after a sentence, and a lost `@scope` would open a tool to everyone.
  if (before.trim()) return meansGuard(name) || (isOwnTag(name) && /\p{P}/u.test(before));
  // A word that has more than letters is plain text, unless it looks like a misspelling of one of our tags.
  return /^[A-Za-z]+$/.test(name) || meantTag(name) !== undefined;
}

/** The JSDoc comment of a declaration. */
export function commentOf(node: ts.Node): Comment {
  return parseComment(node, commentsOn(node).findLast(isJsDoc) ?? '');
}

/** The tags in a declaration's other comments, which are not read: `//`, `/*`, or a JSDoc comment before the last. */
export function unreadTags(node: ts.Node): Tag[] {
  const comments = commentsOn(node);
  const read = comments.findLastIndex(isJsDoc);
  return comments.flatMap((comment, at) => (at === read ? [] : parseComment(node, comment).tags));
}

const isJsDoc = (comment: string): boolean => comment.startsWith('/**');

function parseComment(node: ts.Node, comment: string): Comment {
  const text = comment
    .replace(/^\/(?:\*\*?|\/)|\*\/$/g, '')
    .replace(/\r\n?/g, '\n')
    .replace(/^[ \t]*\*(?: |$|(?=@))/gm, '')
    .replace(/\{@link(?:code|plain)?\s+([^}]*)\}/g, '$1');
  const marks = [...text.matchAll(codeOrTag)].filter(({ 1: name, index }) => isTagName(name, text[index - 1]));
  return {
    node,
    description: text.slice(0, marks[0]?.index).trim() || undefined,
    tags: marks.map(({ 0: mark, 1: name = '', index }, at) => ({
      name,
      text: text.slice(index + mark.length, marks[at + 1]?.index).trim(),
    })),
  };
}

/** The compiler overlooks a comment that shares its line with the token before, as in a one-line object type. */
function commentsOn(declaration: ts.Node): string[] {
  const node = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  const { text } = node.getSourceFile();
  const beside = ts.getTrailingCommentRanges(text, node.pos)?.filter((range) => !range.hasTrailingNewLine) ?? [];
  const comments = [...beside, ...(ts.getLeadingCommentRanges(text, node.pos) ?? [])];
  return [...new Map(comments.map(({ pos, end }) => [pos, text.slice(pos, end)])).values()];
}

/** What `@param name text` says, by name. A JSDoc type, brackets and a dash are allowed, and dropped. */
export function parameterNotes({ tags }: Comment): Map<string, string> {
  const notes = tags.flatMap(({ name, text }): [string, string][] => {
    const [, parameter, note] = /^(?:\{.*?\}\s+)?\[?([^\s=\]]+)(?:=[^\]]*)?\]?\s+(?:-\s+)?([\s\S]+)/.exec(text) ?? [];
    return name === 'param' && parameter && note ? [[parameter, note]] : [];
  });
  return new Map(notes);
}

/** Handles a tag that has no effect on `subject`: an error if it is one of ours or close to one, else a warning. */
export function passOver(node: ts.Node, { name }: Tag, subject: string, warn: Warn): void {
  if (isUsualTag(name)) return;
  const meant = meantTag(name);
  if (meant === name) throw faultAt(node, `@${name} does not apply to ${subject}.`);
  if (meant) throw misspelt(node, name, meant);
  warn(`${placeOf(node)}: @${name} is not a known tag of ${subject}, and has no effect.`);
}

export const misspelt = (node: ts.Node, name: string, meant: string): Error =>
  faultAt(node, `@${name} is not a known tag. Write @${meant}, or put it in backticks if it is only text.`);
