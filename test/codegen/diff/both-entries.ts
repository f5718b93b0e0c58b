import { checkClient, diffProtocols } from 'tenon-mcp/codegen';
import { expect } from 'vitest';
import type { Schema } from '../../../codegen/schema.js';
import { clientOf, saveList } from '../client-support.js';
import { message, object } from '../small-schema.js';

/** The changes in a request whose params have the member `v`, each with whom it breaks: clients write it. */
export async function diffOf(folder: string, before: object, after: object, defs: object[] = []): Promise<string[]> {
  const [older = '', newer = ''] = [before, after].map((v, at) =>
    saveList(folder, { $defs: { PlantRequest: message('trees/plant', object({ v: v as Schema })), ...defs[at] } }),
  );
  return (await diffProtocols(older, newer)).map(({ path, message, breaksClients, breaksServers }) => {
    const broken = [breaksClients ? 'writers' : [], breaksServers ? 'readers' : []].flat();
    return `${path} ${message}: ${broken.join(', ')}`;
  });
}

/** Holds `diffProtocols` and `checkClient` to the same lines. A tool's caller writes its input and reads its output. */
export async function expectChanges(folder: string, before: object, after: object, lines: string[]): Promise<void> {
  expect(await diffOf(folder, before, after)).toEqual(lines);

  const listWith = (v: object): object[] => {
    const schema = object({ v: v as Schema });
    return [{ name: 't', inputSchema: schema, outputSchema: schema }];
  };
  const { out } = await clientOf(folder, listWith(before));
  const drifts = await checkClient({ from: saveList(folder, listWith(after)), out });
  const expected = Object.entries({ input: 'writers', output: 'readers' }).flatMap(([side, whom]) =>
    lines.length === 0
      ? [[`${side} is described differently, and allows the same values`, false]]
      : lines.map((line) => [`${side}.${line.replace(/: [^:]*$/, '')}`, line.includes(whom)]),
  );
  expect(drifts.map(({ message, breaksCallers }) => [message, breaksCallers])).toEqual(expected);
}
