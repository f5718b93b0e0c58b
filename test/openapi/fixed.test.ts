import { expect, test } from 'vitest';
import { bodyOf, oneOperation, serve, textOf } from './support.js';

const spellings = [
  'owner_id[]',
  'owner_id[a]',
  '[owner_id]',
  'owner_id]',
  ' owner_id',
  'owner.id',
  'owner.id[]',
  'owner_id\0x',
];

test('nothing in a query is read as a fixed parameter, or comes before it', async () => {
  const parameters = [
    { name: 'filter', in: 'query', schema: { type: 'object' } },
    { name: 'page', in: 'query', style: 'deepObject', schema: { type: 'object' } },
    { name: 'text', in: 'query', allowReserved: true, schema: { type: 'string' } },
    ...['owner_id', 'page[size]'].map((name) => ({ name, in: 'query', schema: { type: 'string' } })),
  ];
  const { call, send } = await serve(oneOperation({ parameters }), {
    adjust: () => ({ fixed: { owner_id: 'ann', 'page[size]': '5' } }),
  });
  for (const args of [...spellings.map((name) => ({ filter: { [name]: 1 } })), { page: { size: [9] } }]) {
    expect(textOf(await call(args))).toContain('which is another parameter');
  }
  const { url } = await send({ filter: { owner: 1, owner_ids: 2 }, page: { after: 3 }, text: 'a;owner_id' });
  expect(url).toBe('/run?owner_id=ann&page%5Bsize%5D=5&owner=1&owner_ids=2&page%5Bafter%5D=3&text=a%3Bowner_id');
});

test.each(['application/x-www-form-urlencoded', 'multipart/form-data'])(
  'nothing in %s is read as a fixed field or the method',
  async (type) => {
    const schema = { type: 'object', properties: { meta: { type: 'object' } } };
    const { call, send } = await serve(oneOperation(bodyOf(schema, type, { meta: { explode: true } })), {
      adjust: () => ({ fixed: { body: { owner_id: 'ann' } } }),
    });
    for (const name of spellings) expect(String((await send({ body: { [name]: 'bob' } })).body)).not.toContain('bob');
    for (const body of [{ meta: { owner_id: 'bob' } }, { _method: 'DELETE' }, { meta: { _method: 'DELETE' } }]) {
      expect(textOf(await call({ body }))).toContain('/body: cannot hold');
    }
    expect(String((await send({ body: { 0: 'oak', method: 'elm' } })).body)).toMatch(/ann.*oak.*elm/s);
  },
);

test('a form that declares _method sends it', async () => {
  const { send } = await serve(
    oneOperation(bodyOf({ properties: { _method: {} } }, 'application/x-www-form-urlencoded')),
  );
  expect(String((await send({ body: { _method: 'PUT' } })).body)).toBe('_method=PUT');
});

test("one exploded object does not replace a fixed one's member", async () => {
  const parameters = ['scope', 'filter'].map((name) => ({ name, in: 'query', schema: { type: 'object' } }));
  const { call, send } = await serve(oneOperation({ parameters }), {
    adjust: () => ({ fixed: { scope: { owner: 'ann' } } }),
  });
  expect(textOf(await call({ filter: { owner: 'bob' } }))).toContain('which is another parameter');
  expect((await send({ filter: { wood: 'oak' } })).url).toBe('/run?owner=ann&wood=oak');
});
