import type { OpenApiOptions } from 'tenon-mcp/openapi';
import { expect, test } from 'vitest';
import { documentOf, serve, textOf } from './support.js';

const operation = (operationId: string, rest: object = {}) => ({ operationId, ...rest });
const parameters = [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }];
const document = documentOf({
  '/users/{id}': { parameters, get: operation('run') },
  '/users/me': { get: operation('me') },
  '/users/Export/': { get: operation('admin_export') },
  '/users/dump': { get: operation('dump', { deprecated: true }) },
  '/users/{id}/keys': { parameters, get: operation('admin_keys') },
  '/users/{id}:audit': { parameters, get: operation('admin_audit') },
  '/users/purge': { post: operation('admin_purge') },
  '/{kind}/{id}': { get: operation('admin_any') },
  '/{kind}/{id}/{member}': { get: operation('admin_member') },
});
const isAdmins = ({ name }: { name: string }) => name.startsWith('admin_');

/** Calls `/users/{id}` with each id, and gives those that reached the API. */
async function sentOf(ids: string[], options: OpenApiOptions) {
  const { call, requests } = await serve(document, options);
  for (const id of ids) {
    const result = await call({ id });
    if (result.isError) expect(textOf(result)).toContain('the path is that of another operation');
  }
  return requests.map(({ url }) => decodeURIComponent(url.replace(/.*\//, '')));
}

const guarded = ['export', 'EXPORT', 'export/', 'export.json', 'export\n', '7/keys', '7//keys', '7:audit', '7/pay'];
const ordinary = ['7', 'me', 'purge', 'exports', 'exports.json', 'a/b/c', ':audit'];

test.each<[string, OpenApiOptions]>([
  ['is left out', { include: (each) => !isAdmins(each) }],
  ['needs a scope', { adjust: (each) => (isAdmins(each) ? { scopes: ['admin'] } : {}) }],
  ['has a fixed argument', { adjust: (each) => (isAdmins(each) ? { fixed: { id: '1' } } : {}) }],
])("a path's value does not lead to an operation that %s", async (_, options) => {
  expect(await sentOf([...guarded, ...ordinary], options)).toEqual(ordinary);
});

test('a deprecated operation is out of reach only if some are left out', async () => {
  expect(await sentOf(['dump'], { include: () => true })).toEqual([]);
  expect(await sentOf(['dump', ...guarded], {})).toEqual(['dump', ...guarded]);
});

test('an operation with the same guards may be reached', async () => {
  expect(await sentOf(guarded, { adjust: () => ({ fixed: { tenant: 'oak' } }) })).toEqual(guarded);
});

test('a HEAD does not lead to a GET that is left out', async () => {
  const paths = {
    '/users/{id}': { head: operation('run'), get: operation('admin_one') },
    '/users/export': { get: operation('admin_export') },
  };
  const { call, requests } = await serve(documentOf(paths), { include: (each) => !isAdmins(each) });
  for (const id of ['export', '7']) await call({ id });
  expect(requests.map(({ url }) => url)).toEqual(['/users/7']);
});

test('a fixed argument is the same guard only if the request carries the same value', async () => {
  const tenant = { parameters: [{ name: 'tenant', in: 'query', schema: { type: 'string' } }] };
  const isRefused = async (own: object, value: string) => {
    const paths = { '/users/{id}': { get: operation('run', own) }, '/users/export': { get: operation('all', tenant) } };
    const { call } = await serve(documentOf(paths), {
      adjust: ({ name }) => ({ fixed: { tenant: name === 'run' ? value : 'oak' } }),
    });
    return (await call({ id: 'export' })).isError === true;
  };
  expect([await isRefused({}, 'oak'), await isRefused(tenant, 'elm'), await isRefused(tenant, 'oak')]).toEqual([
    true,
    true,
    false,
  ]);
});
