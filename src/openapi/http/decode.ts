import { isText } from '../media-types.js';
import type { Answer } from './send.js';

const byteOrderMarks = [
  ['utf-8', [0xef, 0xbb, 0xbf]],
  ['utf-16le', [0xff, 0xfe]],
  ['utf-16be', [0xfe, 0xff]],
] as const;

/** The Windows code pages that `TextDecoder` knows only by other names. */
const codePages: Readonly<Record<string, string>> = {
  874: 'windows-874',
  932: 'shift_jis',
  936: 'gbk',
  949: 'euc-kr',
  950: 'big5',
};

/**
 * The body as text, unless it is something else. A byte order mark outranks the charset, as it does in a browser. With no
 * content type, the body is text only if it decodes without a fault.
 */
export function decode(answer: Answer, type: string): string | undefined {
  if (type !== '' && (!isText(type) || /^image\//i.test(type))) return undefined;
  const { bytes } = answer;
  const marked = byteOrderMarks.find(([, mark]) => mark.every((byte, index) => bytes[index] === byte))?.[0];
  const charset = marked ?? /;\s*charset="?([\w-]+)/i.exec(type)?.[1];
  const text = decodeAs(answer, charset, type === '' || charset === undefined);
  if (text !== undefined || type === '') return text;
  // XML's own declaration comes last, as it often stays behind when the text is converted to UTF-8. One that can
  // be read here is wrong if it says UTF-16, as .NET's often does.
  const declared = /^<\?xml[^>]*\sencoding\s*=\s*["'](?!utf-?16)([\w-]+)/i.exec(
    String.fromCharCode(...bytes.subarray(0, 200)),
  )?.[1];
  return decodeAs(answer, declared, false) ?? decodeAs(answer, 'utf-8', false);
}

/** Gives `undefined` if the charset is unknown, or if `fatal` is set and the bytes do not fit it. */
function decodeAs({ bytes, isCut }: Answer, charset: string | undefined, fatal: boolean): string | undefined {
  const page = /^(?:x-)?(?:cp|ms|windows)-?(\d+)$/i.exec(charset ?? '')?.[1];
  try {
    const decoder = new TextDecoder(codePages[page ?? ''] ?? charset, { fatal });
    // With `stream`, a character that was split where the body was cut is left out, and Node 20 gets windows-1252 right.
    return decoder.decode(bytes, { stream: true }) + (isCut ? '' : decoder.decode());
  } catch {
    return undefined;
  }
}
