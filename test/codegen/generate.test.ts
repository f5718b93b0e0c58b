import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { mergeDefinitions } from '../../codegen/merge.js';
import { refTo, type Schema } from '../../codegen/schema.js';
import { writeFiles } from '../../codegen/write.js';
import { overlay } from '../../schema/overlay.js';
import { generateFrom, listTrees, message, object, scratchProject, smallSchema, text } from './small-schema.js';

const only = (...args: Parameters<typeof smallSchema>) => ({ '2026-07-28': smallSchema(...args) });

test("output is the same on every run, and holds none of the schema's prose", async () => {
  const { files, warnings } = await generateFrom(only());
  expect((await generateFrom(only())).files).toEqual(files);
  expect(warnings).toEqual([]);
  expect(Object.values(files).join()).not.toContain('somebody else');
  expect(files['2026-07-28/types.ts']).toContain('@see https://modelcontextprotocol.io/specification/2026-07-28/');
});

test('the support modules may be a package', async () => {
  const { files } = await generateFrom(only(), {
    runtime: { table: 'some/table', issues: 'some/issues', keywords: 'some/keywords' },
  });
  expect(files['2026-07-28/checks/server.ts']).toContain('from "some/table"');
  expect(files['2026-07-28/validate.ts']).toContain('from "some/issues"');
  expect(Object.values(files).join()).not.toContain('src/protocol');
});

test("a schema's odd text stays text", async () => {
  const odd = 'a"b\'`*/\n~/\\';
  const { files } = await generateFrom(
    only(
      {},
      { ...listTrees, ListTreesRequest: message(odd, object({ [odd]: { enum: [odd, 'b'] }, errors: text }, odd)) },
    ),
  );
  const out = join(scratchProject(), 'generated');
  writeFiles(out, files);
  const { serverTable, validate } = await import(join(out, '2026-07-28/index.ts'));
  expect(serverTable.requests[odd].params({ [odd]: odd })).toBe(true);
  const path = `/${odd.replace('~/', '~0~1').replace('*/', '*~1')}`;
  expect(validate.ListTreesRequestParams({}).issues).toEqual([{ path, message: 'is required' }]);
  expect(validate.ListTreesRequestParams({ [odd]: 1 }).issues[0].path).toBe(path);
});

test('a new retry param becomes a fact that is read from params', async () => {
  const { files } = await generateFrom(
    only(
      {},
      {
        InputResponseRequestParams: object({
          _meta: refTo('RequestMetaObject'),
          round: { type: 'integer' },
          requestState: text,
        }),
      },
    ),
  );
  const out = join(scratchProject(), 'generated');
  writeFiles(out, files);
  const { readFacts } = await import(join(out, 'facts.ts'));
  const facts = readFacts({ id: 1, method: 'x', params: { round: 2, requestState: 'sealed' } }, {});
  expect(facts).toMatchObject({ round: 2, requestState: undefined });
});

test('a keyword that is not checked is reported', async () => {
  const { warnings } = await generateFrom(only({}, { Slug: { unevaluatedItems: false } }));
  expect(warnings).toEqual([expect.stringContaining('Slug uses the keyword "unevaluatedItems"')]);
});

describe('generation stops', () => {
  test('on a request with no result', async () => {
    const { ListTreesResult: _, ...rest } = listTrees;
    await expect(generateFrom(only({}, rest))).rejects.toThrow(/"trees\/list" has no result.*schema\/overlay/);
  });

  test.each(['subject', 'io.modelcontextprotocol/signal', 'request-id', 'constructor', 'requestState'])(
    'on the _meta key %s, until the overlay renames it',
    async (key) => {
      await expect(generateFrom(only({ [key]: text }))).rejects.toThrow(/already uses.*facts\.renamed/);
      const facts = { ...overlay.facts, renamed: { [key]: 'claimed' } };
      const { files } = await generateFrom(only({ [key]: text }), { overlay: { ...overlay, facts } });
      expect(files['facts.ts']).toContain('readonly claimed: string | undefined');
    },
  );

  test('on a log level that has no rank', async () => {
    const LoggingLevel = { enum: [...overlay.logLevels, 'trace'] };
    await expect(generateFrom(only({}, { LoggingLevel }))).rejects.toThrow(/"trace".*logLevels/);
  });

  test('on an erratum that no longer applies, unless unpinned', async () => {
    const errata = [{ why: 'ids are text', at: '/RequestId/type', was: 'integer', now: 'string' }];
    const complaint = /"ids are text" does not apply: \/RequestId\/type holds \["string","integer"\], not "integer"/;
    await expect(generateFrom(only(), { errata })).rejects.toThrow(complaint);
    expect((await generateFrom(only(), { errata, unpinned: true })).warnings).toEqual([
      expect.stringMatching(complaint),
    ]);
  });

  test('with no modern revision', async () => {
    await expect(generateFrom({ '2025-06-18': smallSchema() })).rejects.toThrow('2026-07-28 or later');
  });
});

