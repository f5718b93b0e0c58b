/** Documents that say less than their APIs do, and hosts that read less than a result says. */
import { Ajv } from 'ajv';
import type { Client } from 'tenon-mcp/client';
import { openAiChatTools } from 'tenon-mcp/models';
import { describe, expect, test } from 'vitest';
import { bodyOf, oneOperation, ref, serve, textOf } from './support.js';

const text = { type: 'string' };
const integer = { type: 'integer' };

/** Serves an operation with an output schema, whose API always gives `body`. */
const answering = (schema: object, body: string, { schemas = {}, headers = {} } = {}) =>
  serve(
    oneOperation({ responses: { 200: { content: { 'application/json': { schema } } } } }, { schemas }),
    { outputSchemas: true },
    (response) => response.writeHead(200, { 'content-type': 'application/json', ...headers }).end(body),
  );

describe('a reference that leads nowhere', () => {
  const gone = ref('Gone');

  test.each<[object, unknown]>([
    [gone, { any: 1 }],
    [{ allOf: [gone] }, 'oak'],
    [{ oneOf: [gone, text] }, 'oak'],
    [{ type: 'array', items: gone }, [1, 'oak']],
    [{ type: 'object', additionalProperties: ref('Alias') }, { any: 1 }],
    [{ oneOf: [{ properties: { any: gone } }, text] }, { any: 1 }],
  ])('lets a member be any value, with one warning: %j', async (link, value) => {
    const body = { properties: { link, other: gone, name: text } };
    const { send, accepts, warnings } = await serve(oneOperation(bodyOf(body), { schemas: { Alias: gone } }));
    expect(JSON.parse(`${(await send({ body: { link: value } })).body}`)).toEqual({ link: value });
    expect(await accepts({ name: {} })).toBe(false);
    expect(warnings).toEqual([`Any value is allowed in a request where the reference "${gone.$ref}" leads nowhere`]);
  });

  test.each([gone, { allOf: [gone] }, { not: gone }, { properties: { link: { $ref: 'other.yaml' } } }])(
    'is not guessed at for a whole body, for a condition, or where it was not followed: %j',
    async (body) => {
      const { tools, warnings } = await serve(oneOperation(bodyOf(body)));
      expect([tools, warnings]).toEqual([[], [expect.stringMatching(/^Skipped/)]]);
    },
  );

  test('is looked for once in a union that many members share', async () => {
    let reads = 0;
    const branch = new Proxy(text, {
      get(target, key) {
        reads++;
        return Reflect.get(target, key);
      },
    });
    const properties = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`m${index}`, ref('Union')]));
    await serve(oneOperation(bodyOf({ properties }), { schemas: { Union: { anyOf: [branch] } } }));
    expect(reads).toBeLessThan(1000);
  });

  test('leaves the rest of an output schema', async () => {
    const { tools, call } = await answering({ properties: { link: gone } }, '{"link":1}');
    expect(tools[0]?.outputSchema).toBeDefined();
    expect((await call()).structuredContent).toEqual({ link: 1 });
  });
});

test.each<[object, unknown]>([
  [{ properties: { a: text }, required: ['a'] }, { a: null }],
  [{ properties: { a: { enum: ['oak'] }, b: { const: 1 } } }, { a: null, b: null }],
  [ref('Node'), { next: { next: null } }],
  [{ type: 'object', additionalProperties: { allOf: [ref('Node')] } }, { a: null }],
  [{ if: { properties: { a: text } }, unevaluatedProperties: false }, { a: null }],
  [{ type: 'array', items: text }, [null]],
  [{ type: 'array', items: text }, null],
  [{ oneOf: [text, integer].map((a) => ({ properties: { a }, additionalProperties: false })) }, { a: null }],
  [{ type: 'object', not: { properties: { a: text }, required: ['a'] } }, { a: null }],
])('an answer with a null that %j does not declare is a success, also to a client', async (schema, value) => {
  const schemas = { Node: { type: 'object', properties: { next: ref('Node') } } };
  const { call, tools } = await answering(schema, JSON.stringify(value), { schemas });
  const { isError, structuredContent } = await call();
  expect([isError, structuredContent]).toEqual([undefined, value]);
  expect(new Ajv({ strict: false }).validate(tools[0]?.outputSchema ?? false, value)).toBe(true);
});

