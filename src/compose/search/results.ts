import type { Tool } from '../../../generated/types.js';
import { withoutUnusedDefinitions } from '../../json-schema/unused.js';
import { mapChildren } from '../../json-schema/walk.js';
import { isRecord } from '../../protocol/json.js';
import { toUtf8 } from '../../protocol/support/bytes.js';

/** What `search_tools` gives. */
export interface SearchResult {
  /** Best first. */
  tools: Tool[];
  /** The names of matches that did not fit. */
  omitted?: string[];
}

const longestShortDescription = 300;

/**
 * As many tool definitions as fit in `bytes`. If they do not all fit in full, each that exceeds an equal share of the
 * remaining room is shortened.
 */
export function fitted(matches: readonly Tool[], bytes: number): SearchResult {
  const found = matches.map(forModel);
  const sizeOf = (value: unknown): number => toUtf8(JSON.stringify(value)).length;
  if (sizeOf({ tools: found }) <= bytes) return { tools: found };
  const [tools, omitted]: [Tool[], string[]] = [[], []];
  let room = bytes - sizeOf({ tools, omitted: found.map(({ name }) => name) });
  for (const [place, whole] of found.entries()) {
    const tool = sizeOf(whole) < room / (found.length - place) ? whole : shortened(whole);
    const size = sizeOf(tool) + 1;
    if (size > room) omitted.push(tool.name);
    else {
      tools.push(tool);
      room -= size;
    }
  }
  return { tools, ...(omitted.length > 0 && { omitted }) };
}

/** Leaves out what is meant for a host, and definitions that nothing refers to. */
function forModel({ _meta, icons: _icons, ...tool }: Tool): Tool {
  const { inputSchema, outputSchema } = tool;
  return {
    ...tool,
    inputSchema: withoutUnusedDefinitions(inputSchema),
    ...(outputSchema && { outputSchema: withoutUnusedDefinitions(outputSchema) }),
  };
}

/** A smaller definition that accepts the same arguments: a cut description, no schema prose, no output schema. */
function shortened({ name, title, description, annotations, inputSchema }: Tool): Tool {
  return {
    name,
    ...(title && { title }),
    ...(description && { description: [...description].slice(0, longestShortDescription).join('') }),
    ...(annotations && { annotations }),
    inputSchema: withoutProse(inputSchema) as Tool['inputSchema'],
  };
}

function withoutProse(schema: unknown): unknown {
  if (!isRecord(schema)) return schema;
  const { description: _description, title: _title, examples: _examples, ...rest } = schema;
  return mapChildren(rest, withoutProse as never);
}
