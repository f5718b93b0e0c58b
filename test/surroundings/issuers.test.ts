/** Habits of authorization servers that people run themselves. */
import { clientCredentials } from 'tenon-mcp/oauth';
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
