import { proxy } from 'tenon-mcp/compose';
import { serveHttp } from 'tenon-mcp/node';
import { expect, onTestFinished, test, vi } from 'vitest';
import { commandFor, stdioChild } from '../support/raw-stdio.js';
import { gate, testServer } from '../support/server.js';
import { clientOf, loggingServer, namesIn, soon } from './support.js';

const upstream = () => testServer().server.tool('t', {}, () => 'ran');

test("what a provider mounts does not keep each request's server", async () => {
  const program = commandFor(new URL('./fleeting-program.ts', import.meta.url), [], ['--expose-gc']);
  const { ran, held } = await stdioChild(program).next();
  expect(ran).toBe(50);
  expect(held).toBeLessThan(5);
});

test('a request that outlasts its gateway does not connect again', async () => {
  const [entered, slow, left] = [gate(), gate(), gate()];
  const open = vi.fn(() => clientOf(upstream()));
  const gateway = testServer({ limits: { graceMs: 0 } }).server.mount('up', proxy(open));
  gateway.use('tools/call', async (_, __, next) => {
    entered.open();
    await slow.opened;
    return next().finally(left.open);
  });
  const { url, close } = await serveHttp(gateway, { port: 0 });
  (await clientOf(url)).callTool('up_t').catch(() => {});
  await entered.opened;
  await close();
  slow.open();
  await left.opened;
  expect(open).toHaveBeenCalledTimes(1);
});

test.each(['throws', 'rejects'])('a warning goes to stderr if the logger %s', async (how) => {
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  const fail = () => {
    throw new Error('The disk is full');
  };
  const warn = how === 'throws' ? fail : async () => fail();
  const logger = { debug() {}, info() {}, error() {}, warn, child: () => logger };
  const down = proxy(() => Promise.reject(new Error('Down')));
  const { url, close } = await serveHttp(loggingServer({ logger }).server.mount('up', down, { optional: true }), {
    port: 0,
  });
  onTestFinished(close);
  expect(await namesIn(await clientOf(url))).toEqual([]);
  await soon(() => expect(printed).toHaveBeenCalledWith(expect.stringContaining('is left out of tools/list')));
});
