import type { Side } from '../../../src/json-schema/library/standard.js';
import { type Definitions, refName, type Schema } from '../../schema.js';
import { valueSource } from '../../user-schema/text.js';
import { emitValidator } from '../../user-schema/validators.js';
import { type Functions, memberSource } from './functions.js';
import { asSent, recall } from './helpers.js';
import { boundsOf, hasParts, isDate, literalsOf, prefixOf } from './shapes.js';

/**
 * Writes functions that grade how well a value, before it is fitted, suits one alternative of a union: 2 if it is of
 * that type, 0 if it is not, and 1 if only its JSON is, as with an argument whose string is not a valid date, or a
 * result with a `Date` for a string. The schema's validator cannot tell 1 from 2, and would redo its work at each
 * level.
 */
export class GradeEmitter {
  readonly #functions: Functions;
  readonly #definitions: Definitions;
  readonly #side: Side;

  constructor(functions: Functions, definitions: Definitions, side: Side) {
    this.#functions = functions;
    this.#definitions = definitions;
    this.#side = side;
  }

  nameFor(schema: Schema): string {
    return this.#functions.declare('grade', schema, () => this.#body(schema));
  }

  #body(schema: Schema): string[] {
    const target = this.#definitions[refName(schema) ?? ''];
    if (target) {
      this.#functions.include(recall);
      const grade = this.nameFor(target);
      return [...this.#bounds(schema), `return recall(seen, ${grade}, value, () => ${grade}(value, seen));`];
    }
    if (schema.anyOf)
      return [`return Math.max(${schema.anyOf.map((each) => `${this.nameFor(each)}(value, seen)`).join(', ')});`];
    if (schema.type === undefined) return [`return ${schema.not ? 0 : 2};`];
    if (schema.type !== 'array' && schema.type !== 'object') return [`return ${this.#scalar(schema)};`];
    return [
      // A result that is not copied member by member is sent as its `toJSON` gives it, so that is what is graded.
      ...(this.#side === 'output' && !hasParts(schema) ? [`value = ${this.#sent()};`] : []),
      'let grade = 2;',
      ...(schema.type === 'array' ? this.#list(schema) : this.#object(schema)),
      'return grade;',
    ];
  }

  #scalar(schema: Schema): string {
    const [bounds, literals] = [boundsOf(schema), literalsOf(schema)];
    const isInteger = schema.type === 'integer';
    const check = this.#checkOf(isInteger ? { type: 'integer', ...bounds } : bounds);
    const isOfType = (value: string): string => {
      if (literals.length > 0) return `${valueSource(literals)}.includes(${value})`;
      return schema.type === 'null'
        ? `${value} === null`
        : `typeof ${value} === "${isInteger ? 'number' : schema.type}"`;
    };
    const test = (value: string): string => isOfType(value) + (check ? ` && ${check}(${value}).length === 0` : '');
    if (this.#side === 'output')
      return `${isDate(schema) ? 'value instanceof Date' : test('value')} ? 2 : ${test(this.#sent())} ? 1 : 0`;
    return `${test('value')} ? ${isDate(schema) ? '(Number.isNaN(precompiled.toDate(value).getTime()) ? 1 : 2)' : 2} : 0`;
  }

  #list(list: Schema): string[] {
    const prefix = prefixOf(list);
    const loop = `for (let at = ${prefix.length}; at < value.length; at++)`;
    return [
      'if (!Array.isArray(value)) return 0;',
      ...this.#bounds(list),
      ...prefix.map((item, at) => `if (value.length > ${at}) ${this.#lower(item, `value[${at}]`)}`),
      ...(list.items ? [`${loop} ${this.#lower(list.items, 'value[at]')}`] : []),
    ];
  }

  #object(object: Schema): string[] {
    const { properties = {}, required = [], additionalProperties: rest } = object;
    const isOther = `item !== undefined && !${valueSource(Object.keys(properties))}.includes(key)`;
    const loop = `for (const [key, item] of Object.entries(value)) if (${isOther})`;
    return [
      'if (typeof value !== "object" || value === null || Array.isArray(value) || value instanceof Date) return 0;',
      ...required.map((name) => `if (${memberSource('value', name)} === undefined) return 0;`),
      ...this.#bounds(object),
      ...Object.entries(properties).map(([name, schema]) => {
        const member = memberSource('value', name);
        return `if (${member} !== undefined) ${this.#lower(schema, member)}`;
      }),
      ...(rest === undefined ? [] : [`${loop} ${typeof rest === 'object' ? this.#lower(rest, 'item') : 'return 0;'}`]),
    ];
  }

  /** A container is graded as its worst part. */
  #lower(schema: Schema, part: string): string {
    return `{ grade = Math.min(grade, ${this.nameFor(schema)}(${part}, seen)); if (grade === 0) return 0; }`;
  }

  /** Checks a container's bounds. A result skips `uniqueItems` and `maxProperties`, which fitting can affect. */
  #bounds(schema: Schema): string[] {
    const bounds = boundsOf(schema);
    const { uniqueItems: _, maxProperties: __, ...lasting } = bounds;
    const check = this.#checkOf(this.#side === 'input' ? bounds : lasting);
    return check ? [`if (${check}(value).length > 0) return 0;`] : [];
  }

  #checkOf(keywords: Schema): string | undefined {
    if (Object.keys(keywords).length === 0) return undefined;
    const check = emitValidator(keywords, { patterns: true, exactIntegers: this.#side === 'input' });
    return this.#functions.constant('bounds', check);
  }

  #sent(): string {
    this.#functions.include(asSent);
    return 'asSent(value)';
  }
}
