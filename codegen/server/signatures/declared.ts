import { ts } from 'ts-morph';
import { commentOf } from './comments.js';
import { faultAt } from './place.js';
import type { Member } from './type-reader.js';
import { assertResolved, unwrap } from './written-types.js';

/** One position of a call. */
export interface Declared extends Member {
  /** Its name or its pattern. An element of a tuple may have neither. */
  readonly binding: ts.BindingName | undefined;
}

interface Owner {
  readonly name: string;
  readonly node: ts.Node;
}

const untyped = (at: ts.Node, { name }: Owner): Error => faultAt(at, `a parameter of ${name} needs a type.`);

/** The position that a parameter declares, or those of a rest parameter of a fixed tuple, such as a wrapper has. */
export function declaredBy(symbol: ts.Symbol, owner: Owner, checker: ts.TypeChecker): Declared[] {
  const at = symbol.valueDeclaration;
  const type = checker.getTypeOfSymbol(symbol);
  const refusal = `${owner.name} has a rest parameter. Take an array, or name each parameter.`;
  if (!at || !ts.isParameter(at)) throw faultAt(at ?? owner.node, refusal);
  if (!at.dotDotDotToken) return [fromDeclaration(at, type, owner, checker)];

  if (at.type) assertResolved(at.type, checker);
  const tuple = checker.isTupleType(type) ? (type as ts.TupleTypeReference) : undefined;
  if (!tuple || tuple.target.combinedFlags & ts.ElementFlags.Variable) throw faultAt(at, refusal);
  const { elementFlags, labeledElementDeclarations: labels } = tuple.target;
  const { node } = unwrap(at.type, checker);
  const written = node && ts.isTupleTypeNode(node) && node.elements.length === elementFlags.length ? node.elements : [];
  return elementFlags.map((flags, index): Declared => {
    const element = checker.getTypeArguments(tuple)[index] as ts.Type;
    const isOptional = Boolean(flags & ts.ElementFlags.Optional);
    const label = labels?.[index];
    // When wrapped, an unannotated parameter takes the wrapper's constraint, `unknown`, even if it has an initialiser.
    if (label && !label.type && element.flags & ts.TypeFlags.Unknown) throw untyped(label, owner);
    if (label) return { ...fromDeclaration(label, element, owner, checker), isOptional };
    return {
      name: symbol.name,
      binding: undefined,
      type: element,
      isOptional,
      comment: undefined,
      at: owner.node,
      path: `${owner.name}: arguments`,
      written: written[index],
    };
  });
}

/** The label of an inferred tuple is the wrapped function's own parameter, with its comment and its initialiser. */
function fromDeclaration(
  at: ts.ParameterDeclaration | ts.NamedTupleMember,
  type: ts.Type,
  owner: Owner,
  checker: ts.TypeChecker,
): Declared {
  if (at.type) assertResolved(at.type, checker);
  if (!at.type && type.flags & ts.TypeFlags.Any) throw untyped(at, owner);
  const name = ts.isIdentifier(at.name) ? at.name.text : 'arguments';
  return {
    name,
    binding: at.name,
    type,
    isOptional: at.questionToken !== undefined,
    initializer: ts.isParameter(at) ? at.initializer : undefined,
    comment: commentOf(at),
    at,
    path: `${owner.name}: ${name}`,
    written: at.type,
  };
}
