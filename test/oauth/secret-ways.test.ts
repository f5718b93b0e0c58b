/** Issuers that take a client's secret in one way only, and count every other as a failed sign-in. */
import { text } from 'node:stream/consumers';
import { clientCredentials, enterpriseManaged, type Grant } from 'tenon-mcp/oauth';
import { expect, test } from 'vitest';
import { listen } from '../support/raw-http.js';
import { World } from './world.js';

const client = { id: 'robot', secret: 'a+b/c=' };

async function strictIssuer(takes: string) {
  const world = new World();
  const policy = { takes, refusal: 'invalid_client' };
  const heard: string[] = [];
  const url = await listen(async (request, response) => {
    const isInBody = new URLSearchParams(await text(request)).has('client_secret');
    const isUnescaped = request.headers.authorization === `Basic ${btoa(`${client.id}:${client.secret}`)}`;
    const way = isInBody ? 'body' : isUnescaped ? 'unescaped' : 'escaped';
    heard.push(way);
    world.live.set('token', { subject: 'robot', scopes: ['read'] });
    const isTaken = way === policy.takes;
    response.writeHead(isTaken ? 200 : 400, { 'content-type': 'application/json' });
    response.end(JSON.stringify(isTaken ? { access_token: 'token' } : { error: policy.refusal }));
  });
  world.metadata.token_endpoint = url;

  /** The requests that one token costs. Each has an `oauth` of its own, as in a web app. */
  async function waysTried(grant: Grant) {
    const auth = world.oauth({
      grant,
      allowUrl: ({ href }) => href === url,
      fetch: (to, init) => (to === url ? fetch(to, init) : world.fetch(to, init)),
    });
    await world.connect({ auth }).catch(() => heard.push('failed'));
    return heard.splice(0).join(' ');
  }
  return { url, policy, waysTried };
}

test.each([
  ['escaped', 'escaped'],
  ['body', 'escaped body'],
  ['unescaped', 'escaped body unescaped'],
])('a secret that is taken only as %s costs one request after the first token', async (way, first) => {
  const { waysTried } = await strictIssuer(way);
  const grant = clientCredentials(client);
  expect([await waysTried(grant), await waysTried(grant), await waysTried(grant)]).toEqual([first, way, way]);
});

test('each issuer has its own way', async () => {
  const [one, other] = [await strictIssuer('body'), await strictIssuer('escaped')];
  const grant = clientCredentials(client);
  await one.waysTried(grant);
  expect([await other.waysTried(grant), await one.waysTried(grant)]).toEqual(['escaped', 'body']);
});

test.each([
  ['invalid_client', 'body escaped'],
  ['invalid_request', 'body failed'],
])('a way that comes to be refused as %s is given up', async (refusal, next) => {
  const { policy, waysTried } = await strictIssuer('body');
  const grant = clientCredentials(client);
  await waysTried(grant);
  Object.assign(policy, { takes: 'escaped', refusal });
  expect([await waysTried(grant), await waysTried(grant)]).toEqual([next, 'escaped']);
});

test('a way outlasts a refusal of the grant', async () => {
  const { policy, waysTried } = await strictIssuer('body');
  const grant = clientCredentials(client);
  await waysTried(grant);
  Object.assign(policy, { takes: 'nothing', refusal: 'invalid_grant' });
  expect([await waysTried(grant), await waysTried(grant)]).toEqual(['body failed', 'body failed']);
});

test("an enterprise's identity provider is remembered too", async () => {
  const { url, waysTried } = await strictIssuer('body');
  const provider = { issuer: url, tokenEndpoint: url, client: { ...client, id: 'desk' } };
  const grant = enterpriseManaged({ client, provider, subjectToken: 'id-token' });
  expect([await waysTried(grant), await waysTried(grant)]).toEqual(['escaped body escaped body', 'body body']);
});
