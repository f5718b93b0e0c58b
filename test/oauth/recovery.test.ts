import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { defineServer } from 'tenon-mcp';
import { bearer } from 'tenon-mcp/auth';
import { createFetchHandler } from 'tenon-mcp/http';
import { authorizationCode, clientCredentials, memoryTokenStore, type SignIn } from 'tenon-mcp/oauth';
import { loopback } from 'tenon-mcp/oauth/node';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { challenge, issuer, redirectUri, saying, serverUrl, tokenUrl, World } from './world.js';

afterEach(() => void vi.useRealTimers());

const registerUrl = `${issuer}/register`;
const robot = clientCredentials({ id: 'robot', secret: 'a long secret' });
const registeredScopes = (world: World) => world.sentTo(registerUrl).map(({ body }) => JSON.parse(body).scope);
const scopesOf = (page: URL) => page.searchParams.get('scope');

/** Has the token endpoint refuse a scope. */
function withdraw(world: World, scope: string) {
  world.routes[tokenUrl] = async (request) =>
    new URLSearchParams(await request.text()).get('scope')?.includes(scope)
      ? Response.json({ error: 'invalid_scope' }, { status: 400 })
      : undefined;
}

describe('a client that registers itself', () => {
  test('names the scopes that it asks for, and registers again only for more', async () => {
    const world = new World();
    const auth = world.oauth();
    const client = await world.connect({ auth });
    await client.callTool('write');
    await auth.signOut(serverUrl);
    await client.callTool('whoami');
    expect(world.pages).toHaveLength(3);
    expect(registeredScopes(world)).toEqual(['read', 'read write']);
  });

  test('sends a secret in the body where the issuer takes it either way', async () => {
    const world = new World();
    world.metadata.token_endpoint_auth_methods_supported = ['client_secret_basic', 'client_secret_post'];
    world.routes[registerUrl] = async (request) =>
      Response.json({ ...(await request.json()), client_id: 'a', client_secret: 'b' }, { status: 201 });
    await world.connect();
    expect(JSON.parse(`${world.sentTo(registerUrl)[0]?.body}`).token_endpoint_auth_method).toBe('client_secret_post');
    expect(world.sentTo(tokenUrl)[0]?.form.get('client_secret')).toBe('b');
  });

  test('names none where the issuer refuses them', async () => {
    const world = new World();
    world.routes[registerUrl] = async (request) =>
      'scope' in (await request.json())
        ? Response.json({ error: 'invalid_client_metadata' }, { status: 400 })
        : undefined;
    expect(await (await world.connect()).callTool('write')).toMatchObject(saying('written'));
    expect(registeredScopes(world)).toEqual(['read', undefined]);
  });

  test.each(['all', undefined])('names the scope %s if its `registration` does', async (scope) => {
    const world = new World();
    const grant = authorizationCode({ signIn: world.signIn, registration: { scope } });
    await (await world.connect({ auth: world.oauth({ grant }) })).callTool('write');
    expect(registeredScopes(world)).toEqual([scope]);
  });

  test('registers again after a sign-in that never came back, as when the issuer has forgotten it', async () => {
    const world = new World();
    const store = memoryTokenStore();
    const authWith = (signIn: SignIn) => world.oauth({ grant: authorizationCode({ signIn }), store });
    await world.connect({ auth: authWith(world.signIn) });
    await authWith(world.signIn).signOut(serverUrl);
    const stuck: SignIn = async (begin) => Promise.reject(new Error(`Stuck at ${await begin(redirectUri)}`));
    await expect(world.connect({ auth: authWith(stuck) })).rejects.toThrow('client_id=client-1');
    await world.connect({ auth: authWith(world.signIn) });
    expect(world.sentTo(registerUrl)).toHaveLength(2);
  });

  test('in a web app, does so once no sign-in can still come back, but only daily for a user who stays away', async () => {
    const world = new World();
    const auth = world.oauth({ grant: authorizationCode({ redirectUri }) });
    const registrationsAfter = async (minutes: number) => {
      vi.setSystemTime(Date.now() + minutes * 60_000);
      await auth.begin(serverUrl);
      return world.sentTo(registerUrl).length;
    };
    await auth.finish(world.approve(await auth.begin(serverUrl)));
    const counts = [];
    for (const minutes of [60, 9, 2, 60, 24 * 60]) counts.push(await registrationsAfter(minutes));
    expect(counts).toEqual([1, 1, 2, 2, 3]);
  });

  test('keeps one registration for sign-ins that take turns with different scopes', async () => {
    const world = new World();
    const store = memoryTokenStore();
    for (const scope of ['write', 'erase', 'write', 'erase']) {
      const auth = world.oauth({ store, scopes: [scope] });
      await world.connect({ auth });
      await auth.signOut(serverUrl);
    }
    expect(registeredScopes(world)).toEqual(['write read', 'write read erase']);
  });
});

