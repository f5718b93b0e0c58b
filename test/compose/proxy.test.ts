import { McpError, type ServerOptions } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { proxy } from 'tenon-mcp/compose';
import { serveHttp } from 'tenon-mcp/node';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { accept, confirm } from '../server/asking-support.js';
import { toolCall } from '../support/messages.js';
import { httpPeer, outcomeOf } from '../support/raw-http.js';
import { gate, testServer } from '../support/server.js';

const [modern, older] = ['2026-07-28', '2025-11-25'] as const;

async function urlOf(server: Parameters<typeof serveHttp>[0]) {
  const { url, close } = await serveHttp(server, { port: 0 });
  onTestFinished(close);
  return url;
}

describe.each([
  [modern, modern],
  [modern, older],
  [older, modern],
  [older, older],
])('a %s caller of a %s upstream', (callerVersion, upstreamVersion) => {
  async function gateway(options: Partial<ServerOptions> = {}) {
    const [started, stopped] = [gate(), gate()];
    const region = { type: 'object', properties: { at: { type: 'string', 'x-mcp-header': 'At' } } } as const;
    const upstream = testServer({ name: 'upstream', subscriptions: true })
      .server.tool('sum', { output: z.object({ n: z.number() }) }, async (_, ctx) => {
        await ctx.reportProgress(1, 2, 'half');
        return { n: 3 };
      })
      .tool('seen', { input: region }, (args, ctx) =>
        JSON.stringify([args, ctx.header('authorization'), ctx.headers, ctx.meta]),
      )
      .tool('wait', {}, (_, ctx) => {
        started.open();
        ctx.signal.addEventListener('abort', () => stopped.open());
        return stopped.opened.then(() => 'stopped');
      })
      .tool('ask', { input: z.object({ who: z.string() }), replay: true }, async ({ who }, ctx) => {
        const first = await ctx.elicit('first', { ...confirm, message: who });
        return JSON.stringify([first, await ctx.elicit('second', { ...confirm, message: who })]);
      })
      .tool('fail', { input: z.object({ code: z.number() }) }, ({ code }) =>
        Promise.reject(new McpError(code, 'No', [1])),
      )
      .resource('up://{id}', { name: 'up' }, ({ id }) => id);
    const capabilities = { elicitation: { form: {} } };
    const headers = { authorization: 'Bearer gateway' };
    const link = await connect<typeof upstream>(await urlOf(upstream), {
      protocolVersion: upstreamVersion,
      capabilities,
      headers,
    });
    onTestFinished(link.close);
    const later = testServer().server.resource(
      'later://{id}',
      { name: 'later', replay: true, complete: { id: () => ['1'] } },
      async (_, ctx) => (await ctx.elicit('ok', confirm)).action,
    );
    const { server: bare, masked } = testServer(options);
    const server = bare.mount('up', proxy(link)).mount('', later);
    const url = await urlOf(server);
    const client = await connect<typeof server>(url, {
      protocolVersion: callerVersion,
      headers: { authorization: 'Bearer private' },
      onElicit: ({ message }) => accept({ ok: message === 'ann' }) as never,
    });
    onTestFinished(client.close);
    return { client, upstream, link, url, masked, started, stopped };
  }

  test('gets results and progress, and gives away neither token nor _meta', async () => {
    const { client, url } = await gateway();
    const onProgress = vi.fn();
    const result = await client.callTool('up_sum', {}, { onProgress });
    expect(result.structuredContent).toEqual({ n: 3 });
    expect(JSON.stringify(result)).not.toContain('upstream');
    expect(onProgress.mock.calls).toMatchObject([[{ progress: 1, total: 2, message: 'half' }]]);
    const seen = JSON.stringify(await client.callTool('up_seen', { at: 'eu' }, { meta: { 'x/note': 'private' } }));
    expect(seen).toMatch(/eu.*Bearer gateway/);
    expect(seen).not.toContain('private');
    const mismatched = httpPeer(url).post(toolCall('up_seen', { at: 'eu' }), { 'mcp-param-at': 'us' });
    expect((await outcomeOf(mismatched)).status).toBe(400);
  });

  test('cancels the upstream call', async () => {
    const { client, started, stopped, masked } = await gateway();
    const controller = new AbortController();
    const call = client.callTool('up_wait', {}, { signal: controller.signal });
    await started.opened;
    controller.abort();
    await expect(call).rejects.toMatchObject({ kind: 'aborted' });
    await stopped.opened;
    await client.callTool('up_sum');
    expect(masked).toEqual([]);
  });

  test('answers its own questions, round after round, beside another call', async () => {
    const { client } = await gateway();
    const results = await Promise.all(['ann', 'bob'].map((who) => client.callTool('up_ask', { who })));
    const texts = [true, false].map((ok) => JSON.stringify([accept({ ok }), accept({ ok })]));
    expect(results).toMatchObject(texts.map((text) => ({ content: [{ text }] })));
  });

  test("gets the upstream's own errors, but none about the hop", async () => {
    const { client, link, masked } = await gateway();
    await expect(client.callTool('up_fail', { code: 7 })).rejects.toMatchObject({ code: 7, message: 'No', data: [1] });
    for (const code of [-32020, -32022, -32601]) {
      await expect(client.callTool('up_fail', { code })).rejects.toMatchObject({ code: -32603 });
    }
    await link.close();
    await expect(client.callTool('up_sum')).rejects.toMatchObject({ code: -32603, message: 'Internal error' });
    expect(masked).toHaveLength(4);
  });

  test('reaches the resources of a later mount, whose answers stay away from the upstream', async () => {
    const { client, link } = await gateway();
    const reads: unknown[] = [];
    link.use(({ method, params }, _ctx, next) => {
      if (method === 'resources/read') reads.push([params.uri, params.inputResponses]);
      return next();
    });
    expect((await client.readResource('up://1')).contents).toMatchObject([{ text: '1' }]);
    expect((await client.readResource('later://1')).contents).toMatchObject([{ text: 'accept' }]);
    expect(reads.join(' ')).toBe('up://1, later://1,');
    const ref = { type: 'ref/resource', uri: 'later://{id}' } as const;
    expect((await client.complete({ ref, argument: { name: 'id', value: '' } })).completion.values).toEqual(['1']);
    await expect(client.readResource('no://1')).rejects.toMatchObject({ code: -32602, data: { uri: 'no://1' } });
  });

  test("hears of the upstream's new tools", async () => {
    const { client, upstream } = await gateway({ subscriptions: true });
    const listening = await client.listen({ toolsListChanged: true });
    upstream.tool('late', {}, () => 'ran');
    // The gateway's own listen may still be opening.
    const repeat = setInterval(upstream.notify.toolsListChanged, 20);
    await listening[Symbol.asyncIterator]()
      .next()
      .finally(() => clearInterval(repeat));
    expect((await client.listTools()).at(-1)?.name).toBe('up_late');
  });
});
