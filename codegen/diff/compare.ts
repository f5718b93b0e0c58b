import { isDeepStrictEqual } from 'node:util';
import { GenerateError } from '../problems.js';
import { isIdentifier, type Schema } from '../schema.js';
import { itemsOf } from './bounds.js';
import { type Effect, effect, type Finding, narrower, wider } from './effect.js';
import { createOverlapCheck, type IsSafe } from './overlaps.js';
import { pairUp, tagsOf } from './pair-up.js';
import { grouped, requirementChanges } from './requirements.js';
import { holds, ruleChanges } from './rules.js';
import { membersOf, type Shape, shapesOf, show, typeOf } from './shapes.js';

/** One difference between two schemas. Its path and message quote the schemas, so they are untrusted text. */
export interface SchemaChange extends Finding {
  /** The place in a value, such as `filter.tags[]`; empty for the whole value. `*` is any other member. */
  readonly path: string;
  readonly kind: 'added' | 'removed' | 'changed';
}

interface CompareOptions {
  /** The documents that references are looked up in. By default, the schemas themselves. */
  readonly roots?: readonly [before: unknown, after: unknown];
  /** Leaves out what changed inside a definition that both sides name, for a caller that compares each by itself. */
  readonly shallow?: boolean;
}

interface WalkOptions {
  readonly roots: readonly [before: unknown, after: unknown];
  readonly shallow?: boolean | undefined;
  readonly steps: { count: number };
  /** Compares two shapes without reporting on them; `undefined` if they are too large. */
  readonly trial: (previous: Shape, next: Shape) => SchemaChange[] | undefined;
  /** Whether this walk is itself a trial. If so, it starts other trials only for the overlap check of a `oneOf`. */
  readonly isTrial?: boolean;
}

const maxDepth = 128;
const maxSteps = 200_000;
/** Past this, a change is no longer listed again for each path to it, as there can be exponentially many. */
const maxRepeatingSteps = 20_000;
/** Beyond this many pairs of alternatives, no trial is run to see whether one alternative contains another. */
const maxTrials = 400;
const maxOpenTrials = 8;

/**
 * Lists how the values that `after` allows differ from those of `before`. Descriptions, order and spelling (`enum` or
 * a union of constants, inline or `$ref`) make no difference. What changed in a definition that both sides
 * name is listed once, at the first path that reaches it. In doubt, a change counts as breaking.
 */
export function compareSchemas(before: unknown, after: unknown, options: CompareOptions = {}): SchemaChange[] {
  const roots = options.roots ?? [before, after];
  const trialSteps = { count: 0 };
  const trials = new Map<string, SchemaChange[] | undefined>();
  const open = new Set<string>();

  function trial(previous: Shape, next: Shape): SchemaChange[] | undefined {
    if (trialSteps.count > maxSteps) return undefined;
    trialSteps.count++;
    const pair = JSON.stringify([previous.schema, next.schema]);
    if (trials.has(pair)) return trials.get(pair);
    // An enclosing walk is already comparing these shapes, or trials nest too deep, so this one reports nothing.
    if (open.has(pair) || open.size === maxOpenTrials) return [];
    open.add(pair);
    try {
      trials.set(pair, walk(previous.schema, next.schema, { roots, steps: trialSteps, trial, isTrial: true }));
    } catch (error) {
      if (!(error instanceof GenerateError)) throw error;
      trials.set(pair, undefined);
    }
    open.delete(pair);
    return trials.get(pair);
  }

  const whole = { $ref: '#' };
  const [previous, next] = options.roots || options.shallow ? [before, after] : [whole, whole];
  return walk(previous, next, { roots, shallow: options.shallow, steps: { count: 0 }, trial });
}

