import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { defineServer } from 'tenon-mcp';
import { bearer } from 'tenon-mcp/auth';
import { createNodeHandler } from 'tenon-mcp/node';
import { expect, test } from 'vitest';
import { browse } from '../oauth/provider.js';
import { root } from '../support/installed.js';
import { listen } from '../support/raw-http.js';
import { scratchFolder, tenon, withTsx } from '../support/tenon.js';
import { start } from './support.js';

const cwd = scratchFolder();
const env = { XDG_CONFIG_HOME: cwd };
const command = [process.execPath, ...withTsx(join(root, 'src/cli.ts'))];

/** A server with its own issuer. A token is the id of its client, and `revoke` makes the next request refresh it. */
async function upstream() {
  const live = new Set<string>();
  const refreshes: string[] = [];
  const address = await listen(async (request, response) => {
    const { pathname, searchParams: query } = new URL(String(request.url), issuer);
    const reply = (body: object) => response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
    if (pathname === '/authorize')
      return void response
        .writeHead(302, { location: `${query.get('redirect_uri')}?code=c&state=${query.get('state')}` })
        .end();
    if (pathname === '/register') return void reply({ ...JSON.parse(await text(request)), client_id: 'own' });
    if (pathname !== '/token')
      return void reply({
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
        registration_endpoint: `${issuer}/register`,
        token_endpoint_auth_methods_supported: ['client_secret_post', 'none'],
        code_challenge_methods_supported: ['S256'],
      });
    const form = new URLSearchParams(await text(request));
    const id = String(form.get('client_id'));
    if (form.has('refresh_token')) refreshes.push(`${id}:${form.get('client_secret')}`);
    if (id === 'elm' && form.has('refresh_token') && !form.has('client_secret')) {
      response.statusCode = 401;
      return void reply({ error: 'invalid_client' });
    }
    live.add(id);
    reply({ access_token: id, refresh_token: 'r', token_type: 'Bearer' });
  });
  const issuer: string = new URL(address).origin;
  const url: string = await listen((request, response) => handler(request, response));
  const auth = bearer({ issuer, resource: url, verify: (token) => (live.has(token) ? { subject: token } : undefined) });
  const handler = createNodeHandler(
    defineServer({ name: 's', version: '1', auth }).tool('who', {}, (_, ctx) => `${ctx.subject}`),
  );
  return { url, issuer, refreshes, revoke: () => live.clear() };
}

async function signIn(url: string, clientId?: string) {
  const flags = clientId ? ['--client-id', clientId] : [];
  const { sees, ended } = start([...command, 'list', url, '--sign-in', ...flags], { cwd, env });
  await browse(String((await sees(/Sign in at (\S+)\n/))[1]));
  expect((await ended).code).toBe(0);
}

test("a gateway uses each server's latest sign-in, and only that server's secret", { timeout: 120_000 }, async () => {
  const [a, b] = [await upstream(), await upstream()];
  writeFileSync(join(cwd, 'mcp.json'), JSON.stringify({ mcpServers: { a: { url: a.url }, b: { url: b.url } } }));
  await Promise.all([signIn(a.url, 'former'), signIn(b.url, 'ash')]);
  await signIn(a.url, 'oak');
  a.revoke();
  b.revoke();

  const secrets = { TENON_CLIENT_SECRET_a: 'hush', TENON_CLIENT_SECRET: 'stray' };
  const gateway = ['--', ...command, 'serve', '--config', 'mcp.json', '--wait', '30'];
  const call = (name: string) => tenon(['call', name, '-v', ...gateway], { cwd, env: { ...env, ...secrets } });
  expect(await call('a_who')).toMatchObject({ stdout: 'oak\n' });
  expect(await call('b_who')).toMatchObject({
    stdout: 'ash\n',
    stderr: expect.stringContaining('TENON_CLIENT_SECRET_b'),
  });
  expect([a.refreshes, b.refreshes]).toEqual([['oak:hush'], ['ash:null']]);
});

test("the command's own client comes first, and a missing secret loses no token", { timeout: 120_000 }, async () => {
  const [a, b] = [await upstream(), await upstream()];
  writeFileSync(join(cwd, 'both.json'), JSON.stringify({ mcpServers: { a: { url: a.url }, b: { url: b.url } } }));
  await Promise.all([signIn(a.url), signIn(b.url, 'elm')]);
  await signIn(a.url, 'yew');
  b.revoke();

  const gateway = ['--', ...command, 'serve', '--config', 'both.json', '--wait', '30'];
  const call = (name: string, more = {}) => tenon(['call', name, ...gateway], { cwd, env: { ...env, ...more } });
  expect(await call('a_who')).toMatchObject({ stdout: 'own\n' });
  expect((await call('b_who')).code).not.toBe(0);
  expect(await call('b_who', { TENON_CLIENT_SECRET_b: 'hush' })).toMatchObject({ stdout: 'elm\n' });
});

test("--issuer takes an issuer's metadata as JSON, in place of what it publishes", async () => {
  const { url, issuer } = await upstream();
  const failure = async (metadata: string) =>
    (await tenon(['list', url, '--sign-in', '--issuer', metadata], { cwd, env })).stderr;
  expect(await failure('{ issuer')).toContain('--issuer is neither a URL nor JSON');
  const metadata = { issuer, token_endpoint: `${issuer}/token`, code_challenge_methods_supported: ['S256'] };
  expect(await failure(JSON.stringify({ ...metadata, authorization_endpoint: `${issuer}/authorize` }))).toContain(
    'does not let clients register',
  );
});
