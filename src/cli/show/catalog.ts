import type {
  Implementation,
  Prompt,
  Resource,
  ResourceTemplate,
  ServerCapabilities,
  Tool,
} from '../../../generated/types.js';
import { paint } from '../../terminal/output.js';
import { oneLine, printable } from '../../terminal/printable.js';
import { promptShape } from '../arguments.js';
import { Shape } from '../shape.js';
import { table } from './table.js';

export interface Catalog {
  readonly serverInfo: Implementation | undefined;
  readonly protocolVersion: string;
  readonly capabilities: ServerCapabilities;
  readonly instructions: string | undefined;
  readonly tools: readonly Tool[];
  readonly resources: readonly Resource[];
  readonly resourceTemplates: readonly ResourceTemplate[];
  readonly prompts: readonly Prompt[];
}

/** How many members of one argument are shown. */
const mostInnerMembers = 50;

export function showCatalog({
  serverInfo,
  protocolVersion,
  tools,
  resources,
  resourceTemplates,
  prompts,
}: Catalog): string {
  const callable = (item: Tool | Prompt): (string | undefined)[] => {
    const shape = shapeOf(item);
    return [item.name, shape.keys.map((key) => marked(key, shape)).join(' '), item.description ?? item.title];
  };
  const readable = [
    ...resources.map((item) => [item.uri, item.mimeType, item.description ?? item.name]),
    ...resourceTemplates.map((item) => [item.uriTemplate, item.mimeType, item.description ?? item.name]),
  ];
  const tables = [
    tools.length > 0 && table(['TOOL', 'ARGUMENTS', 'DESCRIPTION'], tools.map(callable)),
    readable.length > 0 && table(['RESOURCE', 'TYPE', 'DESCRIPTION'], readable),
    prompts.length > 0 && table(['PROMPT', 'ARGUMENTS', 'DESCRIPTION'], prompts.map(callable)),
  ].filter(Boolean);
  const name = serverInfo ? oneLine(`${serverInfo.name} ${serverInfo.version}`) : 'A server with no name';
  const body = tables.join('\n\n') || 'It has no tools, resources or prompts.';
  return `${paint('bold', name)}, speaking ${protocolVersion}\n\n${body}`;
}

/** One tool or prompt, with its whole description and its arguments. */
export function showDefinition(item: Tool | Prompt): string {
  const output = 'outputSchema' in item ? Shape.of(item.outputSchema) : undefined;
  return [
    paint('bold', oneLine(item.name)),
    printable(item.description ?? '').trim(),
    members('ARGUMENT', shapeOf(item)) || 'It names no arguments.',
    output && members('OUTPUT', output),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function members(heading: string, shape: Shape): string {
  const rows = shape.keys.flatMap((key) => {
    const member = shape.member(key);
    // One level down is enough to write most calls, and a recursive schema has no end.
    const [inner, place] = member.keys.length > 0 ? [member, `${key}.`] : [member.items, `${key}[].`];
    return [rowOf(key, shape), ...inner.keys.slice(0, mostInnerMembers).map((each) => rowOf(each, inner, place))];
  });
  return rows.length > 0 ? table([heading, 'TYPE', 'DESCRIPTION'], rows) : '';
}

function rowOf(key: string, owner: Shape, place = ''): string[] {
  const member = owner.member(key);
  const [description, fallback] = [member.keyword('description'), member.keyword('default')];
  const words = [
    typeof description === 'string' && description,
    fallback !== undefined && `(default: ${JSON.stringify(fallback)})`,
  ];
  return [place + marked(key, owner), member.describe(), words.filter(Boolean).join(' ')];
}

function shapeOf(item: Tool | Prompt): Shape {
  return 'inputSchema' in item ? Shape.of(item.inputSchema) : promptShape(item);
}

function marked(key: string, shape: Shape): string {
  return shape.requires(key) ? key : `${key}?`;
}
