import { audio, defineServer, embeddedResource, image, json, quietContext } from 'tenon-mcp';
import { expect, test } from 'vitest';
import * as z from 'zod';

const bytes = Uint8Array.of(0, 0, 1, 2, 3, 4);

test.each([
  ['an ArrayBuffer', bytes.buffer.slice(2)],
  ['a DataView', new DataView(bytes.buffer, 2)],
  ['a wider array', new Uint16Array(bytes.buffer, 2)],
])('the content helpers take the bytes of %s', (_, given) => {
  expect(image(given as never, 'image/png').data).toBe('AQIDBA==');
  expect(embeddedResource('a://b', given as never).resource).toMatchObject({ blob: 'AQIDBA==' });
});

test.each([
  ['Promise', Promise.resolve(bytes)],
  ['Blob', new Blob([bytes])],
  ['Undefined', undefined],
])('they name a %s, which has none', (kind, given) => {
  expect(() => audio(given as never, 'audio/wav')).toThrow(`Expected a string or bytes, not [object ${kind}]`);
});

test('of an error that is logged, the client gets the message alone', async () => {
  const sent: unknown[] = [];
  const ctx = quietContext({ logLevel: 'debug' }, { emit: ({ params }) => sent.push(params) });
  await ctx.error(Object.assign(new Error('Refused'), { headers: { authorization: 'secret' } }) as never);
  expect(sent).toEqual([{ level: 'error', data: 'Refused' }]);
});

test('a logger without children is used as it is', () => {
  expect(quietContext({}, { logger: console as never }).logger).toBe(console);
});

test("a prompt's `argsSchema` is named as a mistake, unless no argument is lost", () => {
  const server = defineServer({ name: 's', version: '1' });
  const argsSchema = { name: z.string() };
  expect(() => server.prompt('p', { argsSchema } as never, () => '')).toThrow('a schema named "input"');
  const harmless = [{ argsSchema, input: z.object(argsSchema) }, { argsSchema: {} }, { argsSchema: undefined }];
  for (const [index, definition] of harmless.entries())
    expect(() => server.prompt(`p${index}`, definition as never, () => '')).not.toThrow();
});

test('a query that was given to json() without await is sent as its rows', async () => {
  const server = defineServer({ name: 'shop', version: '1' }).tool('rows', {}, () =>
    json(Promise.resolve([{ id: 1 }])),
  );
  expect(await server.callTool('rows', {})).toMatchObject({ structuredContent: [{ id: 1 }] });
});
