import type { Command } from 'commander';
import type { ServerCommand } from '../target.js';
import { addCheck } from './check.js';
import { addDev } from './dev.js';
import { addDiff } from './diff.js';
import { addGenerateClient } from './generate-client.js';
import { addGenerateProtocol } from './generate-protocol.js';
import { addGenerateServer } from './generate-server.js';
import { addInit } from './init.js';
import { addList } from './list.js';
import { addCall, addPrompt, addRead } from './requests.js';
import { addServe } from './serve.js';

/** Each command imports its code only when it runs, so `--help` is quick and needs no peer dependency. */
export function addCommands(program: Command, serverCommand: ServerCommand): void {
  addInit(program);
  for (const add of [addList, addCall, addRead, addPrompt, addCheck]) add(program, serverCommand);
  addDev(program, serverCommand);
  addServe(program);
  const generate = program
    .command('generate')
    .description('write typed code from a server, from functions or from a schema');
  addGenerateClient(generate, serverCommand);
  addGenerateServer(generate);
  addGenerateProtocol(generate);
  addDiff(program);
}
