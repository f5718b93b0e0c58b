import { anthropicTools, openAiChatTools, openAiResponsesTools } from 'tenon-mcp/models';
import { expect, test } from 'vitest';
import { notes } from './server.js';

const name = 'refuse';

test.each([
  [anthropicTools, 'content', { type: 'tool_use', id: '1', name, input: {} }],
  [openAiChatTools, 'tool_calls', { type: 'function', id: '1', function: { name, arguments: '{}' } }],
  [openAiResponsesTools, 'output', { type: 'function_call', call_id: '1', name, arguments: '{}' }],
])('%o runs the calls of a whole message, as it does its %s', async (convert, member, call) => {
  const { run } = await convert(await notes());
  const ofParts = await run([call]);
  expect(ofParts).toHaveLength(1);
  expect(await run({ type: 'message', [member]: [call] })).toEqual(ofParts);
});
