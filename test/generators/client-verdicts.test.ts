import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileSchema } from '../../src/json-schema/check/compile.js';
import { clientOf, toolWith } from '../codegen/client-support.js';
import { schemasOf, value } from '../json-schema/arbitraries.js';
import { scratchFolder } from '../support/tenon.js';
import { typeErrors } from './type-errors.js';

const folder = scratchFolder();

test.each(['7', '2020-12'] as const)(
  "under %s, precompiled or not, a check gives the server's verdict",
  async (dialect) => {
    const schemas = fc.sample(schemasOf(dialect), { seed: 13, numRuns: 200 });
    const values = fc.sample(value, { seed: 13, numRuns: 80 });
    const tools = schemas.map((inputSchema, at) => ({ name: `t${at}`, inputSchema }));
    const { toolChecks, warnings, source, out } = await clientOf(folder, tools, { trustSchemas: true });
    expect(warnings).toEqual([]);
    expect(source.match(/const checkRoot =/g).length).toBeGreaterThan(tools.length / 5);
    const disagreements = tools.flatMap(({ name, inputSchema }) => {
      const check = compileSchema(inputSchema);
      const differs = (each: unknown) => (check(each).length === 0) !== (toolChecks[name].input(each).length === 0);
      return values
        .filter(differs)
        .slice(0, 1)
        .map((each) => JSON.stringify({ inputSchema, each }));
    });
    expect(disagreements).toEqual([]);
    expect(source).not.toContain('@ts-nocheck');
    expect(typeErrors(out)).toEqual([]);
  },
);

test('a tagged union of objects does not overrule the type beside it', async () => {
  const tagged = (kind: number) => ({ type: 'object', properties: { kind: { const: kind } }, required: ['kind'] });
  const { toolChecks } = await clientOf(folder, [
    toolWith('t', { a: { type: 'string', anyOf: [tagged(1), tagged(2)] } }),
  ]);
  expect(toolChecks.t.input({ a: { kind: 1 } })).toEqual([{ path: '/a', message: 'must be string' }]);
});

test('a listing with nothing in it is warned of, as its module would replace a full one', async () => {
  expect((await clientOf(folder, [])).warnings).toEqual([expect.stringContaining('no tools and no prompts')]);
});
