import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { McpError, type Source } from 'tenon-mcp';
import { provider, proxy, searchable, transform } from 'tenon-mcp/compose';
import { responseCache } from 'tenon-mcp/middleware';
import { skills } from 'tenon-mcp/skills';
import { describe, expect, test, vi } from 'vitest';
import { errorOf, resultOf, testServer } from '../support/server.js';
import { scratchFolder } from '../support/tenon.js';
import { clientOf, namesIn, textOf } from './support.js';

const folder = scratchFolder();
const empty = () => testServer().server;
const as = (tenant: string) => empty().use((_request, _ctx, next) => next({ tenant }));
const uri = 'doc://payroll';

describe("a provider in a mounted server gets that server's locals", () => {
  const reports = provider<{ tenant: string }>(({ server }, { locals: { tenant } }) => {
    const text = tenant.toUpperCase();
    server
      .tool('report', { description: text, tags: [tenant] }, () => text)
      .prompt('brief', {}, () => text)
      .resource(`doc://${tenant}`, { name: text }, () => text);
  });
  const tenant = (name: string) => as(name).mount('', reports as Source);

  test.each([
    ['none', empty],
    ['others', () => as('ash')],
  ])('where the parent has %s', async (_, parent) => {
    const server = parent()
      .mount('oak', tenant('oak'))
      .mount('elm', as('elm').mount('', empty().mount('', reports as Source)))
      .mount(
        '',
        empty().tool('oak_later', {}, () => 'later'),
      );
    const client = await clientOf(server);
    expect((await client.listTools()).map(({ description }) => description)).toEqual(['OAK', 'ELM', undefined]);
    for (const name of ['oak', 'elm']) {
      const text = name.toUpperCase();
      expect(textOf(await client.callTool(`${name}_report`))).toBe(text);
      expect(await client.getPrompt(`${name}_brief`)).toMatchObject({ messages: [{ content: { text } }] });
      expect(await client.readResource(`doc://${name}`)).toMatchObject({ contents: [{ text }] });
    }
    expect(textOf(await client.callTool('oak_later'))).toBe('later');
    await expect(client.callTool('oak_nothing')).rejects.toThrow('Unknown tool');
  });

  test('and its own failure is still reported', async () => {
    const { server, masked } = testServer();
    const failing = provider(() => Promise.reject(new Error('No database')));
    server.mount('oak', as('oak').mount('', failing));
    expect((await errorOf(server, 'tools/call', { name: 'oak_report' })).code).toBe(-32603);
    expect(masked).toEqual([new Error('No database')]);
  });

  test('a refusal is final, and a miss in a proxy is not', async () => {
    const refusing = as('oak').mount(
      '',
      provider(() => Promise.reject(new McpError(403, 'Suspended'))),
    );
    const refused = empty()
      .mount('', refusing)
      .mount(
        '',
        empty().tool('report', {}, () => 'other'),
      );
    expect((await errorOf(refused, 'tools/call', { name: 'report' })).message).toBe('Suspended');
    const upstream = await clientOf(empty().resource('doc://other', { name: 'other' }, () => ''));
    const server = empty().mount('', tenant('oak')).mount('', proxy(upstream));
    expect(await resultOf(server, 'resources/read', { uri: 'doc://oak' })).toMatchObject({
      contents: [{ text: 'OAK' }],
    });
  });

  test('a list is filtered by the tags that those locals give', async () => {
    const listOf = async (how: object) => namesIn(await clientOf(empty().mount('', transform(tenant('oak'), how))));
    expect([await listOf({ excludeTags: ['oak'] }), await listOf({ excludeTags: ['elm'] })]).toEqual([[], ['report']]);
  });

  test('call_read_only_tool does not run what they make a writing tool', async () => {
    const ran: unknown[] = [];
    const varying = provider<{ tenant?: string }>(({ server }, { locals }) =>
      server.tool('sync', { annotations: { readOnlyHint: !locals.tenant } }, () => `${ran.push(locals.tenant)}`),
    );
    const { server, masked } = testServer();
    server.mount('', searchable(as('oak').mount('', varying), { readOnlyTool: true }));
    await errorOf(server, 'tools/call', { name: 'call_read_only_tool', arguments: { name: 'sync' } });
    expect([ran, String(masked)]).toEqual([[], expect.stringContaining('annotations of "sync" depend')]);
  });

  test('a read that misses runs once', async () => {
    const read = vi.fn(() => undefined);
    const missing = provider(({ server }) => server.resource('doc://{id}', { name: 'doc' }, read));
    await errorOf(empty().mount('', as('oak').mount('', missing)), 'resources/read', { uri });
    expect(read).toHaveBeenCalledOnce();
  });

  test("one server under two tenants is filtered by each one's own tags", async () => {
    const shared = empty().mount('', reports as Source);
    const server = empty();
    for (const name of ['oak', 'elm'])
      server.mount(name, transform(as(name).mount('', shared), { excludeTags: ['oak'] }));
    expect(await namesIn(await clientOf(server))).toEqual(['elm_report']);
  });

  test.each([{ hide: ['report'] }, { excludeTags: ['oak'] }, { includeTags: ['ash'] }])('under %j', async (how) => {
    const parent = as('ash').mount('', transform(tenant('oak'), how));
    expect((await errorOf(parent, 'tools/call', { name: 'report' })).message).toContain('Unknown tool');
  });
});

