/** A stdio server whose logger, and whose handler, write where they should not. */
import { pipeline } from 'node:stream/promises';
import pino from 'pino';
import { defineServer } from 'tenon-mcp';
import { serveStdio } from 'tenon-mcp/stdio';

const logger = pino(pino.destination(Number(process.argv[2]))).child({ part: 'mcp' });
serveStdio(
  defineServer({ name: 'noisy', version: '1.0.0', logger }).tool('pipe', {}, async () => {
    await pipeline(['first\n', 'last\n'], process.stdout);
    return 'piped';
  }),
);
