import { ts } from 'ts-morph';
import type { Comment } from './comments.js';
import { faultAt } from './place.js';

/** A value that is known without running anything. */
export interface Constant {
  readonly value: unknown;
}

/** What `@default` says: JSON, text in single quotes, or one bare word. */
export function taggedDefault({ node, tags }: Comment): Constant | undefined {
  const text = tags.find(({ name }) => name === 'default')?.text.replace(/^`(.*)`$/s, '$1');
  if (text === undefined) return undefined;
  try {
    return { value: JSON.parse(text) };
  } catch {
    const [, quoted, word] = /^(?:'(.*)'|([\p{L}\p{M}\d_-]+))$/u.exec(text) ?? [];
    if ((quoted ?? word) === undefined) throw faultAt(node, `@default takes a JSON value, not ${text || 'nothing'}.`);
    return word === 'undefined' ? undefined : { value: quoted ?? word };
  }
}

/** The value of an initialiser made of literals, constants and enum members. */
export function constantOf(node: ts.Expression, checker: ts.TypeChecker): Constant | undefined {
  if (ts.isAsExpression(node) || ts.isSatisfiesExpression(node) || ts.isParenthesizedExpression(node))
    return constantOf(node.expression, checker);
  if (ts.isArrayLiteralExpression(node)) {
    const items = node.elements.map((item) => (ts.isSpreadElement(item) ? undefined : constantOf(item, checker)));
    return items.every((item) => item !== undefined) ? { value: items.map(({ value }) => value) } : undefined;
  }
  if (ts.isObjectLiteralExpression(node)) {
    const members = node.properties.map((member) => {
      if (!ts.isPropertyAssignment(member) || ts.isComputedPropertyName(member.name)) return undefined;
      const constant = constantOf(member.initializer, checker);
      return constant && ([member.name.text, constant.value] as const);
    });
    return members.every((member) => member !== undefined) ? { value: Object.fromEntries(members) } : undefined;
  }
  return literalOf(checker.getTypeAtLocation(node), checker);
}

/** The one value that a literal type has. */
export function literalOf(type: ts.Type, checker: ts.TypeChecker): Constant | undefined {
  if (type.isStringLiteral() || type.isNumberLiteral()) return { value: type.value };
  if (type.flags & ts.TypeFlags.BooleanLiteral) return { value: checker.typeToString(type) === 'true' };
  return type.flags & ts.TypeFlags.Null ? { value: null } : undefined;
}
