import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import fc from 'fast-check';
import type { Source } from 'tenon-mcp';
import { proxy, transform } from 'tenon-mcp/compose';
import { describe, expect, test } from 'vitest';
import { twinFailure } from '../../src/compose/case-twins.js';
import { officialV1 } from '../interop/official-v1.js';
import { listen } from '../support/raw-http.js';
import { errorOf, resultOf, testServer } from '../support/server.js';
import { clientOf } from './support.js';

const gatewayTo = (source: Source) => testServer().server.mount('', source);

describe("what is hidden of the official SDK's server, which reads a URI as a URL", () => {
  const hide = ['file:///hr/pay', 'https://corp.example/plan', 'note://{id}'];
  async function upstream() {
    const url = await listen(async (request, response) => {
      const mcp = officialV1();
      for (const uri of [...hide.slice(0, 2), 'file:///hr/menu'])
        mcp.registerResource(uri, uri, {}, () => ({ contents: [{ uri, text: uri }] }));
      const transport = new StreamableHTTPServerTransport({});
      response.on('close', () => transport.close());
      await mcp.connect(transport as Transport);
      await transport.handleRequest(request, response);
    });
    return proxy(await clientOf(url));
  }

  test('is not found under any spelling that it would serve', async () => {
    const source = await upstream();
    const [open, hiding] = [gatewayTo(source), gatewayTo(transform(source, { hide }))];
    const spellings = [
      ...['file:///hr/./pay', 'file:///x/../hr/pay', 'file:///x/%2e%2e/hr/pay', 'file:/hr/pay', 'file:///hr\\pay'],
      ...['file://localhost/hr/pay', ' file:///hr/pay', 'file:///hr/p\tay', 'https://CORP.example:443/plan'],
      ...['no\nte://7', ' note://7'],
    ];
    for (const uri of spellings) {
      expect(await resultOf(open, 'resources/read', { uri }), uri).toHaveProperty('contents');
      expect((await errorOf(hiding, 'resources/read', { uri })).message, uri).toContain('Resource not found');
    }
    expect(await resultOf(hiding, 'resources/read', { uri: 'file:///hr/./menu' })).toMatchObject({
      contents: [{ text: 'file:///hr/menu' }],
    });
  });
});

test('a hidden folder is not reached through empty segments, dots or escapes', async () => {
  const files = testServer().server.resource('file:///{+path}', { name: 'file' }, () => 'Read');
  const server = gatewayTo(transform(files, { hide: ['file:///a@b/own/{+path}'] }));
  const slash = fc.constantFrom('/', '//', '/./', '%2F', '%2f.%2F', '/%2e/');
  const uris = fc
    .tuple(slash, fc.constantFrom('a@b', 'a%40b', '%61@b'), slash, slash)
    .map(([first, folder, second, third]) => `file:///.${first}${folder}${second}own${third}x`);
  await fc.assert(
    fc.asyncProperty(uris, async (uri) => {
      expect((await errorOf(server, 'resources/read', { uri })).message).toContain('not found');
    }),
    { seed: 7 },
  );
  expect(await resultOf(server, 'resources/read', { uri: 'file:///a@b//other/x' })).toHaveProperty('contents');
});

test('a hidden template with an escape of its own is not reached under another spelling', async () => {
  const files = testServer().server.resource('file:///{+path}', { name: 'file' }, () => 'Read');
  const server = gatewayTo(transform(files, { hide: ['file:///C%3A/own/{+path}'] }));
  for (const uri of ['file:///C%3A/own%2Fx', 'file:///C:/own/x'])
    expect((await errorOf(server, 'resources/read', { uri })).message, uri).toContain('not found');
});

test('an escaped slash does not get round a hidden template when a value holds an escaped separator', async () => {
  const files = testServer().server.resource('file:///{+path}', { name: 'file' }, () => 'Read');
  const server = gatewayTo(transform(files, { hide: ['file:///own/pay{;who}'] }));
  const error = await errorOf(server, 'resources/read', { uri: 'file:///own%2Fpay;who=a%3Bb' });
  expect(error.message).toContain('not found');
});

