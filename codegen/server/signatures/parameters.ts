import { ts } from 'ts-morph';
import { isRecord } from '../../../src/protocol/json.js';
import type { Schema } from '../../schema.js';
import { type Comment, parameterNotes } from './comments.js';
import { type Declared, declaredBy } from './declared.js';
import { type Constant, constantOf, taggedDefault } from './defaults.js';
import { optionalFormOf } from './optional-object.js';
import { faultAt } from './place.js';
import { branchesOf, isAbsent, isDate, type Member, type TypeReader } from './type-reader.js';

/** What is passed in one position of a call. */
export type Parameter =
  | { readonly takes: 'arguments' }
  | { readonly takes: 'argument'; readonly name: string }
  | { readonly takes: 'members'; readonly names: readonly string[] }
  | { readonly takes: 'context'; readonly replays: boolean; readonly needs: readonly ('locals' | 'claims')[] };

interface Parameters {
  readonly parameters: readonly Parameter[];
  /** Absent if the function takes no arguments. */
  readonly input: Schema | undefined;
  readonly optionalInput?: Schema | undefined;
}

/**
 * A lone object parameter is the arguments. Otherwise each parameter is one argument, under its own name; one that is
 * destructured has no name, and its members are arguments instead.
 */
export function readParameters(
  signature: ts.Signature,
  name: string,
  comment: Comment,
  reader: TypeReader,
  checker: ts.TypeChecker,
): Parameters {
  const notes = parameterNotes(comment);
  const all = signature.parameters.flatMap(
    (symbol) => reader.refusals.attemptPart(() => declaredBy(symbol, { name, node: comment.node }, checker)) ?? [],
  );
  const contexts = all.map((member) => contextOf(member.type, checker));
  const given = all.filter((_, at) => !contexts[at]);
  const [only] = given;
  if (only && given.length === 1 && isObject(only.type, checker)) {
    const parameters = contexts.map((context): Parameter => context ?? { takes: 'arguments' });
    const input = reader.whole(reader.commented(readObject(only, notes, reader, checker), only));
    const mayBeAbsent = only.isOptional || branchesOf(only.type).some(isAbsent);
    return { parameters, input, optionalInput: mayBeAbsent ? optionalFormOf(input) : undefined };
  }
  const members = new Map<string, Member>();
  const parameters = all.map((parameter, at): Parameter => {
    const context = contexts[at];
    if (context) return context;
    const isNamed = parameter.binding !== undefined && ts.isIdentifier(parameter.binding);
    const own = isNamed ? [noted(parameter, notes.get(parameter.name))] : spread(parameter, notes, reader, checker);
    for (const member of own) {
      if (members.has(member.name))
        reader.refusals.add(faultAt(member.at, `${name} has two arguments named ${member.name}. Rename one.`));
      members.set(member.name, member);
    }
    return isNamed
      ? { takes: 'argument', name: parameter.name }
      : { takes: 'members', names: own.map((each) => each.name) };
  });
  return { parameters, input: only && reader.whole(reader.objectOf([...members.values()])) };
}

/** The members of a destructured parameter that stands among others. */
function spread(
  parameter: Declared,
  notes: Map<string, string>,
  reader: TypeReader,
  checker: ts.TypeChecker,
): Member[] {
  const type = checker.getNonNullableType(parameter.type);
  if (isObject(type, checker) && !type.isUnion() && checker.getIndexInfosOfType(type).length === 0)
    return annotatedMembers(parameter, notes, reader, checker);
  reader.refusals.add(faultAt(parameter.at, 'this parameter needs a name, as it becomes one argument among others.'));
  return [];
}

function isObject(type: ts.Type, checker: ts.TypeChecker): boolean {
  const parts = branchesOf(type).flatMap((branch) => (branch.isIntersection() ? branch.types : branch));
  const objects = parts.filter(
    (part) => part.flags & ts.TypeFlags.Object && !checker.isArrayLikeType(part) && !isDate(part),
  );
  return objects.length > 0 && objects.length === parts.filter((part) => !isAbsent(part)).length;
}