function walk(before: unknown, after: unknown, { roots, shallow, steps, trial, isTrial }: WalkOptions): SchemaChange[] {
  const [oldRoot, newRoot] = roots;
  const overlapChanges = createOverlapCheck(roots, trial);
  const changes = new Map<string, SchemaChange>();
  const open = new Set<string>();
  const settled = new Set<string>();
  /** Counts the changes, and the places where recursion was cut short and may hide one. */
  let findings = 0;

  function note(
    path: string,
    kind: SchemaChange['kind'],
    message: string,
    { breaksWriters, breaksReaders }: Effect,
  ): void {
    findings++;
    changes.set(`${path} ${message}`, { path, kind, message, breaksWriters, breaksReaders });
  }

  function compare(previous: unknown, next: unknown, path: string, depth: number): void {
    if (previous === undefined && next === undefined) return;
    if (depth > maxDepth || ++steps.count > maxSteps) {
      throw new GenerateError(`The schemas are too large to compare (${maxDepth} levels, ${maxSteps} places).`);
    }
    const pair = JSON.stringify([previous, next]);
    if (pair.includes('"$ref"')) {
      const isLeftOut = shallow === true && isDeepStrictEqual(previous, next);
      if (isLeftOut && !pair.includes('"oneOf"')) return;
      if (open.has(pair)) findings++;
      if (open.has(pair) || settled.has(pair)) return;
      const found = findings;
      open.add(pair);
      if (isLeftOut) compareOverlaps(previous, path, depth);
      else compareUnions(shapesOf(previous, oldRoot), shapesOf(next, newRoot), path, depth);
      open.delete(pair);
      // A changed definition is listed once, but a place whose own type changed is listed at every path to it.
      const [was, now] = [previous, next].map((side) => (side as Schema | undefined)?.$ref);
      const isOneDefinition = was !== undefined && was === now && isDeepStrictEqual(previous, next);
      if (isOneDefinition || findings === found || steps.count > maxRepeatingSteps) settled.add(pair);
    } else if (!isDeepStrictEqual(previous, next)) {
      compareUnions(shapesOf(previous, oldRoot), shapesOf(next, newRoot), path, depth);
    }
  }

  /** A change inside a definition can make it overlap another, which only the `oneOf` that holds both can tell. */
  function compareOverlaps(unchanged: unknown, path: string, depth: number): void {
    noteOverlaps(shapesOf(unchanged, oldRoot), shapesOf(unchanged, newRoot), path);
    // With no root, no reference is followed: a `oneOf` in another definition is reported under that definition.
    for (const { schema } of shapesOf(unchanged, undefined)) compareShapes(schema, schema, path, depth + 1);
  }

  function noteOverlaps(previous: Shape[], next: Shape[], path: string): void {
    for (const finding of overlapChanges(previous, next, safetyAmong(previous, next)))
      note(path, 'changed', finding.message, finding);
  }

  /** Whether every value of one shape fits the other: the old in the new for writers, and the reverse for readers. */
  function safetyAmong(previous: Shape[], next: Shape[]): IsSafe {
    const mayTry = !isTrial && previous.length * next.length <= maxTrials;
    return (was, now, whom) => {
      const [outer, inner] = whom === 'breaksWriters' ? [now, was] : [was, now];
      if (holds(outer.schema, inner.schema)) return true;
      // A named definition that is added or removed is reported, even if another alternative allows its values.
      if (!mayTry || 'const' in inner.schema || (inner.name !== undefined && inner.name !== outer.name)) return false;
      return trial(was, now)?.every((change) => change.kind === 'changed' && !change[whom]) === true;
    };
  }

  function compareUnions(allPrevious: Shape[], allNext: Shape[], path: string, depth: number): void {
    noteOverlaps(allPrevious, allNext, path);
    const isSafe = safetyAmong(allPrevious, allNext);
    const [previous, next] = [grouped(allPrevious), grouped(allNext)];
    const { pairs, gone, come } = pairUp(previous, next);
    for (const [was, now] of pairs) {
      if (shallow && was.name !== undefined && was.name === now.name) continue;
      compareShapes(was.schema, now.schema, path, depth + 1);
    }
    const lost = gone.filter((was) => !next.some((now) => isSafe(was, now, 'breaksWriters')));
    const gained = come.filter((now) => !previous.some((was) => isSafe(was, now, 'breaksReaders')));
    if (pairs.length === 0 && lost.length + gained.length > 0) {
      const breaks = effect(lost.length > 0, gained.length > 0);
      note(path, 'changed', `was ${describe(previous)} and is now ${describe(next)}`, breaks);
      return;
    }
    if (lost.length > 0) note(path, 'changed', `can no longer be ${describe(lost)}`, narrower);
    if (gained.length > 0) note(path, 'changed', `can now be ${describe(gained)}`, wider);
  }

  function compareShapes(previous: Schema, next: Schema, path: string, depth: number): void {
    const type = typeOf(previous);
    if (type !== typeOf(next)) {
      const message = `was ${describe([{ schema: previous }])} and is now ${describe([{ schema: next }])}`;
      note(path, 'changed', message, type === 'integer' ? wider : narrower);
    }
    for (const finding of ruleChanges(previous, next)) note(path, 'changed', finding.message, finding);
    if (type === undefined || type === 'object') {
      const { found, rest } = requirementChanges(previous, next);
      for (const finding of found) note(path, 'changed', finding.message, finding);
      compareMembers(...rest, path, depth);
    }
    if (type === undefined || type === 'array') compareItems(previous, next, path, depth);
  }

  function compareMembers(previous: Schema, next: Schema, path: string, depth: number): void {
    const [was, now] = [membersOf(previous), membersOf(next)];
    const [wasClosed, isClosed] = [previous, next].map((side) => side.additionalProperties === false);
    for (const key of new Set([...was.keys(), ...now.keys()])) {
      const at = isIdentifier(key.replace(/^_/, '')) ? `${path}${path && '.'}${key}` : `${path}[${show(key)}]`;
      const [old, current] = [was.get(key), now.get(key)];
      if (old && current) {
        if (!old.required && current.required) note(at, 'changed', 'is now required', narrower);
        if (old.required && !current.required) note(at, 'changed', 'is now optional', wider);
        compare(old.schema, current.schema, at, depth);
      } else if (current) {
        const message = `was added, and is ${current.required ? 'required' : 'optional'}`;
        // Adding a member can break more if the object was closed, or had a type for its other members.
        const rest = shapesOf(previous.additionalProperties, oldRoot);
        const hadRoom = rest.some(({ schema }) => typeOf(schema) === undefined);
        note(at, 'added', message, effect(current.required || (!hadRoom && !wasClosed), !hadRoom));
        if (!hadRoom && !wasClosed) compare(previous.additionalProperties, current.schema, at, depth);
      } else {
        note(at, 'removed', 'was removed', effect(true, old?.required === true));
      }
    }
    if (wasClosed && !isClosed) note(path, 'changed', 'now allows other members', wider);
    else if (isClosed && !wasClosed) note(path, 'changed', 'no longer allows other members', narrower);
    else compare(previous.additionalProperties, next.additionalProperties, `${path}${path && '.'}*`, depth);
    if (previous.propertyNames !== undefined || next.propertyNames !== undefined) {
      const names = (side: Schema): Schema => ({ type: 'string', allOf: [(side.propertyNames as Schema) ?? {}] });
      compare(names(previous), names(next), `${path}(keys)`, depth);
    }
  }

  function compareItems(previous: Schema, next: Schema, path: string, depth: number): void {
    const [was, now] = [itemsOf(previous), itemsOf(next)];
    // An index beyond either side's `maxItems` is not compared, since the change of `maxItems` covers it.
    const room = Math.min(was.most ?? Infinity, now.most ?? Infinity);
    const listed = Math.max(was.first.length, now.first.length);
    for (let at = 0; at < Math.min(listed, room); at++) {
      compare(was.first[at] ?? was.rest, now.first[at] ?? now.rest, `${path}[${at}]`, depth);
    }
    if (room > listed) compare(was.rest, now.rest, `${path}[]`, depth);
  }

  compare(before, after, '', 0);
  return [...changes.values()];
}

function describe(shapes: readonly Shape[]): string {
  const words = shapes.map(({ name, schema }) => {
    if ('const' in schema) return show(schema.const);
    const type = typeOf(schema);
    if (type === undefined || type === 'null') return type ?? 'anything';
    if (type === 'object' && name !== undefined) return name;
    const tags = tagsOf(schema);
    return `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}${tags && ` with ${tags}`}`;
  });
  return [...new Set(words)].join(' or ') || 'forbidden';
}
