import { type Node, stripComments, visit } from 'jsonc-parser';
import type { ConfigDocument, Member } from './document.js';

/**
 * Gives a document's text with one change, in the document's own style. It splices the text itself:
 * the parser's `modify` reformats the neighbouring lines, and moves a line's comment to the new member.
 */
export class Editor {
  readonly #text: string;
  readonly #lineEnd: string;
  readonly #step: string;

  constructor({ text, root }: ConfigDocument) {
    const first = root?.children?.[0];
    this.#text = text;
    this.#lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
    this.#step = (first && this.#indentAt(first.offset)) || '  ';
  }

  /** For a document with only space and comments. */
  start(value: object): string {
    const gap = /[^\r\n]$/.test(this.#text) ? this.#lineEnd : '';
    return this.#text + gap + this.#print(value, '') + this.#lineEnd;
  }

  /** @param isEdit Whether `value` was made from the old one, whose numbers then keep their spelling. */
  replace({ key, value: old }: Member, value: object, isEdit: boolean): string {
    const end = old.offset + old.length;
    const printed = this.#isOneLine(old) ? JSON.stringify(value) : this.#print(value, this.#indentAt(key.offset));
    const spelt = isEdit ? withSpellingsOf(this.#text.slice(old.offset, end), printed) : printed;
    return this.#text.slice(0, old.offset) + spelt + this.#text.slice(end);
  }

  /** Adds a last member, after any comments, and with a trailing comma if the one before had it. */
  append(object: Node, name: string, value: object): string {
    const text = this.#text;
    const last = object.children?.at(-1);
    const lastEnd = last ? last.offset + last.length : object.offset + 1;
    const close = object.offset + object.length - 1;
    const tail = text.slice(lastEnd, close);
    const hasComma = stripComments(tail).includes(',');
    const head = text.slice(0, lastEnd) + (last && !hasComma ? ',' : '');
    const member = (printed: string): string => `${JSON.stringify(name)}: ${printed}${hasComma ? ',' : ''}`;

    const contentEnd = lastEnd + tail.trimEnd().length;
    if (last && this.#isOneLine(object))
      return `${head}${text.slice(lastEnd, contentEnd)} ${member(JSON.stringify(value))}${text.slice(contentEnd)}`;

    const outer = this.#indentAt(object.offset);
    const indent = last ? this.#indentAt(last.offset) : outer + this.#step;
    const lineEnd = /\r\n?|\n/.exec(text.slice(contentEnd, close));
    const at = contentEnd + (lineEnd?.index ?? 0);
    const added = (lineEnd?.[0] ?? this.#lineEnd) + indent + member(this.#print(value, indent));
    return head + text.slice(lastEnd, at) + added + (lineEnd ? '' : this.#lineEnd + outer) + text.slice(at);
  }

  #print(value: object, indent: string): string {
    return JSON.stringify(value, undefined, this.#step).replaceAll('\n', this.#lineEnd + indent);
  }

  #isOneLine({ offset, length }: Node): boolean {
    return !/[\r\n]/.test(this.#text.slice(offset, offset + length));
  }

  #indentAt(offset: number): string {
    const start = Math.max(this.#text.lastIndexOf('\n', offset), this.#text.lastIndexOf('\r', offset)) + 1;
    return /^[ \t]*/.exec(this.#text.slice(start, offset))?.[0] ?? '';
  }
}

/**
 * Gives each number in `printed` the spelling that it had in `old`, since parsing turns `3.10` into `3.1` and rounds a
 * long id. A number is looked for in its own field first, and then among those that have left theirs.
 */
function withSpellingsOf(old: string, printed: string): string {
  const unused = numeralsIn(old);
  const take = (json: string, field?: string): string | undefined => {
    const index = unused.findIndex((each) => each.json === json && (!field || each.field === field));
    return index < 0 ? undefined : unused.splice(index, 1)[0]?.text;
  };
  const numerals = numeralsIn(printed).map((each) => ({ ...each, kept: take(each.json, each.field) }));
  let [spelt, end] = ['', 0];
  for (const { json, offset, kept } of numerals) {
    spelt += printed.slice(end, offset) + (kept ?? take(json) ?? json);
    end = offset + json.length;
  }
  return spelt + printed.slice(end);
}

interface Numeral {
  readonly text: string;
  readonly offset: number;
  /** How it is printed once it has been parsed. */
  readonly json: string;
  /** Its path without the indexes, which shift when a list is edited. */
  readonly field: string;
}

/** `null` is included, because a number that overflows is printed as that. */
function numeralsIn(text: string): Numeral[] {
  const numerals: Numeral[] = [];
  visit(text, {
    onLiteralValue(value, offset, length, _line, _column, path) {
      if (typeof value !== 'number' && value !== null) return;
      const field = JSON.stringify(path().filter((step) => typeof step === 'string'));
      numerals.push({ text: text.slice(offset, offset + length), offset, json: JSON.stringify(value), field });
    },
  });
  return numerals;
}
