/** Prints what a tool that reports progress answers under each Lambda adapter. */
import serverlessExpress from '@codegenie/serverless-express';
import express from 'express';
import serverless from 'serverless-http';
import { defineServer } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { createNodeHandler } from 'tenon-mcp/node';

const mcp = createNodeHandler(
  defineServer({ name: 'lambda', version: '1.0.0' }).tool('work', {}, async (_, ctx) => {
    for (const step of [1, 2]) await ctx.reportProgress(step, 2);
    return 'done';
  }),
);

const through = (handler) => async (url, init) => {
  const request = new Request(url, init);
  const event = {
    version: '2.0',
    rawPath: '/mcp',
    rawQueryString: '',
    headers: { host: 'localhost', ...Object.fromEntries(request.headers) },
    requestContext: { http: { method: request.method, path: '/mcp', sourceIp: '127.0.0.1' } },
    body: await request.text(),
  };
  const { body, statusCode: status, headers } = await handler(event, {});
  return new Response(body || null, { status, headers });
};

for (const handler of [serverless(mcp), serverlessExpress({ app: express().all('/mcp', mcp) })]) {
  const client = await connect('http://localhost/mcp', { fetch: through(handler), timeout: 20_000 });
  console.log((await client.callTool('work', {}, { onProgress() {} })).content[0].text);
  await client.close();
}
