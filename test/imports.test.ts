/** The rules of "Layout" in docs/architecture.md. */
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';

interface Import {
  readonly from: string;
  readonly to: string;
  readonly kind: 'static' | 'dynamic' | 'type';
}

/** What each part may import besides itself, `loading`, `json-schema`, `protocol` and `generated`. An entry may import any part of src/. */
const arrows: Record<string, string[]> = {
  generated: [],
  protocol: [],
  terminal: [],
  files: [],
  server: [],
  client: [],
  auth: ['server'],
  redis: ['server'],
  oauth: ['files', 'client'],
  compose: ['server', 'client'],
  extensions: ['files', 'server', 'client'],
  middleware: ['server', 'client'],
  transports: ['server', 'client'],
  legacy: ['server', 'client', 'transports'],
  playground: ['transports'],
  wiring: ['transports', 'legacy', 'playground'],
  config: ['files', 'transports', 'entry'],
  testing: ['server', 'client', 'transports', 'wiring', 'entry'],
  models: ['entry'],
  openapi: ['entry'],
  codegen: ['files', 'server', 'terminal', 'entry', 'schema'],
  cli: ['files', 'server', 'client', 'transports', 'oauth', 'extensions', 'playground', 'terminal', 'codegen', 'entry'],
};

/** Only these load Node's modules, or each other. */
const nodeOnly = [
  /^codegen\//,
  /^src\/(cli|config|files|terminal|oauth\/node)[/.]/,
  /^src\/(node|stdio|skills)\.ts$/,
  /^src\/transports\/(stdio\/|http\/(serve-http|node-exchange|batching)\.ts$)/,
  /^src\/extensions\/skills\/(serve|library|walk)\.ts$/,
];

const root = new URL('../', import.meta.url);
const read = (file: string) => readFileSync(new URL(file, root), 'utf8');
const entries = Object.values<{ types?: string }>(JSON.parse(read('package.json')).exports).map(({ types }) =>
  types?.replace('./dist/types/', '').replace('.d.ts', '.ts'),
);

function partOf(file: string): string {
  const [top = '', folder = ''] = file.split('/');
  if (top !== 'src') return top;
  return entries.includes(file) ? 'entry' : folder.replace('.ts', '');
}

function importsOf(from: string): Import[] {
  const found: Import[] = [];
  const add = (specifier: ts.Node | undefined, kind: Import['kind']) => {
    if (!specifier || !ts.isStringLiteralLike(specifier)) return;
    const { text } = specifier;
    if (text.startsWith('.')) found.push({ from, to: posix.join(from, '..', text).replace(/\.js$/, '.ts'), kind });
    else if (isBuiltin(text)) found.push({ from, to: text, kind });
  };
  const visit = (node: ts.Node): void => {
    if (ts.isImportDeclaration(node)) add(node.moduleSpecifier, node.importClause?.isTypeOnly ? 'type' : 'static');
    if (ts.isExportDeclaration(node)) add(node.moduleSpecifier, node.isTypeOnly ? 'type' : 'static');
    if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument)) add(node.argument.literal, 'type');
    if (ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword) {
      add(node.arguments[0], 'dynamic');
    }
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(from, read(from), ts.ScriptTarget.Latest));
  return found;
}

const sources = ['src', 'codegen', 'generated']
  .flatMap((folder) =>
    readdirSync(new URL(folder, root), { recursive: true, encoding: 'utf8' }).map((file) => `${folder}/${file}`),
  )
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.replaceAll('\\', '/'));
const imports = sources.flatMap(importsOf);

const those = (matches: (each: Import) => boolean) => imports.filter(matches).map(({ from, to }) => `${from} → ${to}`);

test('static, dynamic and type imports are told apart', () => {
  const kinds = imports.filter(({ from }) => from === 'src/client.ts').map(({ kind }) => kind);
  expect(new Set(kinds)).toEqual(new Set(['static', 'dynamic', 'type']));
});

test('imports follow the arrows', () => {
  const crossesWrongly = ({ from, to }: Import) => {
    if (isBuiltin(to) || to === 'package.json') return false;
    const part = partOf(from);
    if (part === 'entry') return !/^(src|generated)\//.test(to) || partOf(to) === 'cli';
    if (part === 'loading' || part === 'json-schema') return ![part, 'loading'].includes(partOf(to));
    return ![part, 'loading', 'json-schema', 'protocol', 'generated', ...(arrows[part] ?? [])].includes(partOf(to));
  };
  expect(those(crossesWrongly)).toEqual([]);
});

test.each(['legacy', 'codegen'])('%s/ is loaded only on demand', (part) => {
  expect(those(({ from, to, kind }) => kind === 'static' && partOf(to) === part && partOf(from) !== part)).toEqual([]);
});

test('portable code loads nothing of Node, directly or through another file', () => {
  const needsNode = (file: string) => isBuiltin(file) || nodeOnly.some((pattern) => pattern.test(file));
  expect(those(({ from, to, kind }) => kind !== 'type' && needsNode(to) && !needsNode(from))).toEqual([]);
});

/** The server's folders, lowest first. The files at its top put them together. */
const serverLayers = ['parsing', 'api', 'runtime', 'pipeline', 'asking', 'define', 'changes', 'serving', 'composition'];

test("the server's folders import only from those below them", () => {
  const layerOf = (file: string) => {
    const [, folder] = /^src\/server\/(.+)\//.exec(file) ?? [];
    if (folder) expect(serverLayers).toContain(folder);
    return folder ? serverLayers.indexOf(folder) : serverLayers.length;
  };
  const inServer = ({ from, to }: Import) => [from, to].every((file) => file.startsWith('src/server/'));
  expect(those((each) => inServer(each) && layerOf(each.to) > layerOf(each.from))).toEqual([]);
});

test('no circle of imports crosses folders, or has more than six files', () => {
  const targets = new Map<string, string[]>();
  for (const { from, to } of imports) targets.set(from, [...(targets.get(from) ?? []), to]);
  const reach = new Map(
    [...targets].map(([file, direct]) => {
      const reached = new Set(direct);
      for (const each of reached) for (const next of targets.get(each) ?? []) reached.add(next);
      return [file, reached];
    }),
  );
  const circles = [...reach].map(([file, reached]) => [...reached].filter((each) => reach.get(each)?.has(file)).sort());
  // The public types of a server refer to each other, so there is one to find.
  expect(circles).toContainEqual(expect.arrayContaining(['src/server/api/context.ts', 'src/server/api/server.ts']));
  const faulty = circles.filter(
    (files) => files.length > 6 || new Set(files.map((file) => posix.dirname(file))).size > 1,
  );
  expect([...new Set(faulty.map((files) => files.join(' ')))]).toEqual([]);
});

test('no folder has more than 15 loose files, apart from the entries', () => {
  const counts = new Map<string, number>();
  for (const file of sources.filter((each) => !entries.includes(each) && !each.startsWith('generated/'))) {
    counts.set(posix.dirname(file), (counts.get(posix.dirname(file)) ?? 0) + 1);
  }
  expect([...counts].filter(([, count]) => count > 15)).toEqual([]);
});
