const unprintable = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;
/** Localised text wraps names in these marks of direction, so they are dropped without a trace. */
const isolates = /[\u2066-\u2069]/g;

/** Text from a peer or a file, with nothing left in it that a terminal would act on. Lines and tabs stay. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(isolates, '').replace(unprintable, '\uFFFD');
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ').trim();
}

/** JSON that keeps every character, with those that `printable` would replace written as escapes. */
export function printableJson(value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, 2).replace(unprintable, escaped);
}