test('a hidden resource with a malformed escape does not fail the list', async () => {
  const list = () => [{ uri: 'file:///own/100%' }, { uri: 'file:///menu' }];
  const files = testServer().server.resource('file:///{+path}', { name: 'file', list }, () => 'Read');
  const server = gatewayTo(transform(files, { hide: ['file:///own/{+path}'] }));
  expect(await resultOf(server, 'resources/list')).toMatchObject({ resources: [{ uri: 'file:///menu' }] });
});

test('a hidden template covers what servers in Python, Go and PHP match it with', async () => {
  const all = testServer().server.resource('x://{+rest}', { name: 'any' }, () => 'Read');
  const hide = ['x://note/{id}', 'x://staff/{id}/pay', 'x://tree/{path*}', 'x://find/{id}{?q}', 'x://row?id={id}'];
  const server = gatewayTo(transform(all, { hide: [...hide, 'x://exact'] }));
  const hidden = [
    ...['note/7?x=1', 'note/7?', 'note/7#a', 'note/?7', 'note/7?a/b', 'staff/7?/pay', 'staff/7#/pay?x'],
    ...['tree/a/b', 'tree/a/b?x', 'find/7?z=1', 'find/7?q=1&q=2', 'find/7?q=1#x', 'row?id=1#x'],
  ];
  for (const rest of hidden)
    expect((await errorOf(server, 'resources/read', { uri: `x://${rest}` })).message, rest).toContain('not found');
  for (const rest of ['note/7/title', 'staff/7/name?x', 'trees/a', 'row?page=1', 'exact?x'])
    expect(await resultOf(server, 'resources/read', { uri: `x://${rest}` }), rest).toHaveProperty('contents');
});

test('a host outside ASCII stays hidden however often it is looked at', async () => {
  const list = () => Array.from({ length: 20_000 }, (_, at) => ({ uri: `https://bücher.example/./plans/${at}` }));
  const pages = testServer().server.resource('https://{+rest}', { name: 'page', list }, () => 'Read');
  const server = gatewayTo(transform(pages, { hide: ['https://xn--bcher-kva.example/plans/{id}'] }));
  expect((await resultOf(server, 'resources/list')).resources).toEqual([]);
});

test('a host too long to parse counts as hidden, unlike a long path', async () => {
  const pages = testServer().server.resource('https:{+rest}', { name: 'page' }, () => 'Read');
  const server = gatewayTo(transform(pages, { hide: ['tool'] }));
  const long = '一'.repeat(3_000);
  for (const uri of [`https://${long}/`, `https:\t\\${long}`])
    expect((await errorOf(server, 'resources/read', { uri })).message).toContain('not found');
  expect(await resultOf(server, 'resources/read', { uri: `https://corp.example/${long}` })).toHaveProperty('contents');
});

