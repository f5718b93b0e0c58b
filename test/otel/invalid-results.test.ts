import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { defineServer } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { traceServer } from 'tenon-mcp/otel';
import { expect, test } from 'vitest';

test('a result that becomes an internal error is an error in its span, and is not recorded', async () => {
  const exporter = new InMemorySpanExporter();
  const tracerProvider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  const server = defineServer({ name: 'traced', version: '1.0.0', onError: () => {} })
    .use(traceServer({ tracerProvider, recordResults: true }))
    .tool('blank', {}, () => ({ content: [{ type: 'text', text: undefined as never }] }))
    .prompt('system', {}, () => [{ role: 'system' as never, content: { type: 'text', text: '' } }]);
  await using client = await connect(server);
  await expect(client.callTool('blank')).rejects.toMatchObject({ code: -32603 });
  await expect(client.getPrompt('system')).rejects.toMatchObject({ code: -32603 });
  const failed = exporter.getFinishedSpans().filter(({ attributes }) => attributes['error.type'] === '-32603');
  expect(failed.map(({ name }) => name)).toEqual(['tools/call blank', 'prompts/get system']);
  expect(failed[0]?.attributes).not.toHaveProperty(['gen_ai.tool.call.result']);
});
