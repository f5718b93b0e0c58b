import { expect, test } from 'vitest';
import { done, mocked } from './mock.js';

test.each([0, -5, Number.NaN, '500'])('a bare timeout of %s is reported, and the call goes on', async (given) => {
  const options = { timeout: given as never };
  const [ofClient, ofCall] = [await mocked({}, options), await mocked()];
  expect(await ofClient.client.callTool('t')).toEqual(done);
  expect(await ofCall.client.callTool('t', {}, options)).toEqual(done);
  for (const { diagnostics } of [ofClient, ofCall])
    expect(diagnostics).toEqual([expect.stringContaining(`"${given}" is ignored`)]);
});
