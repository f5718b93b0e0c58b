import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/tenon.js';
import { clientOf, toolWith } from './client-support.js';

const folder = scratchFolder();

/** Each tool, the name of its input in ASCII, and the one in its own script. */
const names: [tool: string, ascii: string, native?: string][] = [
  ['天気', 'UnnamedInput_3', '天気Input'],
  ['получить_погоду', 'UnnamedInput', 'ПолучитьПогодуInput'],
  ['मौसम', 'UnnamedInput_2', 'मौसमInput'],
  ['天気!', 'UnnamedInput_4', '天気Input_2'],
  ['3日間・予報', 'N3Input', 'N3日間予報Input'],
  ['get_天気', 'GetInput_2', 'Get天気Input'],
  ['get', 'GetInput'],
  ['café', 'CafeInput'],
  ['🌳\u3164\u2e2f', 'UnnamedInput_5'],
];

test('a type is named in the script of its tool, and keeps its name in ASCII', async () => {
  const tools = names.map(([name], index) => toolWith(name, { index: { const: index } }));
  const { source } = await clientOf(folder, tools, { out: join(folder, 'remote.ts') });
  const types = names.flatMap(([, ...spellings], index) => spellings.map((name) => ({ name, index })));
  expect(source.match(/(?<=^export type )\S*Input\S*/gm).sort()).toEqual(types.map(({ name }) => name).sort());

  const program = join(folder, 'program.ts');
  const uses = types.map(({ name, index }) => `({ index: ${index} }) satisfies remote.${name};`);
  writeFileSync(program, `import type * as remote from './remote.js';\n${uses.join('\n')}`);
  const options = { strict: true, noEmit: true, skipLibCheck: true, types: [], lib: ['lib.es2022.d.ts'] };
  expect(ts.getPreEmitDiagnostics(ts.createProgram([program], options)).map((each) => each.messageText)).toEqual([]);
});
