import { SpanKind } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { proxy } from 'tenon-mcp/compose';
import { traceClient, traceServer } from 'tenon-mcp/otel';
import { expect, test } from 'vitest';
import { clientOf, textOf } from '../compose/support.js';
import { testServer } from '../support/server.js';

const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();

test.each([
  [true, 'tools/call t'],
  [false, 'tools/call up_t'],
])("if a gateway's own tracing is %s, the upstream's span is under the client's %s", async (isTraced, parent) => {
  const link = await clientOf(
    testServer()
      .server.use(traceServer())
      .tool('t', {}, () => ''),
  );
  const gateway = testServer().server.mount('up', proxy(isTraced ? link.use(traceClient()) : link));
  exporter.reset();
  await (await clientOf(gateway)).use(traceClient()).callTool('up_t');
  const spans = exporter.getFinishedSpans();
  const served = spans.find(({ name, kind }) => name === 'tools/call t' && kind === SpanKind.SERVER);
  const above = spans.find((span) => span.spanContext().spanId === served?.parentSpanContext?.spanId);
  expect(above).toMatchObject({ name: parent, kind: SpanKind.CLIENT });
});

const traceparent = `00-${'1'.repeat(32)}-${'2'.repeat(16)}-01`;

test.each([
  [
    { traceparent, tracestate: 'oak=1', baggage: 'user=ann' },
    { traceparent, tracestate: 'oak=1' },
  ],
  [{ traceparent, tracestate: { user: 'ann' } }, { traceparent }],
  [{ traceparent: 'ann', tracestate: 'oak=1' }, {}],
])('of %j, a proxy passes on %j', async (meta, passed) => {
  const { server } = testServer();
  server.tool('t', {}, (_, { meta: { traceparent, tracestate, baggage } }) =>
    JSON.stringify({ traceparent, tracestate, baggage }),
  );
  const client = await clientOf(testServer().server.mount('up', proxy(await clientOf(server))));
  expect(JSON.parse(textOf(await client.callTool('up_t', {}, { meta })))).toEqual(passed);
});
