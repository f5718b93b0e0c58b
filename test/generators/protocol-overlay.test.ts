import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateProtocol } from 'tenon-mcp/codegen';
import { expect, test } from 'vitest';
import { type Definitions, refTo, type Schema } from '../../codegen/schema.js';
import { listTrees, message, object, smallSchema, text } from '../codegen/small-schema.js';
import { scratchFolder, tenon } from '../support/tenon.js';

const folder = scratchFolder();
const { ClientRequest: _, ...trees } = listTrees;
const vendors = { ...trees, Felled: message('trees/felled', object({ species: text }, 'species')) };

function save($defs: Definitions, contents: unknown) {
  const place = mkdtempSync(join(folder, 'case-'));
  const paths = { schema: join(place, 'schema.json'), overlay: join(place, 'overlay.json'), out: join(place, 'out') };
  writeFileSync(paths.schema, JSON.stringify({ $defs }));
  writeFileSync(paths.overlay, `\uFEFF${JSON.stringify(contents)}\r\n`);
  return paths;
}
const rowsIn = (out: string) => readFileSync(join(out, 'methods.ts'), 'utf8').replace(/\s+/g, ' ');

test("a vendor's items have no key until the overlay gives one", async () => {
  const methods = {
    'trees/list': { key: 'species', capability: ['resources', 'trees'], capabilityFlag: true },
    'trees/felled': { filter: 'felledSpecies', filterBy: 'species' },
  };
  const { schema, overlay, out } = save(vendors, { methods });
  await generateProtocol({ schema, out });
  expect(rowsIn(out)).toContain('paged: { field: "trees", item: checkTree }');

  const { code } = await tenon(['generate', 'protocol', '--schema', schema, '--out', out, '--overlay', overlay]);
  expect(code).toBe(0);
  expect(rowsIn(out)).toContain(
    'item: checkTree, key: "species" }, capability: ["resources", "trees"], capabilityFlag: true',
  );
  expect(rowsIn(out)).toContain('filter: "felledSpecies", filterBy: "species"');
});

test('the items of a page need no name of their own', async () => {
  const ListTreesResult = object(
    { trees: { type: 'array', items: object({ id: text }, 'id') }, nextCursor: text },
    'trees',
  );
  const paths = save({ ...vendors, ListTreesResult }, { methods: { 'trees/list': { key: 'id' } } });
  await generateProtocol(paths);
  expect(rowsIn(paths.out)).toContain('paged: { field: "trees", item: checkListTreesResultItem, key: "id" }');
});

test('the overlay says which of two lists is paged', async () => {
  const list = { type: 'array', items: object({ id: text }, 'id') };
  const ListTreesResult = object({ felled: list, standing: list, nextCursor: text });
  const logs = { ListLogsRequest: message('logs/list', object({ cursor: text })), ListLogsResult: ListTreesResult };
  const methods = { 'trees/list': { list: 'standing' }, 'logs/list': { list: 'felled' } };
  const paths = save({ ...vendors, ListTreesResult, ...logs }, { methods });
  await generateProtocol(paths);
  expect(rowsIn(paths.out)).toContain('paged: { field: "standing", item: checkListTreesResultItem');
  expect(rowsIn(paths.out)).toContain('paged: { field: "felled", item: checkListLogsResultItem');
});

test('beside other lists, the items of the paged one keep their name', async () => {
  const listOf = (items: Schema) => ({ type: 'array', items });
  const ListTreesResult = object(
    { errors: listOf(object({ message: text })), trees: listOf(text), nextCursor: text },
    'trees',
  );
  const paths = save({ ...vendors, ListTreesResult }, { methods: {} });
  await generateProtocol(paths);
  expect(rowsIn(paths.out)).toContain('paged: { field: "trees", item: checkListTreesResultItem }');
});

test("a draft's own capabilities say which are flags", async () => {
  const ServerCapabilities = object({ tools: object({}), trees: object({ list: refTo('Flag') }) });
  const draft = smallSchema(
    {},
    { ...listTrees, ServerCapabilities, ClientCapabilities: object({}), Flag: { type: 'boolean' } },
  );
  const paths = save(draft, { methods: { 'trees/list': { capability: ['trees', 'list'] } } });
  await generateProtocol(paths);
  expect(rowsIn(paths.out)).toContain('capability: ["trees", "list"], capabilityFlag: true');
  expect(rowsIn(paths.out)).toContain('capability: ["tools"], nameHeader');
});

test.each([
  [[], 'must have an object "methods"'],
  [{ methods: { 'trees/list': { kye: 'id' } } }, 'has "kye", which is none of capability,'],
  [{ methods: { 'trees/list': { capability: 'trees' } } }, 'needs a list of strings as its capability'],
  [{ methods: { 'trees/lost': {} } }, 'names "trees/lost", which the schema lacks'],
  [{ methods: { 'trees/list': { key: 'id' } } }, 'key of "trees/list", "id", fits nothing'],
  [{ methods: { 'trees/list': { list: 'bushes' } } }, 'list of "trees/list", "bushes", fits nothing'],
])('the overlay %j is refused', async (contents, complaint) => {
  await expect(generateProtocol(save(vendors, contents))).rejects.toThrow(complaint);
});
