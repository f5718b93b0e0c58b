import { ToolError } from '../../index.js';
import { type Bytes, fromBase64, toUtf8 } from '../../protocol/support/bytes.js';
import { percentEncode } from './styles.js';

/** A request's body, or one part of a multipart one. */
export interface Payload {
  readonly content: string | Bytes;
  readonly type: string | undefined;
  readonly filename?: string | undefined;
}

export type Part = readonly [name: string, payload: Payload];

const dataUrl = /^data:([\w.+-]+\/[\w.+-]+)?((?:;[^;,]*)*);base64,/i;
const nameParameter = /;(?:file)?name=([^;]+)/i;

/** Whether a value is a `data:` URL with a file's name, which no ordinary URL has. */
export function isNamedFile(value: unknown): boolean {
  return typeof value === 'string' && nameParameter.test(dataUrl.exec(value)?.[2] ?? '');
}

/** The `Content-Disposition` of a body that is one file, as RFC 6266 writes it. */
export function dispositionOf(filename: string): string {
  const plain = filename.replace(/[^ -~]|["\\]/gu, '_');
  return `attachment; filename="${plain}"${plain === filename ? '' : `; filename*=UTF-8''${percentEncode(filename)}`}`;
}

/** Reads a file that was given as base64, or as a URL such as `data:image/png;name=oak.png;base64,…`. */
export function decodeFile(text: string, path: string): Payload {
  const [prefix = '', type, parameters = ''] = dataUrl.exec(text) ?? [];
  try {
    const encoded = text.slice(prefix.length).trim();
    // Decoding skips spaces, and would make noise of words that were given in place of base64.
    if (/\S +\S/.test(encoded)) throw new Error('Not base64');
    const name = nameParameter.exec(parameters)?.[1];
    return { content: fromBase64(encoded), type, filename: name && decodeURIComponent(name) };
  } catch {
    throw new ToolError(`Invalid arguments: ${path}: must be base64, or a data: URL that holds base64`);
  }
}

/** Writes a multipart body. `FormData` would not do, as it gives a content type only to a part that it makes a file. */
export async function joinParts(mediaType: string, parts: readonly Part[]): Promise<Payload> {
  const boundary = `tenon-${crypto.randomUUID()}`;
  const quoted = (text: string): string => `"${text.replace(/["\\\p{Cc}]/gu, encodeURIComponent)}"`;
  const pieces = parts.flatMap(([name, { content, type, filename }]) => {
    const disposition = `form-data; name=${quoted(name)}${filename === undefined ? '' : `; filename=${quoted(filename)}`}`;
    const head = `--${boundary}\r\nContent-Disposition: ${disposition}\r\n${type ? `Content-Type: ${type}\r\n` : ''}\r\n`;
    return [toUtf8(head), content, '\r\n'];
  });
  const content = new Uint8Array(await new Blob([...pieces, `--${boundary}--\r\n`]).arrayBuffer());
  return { content, type: `${mediaType}; boundary=${boundary}` };
}
