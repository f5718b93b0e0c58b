import { anthropicTools, openAiChatTools, openAiResponsesTools } from 'tenon-mcp/models';
import { expect, test } from 'vitest';
import { notes } from './server.js';

const name = 'refuse';

test("a model's whole message runs as its calls do", async () => {
  const client = await notes();
  const [anthropic, chat, responses] = await Promise.all([
    anthropicTools(client),
    openAiChatTools(client),
    openAiResponsesTools(client),
  ]);
  const message = { type: 'message', content: [{ type: 'tool_use', id: '1', name, input: {} }] };
  const completion = {
    role: 'assistant',
    tool_calls: [{ type: 'function', id: '1', function: { name, arguments: '{}' } }],
  };
  const response = { output: [{ type: 'function_call', call_id: '1', name, arguments: '{}' }] };
  const ofParts = [
    await anthropic.run(message.content),
    await chat.run(completion.tool_calls),
    await responses.run(response.output),
  ];
  expect(ofParts.map(({ length }) => length)).toEqual([1, 1, 1]);
  expect([await anthropic.run(message), await chat.run(completion), await responses.run(response)]).toEqual(ofParts);
  expect(await chat.run({ role: 'assistant', content: null, tool_calls: completion.tool_calls })).toEqual(ofParts[1]);
});
