import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateProtocol } from 'tenon-mcp/codegen';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { listTrees, smallSchema } from '../codegen/small-schema.js';
import { treesSchema } from '../codegen/trees-schema.js';
import { scratchFolder } from '../support/tenon.js';
import { typeErrors } from './type-errors.js';

const scratch = scratchFolder();
const draft = { $defs: smallSchema({}, { ...listTrees, ClientCapabilities: {} }) };

async function generateAmong(files: Record<string, object>, schema: object = treesSchema) {
  const folder = mkdtempSync(join(scratch, 'case-'));
  for (const [name, value] of Object.entries({ ...files, 'schema.json': schema }))
    writeFileSync(join(folder, name), JSON.stringify(value));
  const out = join(folder, 'src/trees');
  const warnings: string[] = [];
  const options = { schema: join(folder, 'schema.json'), out, extension: 'com.example/trees' };
  await generateProtocol({ ...options, warn: (warning) => warnings.push(warning) });
  const sources = readdirSync(out, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.ts'))
    .map((path) => readFileSync(join(out, path), 'utf8'));
  const imported = sources.flatMap((source) => ts.preProcessFile(source).importedFiles.map(({ fileName }) => fileName));
  const endings = [...new Set(imported.filter((path) => path.startsWith('.')).map((path) => path.slice(-3)))];
  return { out, sources, endings, warnings };
}

test.each([
  [{}, '.js'],
  [{ allowImportingTsExtensions: true }, '.ts'],
  [{ rewriteRelativeImportExtensions: true }, '.ts'],
])('under %j, imports end in %s', async (compilerOptions, ending) => {
  expect((await generateAmong({ 'tsconfig.json': { compilerOptions } }, draft)).endings).toEqual([ending]);
});

test('the first run already follows the referenced config that will include its output', async () => {
  const { endings } = await generateAmong({
    'tsconfig.json': { files: [], references: [{ path: 'tools.json' }, { path: 'app.json' }] },
    'tools.json': { include: ['tools'] },
    'app.json': { include: ['src'], compilerOptions: { allowImportingTsExtensions: true } },
  });
  expect(endings).toEqual(['.ts']);
});

test('a broken config is only a warning', async () => {
  const { endings, warnings } = await generateAmong({ 'tsconfig.json': { extends: './missing.json' } });
  expect([endings, warnings]).toEqual([['.js'], [expect.stringContaining('missing.json')]]);
});

test.each([
  ['an extension', treesSchema],
  ['a revision', draft],
])('the output for %s suits isolatedDeclarations, and its tables have their exact types', async (_, schema) => {
  const { out, sources } = await generateAmong({}, schema);
  const faults = sources.flatMap((source) => ts.transpileDeclaration(source, { reportDiagnostics: true }).diagnostics);
  expect(faults.map((fault) => fault?.messageText)).toEqual([]);

  const annotated = readFileSync(join(out, 'methods.ts'), 'utf8');
  const inferred = annotated.replace(/^(export const \w+): \{$[^=]*^\} =/gm, '$1 =');
  expect(inferred).not.toContain('readonly');
  writeFileSync(join(out, 'inferred.ts'), inferred);
  writeFileSync(
    join(out, 'use.ts'),
    `import { expectTypeOf } from 'vitest';
     import * as inferred from './inferred.js';
     import * as annotated from './methods.js';
     expectTypeOf(annotated).toEqualTypeOf(inferred);`,
  );
  expect([...typeErrors(join(out, 'use.ts')), ...typeErrors(join(out, 'methods.ts'))]).toEqual([]);
});