test("a tag leaves out a resource that an earlier mount's template also matches", async () => {
  const open = empty().resource('doc://{id}', { name: 'doc' }, ({ id }) => (id === 'readme' ? 'Hello' : undefined));
  const closed = empty().resource(uri, { name: 'payroll', tags: ['admin'] }, () => 'Secret');
  const server = empty().mount('', transform(empty().mount('', open).mount('', closed), { excludeTags: ['admin'] }));
  expect((await errorOf(server, 'resources/read', { uri })).message).toContain('not found');
  expect(await resultOf(server, 'resources/list')).toMatchObject({ resources: [] });
  expect(await resultOf(server, 'resources/read', { uri: 'doc://readme' })).toMatchObject({ contents: [{}] });
});

test('a tool may itself call one that the tags leave out', async () => {
  const source = empty().mount(
    '',
    empty()
      .tool('inner', {}, () => 'ran')
      .mount(
        '',
        provider(() => {}),
      ),
  );
  source.tool('outer', { tags: ['shown'] }, (_, ctx) => source.callTool('inner', {}, ctx));
  const client = await clientOf(empty().mount('', transform(source, { includeTags: ['shown'] })));
  expect([await namesIn(client), textOf(await client.callTool('outer'))]).toEqual([['outer'], 'ran']);
});

test('escaping a slash gets round no guard, and reroutes nothing else', async () => {
  const source = empty()
    .resource('file://hr/pay', { name: 'pay', scopes: ['admin'] }, () => 'Secret')
    .resource('user://{name}@{team}', { name: 'member', scopes: ['admin'] }, () => 'Secret')
    .resource('user://{email}', { name: 'user' }, ({ email }) => email)
    .resource('doc://{folder}/{name}', { name: 'filed', scopes: ['admin'] }, () => 'Secret')
    .resource('doc://{id}', { name: 'doc' }, ({ id }) => id)
    .resource('file://own/{+path}', { name: 'own', authorize: () => false }, () => 'Secret')
    .resource('file://{+path}{?version}', { name: 'file' }, ({ path }) => path);
  const server = empty().mount('', transform(source, { hide: ['file://hidden/{+path}'] }));
  expect((await errorOf(server, 'resources/read', { uri: 'file://hr%2Fpay' })).message).toContain('scopes admin');
  for (const uri of ['file://own%2Fa', 'file://own%2fa%3Fb', 'file://hidden%2Fa'])
    expect((await errorOf(server, 'resources/read', { uri })).message).toContain('not found');
  const open = { 'user://ann%40corp': 'ann@corp', 'doc://a%2Fb': 'a/b', 'file://own%252Fa': 'own%2Fa' };
  for (const [uri, text] of Object.entries(open))
    expect(await resultOf(server, 'resources/read', { uri })).toMatchObject({ contents: [{ text }] });
});

