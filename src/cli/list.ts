import type { Client } from '../client.js';
import { clearStatus } from '../terminal/output.js';
import { printableJson } from '../terminal/printable.js';
import type { Invocation } from './invocation.js';
import { findNamed, noneIfMissing } from './listings.js';
import { withClient } from './session.js';
import { type Catalog, showCatalog, showDefinition } from './show/catalog.js';
import { UsageError } from './usage-error.js';

export async function list(invocation: Invocation<{ json?: boolean }>): Promise<void> {
  const { words, options } = invocation;
  if (words.length > 1) throw new UsageError('Give a target, and at most one name.');
  await withClient(invocation, {}, async (client, signal) => {
    const catalog = await readCatalog(client, signal);
    clearStatus();
    const [name] = words;
    if (name === undefined) return console.log(options.json ? printableJson(catalog) : showCatalog(catalog));
    const definition = findNamed([...catalog.tools, ...catalog.prompts], name, 'tool or prompt');
    console.log(options.json ? printableJson(definition) : showDefinition(definition));
  });
}

async function readCatalog(client: Client, signal: AbortSignal): Promise<Catalog> {
  const { serverInfo, protocolVersion, instructions, serverCapabilities: capabilities } = client;
  const [tools, resources, resourceTemplates, prompts] = await Promise.all([
    capabilities.tools ? client.listTools({ signal }) : [],
    capabilities.resources ? client.listResources({ signal }) : [],
    capabilities.resources ? client.listResourceTemplates({ signal }).catch(noneIfMissing) : [],
    capabilities.prompts ? client.listPrompts({ signal }) : [],
  ]);
  return { serverInfo, protocolVersion, capabilities, instructions, tools, resources, resourceTemplates, prompts };
}
