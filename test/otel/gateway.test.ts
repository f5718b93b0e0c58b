import { SpanKind } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { proxy } from 'tenon-mcp/compose';
import { traceClient, traceServer } from 'tenon-mcp/otel';
import { expect, test } from 'vitest';
import { clientOf } from '../compose/support.js';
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
