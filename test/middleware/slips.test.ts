import { rateLimit, requestLog, responseCache } from 'tenon-mcp/middleware';
import { expect, test, vi } from 'vitest';
import { loggingServer } from '../compose/support.js';
import { errorOf, resultOf, testServer } from '../support/server.js';

test('an async key tells callers apart', async () => {
  const key = (async (ctx: { meta: { tenant: string } }) => ctx.meta.tenant) as never;
  const { server } = testServer();
  server
    .use(rateLimit({ limit: 1, key }))
    .use(responseCache({ ttlMs: 60_000, tools: ['whose'], key }))
    .tool('whose', {}, (_, ctx) => String(ctx.meta.tenant));
  const from = (tenant: string) => ({ name: 'whose', _meta: { tenant } });
  for (const text of ['oak', 'elm'])
    expect(await resultOf(server, 'tools/call', from(text))).toMatchObject({ content: [{ text }] });
  expect((await errorOf(server, 'tools/call', from('oak'))).code).toBe(429);
});

test('a misspelt method is warned of once, as it counts nothing', async () => {
  const { server, warnings } = loggingServer();
  server.use(rateLimit({ limit: 1, key: () => 'all', methods: ['acme/export', 'tool/call'] })).tool('t', {}, () => '');
  for (const _ of [1, 2]) await resultOf(server, 'tools/list');
  expect(warnings).toEqual(['rateLimit: there is no method "tool/call". Did you mean "tools/call"?']);
});

test('an invalid result is logged as the error that its caller gets', async () => {
  const write = vi.fn();
  const { server } = testServer();
  server
    .use(requestLog((entry) => write(entry)))
    .tool('t', {}, () => ({ content: [{ type: 'text' }] }) as never)
    .tool('getter', {}, () => ({
      content: [
        {
          type: 'text',
          get text(): string {
            throw new Error('Gone');
          },
        },
      ],
    }))
    .prompt('p', {}, () => [{ role: 'nobody' }] as never);
  for (const [name, method] of Object.entries({ t: 'tools/call', getter: 'tools/call', p: 'prompts/get' })) {
    const { code } = await errorOf(server, method, { name });
    expect(write).toHaveBeenLastCalledWith(expect.objectContaining({ name, outcome: 'error', code }));
  }
});