test('escaping any other delimiter gets round no guard either, even through a mount', async () => {
  const admin = { name: 'guarded', scopes: ['admin'] };
  const source = empty()
    .resource('user://root@corp', admin, () => 'Secret')
    .resource('user://boss%40corp', admin, () => 'Secret')
    .resource('user://{email}', { name: 'user' }, ({ email }) => email)
    .resource('repo://acme/issues', admin, () => 'Secret')
    .resource('repo://{name}', { name: 'repo' }, ({ name }) => name)
    .resource('file://C%3A/own/{+path}', admin, () => 'Secret')
    .resource('file://@hr/R&D/{+path}{?version}', admin, () => 'Secret')
    .resource('file://{+path}{?version}', { name: 'file' }, ({ path }) => path);
  const server = empty()
    .resource('file://pay/Smith,J', admin, () => 'Secret')
    .mount('', transform(source, { hide: ['file://year=2020/{+path}'] }));
  const guarded = [
    ...['user://root%40corp', 'user://boss@corp', 'file://pay%2fSmith%2cJ'],
    ...['file://C%3A%2Fown/a', 'file://%40hr/R%26D/a', 'file://%40hr%2FR&D/a%3Fb?version=1%26other'],
  ];
  for (const uri of guarded)
    expect((await errorOf(server, 'resources/read', { uri })).message, uri).toContain('scopes admin');
  expect((await errorOf(server, 'resources/read', { uri: 'file://year%3D2020/a' })).message).toContain('not found');
  const open = {
    'user://ann%40corp': 'ann@corp',
    'user://root%2540corp': 'root%40corp',
    'file://%40it/a': '@it/a',
    'repo://acme%2Fissues': 'acme/issues',
  };
  for (const [uri, text] of Object.entries(open))
    expect(await resultOf(server, 'resources/read', { uri })).toMatchObject({ contents: [{ text }] });
});

test('a hidden skill is neither listed nor given', async () => {
  for (const name of ['open', 'payroll']) {
    mkdirSync(join(folder, name));
    writeFileSync(join(folder, name, 'SKILL.md'), `---\nname: ${name}\ndescription: Steps\n---\n`);
  }
  const source = testServer({ extensions: [skills(folder)] }).server;
  const server = empty().mount('', transform(source, { hide: ['skill://payroll/{+path}'] }));
  expect(await resultOf(server, 'skills/list')).toMatchObject({ skills: [{ uri: 'skill://open/SKILL.md' }] });
  expect((await errorOf(server, 'skills/get', { uri: 'skill://payroll/SKILL.md' })).code).toBe(-32602);
  const listed = await resultOf(server, 'resources/directory/read', { uri: 'skill://payroll' });
  expect(listed).toMatchObject({ resources: [] });
});

describe('call_tool', () => {
  const tools = () =>
    empty()
      .tool('wipe', {}, () => 'wiped')
      .tool('peek', { annotations: { readOnlyHint: true } }, () => 'seen')
      .tool('pan', { _meta: { ui: { visibility: ['app'] } } }, () => 'panned');

  test('is refused where outer guards would miss the real tool', async () => {
    const { server, masked } = testServer({ logger: { ...console, warn() {} } as never });
    const inner = provider(({ server }) => server.mount('', searchable(tools())));
    server.mount('', transform(inner, { hide: ['wipe'] }));
    expect((await errorOf(server, 'tools/call', { name: 'call_tool', arguments: { name: 'wipe' } })).code).toBe(-32603);
    expect((await errorOf(server, 'tools/call', { name: 'search_tools', arguments: { query: 'wipe' } })).code).toBe(
      -32603,
    );
    expect(String(masked)).toContain('searchable(provider(…))');
    const fixed = transform(searchable(tools()), { edit: { call_tool: { arguments: { name: 'peek' } } } });
    expect(() => empty().mount('', fixed)).toThrow('cannot be hidden');
  });

  test("checks neither middleware's own calls, nor less for a cached result", async () => {
    const server = empty()
      .use(responseCache({ ttlMs: 60_000, tools: ['pan'], key: () => 'all' }))
      .use('tools/call', async ({ params }, ctx, next) => {
        if (params.name === 'peek') expect((await ctx.server.callTool('wipe', {}, ctx)).isError).toBeUndefined();
        return next();
      })
      .mount('', searchable(tools(), { readOnlyTool: true }));
    const client = await clientOf(server);
    expect(textOf(await client.callTool('call_read_only_tool', { name: 'peek' }))).toBe('seen');
    expect(textOf(await client.callTool('pan'))).toBe('panned');
    expect(textOf(await client.callTool('call_tool', { name: 'pan' }))).toContain('no tool');
  });
});
