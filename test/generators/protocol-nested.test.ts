import { join } from 'node:path';
import { diffProtocols, generateProtocol } from 'tenon-mcp/codegen';
import { expect, test } from 'vitest';
import { refTo, type Schema } from '../../codegen/schema.js';
import { saveList } from '../codegen/client-support.js';
import { message, object, text } from '../codegen/small-schema.js';
import { scratchFolder } from '../support/tenon.js';
import { typeErrors } from './type-errors.js';

const folder = scratchFolder();
const number = { type: 'number' };
const save = ($defs: object): string => saveList(folder, { $defs });

/** An object with a tree of `leaf`, as zod writes it for a file of its own. */
const pasted = (leaf: Schema): Schema => ({
  ...object({ tree: refTo('__schema0') }, 'tree'),
  $defs: { __schema0: { anyOf: [refTo('leaf'), { type: 'array', items: refTo('__schema0') }] }, leaf },
});
const bundle = (leaf: Schema): object => ({
  PlantRequest: message('trees/plant', pasted(text)),
  PlantResult: pasted(leaf),
  Shadowed: { ...object({ id: refTo('Id') }), $defs: { Id: number } },
  Id: text,
  PlantResultLeaf: { type: 'null' },
});

test('a reference that the root lacks means the nearest nested definition', async () => {
  const [out, warnings] = [join(folder, 'out'), [] as string[]];
  await generateProtocol({ schema: save(bundle(number)), out, warn: (warning) => warnings.push(warning) });
  expect([...warnings, ...typeErrors(join(out, 'types.ts')), ...typeErrors(join(out, 'validate.ts'))]).toEqual([]);

  const { requests, validate } = await import(join(out, 'index.ts'));
  const { params, result } = requests['trees/plant'];
  const trees = [{ tree: ['a', ['b']] }, { tree: [1, [2]] }];
  expect(trees.map((tree) => params(tree))).toEqual([true, false]);
  expect(trees.map((tree) => result(tree))).toEqual([false, true]);
  expect(validate.Shadowed({ id: 'a' }).issues).toBeUndefined();
  expect(validate.PlantResultLeaf(null).issues).toBeUndefined();
});

test('a change in a nested definition is listed', async () => {
  expect(await diffProtocols(save(bundle(number)), save(bundle({ type: 'integer' })))).toMatchObject([
    { name: 'PlantResultLeaf2', message: 'was a number and is now an integer', breaksServers: true },
  ]);
});

test.each([
  [{ A: pasted(text), B: refTo('leaf') }, 'refers in B to "#/$defs/leaf", which is not one of its definitions'],
  [{ A: pasted(refTo('lost')) }, 'refers in A/$defs/leaf to "#/$defs/lost"'],
  [{ A: pasted({ pattern: '(' }) }, 'has in A/$defs/leaf the broken pattern'],
  [{ A: pasted(refTo('leaf')) }, 'defines A/$defs/leaf only as itself'],
])('%j is refused', async ($defs, complaint) => {
  await expect(diffProtocols(save($defs), save($defs))).rejects.toThrow(complaint);
});

test('a nested definition can be named by its whole path, at any depth', async () => {
  const out = join(folder, 'by-path');
  const $defs = {
    Tree: { $defs: { node: { $defs: { leaf: text }, definitions: { leaf: number } } } },
    Leaf: { $ref: '#/$defs/Tree/$defs/node/definitions/leaf' },
  };
  await generateProtocol({ schema: save($defs), out, warn: () => {} });
  const { validate } = await import(join(out, 'index.ts'));
  expect([validate.Leaf(1).ok, validate.Leaf('a').ok]).toEqual([true, false]);
  const skipping = save({ ...$defs, Leaf: { $ref: '#/$defs/Tree/$defs/leaf' } });
  await expect(diffProtocols(skipping, skipping)).rejects.toThrow('not one of its definitions');
});

test('the issue of a closed object names the member that it does not allow', async () => {
  const out = join(folder, 'closed');
  const closed = { type: 'object', properties: { a: text }, additionalProperties: false };
  await generateProtocol({ schema: save({ Box: { type: 'array', items: closed } }), out, warn: () => {} });
  const { validate } = await import(join(out, 'index.ts'));
  expect(validate.Box([{ 'b/~': 1 }]).issues).toEqual([{ path: '/0/b~1~0', message: 'is not allowed' }]);
});
