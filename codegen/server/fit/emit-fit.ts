import type { Side } from '../../../src/json-schema/library/standard.js';
import type { Definitions, Schema } from '../../schema.js';
import { valueSource } from '../../user-schema/text.js';
import { GradeEmitter } from './emit-grade.js';
import { type Functions, memberSource } from './functions.js';
import { unionHelpers } from './helpers.js';
import {
  alternativesOf,
  definitionsOf,
  hasDates,
  hasParts,
  isDate,
  ofType,
  prefixOf,
  restOf,
  tagOf,
} from './shapes.js';
import { assertDefaultsAgree } from './union-defaults.js';

/**
 * The source of a function that fits any value to `schema`: it fills in defaults, reads an argument's dates, and drops
 * the members that the type does not declare, so that a function neither gets nor gives away more than its signature
 * shows. Of a union, only the alternatives that the value fits count. What it calls is added to `functions`.
 */
export function emitFit(schema: Schema, side: Side, functions: Functions): string {
  assertDefaultsAgree(schema);
  functions.forget();
  const name = new FitEmitter(functions, definitionsOf(schema), side).nameFor([schema]);
  return name ? `(value) => ${name}(value, new Map())` : '(value) => value';
}

class FitEmitter {
  readonly #functions: Functions;
  readonly #definitions: Definitions;
  readonly #side: Side;
  readonly #grades: GradeEmitter;

  constructor(functions: Functions, definitions: Definitions, side: Side) {
    this.#functions = functions;
    this.#definitions = definitions;
    this.#side = side;
    this.#grades = new GradeEmitter(functions, definitions, side);
  }

  /** A function for a value of any of `schemas`, or `undefined` if it is to be left as it is. */
  nameFor(schemas: readonly Schema[]): string | undefined {
    const all = alternativesOf(schemas, this.#definitions);
    if (all.some(({ type }) => type === undefined) || !all.some((each) => this.#needsWork(each))) return undefined;
    return this.#functions.declare('fit', all, (name) => [
      ...this.#dates(all),
      `if (Array.isArray(value)) return ${this.#lists(ofType(all, 'array'), name)};`,
      ...this.#objects(ofType(all, 'object'), name),
    ]);
  }

  #needsWork(schema: Schema): boolean {
    return hasParts(schema) || (this.#side === 'input' && hasDates(schema));
  }

  #call(schemas: readonly Schema[], value: string): string {
    const name = this.nameFor(schemas);
    return name ? `${name}(${value}, seen)` : value;
  }

  /** The code that turns a string argument into a `Date`, unless another alternative accepts it as a string. */
  #dates(all: readonly Schema[]): string[] {
    if (!all.some(isDate)) return [];
    if (this.#side === 'output') return ['if (value instanceof Date) return value;'];
    const texts = ofType(all, 'string').filter((each) => !isDate(each));
    const isNoText = texts.map((each) => ` && ${this.#grades.nameFor(each)}(value, seen) === 0`).join('');
    return [`if (typeof value === "string"${isNoText}) return precompiled.toDate(value);`];
  }

  #lists(lists: readonly Schema[], name: string): string {
    const [list] = lists;
    if (!list || !lists.some((each) => this.#needsWork(each))) return 'value';
    if (lists.length > 1) return this.#best(lists, name);
    const choices = prefixOf(list).map((item, index) => `index === ${index} ? ${this.#call([item], 'item')} : `);
    return `value.map((item, index) => ${choices.join('')}${this.#call(list.items ? [list.items] : [], 'item')})`;
  }

  #objects(objects: readonly Schema[], name: string): string[] {
    const [object] = objects;
    if (!object) return ['return value;'];
    return [
      'if (typeof value !== "object" || value === null) return value;',
      ...(objects.length === 1
        ? this.#members(object)
        : (this.#byTag(objects) ?? [`return ${this.#best(objects, name)};`])),
    ];
  }

  #byTag(objects: readonly Schema[]): string[] | undefined {
    const tag = tagOf(objects);
    if (!tag) return undefined;
    const member = memberSource('value', tag.name);
    const cases = tag.groups.map(
      ({ literal, group }) => `if (${member} === ${valueSource(literal)}) return ${this.#call(group, 'value')};`,
    );
    return [...cases, 'return value;'];
  }

  /**
   * Chooses among alternatives by grading the whole value.
   * @param name The generated function that this code goes in, which is the key for its cached results.
   */
  #best(alternatives: readonly Schema[], name: string): string {
    for (const helper of unionHelpers) this.#functions.include(helper);
    const pairs = alternatives.map((each) => `[${this.#grades.nameFor(each)}, ${this.nameFor([each]) ?? 'undefined'}]`);
    return `recall(seen, ${name}, value, () => fitBest(value, seen, [${pairs.join(', ')}]))`;
  }

  #members(object: Schema): string[] {
    const { properties = {} } = object;
    const others = restOf(object);
    const other = `${valueSource(Object.keys(properties))}.includes(key) ? item : ${this.#call(others, 'item')}`;
    const start =
      others.length > 0 ? `Object.fromEntries(Object.entries(value).map(([key, item]) => [key, ${other}]))` : '{}';
    const assignments = Object.entries(properties).map(([name, schema]) => {
      const [member, target] = [memberSource('value', name), `fitted[${valueSource(name)}]`];
      return schema.default === undefined
        ? `if (${member} !== undefined) ${target} = ${this.#call([schema], member)};`
        : `${target} = ${this.#call([schema], `${member} === undefined ? ${valueSource(schema.default)} : ${member}`)};`;
    });
    return [`const fitted = ${start};`, ...assignments, 'return fitted;'];
  }
}
