import { expect, test } from 'vitest';
import { reaches, started, taskClient, taskServer } from './support.js';

test("a task's result is sent as the middleware of tasks/get has left it", async () => {
  const { server, finish } = taskServer();
  server.use(async ({ method }, _, next) => {
    const answer = await next();
    return method === 'tasks/get' && answer.status === 'completed' ? { ...answer, result: { content: [] } } : answer;
  });
  const { jobs } = await taskClient(server);
  const task = await started(jobs.start('job', {}));
  finish(7);
  expect((await reaches(jobs, task, 'completed')).result).toEqual({ content: [] });
});
