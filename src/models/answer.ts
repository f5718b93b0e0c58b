import type { Annotations, CallToolResult, ContentBlock } from '../../generated/types.js';
import { canonicalJson, isRecord } from '../json-schema/json.js';

export type TextPart = { type: 'text'; text: string };
export type ImagePart = {
  type: 'image';
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  data: string;
};
export type Part = TextPart | ImagePart;

/** What a model is told of one call. It has at least one part, and no text is blank. */
export interface Answer {
  isError: boolean;
  content: Part[];
}

/** Providers refuse a whole request over half of a character, as a server leaves it by cutting a text with `slice`. */
export const textPart = (text: string): TextPart => ({ type: 'text', text: text.replace(/\p{Cs}/gu, '\uFFFD') });
export const isText = (part: Part): part is TextPart => part.type === 'text';
export const dataUrlOf = ({ mediaType, data }: ImagePart): string => `data:${mediaType};base64,${data}`;
export const joined = (parts: readonly TextPart[]): string => parts.map(({ text }) => text).join('\n');
export const failure = (message: string): Answer => ({ isError: true, content: [textPart(message)] });

/** The parts of an answer, after a line that says so if the call failed. It is for formats with no error flag. */
export function flagged({ isError, content }: Answer): Part[] {
  return isError ? [textPart('The call failed.'), ...content] : content;
}

export function answerOf({ content, structuredContent, isError = false }: CallToolResult): Answer {
  const parts = content.filter(isForModel).flatMap(partsOf);
  if (structuredContent !== undefined && !isSaidBy(content, structuredContent)) {
    parts.push(textPart(withoutBytes(structuredContent, content)));
  }
  const shown = parts.filter((part) => !isText(part) || part.text.trim() !== '');
  return { isError, content: shown.length > 0 ? shown : [textPart('[No output]')] };
}

export function withoutImages({ isError, content }: Answer): Answer {
  return { isError, content: content.map((part) => (isText(part) ? part : leftOut(part.mediaType))) };
}

function leftOut(mimeType: string): TextPart {
  return textPart(`[Content of type ${mimeType} was left out]`);
}

function isForModel({ annotations }: { type: string; annotations?: Annotations }): boolean {
  return !annotations?.audience?.length || annotations.audience.includes('assistant');
}

function partsOf(block: ContentBlock): Part[] {
  switch (block.type) {
    case 'text':
      return [textPart(block.text)];
    case 'image':
    case 'audio':
      return [binaryPart(block.data, block.mimeType)];
    case 'resource_link': {
      const { uri, name, description, mimeType } = block;
      return [textPart(`[Link to a resource: ${JSON.stringify({ uri, name, description, mimeType })}]`)];
    }
    case 'resource': {
      const { resource } = block;
      const body = 'text' in resource ? textPart(resource.text) : binaryPart(resource.blob, resource.mimeType);
      return [textPart(`[Resource ${resource.uri}]`), body];
    }
    default:
      return [textPart('[Content of an unknown kind was left out]')];
  }
}

/** Providers refuse the whole request over an image of any other type. */
function binaryPart(data: string, mimeType = 'application/octet-stream'): Part {
  const [, format] = /^image\/(png|jpe?g|gif|webp)\s*(?:;|$)/.exec(mimeType.toLowerCase()) ?? [];
  if (!format || !data) return leftOut(mimeType);
  return { type: 'image', mediaType: `image/${format.replace('jpg', 'jpeg')}` as ImagePart['mediaType'], data };
}

/** A value as JSON, without the base64 that it shares with the content, which as text would only fill the context. */
function withoutBytes(value: unknown, content: readonly ContentBlock[]): string {
  const holders = content.map(
    (block): Partial<Record<'data' | 'blob', unknown>> => Object(Object(block).resource ?? block),
  );
  const bytes = new Set(holders.map(({ data, blob }) => data ?? blob).filter(Boolean));
  const isBytes = (text: string): boolean => bytes.has(text.replace(/^data:[^,]*;base64,/, ''));
  return JSON.stringify(value, (_, part) => (typeof part === 'string' && isBytes(part) ? '[Bytes left out]' : part));
}

/**
 * Whether the content already says what `structuredContent` does. Servers often repeat the value as JSON text, or wrap
 * their texts or blocks in an object with one member, such as `{ result }`. A text that is only for the user says
 * nothing to the model. A wrapped block counts whatever its audience, so that the wrapper does not bring it back.
 */
function isSaidBy(content: readonly ContentBlock[], value: unknown): boolean {
  const texts = content.filter(isForModel).flatMap((block) => (block.type === 'text' ? [block.text] : []));
  const said = new Set([
    ...texts.flatMap((text) => [JSON.stringify(text), canonicalText(text)]),
    ...content.map(canonicalJson),
  ]);
  const isSaid = (each: unknown): boolean => said.has(canonicalJson(each));
  const [only, ...others] = isRecord(value) ? Object.values(value) : [value];
  if (isSaid(value)) return true;
  if (others.length > 0) return false;
  return isSaid(only) || (Array.isArray(only) && only.length > 0 && only.every(isSaid));
}

function canonicalText(text: string): string {
  try {
    return canonicalJson(JSON.parse(text));
  } catch {
    return '';
  }
}
