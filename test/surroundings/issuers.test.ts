/** Habits of authorization servers that people run themselves. */
import { decodeJwt, generateKeyPair } from 'jose';
import { authorizationCode, clientCredentials } from 'tenon-mcp/oauth';
import { expect, test } from 'vitest';
import { issuer, saying, tokenUrl, World } from '../oauth/world.js';

test('a token with no type is a bearer token', async () => {
  const world = new World();
  world.live.set('untyped', { subject: 'ann', scopes: ['read'] });
  world.routes[tokenUrl] = () => Response.json({ access_token: 'untyped' });
  expect(await (await world.connect()).callTool('whoami')).toMatchObject(saying('ann'));
});

test('a secret that is refused in the header is tried in the body, if the issuer lists no methods', async () => {
  const world = new World();
  world.routes[tokenUrl] = ({ headers }) =>
    headers.has('authorization') ? Response.json({ error: 'invalid_client' }, { status: 401 }) : undefined;
  const auth = world.oauth({ grant: clientCredentials({ id: 'robot', secret: 'a+b/c=' }), issuer });
  expect(await (await world.connect({ auth })).callTool('whoami')).toMatchObject(saying('robot'));
});

test('a bound token that the server refuses is blamed on its key', async () => {
  const world = new World();
  world.routes[tokenUrl] = () => Response.json({ access_token: 'bound', token_type: 'DPoP' });
  await expect(world.connect({ auth: world.oauth({ dpop: true }) })).rejects.toThrow('bound to a key (dpop)');
});

test.each([
  ['a+b/c=', undefined, ['robot:a%2Bb%2Fc%3D', 'body', 'robot:a+b/c=']],
  ['a+b/c=', 'client_secret_basic', ['robot:a%2Bb%2Fc%3D', 'robot:a+b/c=']],
  ['plain', undefined, ['robot:plain', 'body']],
] as const)('the secret %s with the method %s is sent in each way that may be right', async (secret, method, ways) => {
  const world = new World();
  const sent: string[] = [];
  world.routes[tokenUrl] = ({ headers }) => {
    sent.push(headers.has('authorization') ? atob(`${headers.get('authorization')?.slice('Basic '.length)}`) : 'body');
    if (sent.length > 1) return new Response(null, { status: 403 });
    return Response.json({ error: 'unauthorized_client', error_description: `Try ${sent.length}` }, { status: 403 });
  };
  const auth = world.oauth({ grant: clientCredentials({ id: 'robot', secret, method }), issuer });
  await expect(world.connect({ auth })).rejects.toThrow('Try 1');
  expect(sent).toEqual(ways);
});

test.each([undefined, tokenUrl])(
  'an assertion is for the issuer, unless it is to be for %s',
  async (assertionAudience) => {
    const world = new World();
    let assertion = '';
    const fetch = (url: string, init: RequestInit) => {
      if (url === tokenUrl) assertion = `${new URLSearchParams(init.body as string).get('client_assertion')}`;
      return world.fetch(url, init);
    };
    const { privateKey } = await generateKeyPair('ES256');
    const auth = world.oauth({
      grant: clientCredentials({ id: 'robot', privateKey, assertionAudience }),
      issuer,
      fetch,
    });
    await world.connect({ auth });
    expect(decodeJwt(assertion).aud).toBe(assertionAudience ?? issuer);
  },
);

const refusal = (how: string | number) =>
  typeof how === 'number' ? new Response(null, { status: how }) : Response.json({ error: how }, { status: 400 });

test.each([
  ['header', 403, 401],
  ['body', 'invalid_client', 403],
])("a firewall's 403 costs no refresh token of a client whose secret goes in the %s", async (place, header, body) => {
  const world = new World();
  let isBlocked = false;
  world.routes[tokenUrl] = ({ headers }) => {
    const isInHeader = headers.has('authorization');
    return isBlocked || isInHeader !== (place === 'header') ? refusal(isInHeader ? header : body) : undefined;
  };
  const grant = authorizationCode({ signIn: world.signIn, client: { id: 'app', secret: 'plain' } });
  const client = await world.connect({ auth: world.oauth({ grant, issuer }) });
  world.live.clear();
  isBlocked = true;
  await expect(client.callTool('whoami')).rejects.toThrow();
  isBlocked = false;
  await client.callTool('whoami');
  expect(world.pages).toHaveLength(1);
});

test.each([
  ['plain', ['unauthorized_client', 'invalid_request'], 'unauthorized_client'],
  ['plain', ['invalid_client', 'unauthorized_client'], 'unauthorized_client'],
  ['100%', ['invalid_client', 'invalid_client', 'invalid_request'], 'invalid_client'],
])('the secret %s, refused as %j, is reported as %s', async (secret, codes, code) => {
  const world = new World();
  world.routes[tokenUrl] = () => refusal(`${codes[world.sentTo(tokenUrl).length - 1]}`);
  const auth = world.oauth({ grant: clientCredentials({ id: 'robot', secret }), issuer });
  await expect(world.connect({ auth })).rejects.toMatchObject({ code });
});
