import { classOf } from '../../json-schema/json.js';
import { ByteBuffer } from './byte-buffer.js';

const encoder = /* @__PURE__ */ new TextEncoder();
const decoder = /* @__PURE__ */ new TextDecoder('utf-8', { fatal: true });

/** `Uint8Array<ArrayBuffer>`, spelt so that TypeScript before 5.7 can read our declarations. */
export type Bytes = ReturnType<typeof Uint8Array.of>;

export function isBytes(value: unknown): value is Uint8Array {
  return value instanceof Uint8Array || classOf(value) === 'Uint8Array';
}

export function toUtf8(text: string): Bytes {
  return encoder.encode(text);
}

/** Drops a leading byte order mark, and throws on bytes that are not UTF-8. */
export function fromUtf8(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function toBase64(bytes: Uint8Array): string {
  const argumentsPerCall = 8192;
  let binary = '';
  for (let start = 0; start < bytes.length; start += argumentsPerCall) {
    binary += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(start, start + argumentsPerCall));
  }
  return btoa(binary);
}

export function toBase64Url(bytes: Uint8Array): string {
  return toBase64(bytes).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/** Takes either alphabet, with or without padding and white space. */
export function fromBase64(text: string): Bytes {
  const binary = atob(text.replaceAll('-', '+').replaceAll('_', '/'));
  // `Uint8Array.from` is several times slower on a large file.
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

/** Throws unless `text` is the one unpadded spelling of its bytes: `atob` alone forgives too much. */
export function fromBase64Url(text: string): Bytes {
  const bytes = fromBase64(text);
  if (toBase64Url(bytes) !== text) throw new SyntaxError('Not canonical Base64url');
  return bytes;
}

/** Reads a body to its end. Gives `undefined`, and stops reading, once it passes `limit` bytes. */
export async function readBytes(
  body: ReadableStream<Uint8Array> | null,
  limit: number,
  onChunk?: (chunk: Uint8Array) => void,
): Promise<Uint8Array | undefined> {
  const reader = body?.getReader();
  const bytes = new ByteBuffer();
  let size = 0;
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    size += read.value.length;
    if (size > limit) {
      reader?.cancel().catch(() => {});
      return undefined;
    }
    bytes.add(read.value);
    onChunk?.(read.value);
  }
  return bytes.take();
}
