import { fromOpenApi } from 'tenon-mcp/openapi';
import { describe, expect, test } from 'vitest';
import { oneOperation, type Respond, serve, textOf } from './support.js';

const redirecting =
  (status: number): Respond =>
  (response, { url }) =>
    url === '/run' ? response.writeHead(status, { location: '/run/' }).end() : response.end('[]');

describe('a POST', () => {
  test('that has moved for good fails, and is not passed off as a GET', async () => {
    const { call, requests } = await serve(oneOperation({}), {}, redirecting(301));
    const result = await call();
    expect([result.isError, requests.length]).toEqual([true, 1]);
    expect(textOf(result)).toMatch(/^HTTP 301.*Location: \/run\/$/s);
  });

  test.each([
    [302, true],
    [303, false],
  ])('that gets a %i is said to be in doubt: %s', async (status, isInDoubt) => {
    const { call } = await serve(oneOperation({}), {}, redirecting(status));
    expect(textOf(await call()).includes('may or may not have run it')).toBe(isInDoubt);
  });

  test.each<[string, Respond, string]>([
    ['before', (response) => response.destroy(), 'It may still have taken effect'],
    [
      'during',
      (response) => response.writeHead(201, { location: '/pets/7' }).write('{', () => response.destroy()),
      'had answered HTTP 201, with Location: /pets/7',
    ],
  ])('whose connection breaks %s the answer says what may have happened', async (_, respond, expected) => {
    const { call } = await serve(oneOperation({}), {}, respond);
    expect(textOf(await call())).toContain(expected);
  });

  test('is not taken for failed when the page that it leads to is missing', async () => {
    const { call } = await serve(oneOperation({}), {}, (response, { url }) =>
      response.writeHead(url === '/run' ? 303 : 404, { location: '/pets/7' }).end(),
    );
    expect(textOf(await call())).toMatch(/^The API .*has probably run it.*pets\/7\nHTTP 404/);
  });

  test('that reached no server just fails', async () => {
    const fetch = () => Promise.reject(new TypeError('fetch failed', { cause: { code: 'ECONNREFUSED' } }));
    const { call } = await serve(oneOperation({}), { fetch });
    expect(textOf(await call())).not.toContain('effect');
  });
});

test('hiding short values leaves the rest of a link to the next page whole', async () => {
  const query = { per_page: '1000', format: 'json', key: 'abcd1234' };
  const link = '</v.abcd1234/pets.json?since=1710001234&per_page=1000&key=abcd1234>; rel="next"';
  const { call, url } = await serve(oneOperation({}), { query }, (response) =>
    response.writeHead(200, { link }).end('[]'),
  );
  expect(textOf(await call())).toContain(`${url}/v.[hidden]/pets.json?since=1710001234&per_page=[hidden]&key=[hidden]`);
});

test.each([
  [{ adjust: () => ({ scope: ['write'] }) }, 'adjust: there is no option "scope"'],
  [{ adjust: async () => ({ scopes: ['write'] }) }, 'adjust must answer at once'],
  [{ include: async () => false }, 'include must answer at once'],
])('a slip that would drop a guard is refused: %#', async (options, complaint) => {
  await expect(fromOpenApi(oneOperation({}), options as never)).rejects.toThrow(complaint);
});

test('a misspelt server variable draws a warning', async () => {
  const servers = [{ url: 'https://{region}.example.com', variables: { region: { default: 'us' } } }];
  const warnings: string[] = [];
  const serverVariables = { region: 'eu', regoin: 'eu' };
  await fromOpenApi({ ...oneOperation({}), servers }, { serverVariables, onWarning: (each) => warnings.push(each) });
  expect(warnings).toEqual(['serverVariables: no server that is used has the variable "regoin"']);
});
