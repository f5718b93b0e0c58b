import type { Command } from 'commander';
import { collect, parseTimeout } from '../target.js';

export interface OpenApiFlags {
  readonly openapi?: string;
  readonly baseUrl?: string;
  readonly serverVariable?: readonly string[];
  readonly header?: readonly string[];
  readonly query?: readonly string[];
  readonly omit?: readonly string[];
  readonly tag?: readonly string[];
  readonly excludeTag?: readonly string[];
  readonly readOnly?: boolean;
  readonly outputSchemas?: boolean;
  readonly allowReference?: readonly string[];
  /** In seconds. */
  readonly timeout?: number;
}

export function withOpenApiOptions(command: Command): Command {
  return command
    .optionsGroup('An OpenAPI document:')
    .option('--openapi <file>', 'its path or URL: OpenAPI 3 or Swagger 2.0, in JSON or YAML')
    .option('--base-url <url>', "where the API is (default: the document's server)")
    .option('--server-variable <name=value>', "a variable of the document's server; may be repeated", collect)
    .option(
      '-H, --header <header>',
      `"Name: value" to send, where \${NAME} is from the environment; may be repeated`,
      collect,
    )
    .option('--query <name=value>', 'the same for a query parameter, such as an API key', collect)
    .option('--omit <argument>', 'neither offer nor send this argument; may be repeated', collect)
    .option('--tag <tag>', 'serve only the operations with one of these tags; may be repeated', collect)
    .option('--exclude-tag <tag>', 'leave out the operations with this tag; may be repeated', collect)
    .option('--read-only', 'serve only the operations that change nothing, such as GET')
    .option('--output-schemas', 'publish the schemas of the answers, and check them')
    .option('--allow-reference <place>', 'follow references under this folder or URL too; may be repeated', collect)
    .option(
      '--timeout <seconds>',
      "the longest wait for the API (default: 30), or silence of a gateway's call (default: 3600)",
      parseTimeout,
    )
    .optionsGroup('Options:');
}