describe('a scope that the issuer refuses', () => {
  test('fails only the calls that need it', async () => {
    const world = new World();
    const client = await world.connect({ auth: world.oauth({ grant: robot }) });
    await client.listTools();
    withdraw(world, 'erase');
    const calls = ['erase', 'write', 'write'].map((name) => client.callTool(name).catch((error) => error.code));
    expect(await Promise.all(calls)).toMatchObject(['invalid_scope', saying('written'), saying('written')]);
  });

  test.each(['whoami', 'write'])('is not asked for again by %s, though it was once granted', async (tool) => {
    const world = new World();
    const client = await world.connect({ auth: world.oauth({ grant: robot }) });
    await client.callTool('erase');
    withdraw(world, 'erase');
    if (tool === 'whoami') world.live.clear();
    expect(await client.callTool(tool)).toMatchObject(saying(tool === 'whoami' ? 'robot' : 'written'));
  });

  test('at a step-up costs the user one page', async () => {
    const world = new World();
    const signIn: SignIn = async (begin, context) =>
      `${await world.signIn(begin, context)}${world.pages.length > 2 ? '&error=invalid_scope' : ''}`;
    const client = await world.connect({ auth: world.oauth({ grant: authorizationCode({ signIn }) }) });
    await client.callTool('write');
    await expect(client.callTool('erase')).rejects.toMatchObject({ code: 'invalid_scope' });
    expect(world.pages).toHaveLength(3);
  });

  test('in a web app, is left out of the next sign-in, and the token is kept', async () => {
    const world = new World();
    const auth = world.oauth({ grant: authorizationCode({ redirectUri }) });
    const refuse = (page: string) =>
      expect(auth.finish(`${world.approve(page)}&error=invalid_scope`)).rejects.toThrow('invalid_scope');
    await auth.finish(world.approve(await auth.begin(serverUrl)));
    const client = await world.connect({ auth });
    const pageFor = (tool: string) => client.callTool(tool).then(String, (error) => error.url);
    await auth.finish(world.approve(await pageFor('write')));
    await refuse(await pageFor('erase'));
    expect(scopesOf(new URL(await auth.begin(serverUrl)))).toBe('read write');
    await refuse(await auth.begin(serverUrl));
    expect(await client.callTool('write')).toMatchObject(saying('written'));
    expect(scopesOf(new URL(await auth.begin(serverUrl)))).toBe('read');
  });
});