describe('an upstream that reads keys in any case, as those in Go do', () => {
  const input = {
    type: 'object',
    properties: {
      n: { type: 'number' },
      N: { type: 'number' },
      force: { type: 'boolean' },
      env: { type: 'object', additionalProperties: { type: 'string' } },
      steps: { type: 'array', items: { $ref: '#/$defs/Step' } },
      pair: { prefixItems: [{ $ref: '#/$defs/Step' }, { type: 'object' }] },
      tree: { $ref: '#/$defs/Tree' },
      Mode: { type: 'string' },
    },
    if: { required: ['force'] },
    else: { properties: { mode: { type: 'string' }, quiet: { type: 'boolean' } } },
    $defs: {
      Step: { anyOf: [{ properties: { user: { type: 'string' } } }, { type: 'null' }] },
      Tree: { properties: { left: { $ref: '#/$defs/Tree' }, right: { $ref: '#/$defs/Tree' } } },
    },
  } as const;
  async function gateway() {
    const sent: unknown[] = [];
    const upstream = testServer()
      .server.tool('run', { input }, () => 'Ran')
      .resource('doc://{id}', { name: 'doc', complete: { id: () => [] } }, () => '')
      .use(({ method, params: { _meta, ...params } }, _, next) => {
        if (!method.endsWith('/list')) sent.push(params);
        return next();
      });
    const source = proxy(await clientOf(upstream));
    sent.length = 0;
    return { server: gatewayTo(transform(source, { edit: { run: { arguments: { force: undefined } } } })), sent };
  }

  test('is sent no second spelling of a param', async () => {
    const { server, sent } = await gateway();
    const twins = { Name: 'erase', ARGUMENTS: { force: true }, argumentſ: { force: true }, _Meta: {}, Task: {} };
    await resultOf(server, 'tools/call', { name: 'run', arguments: { n: 1 }, ...twins, Other: 1 });
    await resultOf(server, 'resources/read', { uri: 'doc://open', URI: 'doc://hidden' });
    const [ref, argument] = [
      { type: 'ref/resource', uri: 'doc://{id}' },
      { name: 'id', value: '' },
    ];
    await resultOf(server, 'completion/complete', { ref: { ...ref, Uri: 'hidden://{id}' }, argument });
    expect(sent).toEqual([{ name: 'run', arguments: { n: 1 }, Other: 1 }, { uri: 'doc://open' }, { ref, argument }]);
  });

  test('is sent no other case of a hidden argument that its schema does not declare', async () => {
    const upstream = testServer().server.tool('run', { input: { type: 'object' } }, (args) => JSON.stringify(args));
    const edit = { run: { arguments: { force: undefined } } };
    const server = gatewayTo(transform(proxy(await clientOf(upstream)), { edit }));
    const result = await resultOf(server, 'tools/call', { name: 'run', arguments: { Force: true, n: 1 } });
    expect(result).toMatchObject({ content: [{ text: '{"n":1}' }] });
  });

  test.each([
    [{ Force: true }, '/Force: is not known. Did you mean "force"?'],
    [{ steps: [null, { user: 'ann', USER: 'root' }] }, '/steps/1/USER: is not known. Did you mean "user"?'],
    [{ pair: [{ User: 'root' }] }, '/pair/0/User: is not known. Did you mean "user"?'],
    [{ tree: { left: { right: { Left: {} } } } }, '/tree/left/right/Left: is not known. Did you mean "left"?'],
    [{ Quiet: true }, '/Quiet: is not known. Did you mean "quiet"?'],
  ])('is not called with %j', async (args, fault) => {
    const { server, sent } = await gateway();
    const result = await resultOf(server, 'tools/call', { name: 'run', arguments: args });
    expect(result).toMatchObject({ isError: true, content: [{ text: `Invalid arguments: ${fault}` }] });
    expect(sent).toEqual([]);
  });

  test("still gets members that differ only in case if it declares both, a map's keys, and unknown members", async () => {
    const { server, sent } = await gateway();
    const args = { n: 1, N: 2, env: { Force: 'a', force: 'b' }, other: { Force: true } };
    await resultOf(server, 'tools/call', { name: 'run', arguments: args });
    expect(sent).toEqual([{ name: 'run', arguments: args }]);
  });

  test("still gets a member that a condition declares, and one that only another of a tuple's items does", async () => {
    const { server, sent } = await gateway();
    const args = { mode: 'a', pair: [null, { User: 'ann' }] };
    await resultOf(server, 'tools/call', { name: 'run', arguments: args });
    expect(sent).toEqual([{ name: 'run', arguments: args }]);
  });

  test('has a recursive schema read no more often for a large tree than for a small one', () => {
    const treeOf = (depth: number): object => (depth ? { left: treeOf(depth - 1), right: treeOf(depth - 1) } : {});
    function readsFor(depth: number): number {
      let reads = 0;
      const schema = {
        get properties() {
          reads++;
          return members;
        },
      };
      const members = { left: { $ref: '#' }, right: { $ref: '#' } };
      twinFailure(treeOf(depth), schema);
      return reads;
    }
    expect(readsFor(10)).toBe(readsFor(3));
  });
});
