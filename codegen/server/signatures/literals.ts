import { ts } from 'ts-morph';
import type { Schema } from '../../schema.js';
import { commentOf } from './comments.js';
import { literalOf } from './defaults.js';

const { TypeFlags } = ts;

/** One schema for the literals of each JSON type. */
export function literalSchemas(types: readonly ts.Type[], checker: ts.TypeChecker): Schema[] {
  const byValue = new Map(types.map((type) => [literalOf(type, checker)?.value, type]));
  const values = [...byValue.keys()];
  return [...new Set(values.map((value) => typeof value))].map((type) => {
    const alike = values.filter((value) => typeof value === type);
    const choices = alike.map((value): Schema => ({ const: value, ...labelOf(byValue.get(value)) }));
    if (choices.length === 1) return { type, ...choices[0] };
    if (choices.some(({ title }) => title)) return { type, oneOf: choices };
    return type === 'boolean' ? { type } : { type, enum: alike };
  });
}

/** A bare 0, 1 or 2 tells a model nothing, so a member of a numeric enum keeps its name and its comment. */
function labelOf(type: ts.Type | undefined): Schema {
  const declaration = type?.isNumberLiteral() ? type.getSymbol()?.valueDeclaration : undefined;
  // In an enum with one member, the member's type is the enum itself.
  const member = declaration && ts.isEnumDeclaration(declaration) ? declaration.members[0] : declaration;
  if (!member || !ts.isEnumMember(member)) return {};
  const { description } = commentOf(member);
  return { title: (member.name as ts.Identifier).text, ...(description && { description }) };
}

/** The pattern of a template literal type. */
export function patternOf({ texts, types }: ts.TemplateLiteralType): string {
  const holes = types.map(({ flags }) => {
    if (flags & TypeFlags.Number) return '-?\\d+(?:\\.\\d+)?';
    return flags & TypeFlags.BigInt ? '-?\\d+' : '[\\s\\S]*';
  });
  return `^${texts.map((text, at) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&') + (holes[at] ?? '')).join('')}$`;
}