describe('a closed object', () => {
  const properties = { made: { ...text, readOnly: true }, name: text };
  const closed = { properties, required: ['made'], additionalProperties: false };

  test.each([closed, { allOf: [closed] }, { allOf: [{ properties }], unevaluatedProperties: false }])(
    'takes back a readOnly member, does not send it, and stays closed: %j',
    async (plank) => {
      const { send, accepts } = await serve(oneOperation(bodyOf({ properties: { planks: { items: plank } } })));
      const { body } = await send({ body: { planks: [{ made: 'today', name: 'oak' }, {}] } });
      expect(`${body}`).toBe('{"planks":[{"name":"oak"},{}]}');
      expect(await accepts({ planks: [{ colour: 'red' }] })).toBe(false);
    },
  );

  test.each([
    { properties: { id: { ...text, readOnly: true }, name: text } },
    { properties: { id: integer }, required: ['id'] },
  ])('does not take away the values of another branch of a oneOf: %j', async (other) => {
    const branches = [{ properties: { id: text }, required: ['id'] }, other];
    const oneOf = branches.map((branch) => ({ ...branch, additionalProperties: false }));
    const { send } = await serve(oneOperation(bodyOf({ oneOf })));
    expect(`${(await send({ body: { id: '12' } })).body}`).toBe('{"id":"12"}');
  });

  test("keeps OpenAI's strict form, which does not ask for a readOnly member", async () => {
    const { tools } = await serve(oneOperation(bodyOf({ type: 'object', ...closed })));
    const client = { listTools: async () => tools } as unknown as Client;
    const shown = (await openAiChatTools(client, { strict: true })).tools[0]?.function;
    expect(shown).toMatchObject({ strict: true, parameters: { properties: { body: { required: ['name'] } } } });
  });

  test('does not name a fixed member', async () => {
    const { tools } = await serve(oneOperation(bodyOf(closed)), { adjust: () => ({ fixed: { body: { name: 'a' } } }) });
    expect(JSON.stringify(tools[0]?.inputSchema)).not.toContain('name');
  });

  test('lets an answer hold a writeOnly member', async () => {
    const schema = { properties: { pin: { ...text, writeOnly: true } }, additionalProperties: false };
    expect((await (await answering(schema, '{"pin":""}')).call()).isError).toBeUndefined();
  });
});

describe('an integer past 2^53 with no format', () => {
  const id = '9007199254740993';

  test('is exact in an answer that has a schema', async () => {
    const { call } = await answering({ properties: { at: integer } }, `{"at":${id}}`);
    expect((await call()).structuredContent).toEqual({ at: id });
  });

  test('can be sent back as an id, and is never sent rounded', async () => {
    const parameters = [
      { name: 'plank', in: 'path', schema: integer },
      { name: 'id__gt', in: 'query', schema: { anyOf: [integer, { type: 'null' }] } },
    ];
    const body = bodyOf({ properties: { ownerId: ref('Key'), ids: { type: 'array', items: integer } } });
    const { send, call } = await serve(
      oneOperation({ parameters, ...body }, { path: '/{plank}', schemas: { Key: integer } }),
    );
    const sent = await send({ plank: id, id__gt: id, body: { ownerId: '18446744073709551615', ids: [id, '5', 6] } });
    expect(sent.url).toBe(`/${id}?id__gt=${id}`);
    expect(`${sent.body}`).toBe(`{"ownerId":18446744073709551615,"ids":[${id},5,6]}`);
    expect((await call({ plank: Number(id), body: {} })).isError).toBe(true);
  });

  const numbered = { properties: { id: integer } };

  test.each<[object, unknown]>([
    [{ properties: { id: { anyOf: [integer, { ...text, enum: ['me'] }] } } }, 12],
    [{ patternProperties: { id$: integer } }, 12],
    [{ if: { required: ['other'] }, else: numbered }, 12],
    [{ dependentSchemas: { id: numbered } }, 12],
    [{ properties: { id: text }, not: numbered }, '12'],
  ])('is not offered where digits would be misread: %j', async (schema, sent) => {
    const { send } = await serve(oneOperation(bodyOf(schema)));
    expect(JSON.parse(`${(await send({ body: { id: '12' } })).body}`)).toEqual({ id: sent });
  });

  test('is not offered for a count, or for an id that is known to be small', async () => {
    const properties = {
      paid: integer,
      id: { ...integer, format: 'int32' },
      row_id: { ...integer, minimum: 0, maximum: 9 },
    };
    const { tools } = await serve(oneOperation(bodyOf({ properties })));
    expect(tools[0]?.inputSchema.properties).toEqual({ body: { properties } });
  });
});