describe('an issuer that is down', () => {
  test('does not end a listen whose token expires meanwhile', async () => {
    const world = new World();
    const auth = bearer({ issuer, resource: serverUrl, verify: (token) => world.live.get(token) });
    const server = defineServer({ name: 'news', version: '1', subscriptions: true, auth }).tool('a', {}, () => '');
    world.routes[serverUrl] = createFetchHandler(server);
    const notes: string[] = [];
    const streams: AbortController[] = [];
    const client = await world.connect({
      onDiagnostic: ({ message }) => notes.push(message),
      async fetch(url, init) {
        const response = await world.fetch(url, init);
        if (!response.ok || !`${init.body}`.includes('subscriptions/listen')) return response;
        streams.push(new AbortController());
        return new Response(response.body?.pipeThrough(new TransformStream(), streams.at(-1)), response);
      },
    });
    await client.listen({ toolsListChanged: true });
    world.live.clear();
    world.routes[tokenUrl] = () => {
      delete world.routes[tokenUrl];
      throw new TypeError('fetch failed');
    };
    streams[0]?.abort();
    await expect.poll(() => streams, { timeout: 30_000 }).toHaveLength(2);
    expect(notes.at(-1)).toMatch(/^Reopening a listen.*token" failed/);
  });
});

describe('a cancellation whose token is refused', () => {
  /** Aborts a call once `spoil` has run, and gives the statuses that its cancellation gets. */
  async function cancelAfter(world: World, spoil: (auth: ReturnType<World['oauth']>) => unknown) {
    const auth = world.oauth();
    const controller = new AbortController();
    const statuses: number[] = [];
    const client = await world.connect({
      auth,
      protocolVersion: '2025-11-25',
      async fetch(url, init) {
        if (`${init.body}`.includes('resources/read')) {
          await spoil(auth);
          controller.abort();
        }
        const response = await world.fetch(url, init);
        if (`${init.body}`.includes('notifications/cancelled')) statuses.push(response.status);
        return response;
      },
    });
    await expect(client.readResource('me://name', { signal: controller.signal })).rejects.toThrow('aborted');
    await client.close();
    return statuses;
  }

  test('is sent again after a refresh', async () => {
    const world = new World();
    expect(await cancelAfter(world, () => world.live.clear())).toEqual([401, 202]);
  });

  test('begins no sign-in', async () => {
    const world = new World();
    expect(await cancelAfter(world, (auth) => auth.signOut(serverUrl))).toEqual([401]);
    expect(world.pages).toHaveLength(1);
  });
});

test('a DPoP key that has left the store is replaced there, for all who share it', async () => {
  const world = new World();
  const store = memoryTokenStore();
  const options = { grant: robot, store, dpop: true };
  const client = await world.connect({ auth: world.oauth(options) });
  await store.set('dpop-key', undefined);
  for (const each of [client, await world.connect({ auth: world.oauth(options) })]) {
    world.live.clear();
    await each.callTool('whoami');
  }
  const [first, ...later] = world.sentTo(tokenUrl).map(({ headers }) => headers.get('dpop')?.split('.')[0]);
  expect(new Set(later).size).toBe(1);
  expect(later).not.toContain(first);
});

test('a refusal that echoes the Basic header does not give away the secret', async () => {
  const world = new World();
  world.routes[serverUrl] = () => challenge('Bearer');
  world.routes[tokenUrl] = ({ headers }) =>
    Response.json({ error: 'invalid_client', error_description: headers.get('authorization') }, { status: 401 });
  await expect(world.connect({ auth: world.oauth({ grant: robot }) })).rejects.toMatchObject({
    description: 'Basic [hidden]',
  });
});

test('nor does one that echoes the encoded body', async () => {
  const world = new World();
  world.routes[tokenUrl] = async (request) =>
    Response.json({ error: 'invalid_client', error_description: await request.text() }, { status: 401 });
  const grant = clientCredentials({ id: 'robot', secret: 'Abc8Q~a/long+secret', method: 'client_secret_post' });
  const { description } = await world.connect({ auth: world.oauth({ grant }) }).catch((error) => error);
  expect(description).toContain('client_secret=[hidden]');
});

test('sign-ins on one fixed port take turns', async () => {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  const open = (page: string) =>
    fetch(`http://127.0.0.1:${port}/callback${new URL(page).search}`, { headers: { connection: 'close' } });
  const signIn = (state: string) =>
    loopback({ port, open })(async () => new URL(`${issuer}/authorize?state=${state}`), new AbortController());
  const callbacks = await Promise.all(['a', 'b'].map(signIn));
  expect(callbacks.map((url) => new URL(url).search)).toEqual(['?state=a', '?state=b']);
});

test.each([
  [undefined, 2],
  ['client_secret_basic', 1],
] as const)('a secret that is refused in the header, with the method %s, is sent %i times', async (method, times) => {
  const world = new World();
  world.metadata.token_endpoint_auth_methods_supported = ['client_secret_post', 'client_secret_basic'];
  world.routes[tokenUrl] = ({ headers }) =>
    headers.has('authorization') ? Response.json({ error: 'invalid_client' }, { status: 401 }) : undefined;
  const grant = authorizationCode({ signIn: world.signIn, client: { id: 'a', secret: 'b', method } });
  const outcome = await world.connect({ auth: world.oauth({ grant }) }).then(() => 'signed in', String);
  expect(outcome).toContain(method ? 'invalid_client' : 'signed in');
  expect(world.grantTypes).toHaveLength(times);
});

test("a refresh that gets a proxy's 500 leads to a sign-in", async () => {
  const world = new World();
  const client = await world.connect();
  world.live.clear();
  world.routes[tokenUrl] = async (request) =>
    (await request.text()).includes('refresh') ? Response.json({ error: 'server_error' }, { status: 500 }) : undefined;
  expect(await client.callTool('whoami')).toMatchObject(saying('first'));
});

test('an issuer that answers 500 to everything costs the user one page', async () => {
  const world = new World();
  const client = await world.connect();
  world.live.clear();
  world.routes[tokenUrl] = () => Response.json({ error: 'server_error' }, { status: 500 });
  for (const _ of [1, 2, 3]) await expect(client.callTool('whoami')).rejects.toMatchObject({ status: 500 });
  expect(world.pages).toHaveLength(2);
});

test('a scope that has been renamed is dropped, even after a refresh has kept it', async () => {
  const world = new World();
  let name = 'old';
  world.routes[serverUrl] = ({ headers }) => {
    const grant = world.live.get(`${headers.get('authorization')?.slice('Bearer '.length)}`);
    return grant?.scopes.includes(name) ? undefined : challenge(`Bearer scope="read ${name}"`);
  };
  const signIn: SignIn = async (begin, context) => {
    const callback = await world.signIn(begin, context);
    return name === 'new' && `${world.pages.at(-1)}`.includes('old') ? `${callback}&error=invalid_scope` : callback;
  };
  const client = await world.connect({ auth: world.oauth({ grant: authorizationCode({ signIn }) }) });
  name = 'new';
  await client.callTool('whoami');
  expect(world.pages.map(scopesOf)).toEqual(['read old', 'read old new', 'read new']);
});

test('a refusal that names no scope leads to a sign-in only if `scopes` has new ones', async () => {
  const world = new World();
  const store = memoryTokenStore();
  world.routes[serverUrl] = ({ headers }) => {
    if (!headers.has('authorization')) return challenge('Bearer');
    return world.pages.length === 1 ? challenge('Bearer error="insufficient_scope"', 403) : undefined;
  };
  await expect(world.connect({ auth: world.oauth({ store, scopes: ['write'] }) })).rejects.toThrow('wants more');
  await world.connect({ auth: world.oauth({ store, scopes: ['write', 'read'] }) });
  expect(world.pages.map(scopesOf)).toEqual(['write', 'write read']);
});
