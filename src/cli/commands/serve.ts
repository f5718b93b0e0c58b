import type { Command } from 'commander';
import { type ConfigFlags, type SearchFlags, withConfigOptions } from '../serve/config-flags.js';
import { type OpenApiFlags, withOpenApiOptions } from '../serve/openapi-flags.js';
import { parsePort } from '../target.js';
import { UsageError } from '../usage-error.js';

interface ServeOptions extends OpenApiFlags, ConfigFlags, SearchFlags {
  readonly port?: number;
}

const examples = `
Examples:
  tenon serve --openapi openapi.yaml -H 'Authorization: Bearer \${API_KEY}'
  tenon serve --openapi openapi.json --base-url https://api.example.com/v1 --tag issues --read-only --port 3000
  tenon serve --config mcp.json --search`;

export function addServe(program: Command): void {
  const command = program
    .command('serve')
    .description('serve an API from its OpenAPI document, or the servers of an mcp.json as one')
    .option('--port <port>', 'serve HTTP on this port of 127.0.0.1, or any for 0 (default: stdio)', parsePort);
  withConfigOptions(withOpenApiOptions(command))
    .addHelpText('after', examples)
    .action(async (options: ServeOptions) => {
      assertFlagsFit(options);
      const { openapi = '', config } = options;
      const { server, close } =
        config === undefined
          ? { server: await (await import('../serve/openapi-server.js')).openApiServer(openapi, options) }
          : await (await import('../serve/config-server.js')).configServer(config, options);
      const served = options.search ? (await import('../serve/searching.js')).searching(server, options) : server;
      await (await import('../serve/listen.js')).listen(served, options.port, close);
    });
}

/** Refuses flags that would be ignored. `--read-only` with `--config`, say, would serve tools meant to be left out. */
function assertFlagsFit({
  port: _port,
  search,
  pin,
  readOnlyTool,
  config,
  wait,
  timeout: _timeout,
  ...ofOpenApi
}: ServeOptions): void {
  if (config === undefined && ofOpenApi.openapi === undefined) {
    throw new UsageError('Say what to serve, with --openapi FILE or --config FILE.');
  }
  const stray = config !== undefined && Object.keys(ofOpenApi)[0]?.replace(/[A-Z]/g, '-$&').toLowerCase();
  if (stray) throw new UsageError(`--${stray} cannot be used with --config.`);
  if (wait !== undefined && config === undefined) throw new UsageError('--wait needs --config.');
  if (!search && (pin || readOnlyTool)) throw new UsageError(`${pin ? '--pin' : '--read-only-tool'} needs --search.`);
}
