import type { LoadedSchema } from '../load.js';
import { mergeDefinitions, type Settle } from '../merge.js';
import type { Overlay } from '../overlay.js';
import { withNamedParams } from '../prepare/correct.js';
import { GenerateError } from '../problems.js';
import { type Definitions, isRequestsResult, mapValues, resolve, type Schema } from '../schema.js';
import { Moves, withoutMoves } from './moves.js';
import { findRenames, withOlderNames, withRetaggedApart } from './renames.js';
import { alternativesOf, jsonTypesOf, type Placed, valuesOf } from './shapes.js';

/** A revision's definitions, as they are compared with the model's. */
export interface Aligned {
  /** With each moved member where the model has it. */
  readonly settled: Definitions;
  /** `settled`, with renamed types under the model's names. */
  readonly aligned: Definitions;
}

/**
 * The model's definitions: the union of the modern revisions, given newest first. Each is added to those before it in
 * a way that keeps their programs compiling.
 */
export function unite(
  schemas: readonly LoadedSchema[],
  overlay: Pick<Overlay, 'merged' | 'moved' | 'identity' | 'definitions'>,
): { definitions: Definitions; revisions: Map<string, Aligned> } {
  const revisions = new Map<string, Aligned>();
  const renames = new Map<string, string>();
  const moves = new Moves(overlay.moved);
  let union: Definitions | undefined;
  for (const { revision, definitions } of schemas.toReversed()) {
    const model = union ?? {};
    const settle = (names: ReadonlyMap<string, string>): [settled: Definitions, known: Definitions] => {
      const undone = union ? moves.undo(definitions, model, names) : definitions;
      return [undone, withRetaggedApart(withOlderNames(undone, renames), model)];
    };
    // Two passes are needed: a `moved` line may name a type that this revision renames, and a rename may be found only
    // after a move is undone.
    const [, draft] = settle(renames);
    const [settled, known] = settle(new Map([...renames, ...findRenames(draft, model)]));
    const found = findRenames(known, model);
    for (const [name, older] of found) renames.set(name, older);
    const aligned = withOlderNames(known, found);
    revisions.set(revision, { settled, aligned });
    const next = withoutMoves(aligned);
    union = union
      ? withNamedParams(mergeDefinitions(next, union, overlay.merged, keepingPromises(revision, next, union)))
      : next;
  }
  moves.assertAllUsed();
  const leftOut = [...overlay.identity.leftOut.map((name) => `Implementation.${name}`), ...overlay.definitions.leftOut];
  return { definitions: withoutMembers(union ?? {}, leftOut), revisions };
}

function withoutMembers(definitions: Definitions, paths: readonly string[]): Definitions {
  return mapValues(definitions, (schema, name) => {
    const members = Object.entries(schema.properties ?? {});
    const kept = members.filter(([member]) => !paths.includes(`${name}.${member}`));
    return kept.length < members.length ? { ...schema, properties: Object.fromEntries(kept) } : schema;
  });
}

/**
 * Merges so that existing programs keep compiling: required members stay required, and a type that widens in a way they
 * would not expect stops generation.
 */
function keepingPromises(revision: string, newer: Definitions, older: Definitions): Settle {
  return ({ next, previous, pointer }, mergeWith) => {
    const [after, before] = [jsonTypesOf(next, newer), jsonTypesOf(previous, older)];
    // TypeScript has one type for both kinds of number.
    const isNew = (type: string): boolean => !before?.map(asInTypeScript).includes(asInTypeScript(type));
    const added = before ? (after?.filter(isNew) ?? ['anything']) : [];
    const unexpected = [...added.filter((type) => type !== 'null'), ...untaggedNewcomers(next, newer, previous, older)];
    // Results are normally told apart by their request's method, but the alternatives of one result share a method.
    const isOneResult = isRequestsResult(pointer.slice(1), older);
    if (unexpected.length === 0) unexpected.push(...widerChoices(next, newer, previous, older, isOneResult));
    if (unexpected.length > 0) {
      throw new GenerateError(
        `${revision} lets ${pointer} be ${unexpected.join(' or ')}, which programs that read it do not expect. Under \`merged\` in schema/overlay.ts, add ${JSON.stringify(pointer)}: ${JSON.stringify(previous)} to keep its type, or give the wider one to change it. That needs edits wherever it is read, in src/ too.${listNote(after, before)}`,
      );
    }
    const merged = mergeWith(added.length > 0 ? withoutNull(next) : next);
    return merged.properties && previous.required ? { ...merged, required: previous.required } : merged;
  };
}

/** Extra advice for the error message, if a single value became a list or the reverse. */
function listNote(after: readonly string[] = [], before: readonly string[] = []): string {
  if (
    after.includes('array') === before.includes('array') ||
    ![after, before].some((types) => types.join() === 'array')
  )
    return '';
  return ' If it keeps its type, a list of one and its item stand for each other, and any other list does not fit.';
}

const asInTypeScript = (type: string): string => (type === 'integer' ? 'number' : type);

/** The objects added to a union with no constant to identify them. A program would mistake one for another. */
function untaggedNewcomers(next: Schema, newer: Definitions, previous: Schema, older: Definitions): string[] {
  const objectsOf = (schema: Schema, definitions: Definitions): Placed[] =>
    alternativesOf([{ schema, place: '' }], definitions).filter((each) => each.schema.properties);
  const [now, then] = [objectsOf(next, newer), objectsOf(previous, older)];
  if (now.length < 2 || then.length === 0) return [];
  return now.flatMap(({ schema: { properties = {} }, place }) => {
    const isKnown = then.some(
      (old) => (place && old.place === place) || old.schema.required?.every((name) => name in properties),
    );
    // A result needs no tag, as the method of its request identifies it.
    const isTold = place.endsWith('Result') || Object.values(properties).some((member) => 'const' in member);
    return isKnown || isTold ? [] : place || 'another object';
  });
}

/** Finds widening within one JSON type: an enum that now allows any value, or an object that became a union. */
function widerChoices(
  next: Schema,
  newer: Definitions,
  previous: Schema,
  older: Definitions,
  isOneResult: boolean,
): string[] {
  const now = alternativesOf([{ schema: next, place: '' }], newer);
  const then = alternativesOf([{ schema: previous, place: '' }], older);
  const isListed = ({ schema }: Placed): boolean => valuesOf(schema) !== undefined;
  if (then.length > 0 && then.every(isListed) && !now.every(isListed)) return ['any value of its type'];

  const objects = now.filter(({ schema }) => schema.properties);
  // Messages and results are told apart by their method, before a program sees them.
  const isTold = ({ schema, place }: Placed): boolean =>
    (!isOneResult && place.endsWith('Result')) || schema.properties?.method?.const !== undefined;
  const wasOneObject = then.length === 1 && then[0]?.schema.properties && !resolve(previous, older).anyOf;
  if (!wasOneObject || objects.length < 2 || objects.every(isTold)) return [];
  return objects.map(({ place }) => place || 'another object');
}

/** Removes `null` from a schema. The model does not need it, as a received `null` is read as an absent member. */
function withoutNull(schema: Schema): Schema {
  const anyOf = schema.anyOf?.filter(({ type }) => type !== 'null');
  if (anyOf) return anyOf.length === 1 && anyOf[0] ? anyOf[0] : { ...schema, anyOf };
  const [first, ...others] = [schema.type ?? []].flat().filter((type) => type !== 'null');
  return first === undefined ? schema : { ...schema, type: others.length > 0 ? [first, ...others] : first };
}
