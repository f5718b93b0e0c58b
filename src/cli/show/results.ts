import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult, ContentBlock, GetPromptResult, ReadResourceResult } from '../../../generated/types.js';
import { count, paint } from '../../terminal/output.js';
import { oneLine, printable, printableJson } from '../../terminal/printable.js';

type Contents = ReadResourceResult['contents'][number];

/** The content, then the structured value. Text that only repeats that value is left out. */
export function showToolResult({ content, structuredContent }: CallToolResult): string {
  if (structuredContent === undefined) return content.map(showBlock).join('\n');
  // Parsing may have rounded a long number that the text still has whole.
  const isExact = content.every((block) => block.type !== 'text' || !/\d{16}/.test(block.text));
  const others = content.filter((block) => block.type !== 'text' || !isJsonOf(structuredContent, block.text));
  if (!isExact && others.length < content.length) return content.map(showBlock).join('\n');
  return [...others.map(showBlock), printableJson(structuredContent)].join('\n');
}

export function showMessages({ messages }: GetPromptResult): string {
  return messages.map(({ role, content }) => `${paint('bold', `${role}:`)}\n${showBlock(content)}`).join('\n\n');
}

/** A single text stands alone, so that it can be piped. */
export function showContents({ contents }: ReadResourceResult): string {
  const [only] = contents;
  return only && contents.length === 1 && 'text' in only ? printable(only.text) : contents.map(showPart).join('\n');
}

function showBlock(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return printable(block.text);
    case 'resource':
      return showPart(block.resource);
    case 'resource_link':
      return label(`link ${block.uri}`, block.mimeType, block.name);
    default:
      return showOther(block);
  }
}

/** Shows an image, audio, or a kind of content that a newer protocol schema adds. */
function showOther(block: { type: string; data?: unknown; mimeType?: unknown }): string {
  const { type, data, mimeType } = block;
  if (typeof data === 'string' && typeof mimeType === 'string') return label(type, mimeType, sizeOf(data));
  return printableJson(block);
}

function showPart(part: Contents): string {
  if ('text' in part) return `${label(part.uri, part.mimeType)}\n${printable(part.text)}`;
  return label(part.uri, part.mimeType, sizeOf(part.blob));
}

function label(...parts: (string | undefined)[]): string {
  return paint('dim', `[${oneLine(parts.filter(Boolean).join(', '))}]`);
}

function sizeOf(base64: string): string {
  return count(Buffer.byteLength(base64, 'base64'), 'byte');
}

function isJsonOf(value: unknown, text: string): boolean {
  try {
    return isDeepStrictEqual(JSON.parse(text), value);
  } catch {
    return false;
  }
}
