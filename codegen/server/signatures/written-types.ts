/*
 * The checker forgets how a type was written: `type Age = number` is only `number` to it, and a name that it cannot
 * find is `any`. These functions look at the source instead.
 */
import { ts } from 'ts-morph';
import { faultAt, isOwn } from './place.js';

function declarationsOf(name: ts.Node, checker: ts.TypeChecker): readonly ts.Declaration[] {
  const symbol = checker.getSymbolAtLocation(name);
  return (
    (symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)?.declarations ?? []
  );
}

interface Written {
  /** The aliases passed on the way, innermost first. */
  readonly aliases: readonly ts.TypeAliasDeclaration[];
  readonly node: ts.TypeNode | undefined;
}

/** Looks through aliases, parentheses and whatever else leaves a type's JSON form as it is. */
export function unwrap(node: ts.TypeNode | undefined, checker: ts.TypeChecker): Written {
  if (!node) return { aliases: [], node };
  if (ts.isParenthesizedTypeNode(node) || ts.isNamedTupleMember(node) || ts.isOptionalTypeNode(node))
    return unwrap(node.type, checker);
  if (ts.isTypeOperatorNode(node) && node.operator === ts.SyntaxKind.ReadonlyKeyword) return unwrap(node.type, checker);
  if (!ts.isTypeReferenceNode(node)) return { aliases: [], node };
  if (/^(Promise|Readonly|JsonResult)$/.test(node.typeName.getText())) return unwrap(node.typeArguments?.[0], checker);
  const alias = declarationsOf(node.typeName, checker).find(ts.isTypeAliasDeclaration);
  if (!alias || isLibrary(alias)) return { aliases: [], node };
  const inner = unwrap(alias.type, checker);
  return { aliases: [...inner.aliases, alias], node: inner.node };
}

export const isLibrary = (node: ts.Node): boolean => /\/lib\.[\w.]+\.d\.ts$/.test(node.getSourceFile().fileName);

/** How the items of an array, the values of a record, or one item of a tuple were written. */
export function itemNode(node: ts.TypeNode | undefined, index = 0): ts.TypeNode | undefined {
  if (!node) return undefined;
  if (ts.isArrayTypeNode(node)) return node.elementType;
  if (ts.isRestTypeNode(node)) return itemNode(node.type);
  if (ts.isTupleTypeNode(node)) {
    const item = node.elements[index];
    return item && ts.isRestTypeNode(item) ? itemNode(item) : item;
  }
  const isContainer = ts.isTypeReferenceNode(node) && /^(Array|ReadonlyArray|Record)$/.test(node.typeName.getText());
  return isContainer ? node.typeArguments?.at(-1) : undefined;
}

/** The alternatives of a union as they were written, through aliases of further unions. */
export function branchNodes(node: ts.TypeNode | undefined, checker: ts.TypeChecker): ts.TypeNode[] {
  if (!node) return [];
  const { node: inner } = unwrap(node, checker);
  return inner && ts.isUnionTypeNode(inner) ? inner.types.flatMap((part) => branchNodes(part, checker)) : [node];
}

/** Whether the checker gave up on a type, which it then treats as `any`. */
export function isUnresolved(type: ts.Type): boolean {
  return Boolean(type.flags & ts.TypeFlags.Any) && (type as { intrinsicName?: string }).intrinsicName !== 'any';
}

/** Throws if a name in `node`, or in the user's types that it names, means nothing: it would admit any value. */
export function assertResolved(node: ts.Node, checker: ts.TypeChecker, seen = new Set<ts.Node>()): void {
  if (seen.has(node)) return;
  seen.add(node);
  ts.forEachChild(node, (child) => assertResolved(child, checker, seen));
  const name = ts.isTypeReferenceNode(node) ? node.typeName : ts.isExpressionWithTypeArguments(node) && node.expression;
  if (!name) return;
  for (const declaration of declarationsOf(name, checker)) {
    const isType = ts.isTypeAliasDeclaration(declaration) || ts.isInterfaceDeclaration(declaration);
    if (isType && isOwn(declaration.getSourceFile())) assertResolved(declaration, checker, seen);
  }
  if (!isUnresolved(checker.getTypeAtLocation(node))) return;
  const yarn = process.versions.pnp ? " A package's types need `nodeLinker: node-modules` in .yarnrc.yml." : '';
  throw faultAt(node, `the type ${name.getText()} cannot be resolved. Check its name and its import.${yarn}`);
}
