/** A route handler, called as Next.js calls one: with a subclass of `Request`, and the route's params as a promise. */
import { serve } from '@hono/node-server';
import { createFetchHandler } from 'tenon-mcp/http';
import { callerOf, server, userNamed } from './shop.mjs';

class NextRequest extends Request {
  readonly nextUrl = new URL(this.url);
}
type RouteContext = { params: Promise<{ tenant: string }> };
type RouteHandler = (request: NextRequest, context: RouteContext) => Promise<Response>;

const handler = createFetchHandler(server, {
  identify: async (request: NextRequest) => callerOf(userNamed(request.headers.get('x-user'))),
  locals: (_, { params }: RouteContext) => params,
});
const route: Record<string, RouteHandler> = { GET: handler, POST: handler, DELETE: handler, OPTIONS: handler };

const fetch = async (request: Request) =>
  route[request.method]?.(
    new NextRequest(request.url, {
      method: request.method,
      headers: request.headers,
      body: (await request.text()) || null,
    }),
    { params: Promise.resolve({ tenant: 'oak' }) },
  );
serve({ fetch, port: 0, hostname: '127.0.0.1', overrideGlobalObjects: false }, (address) =>
  console.log(JSON.stringify(address)),
);