describe('merged types only grow', () => {
  const merge = (newer: Schema, older: Schema, overrides = {}) =>
    mergeDefinitions({ A: newer }, { A: older }, overrides).A;

  test.each<[string, Schema, Schema, Schema]>([
    [
      'members',
      object({ a: text, c: text }, 'a', 'c'),
      object({ a: text, b: text }, 'a', 'b'),
      object({ a: text, b: text, c: text }, 'a'),
    ],
    ['values', { ...text, const: 'a' }, { ...text, enum: ['b'] }, { ...text, enum: ['a', 'b'] }],
    ['a narrowed string', { ...text, enum: ['a'] }, text, text],
    ['types', text, { type: ['string', 'null'] }, { type: ['string', 'null'] }],
    ['numbers', { type: 'number' }, { type: 'integer' }, { type: 'number' }],
    ['any value', text, {}, {}],
    [
      'an object that named no member',
      object({ a: text }),
      { type: 'object' },
      { ...object({ a: text }), additionalProperties: true },
    ],
    [
      'one with an empty list of them',
      object({ a: text }),
      object({}),
      { ...object({ a: text }), additionalProperties: true },
    ],
    ['alternatives', { anyOf: [refTo('B')] }, { anyOf: [refTo('C')] }, { anyOf: [refTo('B'), refTo('C')] }],
  ])('%s', (_, newer, older, merged) => expect(merge(newer, older)).toEqual(merged));

  test('members that later revisions add to an open object all keep their types', () => {
    const first = merge(object({ a: text }), { type: 'object' }) ?? {};
    expect(merge(object({ a: text, b: text }), first)?.properties).toEqual({ a: text, b: text });
  });

  test('a dropped definition stays', () => {
    expect(mergeDefinitions({ A: text }, { B: text }, {})).toEqual({ A: text, B: text });
  });

  test('a changed type needs the overlay', () => {
    const [newer, older] = [object({ a: { type: 'boolean' } }), object({ a: text })];
    expect(() => merge(newer, older)).toThrow(/\/A\/properties\/a.*`merged`/);
    expect(merge(newer, older, { '/A/properties/a': {} })).toEqual(object({ a: {} }));
  });
});

describe('writing', () => {
  test('removes what an earlier run left, and nothing else', () => {
    const out = join(scratchProject(), 'generated');
    writeFiles(out, { 'a.ts': '', 'old.ts': '', '2020-01-01/checks/rest.ts': '' });
    writeFileSync(join(out, 'mine.ts'), 'mine');
    writeFiles(out, { 'a.ts': '' });
    expect(['a.ts', 'mine.ts', 'old.ts', '2020-01-01'].filter((name) => existsSync(join(out, name)))).toEqual([
      'a.ts',
      'mine.ts',
    ]);
  });

  test('removes what an extension no longer has, but keeps an extension that is not generated now', () => {
    const out = join(scratchProject(), 'generated');
    const earlier = ['tasks/types.ts', 'tasks/checks/Old.ts', 'apps/types.ts'];
    writeFiles(out, Object.fromEntries(earlier.map((path) => [path, ''])));
    writeFiles(out, { 'tasks/types.ts': '' });
    expect(earlier.filter((path) => existsSync(join(out, path)))).toEqual(['tasks/types.ts', 'apps/types.ts']);
  });

  test.each([
    ["someone's own file", 'mine.ts', /mine\.ts was not written by the generator/],
    ['a folder that cannot be made', 'mine.ts/b.ts', /Cannot write to/],
  ])('changes nothing if %s is in the way', (_, path, complaint) => {
    const out = join(scratchProject(), 'generated');
    writeFiles(out, { 'a.ts': 'before' });
    writeFileSync(join(out, 'mine.ts'), 'mine');
    expect(() => writeFiles(out, { 'a.ts': 'after', [path]: '' })).toThrow(complaint);
    expect(readFileSync(join(out, 'a.ts'), 'utf8')).toContain('before');
    expect(readFileSync(join(out, 'mine.ts'), 'utf8')).toBe('mine');
  });
});
