import { isRecord, type JsonRecord, own } from '../../../src/protocol/json.js';
import { compact } from '../exact-json.js';
import { type Field, fieldOf, startingValue } from '../fields.js';

/** What a person has entered in one form. It outlasts the form's time on screen, and changes of its schema. */
export class Draft {
  value: JsonRecord = {};
  view: 'Form' | 'JSON' = 'Form';
  /** The JSON view's text, while it is not valid. */
  unfinished: string | undefined;
  /** The members that were taken out when the schema last changed. */
  dropped: string[] = [];
  #shape: { readonly schema: unknown; readonly field: Field } | undefined;

  /** Gives the form for `schema`. If the schema has changed, the entered value is adapted to it. */
  fieldFor(schema: unknown): Field {
    const before = this.#shape;
    const isSame = before && (before.schema === schema || compact(before.schema) === compact(schema));
    const field = isSame ? before.field : fieldOf(schema);
    this.#shape = { schema, field };
    if (isSame) return field;
    this.dropped = [];
    const value = before ? this.#carry(this.value, before.field, field, '') : startingValue(field, true);
    this.value = isRecord(value) ? value : {};
    return field;
  }

  /** Drops members that the schema has lost, resets new and unedited ones to their defaults, and keeps the rest. */
  #carry(value: unknown, before: Field, after: Field, path: string): unknown {
    if (before.kind === 'list' && after.kind === 'list' && Array.isArray(value)) {
      return value.map((item, at) => this.#carry(item, before.item, after.item, `${path}${at}.`));
    }
    if (before.kind !== 'group' || after.kind !== 'group' || !isRecord(value)) return value;
    const carried = new Map(Object.entries(value));
    for (const { name } of before.members) {
      if (!after.members.some((member) => member.name === name) && carried.delete(name)) this.dropped.push(path + name);
    }
    for (const { name, field, isRequired } of after.members) {
      const old = before.members.find((member) => member.name === name);
      const held = own(value, name);
      if (compact(held) === compact(old && startingValue(old.field, old.isRequired))) {
        carried.set(name, startingValue(field, isRequired));
      } else if (old) carried.set(name, this.#carry(held, old.field, field, `${path}${name}.`));
    }
    return Object.fromEntries([...carried].filter(([, member]) => member !== undefined));
  }
}