describe('a tuple', () => {
  const prefixItems = [text, { type: 'boolean' }];

  test.each<[unknown, unknown[], unknown[]]>([
    [false, ['a', true], ['a', true, 1]],
    [integer, ['a', true, 1], ['a', true, {}]],
  ])('with items %j means the same to a host that reads draft-07', async (items, good, bad) => {
    const tuple = { type: 'array', prefixItems, items };
    const { tools, accepts } = await serve(oneOperation(bodyOf(tuple)));
    const output = (await answering(tuple, '[]')).tools[0]?.outputSchema;
    const ajv = new Ajv({ strict: false });
    const verdicts = async (body: unknown) => [
      await accepts(body),
      ajv.validate(tools[0]?.inputSchema ?? {}, { body }),
      ajv.validate(output ?? {}, body),
    ];
    expect(await verdicts(good)).toEqual([true, true, true]);
    expect(await verdicts(bad)).toEqual([false, false, false]);
  });

  test('sends the digits of a later int64 as a number', async () => {
    const { send } = await serve(oneOperation(bodyOf({ prefixItems, items: { ...integer, format: 'int64' } })));
    const { body } = await send({ body: ['1', true, '9007199254740993'] });
    expect(`${body}`).toBe('["1",true,9007199254740993]');
  });

  test('with no items gains none', async () => {
    const { tools } = await serve(oneOperation(bodyOf({ prefixItems })));
    expect(tools[0]?.inputSchema.properties).toEqual({ body: { prefixItems } });
  });
});

const japanese = Buffer.from('93fa967b8cea', 'hex');
const marked = (): Buffer => Buffer.from('\ufeff日本語', 'utf16le');
const prolog = '<?xml version="1.0" encoding="Shift_JIS"?>';

test.each<[string, string, Buffer]>([
  ['text/csv; charset=cp932', '日本語', japanese],
  ['text/csv; charset=MS949', '한글', Buffer.from('c7d1b1db', 'hex')],
  ['text/csv; charset=cp936', '中文', Buffer.from('d6d0cec4', 'hex')],
  ['text/csv; charset=cp950', '中文', Buffer.from('a4a4a4e5', 'hex')],
  ['text/csv; charset=windows-1252', '€', Buffer.from([0x80])],
  ['text/csv', '日本語', marked()],
  ['*', '日本語', marked().swap16()],
  ['text/csv; charset=utf-16', '日本語', marked().swap16()],
  ['text/csv; charset=iso-8859-1', '日本語', Buffer.from('\ufeff日本語')],
  ['application/xml', `${prolog}日本語`, Buffer.concat([Buffer.from(prolog), japanese])],
  ['application/xml', `${prolog}日本語`, Buffer.from(`${prolog}日本語`)],
  ['text/xml', '<?xml encoding="UTF-16"?>\ufffd', Buffer.from('<?xml encoding="UTF-16"?>é', 'latin1')],
])('an answer in %s is read as %s', async (type, said, bytes) => {
  const { call } = await serve(oneOperation({}), {}, (response) =>
    response.writeHead(200, { 'content-type': type }).end(bytes),
  );
  expect(textOf(await call())).toBe(said);
});

describe('a file with a name', () => {
  const file = 'data:text/plain;name=a.txt;base64,YQ==';
  const media = { schema: { properties: { scan: { ...text, format: 'uri' }, title: text } } };
  const taking = (...types: string[]) =>
    serve(oneOperation({ requestBody: { content: Object.fromEntries(types.map((type) => [type, media])) } }));

  test.each([[['multipart/form-data']], [['application/json', 'multipart/form-data']]])(
    'is uploaded for a member that is described as a URL: %j',
    async (types) => {
      const { send, tools } = await taking(...types);
      const { body } = await send({ body: { scan: file, title: file } });
      expect(`${body}`).toContain('name="scan"; filename="a.txt"\r\nContent-Type: text/plain\r\n\r\na\r\n');
      expect(`${body}`).toContain(`name="title"\r\n\r\n${file}`);
      expect(JSON.stringify(tools[0]?.inputSchema)).toContain('If scan takes an upload');
    },
  );

  test('is the only URL that is uploaded, and only where multipart is offered', async () => {
    const both = await taking('application/json', 'multipart/form-data');
    for (const scan of ['https://example.com/a;name=b', 'data:text/plain;base64,YQ=='])
      expect(JSON.parse(`${(await both.send({ body: { scan } })).body}`)).toEqual({ scan });
    const { send } = await taking('application/json');
    expect(JSON.parse(`${(await send({ body: { scan: file } })).body}`)).toEqual({ scan: file });
  });

  test.each([
    ['', undefined],
    [';name=a b.txt', 'attachment; filename="a b.txt"'],
    [';name=木%22%0A.txt', `attachment; filename="___.txt"; filename*=UTF-8''%E6%9C%A8%22%0A.txt`],
  ])('keeps it as a whole body: %j', async (name, disposition) => {
    const { send } = await serve(oneOperation(bodyOf({ ...text, format: 'binary' }, '*/*')));
    const { headers } = await send({ body: `data:text/plain${name};base64,YQ==` });
    expect(headers['content-disposition']).toBe(disposition);
  });

  test('is not named to the GET that its upload is redirected to', async () => {
    const { send } = await serve(oneOperation(bodyOf({}, 'image/png')), {}, (response, { method }) =>
      response.writeHead(method === 'POST' ? 303 : 204, { location: '/done' }).end(),
    );
    expect((await send({ body: file })).headers).not.toHaveProperty('content-disposition');
  });
});
