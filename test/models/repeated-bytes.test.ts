import { connect } from 'tenon-mcp/client';
import { anthropicTools } from 'tenon-mcp/models';
import { expect, test } from 'vitest';
import { testServer } from '../support/server.js';

const data = 'QUJD'.repeat(100);
const sound = { type: 'audio', mimeType: 'audio/mpeg', data } as const;
const file = { type: 'resource', resource: { uri: 'file:///a.bin', blob: data } } as const;

test.each([
  ['its blocks', sound, { content: [sound] }, undefined],
  ['the bytes', sound, { seconds: 3, sound: data }, '{"seconds":3,"sound":"[Bytes left out]"}'],
  ['a data URL', file, { size: 3, url: `data:a/b;base64,${data}` }, '{"size":3,"url":"[Bytes left out]"}'],
])('a structured value that repeats %s sends the model no base64', async (_, block, structuredContent, json) => {
  await using client = await connect(
    testServer().server.tool('read', {}, () => ({ content: [block], structuredContent })),
  );
  const [result] = await (await anthropicTools(client)).run({ type: 'tool_use', id: '1', name: 'read', input: {} });
  const texts = Object(result).content[0].content.map(({ text }: { text: string }) => text);
  expect(texts.join()).not.toContain(data);
  expect(texts.find((text: string) => text.startsWith('{'))).toBe(json);
});
