import { requiredOf } from '../bridge/shapes.js';
import { type Definitions, propertiesOf, refTo, type Schema } from '../schema.js';

/** By capability, the param that names the tool, prompt or resource that a request is about. */
const subjectParams = new Map([
  ['tools', 'name'],
  ['prompts', 'name'],
  ['resources', 'uri'],
]);

/** What to add to the overlay for a method that it lacks, with what its name and params suggest. */
export function adviceOnNewMethod(
  { method, direction, params }: { method: string; direction: string; params: string },
  capabilities: Schema | undefined,
  definitions: Definitions,
): string {
  const [group = '', verb = ''] = method.replace(/^notifications\//, '').split('/');
  const declared = propertiesOf(capabilities, definitions);
  const path = Object.hasOwn(declared, group) ? [group] : [];
  const flag = verb.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  if (Object.hasOwn(propertiesOf(declared[path[0] ?? ''], definitions), flag)) path.push(flag);
  const subject = subjectParams.get(group) ?? '';
  const isServed = direction === 'clientToServer' && !method.startsWith('notifications/');
  return [
    `${JSON.stringify(method)} has no capability. Under \`methods\` in schema/overlay.ts, add ${JSON.stringify(method)}: { capability: ${JSON.stringify(path)} }, or the path that the specification gives.`,
    isServed &&
      requiredOf(refTo(params), definitions).includes(subject) &&
      `If its ${subject} is sent as Mcp-Name, add \`nameHeader: "${subject}"\`: only then does it follow what it names through mounts.`,
    isServed &&
      propertiesOf(refTo(params), definitions).cursor &&
      'Give the member that tells its items apart as `key`.',
    isServed && 'Add `readOnly: true` if it may be sent twice.',
  ]
    .filter(Boolean)
    .join(' ');
}
