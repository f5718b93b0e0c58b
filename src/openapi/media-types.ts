import type { JsonRecord } from '../protocol/json.js';

/** A media type in lower case and without its parameters. */
export function essenceOf(mediaType: string): string {
  return mediaType.replace(/;.*/s, '').trim().toLowerCase();
}

export function isJson(mediaType: string): boolean {
  return /[/+]json$/.test(essenceOf(mediaType));
}

/** Whether content of this type is text, JSON included. */
export function isText(mediaType: string): boolean {
  const textual = /^text\/|[/+.-](json|jsonl|ndjson|json-seq|xml|yaml|toml|csv|javascript|graphql|sql|jwt|urlencoded)$/;
  return textual.test(essenceOf(mediaType));
}

/** Whether a schema describes a file, in the way of any version of OpenAPI. */
export function isFile({ type, format, contentMediaType, contentEncoding }: JsonRecord): boolean {
  if (type === 'file') return true;
  if (type !== undefined && ![type].flat().includes('string')) return false;
  if (format === 'binary' || format === 'file') return true;
  return typeof contentMediaType === 'string' && !isText(contentMediaType) && contentEncoding === undefined;
}
