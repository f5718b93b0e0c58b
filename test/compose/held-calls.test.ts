import { setTimeout as sleep } from 'node:timers/promises';
import type { Server } from 'tenon-mcp';
import type { ClientOptions } from 'tenon-mcp/client';
import { proxy } from 'tenon-mcp/compose';
import { deadline } from 'tenon-mcp/middleware';
import { serveHttp } from 'tenon-mcp/node';
import { tasks } from 'tenon-mcp/tasks';
import { clientTasks } from 'tenon-mcp/tasks/client';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { accept, confirm } from '../server/asking-support.js';
import { gate, testServer } from '../support/server.js';
import { clientOf, soon, textOf } from './support.js';

const [modern, older] = ['2026-07-28', '2025-11-25'] as const;
const agreeing = { onElicit: () => accept({ ok: true }) as never };

async function gatewayTo(upstream: Server, options: ClientOptions) {
  const { server, masked } = testServer();
  return { masked, server: server.mount('', proxy(await clientOf(upstream, options))) };
}

describe.each([modern, older])('a %s caller', (protocolVersion) => {
  describe('of an older upstream on a shared stream', () => {
    async function asking() {
      const sent: string[] = [];
      const upstream = testServer().server.tool('ask', { replay: true }, async (_, ctx) => {
        const answers = await Promise.all([ctx.elicit('a', confirm), ctx.elicit('b', confirm)]);
        return answers.map(({ action }) => action).join();
      });
      const { server } = await gatewayTo(upstream, {
        protocolVersion: older,
        capabilities: { elicitation: { form: {} } },
        onMessage: (direction, text) => direction === 'sent' && sent.push(JSON.parse(text).method),
      });
      return { sent, server };
    }

    test('is asked although it gave up an earlier call at its question', async () => {
      const { server, sent } = await asking();
      const stop = new AbortController();
      const onElicit = () => (stop.signal.aborted ? agreeing.onElicit() : new Promise<never>(() => stop.abort()));
      const client = await clientOf(server, { protocolVersion, onElicit });
      await expect(client.callTool('ask', {}, { signal: stop.signal })).rejects.toMatchObject({ kind: 'aborted' });
      // Only an older caller says that it has given up.
      if (protocolVersion === older) await soon(() => expect(sent).toContain('notifications/cancelled'));
      expect(textOf(await client.callTool('ask'))).toBe('accept,accept');
    });

    test.each(['in process', 'over HTTP'])(
      "is never shown a question that may be another caller's, %s",
      async (way) => {
        const gateway = (await asking()).server;
        const http = await serveHttp(gateway, { port: 0 });
        onTestFinished(http.close);
        // Over HTTP both callers draw on one pool of connections, as behind a reverse proxy.
        const server = way === 'in process' ? gateway : http.url;
        const [asked, decided] = [gate(), gate()];
        async function onElicit() {
          asked.open();
          await decided.opened;
          return { action: 'decline' as const };
        }
        const thinking = (await clientOf(server, { protocolVersion, onElicit })).callTool('ask');
        await asked.opened;
        const other = { protocolVersion, onElicit: vi.fn(agreeing.onElicit) };
        await expect((await clientOf(server, other)).callTool('ask')).rejects.toThrow('The client refused');
        decided.open();
        expect([other.onElicit.mock.calls, textOf(await thinking)]).toEqual([[], 'decline,decline']);
      },
    );

    test("may think for longer than a round's deadline", async () => {
      const { server } = await asking();
      const onElicit = () => sleep(1_700).then(agreeing.onElicit);
      const client = await clientOf(server.use(deadline(1_500)), { protocolVersion, onElicit });
      expect(textOf(await client.callTool('ask'))).toBe('accept,accept');
    });
  });

  describe("of an upstream's task", () => {
    const upstream = () =>
      testServer({ extensions: [tasks({ pollIntervalMs: 10 })] }).server.tool(
        'slow',
        { task: 'required', replay: true },
        async (_, ctx) => {
          const before = await ctx.elicit('before', confirm);
          await ctx.startTask();
          return `${before.action} ${(await ctx.elicit('during', confirm)).action}`;
        },
      );

    test('answers its questions, before it starts and while it runs', async () => {
      const { server } = await gatewayTo(upstream(), { extensions: [clientTasks()] });
      const client = await clientOf(server, { protocolVersion, ...agreeing });
      expect(textOf(await client.callTool('slow'))).toBe('accept accept');
    });

    test("is not told to declare what only the proxy's client can", async () => {
      const { server, masked } = await gatewayTo(upstream(), {});
      const client = await clientOf(server, { protocolVersion, ...agreeing });
      await expect(client.callTool('slow')).rejects.toMatchObject({
        code: -32603,
        message: expect.stringContaining('cannot be passed on to it: "extensions"'),
      });
      expect(masked).toMatchObject([{ message: expect.stringContaining('declares io.modelcontextprotocol/tasks') }]);
    });

    test('is told to declare what it can', async () => {
      const { server } = await gatewayTo(upstream(), { extensions: [clientTasks()] });
      const client = await clientOf(server, { protocolVersion });
      await expect(client.callTool('slow')).rejects.toMatchObject({ code: -32021 });
    });
  });
});

/** A client of an older upstream, whose tool asks one question. */
async function linkToAsker() {
  const upstream = testServer().server.tool('ask', { replay: true }, async (_, ctx) => {
    return (await ctx.elicit('a', confirm)).action;
  });
  const http = await serveHttp(upstream, { port: 0 });
  onTestFinished(http.close);
  return clientOf(http.url, { protocolVersion: older, capabilities: { elicitation: { form: {} } } });
}

test("a caller who leaves its questions unanswered does not take another's room for held calls", async () => {
  const link = await linkToAsker();
  const { server } = testServer({ limits: { requestsInFlight: 3 } });
  server.mount('', proxy(link));
  const careless = await clientOf(server, { ...agreeing, identity: { subject: 'careless' } });
  const abandon = () => careless.request('tools/call', { name: 'ask' }, { manualInput: true });
  for (let held = 0; held < 3; held++) await abandon();
  await expect(abandon()).rejects.toThrow('waiting for answers');
  const other = await clientOf(server, { ...agreeing, identity: { subject: 'other' } });
  for (let calls = 0; calls < 5; calls++) expect(textOf(await other.callTool('ask'))).toBe('accept');
  await link.close();
});

test('each host of one proxy holds calls to its own limit', async () => {
  const link = await linkToAsker();
  const shared = proxy(link);
  const callerOf = (requestsInFlight: number) =>
    clientOf(testServer({ limits: { requestsInFlight } }).server.mount('', shared), agreeing);
  const [small, large] = [await callerOf(2), await callerOf(100)];
  expect(textOf(await small.callTool('ask'))).toBe('accept');
  for (let held = 0; held < 5; held++) {
    const result = await large.request('tools/call', { name: 'ask' }, { manualInput: true });
    expect(result.resultType).toBe('input_required');
  }
  await link.close();
});
