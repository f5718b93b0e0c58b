interface ReadBlob {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** The decoded text, if the bytes are text. That can be so even if the MIME type is not `text/*`. */
  readonly text: string | undefined;
  readonly fileName: string;
}

/** `undefined` if `data` is not Base64. */
export function readBlob(data: string, mimeType: string, uri = ''): ReadBlob | undefined {
  let binary: string;
  try {
    binary = atob(data);
  } catch {
    return undefined;
  }
  // Ten times as fast as `Uint8Array.from`, which matters at many megabytes.
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return { bytes, text: textOf(bytes, mimeType), fileName: fileNameOf(uri, mimeType) };
}

function textOf(bytes: Uint8Array, mimeType: string): string | undefined {
  const [, charset = 'utf-8'] = /;\s*charset="?([\w-]+)/i.exec(mimeType) ?? [];
  try {
    const text = new TextDecoder(charset, { fatal: !/^text\//i.test(mimeType) }).decode(bytes);
    return /[^\P{Cc}\s]/u.test(text) && !/^text\//i.test(mimeType) ? undefined : text;
  } catch {
    return undefined;
  }
}

const extensions = new Map(Object.entries({ plain: 'txt', markdown: 'md', mpeg: 'mp3' }));

/** The end of the URI, with an extension from the type if it has none. */
function fileNameOf(uri: string, mimeType: string): string {
  const name = /[\p{L}\p{M}\p{N}_.-]+$/u.exec(uri.replace(/[?#].*/s, '').slice(-100))?.[0] ?? 'data';
  const [, subtype = 'bin'] = /^\w+\/(?:x-)?([a-z\d]+)(?:[+;]|$)/.exec(mimeType.toLowerCase()) ?? [];
  return /.\.\w+$/.test(name) ? name : `${name}.${extensions.get(subtype) ?? subtype}`;
}
