import type { Command } from 'commander';
import { collect, parseTimeout } from '../target.js';

export interface ConfigFlags {
  readonly config?: string;
  /** In seconds. */
  readonly wait?: number;
  /** In seconds. */
  readonly timeout?: number;
}

export interface SearchFlags {
  readonly search?: boolean;
  readonly pin?: readonly string[];
  readonly readOnlyTool?: boolean;
}

export const defaultWait = 5;

export function withConfigOptions(command: Command): Command {
  return command
    .optionsGroup('A gateway:')
    .option('--config <file>', 'an mcp.json, whose servers are each served under their name; takes --timeout too')
    .option('--wait <seconds>', `how long a list waits for one of them (default: ${defaultWait})`, parseTimeout)
    .optionsGroup('Many tools:')
    .option('--search', 'list search_tools and call_tool in place of the tools')
    .option('--pin <tool>', 'a tool to list all the same; may be repeated', collect)
    .option('--read-only-tool', 'list call_read_only_tool too')
    .optionsGroup('Options:');
}
