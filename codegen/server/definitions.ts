import { ts } from 'ts-morph';
import type { Schema } from '../schema.js';
import { type Heading, headingOf, isGuardTag, isKindTag } from './heading.js';
import type { Source } from './project.js';
import { commentOf, misspelt } from './signatures/comments.js';
import { type Parameter, readParameters } from './signatures/parameters.js';
import { faultAt, isOwn } from './signatures/place.js';
import type { Refusals } from './signatures/refusals.js';
import { checkReturn, type Returns, readToolReturn } from './signatures/returns.js';
import { kindTags, meantTag } from './signatures/tags.js';
import { type Default, type Listeners, TypeReader } from './signatures/type-reader.js';
import { assertResolved } from './signatures/written-types.js';

/** One tagged function. */
export interface Definition extends Heading, Returns {
  readonly node: ts.Node;
  readonly exportName: string;
  readonly parameters: readonly Parameter[];
  readonly input: Schema | undefined;
  /** What is published in place of `input`, if a call with no arguments leaves the object out. */
  readonly optionalInput?: Schema | undefined;
  readonly defaults: readonly Default[];
}

/** The tagged functions that a module exports, its own or another's, in the order written, less those refused. */
export function readDefinitions(
  { file, checker }: Source,
  listeners: Listeners,
  onProgress: (text: string) => void,
): Definition[] {
  const { refusals } = listeners;
  const module = checker.getSymbolAtLocation(file);
  const tagged = new Map<ts.Node, { symbol: ts.Symbol; exportName: string }>();
  for (const exported of module ? checker.getExportsOfModule(module) : []) {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    const node = symbol.declarations?.find((declaration) => commentOf(declaration).tags.some(isKindTag));
    for (const each of node ? [] : (symbol.declarations ?? [])) refusals.attempt(() => assertNoMisspeltKind(each));
    if (node && !tagged.has(node)) tagged.set(node, { symbol, exportName: exported.name });
  }
  refuseStrayTags(file, new Set(tagged.keys()), refusals);

  const files = [...new Set([file, ...[...tagged.keys()].map((node) => node.getSourceFile())])];
  const rank = (node: ts.Node): number => files.indexOf(node.getSourceFile());
  return [...tagged]
    .sort(([one], [other]) => rank(one) - rank(other) || one.pos - other.pos)
    .flatMap(([node, { symbol, exportName }], index) => {
      onProgress(`Reading ${exportName} (${index + 1} of ${tagged.size})`);
      return refusals.attempt(() => readDefinition(node, symbol, exportName, checker, listeners)) ?? [];
    });
}

function assertNoMisspeltKind(node: ts.Node): void {
  if (!isOwn(node.getSourceFile()) || !(ts.isFunctionDeclaration(node) || ts.isVariableDeclaration(node))) return;
  for (const { name } of commentOf(node).tags) {
    const meant = meantTag(name);
    if (meant && kindTags.includes(meant)) throw misspelt(node, name, meant);
  }
}

/** Refuses tags that would be ignored, since their author believes that a tool is served, or protected. */
function refuseStrayTags(node: ts.Node, served: ReadonlySet<ts.Node>, refusals: Refusals): void {
  const canBeTagged =
    ts.isFunctionDeclaration(node) ||
    ts.isMethodDeclaration(node) ||
    ts.isPropertyAssignment(node) ||
    ts.isExportAssignment(node) ||
    ts.isExportDeclaration(node) ||
    (ts.isVariableDeclaration(node) && ts.isVariableDeclarationList(node.parent));
  const tags = canBeTagged && !served.has(node) ? commentOf(node).tags : [];
  const [kind, guard] = [tags.find(isKindTag), tags.find(isGuardTag)];
  if (kind) refusals.add(faultAt(node, `@${kind.name} belongs on a function that the module exports.`));
  else if (guard)
    refusals.add(faultAt(node, `@${guard.name} protects nothing here. It belongs beside @tool, @resource or @prompt.`));
  ts.forEachChild(node, (child) => refuseStrayTags(child, served, refusals));
}

function readDefinition(
  node: ts.Node,
  symbol: ts.Symbol,
  exportName: string,
  checker: ts.TypeChecker,
  listeners: Listeners,
): Definition | undefined {
  const ownName = ts.getNameOfDeclaration(node as ts.Declaration)?.getText();
  const name = exportName === 'default' ? (ownName ?? exportName) : exportName;
  const [signature, ...overloads] = checker.getTypeOfSymbol(symbol).getCallSignatures();
  if (!signature) throw faultAt(node, `${name} is tagged, but is not a function.`);
  if (overloads.length > 0 || signature.typeParameters)
    throw faultAt(node, `${name} is overloaded or generic, so it has no one schema. Tag a function that calls it.`);

  const { refusals, warn } = listeners;
  const before = refusals.count;
  const comment = commentOf(node);
  const heading = refusals.attempt(() => headingOf(comment, name, warn));
  const inputReader = new TypeReader(checker, 'input', listeners);
  const taken = refusals.attempt(() => readParameters(signature, name, comment, inputReader, checker));

  const written = signature.getDeclaration().type;
  if (written) assertResolved(written, checker);
  const site = { at: written ?? node, path: `${name}: the result`, written };
  const returned = checker.getAwaitedType(signature.getReturnType()) ?? signature.getReturnType();
  const kind = comment.tags.find(isKindTag)?.name.toLowerCase() as Heading['kind'];
  if (kind !== 'tool') checkReturn(kind, returned, site, checker);
  const returns =
    kind === 'tool' && readToolReturn(returned, site, new TypeReader(checker, 'output', listeners), checker);
  if (!heading || !taken || refusals.count > before) return undefined;
  return { ...heading, ...taken, ...returns, node, exportName, defaults: inputReader.defaults };
}