function readObject(
  parameter: Declared,
  notes: Map<string, string>,
  reader: TypeReader,
  checker: ts.TypeChecker,
): Schema {
  const type = checker.getNonNullableType(parameter.type);
  const schema = reader.read(type, parameter);
  const members = annotatedMembers(parameter, notes, reader, checker);
  if (type.isUnion()) return { type: 'object', ...schema };
  const { required: _, ...root } = reader.whole(schema);
  return members.length > 0 ? { ...root, ...reader.objectOf(members) } : root;
}

/** An object's members, with what the function itself says of them: initialisers, and `@param args.name`. */
function annotatedMembers(
  parameter: Declared,
  notes: Map<string, string>,
  reader: TypeReader,
  checker: ts.TypeChecker,
): Member[] {
  const type = checker.getNonNullableType(parameter.type);
  const declared = type.isUnion() ? [] : reader.membersOf(type, parameter);
  const presets = presetsOf(parameter, declared, checker);
  const { binding: pattern } = parameter;
  const elements = pattern && ts.isObjectBindingPattern(pattern) ? pattern.elements : [];
  return declared.map((member) => {
    const element = elements.find(
      (each) => (each.propertyName ?? each.name).getText().replace(/['"]/g, '') === member.name,
    );
    const [, note] = [...notes].find(([path]) => path.replace(/^[^.]+\./, '') === member.name) ?? [];
    return noted({ ...member, initializer: element?.initializer, preset: presets.get(member.name) }, note);
  });
}

/**
 * The members of an object parameter's default. The function is always passed an object, so that default would never
 * apply. Each of its members becomes the default of that argument instead.
 */
function presetsOf(parameter: Member, members: readonly Member[], checker: ts.TypeChecker): Map<string, Constant> {
  const { initializer, comment, at, path } = parameter;
  const tagged = comment && taggedDefault(comment);
  if (!initializer && !tagged) return new Map();
  const value = (initializer ? constantOf(initializer, checker) : tagged)?.value;
  if (!isRecord(value))
    throw faultAt(at, `${path} has a default that is not an object of constants. Give each member its own.`);
  const stray = Object.keys(value).find((key) => !members.some(({ name }) => name === key));
  if (stray !== undefined)
    throw faultAt(at, `${path} has a default for ${stray}, which is not a named member of one object type.`);
  return new Map(Object.entries(value).map(([key, each]) => [key, { value: each }]));
}

function noted(member: Member, note: string | undefined): Member {
  const { comment = { node: member.at, tags: [] } } = member;
  return note === undefined ? member : { ...member, comment: { ...comment, description: note } };
}

/** Tenon's interfaces, each with a member that tells it from a user's own of the same name. */
const contextParts = new Map([
  ['Context', 'reportProgress'],
  ['Facts', 'clientCapabilities'],
  ['Asks', 'elicitUrl'],
]);

/**
 * Recognises a context parameter by where its members were declared, so that a type such as `Pick<Context, 'subject'>`
 * is never filled from the caller's arguments.
 */
function contextOf(declared: ts.Type, checker: ts.TypeChecker): Parameter | undefined {
  const type = checker.getNonNullableType(declared);
  const owners = new Set(
    type.getProperties().flatMap(({ declarations = [] }) => declarations.map(({ parent }) => parent)),
  );
  const parts = [...owners]
    .filter(ts.isInterfaceDeclaration)
    .filter(({ name, members }) =>
      members.some((member) => member.name && member.name.getText() === contextParts.get(name.text)),
    );
  if (parts.length === 0) return undefined;
  const needs = (['locals', 'claims'] as const).filter((name) => {
    const member = type.getProperty(name);
    return member && checker.getTypeOfSymbol(member).getProperties().length > 0;
  });
  return { takes: 'context', replays: parts.some(({ name }) => name.text === 'Asks'), needs };
}
