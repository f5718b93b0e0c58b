import { shorten } from '../../src/json-schema/json.js';

export function duration(ms: number): string {
  return ms < 1_000 ? `${Math.max(1, Math.round(ms))} ms` : `${(ms / 1_000).toFixed(1)} s`;
}

export function size(bytes: number): string {
  if (bytes < 1_024) return `${bytes} B`;
  return bytes < 1_024 ** 2 ? `${(bytes / 1_024).toFixed(1)} KiB` : `${(bytes / 1_024 ** 2).toFixed(1)} MiB`;
}

export const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;

/** Shortens a server's text for a line or a label. The full text is still in the wire view. */
export const clip = (text = '', most = 2_000): string => shorten(text, most);

export const withoutColours = (text: string): string => text.replace(/\p{Cc}\[[\d;]*m/gu, '');
