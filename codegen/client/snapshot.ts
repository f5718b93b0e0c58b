import { messageOf } from '../../src/protocol/errors.js';
import { GenerateError } from '../problems.js';
import { escapeInvisible } from '../user-schema/text.js';
import type { Definition, Listing } from './listing.js';

const version = 1;

/** The comments that end a module and record what it was generated from. As comments, they survive formatting. */
export function snapshotOf({ tools, prompts }: Listing): string {
  const line = (kind: string, value: unknown): string =>
    `// tenon:${kind} ${escapeInvisible(JSON.stringify(value)).replaceAll('@', '\\u0040')}`;
  return [
    '// What `tenon generate client --check` compares the server with.',
    ...tools.map((tool) => line('tool', tool)),
    ...(prompts ?? []).map((prompt) => line('prompt', prompt)),
    line('snapshot', { version, tools: tools.length, prompts: prompts?.length }),
  ].join('\n');
}

export function readSnapshot(source: string, file: string): Listing {
  const read = <Value>(kind: string): Value[] =>
    [...source.matchAll(new RegExp(`^// tenon:${kind} (.*)$`, 'gm'))].map(([, json = '']) => JSON.parse(json));
  try {
    const [summary] = read<{ version: number; tools: number; prompts?: number }>('snapshot');
    if (!summary) throw new Error('it is missing');
    if (summary.version !== version) throw new Error('it is from another version of Tenon');
    const [tools, prompts] = [read<Definition>('tool'), read<Definition>('prompt')];
    if (tools.length !== summary.tools || prompts.length !== (summary.prompts ?? 0))
      throw new Error('lines are missing');
    return { tools, prompts: summary.prompts === undefined ? undefined : prompts };
  } catch (cause) {
    throw new GenerateError(`The record at the end of ${file} is unusable (${messageOf(cause)}). Generate it again.`, {
      cause,
    });
  }
}
