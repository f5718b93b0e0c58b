import type {
  AudioContent,
  BlobResourceContents,
  EmbeddedResource,
  ImageContent,
  ResourceLink,
  TextContent,
  TextResourceContents,
} from '../../../generated/types.js';
import { toBase64 } from '../../protocol/support/bytes.js';

type Extras = Pick<TextContent, 'annotations' | '_meta'>;

/** A block of text, for a tool's result or a prompt's message. */
export function text(text: string, extras?: Extras): TextContent {
  return { type: 'text', text, ...extras };
}

/** An image, from its bytes or their Base64. */
export function image(data: Uint8Array | string, mimeType: string, extras?: Extras): ImageContent {
  return { type: 'image', data: base64Of(data), mimeType, ...extras };
}

/** A sound, from its bytes or their Base64. */
export function audio(data: Uint8Array | string, mimeType: string, extras?: Extras): AudioContent {
  return { type: 'audio', data: base64Of(data), mimeType, ...extras };
}

/** Points at a resource that the client may read. Its `name` defaults to the URI. */
export function resourceLink(uri: string, details?: Partial<Omit<ResourceLink, 'type' | 'uri'>>): ResourceLink {
  return { type: 'resource_link', uri, name: uri, ...details };
}

/** Puts a resource's text or bytes into the result itself. */
export function embeddedResource(
  uri: string,
  body: string | Uint8Array,
  { mimeType, ...extras }: Extras & { mimeType?: string } = {},
): EmbeddedResource {
  return { type: 'resource', resource: resourceContents(uri, body, mimeType), ...extras };
}

export function resourceContents(
  uri: string,
  body: string | Uint8Array,
  mimeType: string | undefined,
): TextResourceContents | BlobResourceContents {
  return {
    uri,
    ...(mimeType && { mimeType }),
    ...(typeof body === 'string' ? { text: body } : { blob: base64Of(body) }),
  };
}

/** Untyped code may give any of the forms that bytes come in, or a promise that it forgot to await. */
function base64Of(data: ArrayBufferView | ArrayBuffer | string): string {
  if (typeof data === 'string') return data;
  if (ArrayBuffer.isView(data)) return toBase64(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  if (data?.byteLength >= 0) return toBase64(new Uint8Array(data));
  throw new TypeError(`Expected a string or bytes, not ${Object.prototype.toString.call(data)}`);
}
