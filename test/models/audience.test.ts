import { anthropicTools } from 'tenon-mcp/models';
import { expect, test } from 'vitest';
import { done, mocked } from '../client/mock.js';

const forUser = { type: 'text', text: '{"n":3}', annotations: { audience: ['user'] } };

test.each([
  ["a value that only the user's text repeats is sent", { n: 3 }, '{"n":3}'],
  ["a wrapper does not bring back the user's block", { result: [forUser] }, '[No output]'],
])('%s', async (_, structuredContent, text) => {
  const { client } = await mocked({ 'tools/call': { ...done, content: [forUser], structuredContent } });
  const answers = await (await anthropicTools(client)).run({ type: 'tool_use', id: '1', name: 't', input: {} });
  expect(answers).toMatchObject([{ content: [{ content: [{ type: 'text', text }] }] }]);
});
