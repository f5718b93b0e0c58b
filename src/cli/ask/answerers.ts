import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { CreateMessageRequestParams } from '../../../generated/types.js';
import type { Answerers } from '../../client/options.js';
import { note } from '../../terminal/output.js';
import { oneLine, printable } from '../../terminal/printable.js';
import { confirm, fillForm } from './form.js';
import { type Prompter, Unanswered } from './prompter.js';

/** Puts a server's questions to the person. Roots are declared only if there are some. */
export function answerers(prompter: Prompter, folders: readonly string[] | undefined): Answerers {
  const roots = folders?.map((folder) => ({ uri: pathToFileURL(folder).href, name: basename(resolve(folder)) }));
  return {
    onElicit: (params, { signal }) =>
      prompter
        .converse(signal, async (ask) => {
          show(params.message);
          if (process.stdin.isTTY)
            console.error('  Type /empty for an empty value, /decline to decline, or Ctrl-D to dismiss.');
          return { action: 'accept' as const, content: await fillForm(params, ask) };
        })
        .catch(refused),
    onElicitUrl: ({ message, url }, { signal }) =>
      prompter
        .converse(signal, async (ask) => {
          // On one line, so that nothing in it can pass for the page's address.
          show(oneLine(message));
          console.error(`  ${oneLine(new URL(url).href)}`);
          await confirm('Have you opened this page, and finished there?', ask);
          return { action: 'accept' as const };
        })
        .catch(refused),
    onSample: (params, { signal }) =>
      prompter.converse(signal, async (ask) => {
        show(`Reply in place of a model.\n${transcript(params)}`);
        return { role: 'assistant', model: 'human', content: { type: 'text', text: await ask('assistant:', true) } };
      }),
    onListRoots: roots && (() => ({ roots })),
  };
}

/** Later lines are indented, so that none can pass for the command's own. */
function show(message: string): void {
  const [first = '', ...rest] = printable(message).split('\n');
  note('magenta', 'server asks', first);
  for (const line of rest) console.error(`  ${line}`);
}

function refused(error: unknown): Pick<Unanswered, 'action'> {
  if (error instanceof Unanswered) return { action: error.action };
  throw error;
}

function transcript({ systemPrompt, messages }: CreateMessageRequestParams): string {
  const turns = messages.flatMap(({ role, content }) =>
    [content].flat().map((block) => `${role}: ${block.type === 'text' ? block.text : `[${block.type}]`}`),
  );
  return [...(systemPrompt ? [`system: ${systemPrompt}`] : []), ...turns].join('\n');
}
