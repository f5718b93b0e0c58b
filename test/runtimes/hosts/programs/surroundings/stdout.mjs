/** A stdio server whose logger writes to the descriptor that it is given. */
import pino from 'pino';
import { defineServer } from 'tenon-mcp';
import { serveStdio } from 'tenon-mcp/stdio';

const logger = pino(pino.destination(Number(process.argv[2]))).child({ part: 'mcp' });
serveStdio(defineServer({ name: 'noisy', version: '1.0.0', logger }));
console.error('serving');
