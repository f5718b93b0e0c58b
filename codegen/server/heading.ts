import type { JsonRecord } from '../../src/protocol/json.js';
import type { Warn } from '../problems.js';
import { type Comment, passOver, type Tag, unreadTags } from './signatures/comments.js';
import { faultAt, placeOf } from './signatures/place.js';
import { guardTags, hintTags, isUsualTag, kindTags, meansGuard, valueTags } from './signatures/tags.js';

/** What a function's own comment says. */
export interface Heading {
  readonly kind: 'tool' | 'prompt' | 'resource';
  /** The name of a tool or prompt, or the URI of a resource. */
  readonly key: string;
  /** The definition, less its schemas and `replay`. */
  readonly fields: JsonRecord;
}

/** Tags are matched in any letter case, so that `@readonly` or `@Scopes` is not lost. */
const is = (tag: Tag, ...names: string[]): boolean =>
  names.some((name) => name.toLowerCase() === tag.name.toLowerCase());

export const isKindTag = (tag: Tag): boolean => is(tag, ...kindTags);
export const isGuardTag = ({ name }: Tag): boolean => meansGuard(name);

/** A guard tag that touches other text, as in `@singleUse.`, unless it is in backticks or names a package. */
const guardInProse = new RegExp(`(?<![\\w\`])[@＠](${guardTags.join('|')})(?![\\w/-])`);

export function headingOf({ node, description, tags }: Comment, functionName: string, warn: Warn): Heading {
  const [first, second] = tags.filter(isKindTag) as [Tag, ...Tag[]];
  if (second) throw faultAt(node, `${functionName} has both @${first.name} and @${second.name}. Keep one.`);
  const kind = first.name.toLowerCase() as Heading['kind'];
  if (/\s/.test(first.text) || (kind === 'resource' && !first.text)) {
    const takes = kind === 'resource' ? 'a URI or a template' : 'a name, or nothing';
    throw faultAt(node, `@${kind} takes ${takes}. The description goes before the tags.`);
  }

  const unread = unreadTags(node).find(isGuardTag);
  if (unread) throw faultAt(node, `@${unread.name} must be in the same /** comment */ as @${first.name}.`);
  const inProse = guardInProse.exec([description, ...tags.map(({ text }) => text)].join('\n'))?.[0];
  if (inProse)
    warn(`${placeOf(node)}: ${inProse} is read as text, and guards nothing. Put spaces or backticks around it.`);

  const flagOf = ({ name, text }: Tag): boolean => {
    if (!/^(|true|false)$/.test(text)) throw faultAt(node, `@${name} takes true, false or nothing, not "${text}".`);
    return text !== 'false';
  };
  const lineOf = ({ name, text }: Tag): string => {
    if (!/^.+$/.test(text)) throw faultAt(node, `@${name} takes one line of text.`);
    return text;
  };

  const fields: JsonRecord & { scopes?: string[]; annotations?: JsonRecord } = {
    ...(kind === 'resource' && { name: functionName }),
    description,
  };
  for (const tag of tags.filter((each) => each !== first)) {
    const hint = hintTags.find((name) => is(tag, name, `${name}Hint`));
    if (hint && kind === 'tool') fields.annotations = { ...fields.annotations, [`${hint}Hint`]: flagOf(tag) };
    else if (is(tag, 'scope', 'scopes')) {
      const scopes = tag.text ? lineOf(tag).split(/[\s,]+/) : [];
      fields.scopes = [...(fields.scopes ?? []), ...scopes];
    } else if (is(tag, 'singleUse')) fields.singleUse = flagOf(tag);
    else if (is(tag, 'title')) fields.title = lineOf(tag);
    else if (is(tag, 'description')) fields.description = tag.text;
    else if (is(tag, 'mimeType') && kind === 'resource') fields.mimeType = lineOf(tag);
    else if (is(tag, 'name') && kind === 'resource') fields.name = lineOf(tag);
    else if (isUsualTag(tag.name)) continue;
    else if (is(tag, ...valueTags))
      throw faultAt(node, `@${tag.name} belongs in a comment on the parameter or property.`);
    else passOver(node, tag, `a ${kind}`, warn);
  }
  return { kind, key: first.text || functionName, fields };
}
