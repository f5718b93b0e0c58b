import { expect, test } from 'vitest';
import { compiled } from './program.js';

test('isError is a named member of what next gives, and restricts no result that middleware makes', () => {
  const text = `
    import { type CallToolResult, defineServer, type Middleware, type Next, type Passed } from 'tenon-mcp';
    declare const anything: unknown;
    defineServer({ name: 'a', version: '1' })
      .use(async (_request, _ctx, next) => {
        const result = await next({ user: 'ada' });
        return result.isError ? { ...result, content: [] } : result;
      })
      .tool('a', {}, (_, ctx) => ctx.locals.user);
    export const stub: Next = async <Added>() => anything as Passed<Added>;
    export const loose: Middleware<Passed> = async (_request, _ctx, next) => ({ ...(await next()), isError: anything });
    export const whole: Middleware<CallToolResult> = async (_request, _ctx, next) =>
      ({ ...(await next()), resultType: 'complete', content: [] });`;
  expect(compiled(text, { noPropertyAccessFromIndexSignature: true }).errors).toEqual([]);
});
