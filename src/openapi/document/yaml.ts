import { type Document, isAlias, isMap, isScalar, isSeq, type Pair, parseAllDocuments, type YAMLMap } from 'yaml';
import { isRecord, type JsonRecord, quote } from '../../protocol/json.js';
import { LimitError, tooDeep } from '../limits.js';

const mostMergedKeys = 1_000_000;
const textKeywords = ['enum', 'const', 'default', 'example', 'examples'];
const pathsDepth = 2;

/**
 * Reads one YAML document. A tag is ignored. The last of a repeated key counts, as it does in JSON, but a path that is
 * written twice keeps the operations of both.
 */
export function parseYaml(given: string, maxDepth: number): unknown {
  const text = given.replace(/\r\n?/g, '\n');
  const documents = documentsIn(text, maxDepth);
  const errors = documents.flatMap((document) => document.errors);
  if (errors.some(({ code }) => code === 'RESOURCE_EXHAUSTION')) throw tooDeep(maxDepth);
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.pos[0]).split('\n').length;
    throw new Error(`it is not valid YAML: ${error.message.slice(0, 200)} on line ${line}`);
  }
  const values = documents.map(({ contents }) => toValue(contents, maxDepth)).filter((value) => value !== null);
  if (values.length > 1) throw new Error(`it holds ${values.length} YAML documents, not one`);
  return values[0];
}

function documentsIn(text: string, maxDepth: number): Document.Parsed[] {
  const options = { schema: 'core', merge: false, uniqueKeys: false, resolveKnownTags: false, prettyErrors: false };
  try {
    return parseAllDocuments(text, options);
  } catch {
    // The library reports faults in each document's list, and throws only when it runs out of stack.
    throw tooDeep(maxDepth);
  }
}

/** Replaces the library's `toJS`, which can take exponential time as it searches for each alias and copies merges. */
function toValue(root: unknown, maxDepth: number): unknown {
  const anchors = new Map<string | undefined, unknown>();
  let mergedKeys = 0;

  const read = (node: unknown, depth: number): unknown => {
    if (isAlias(node)) {
      if (anchors.has(node.source)) return anchors.get(node.source);
      throw new Error(`it is not valid YAML: there is no anchor ${quote(node.source)}`);
    }
    if (!isScalar(node) && !isSeq(node) && !isMap(node)) return null;
    const value = isScalar(node) ? node.value : isSeq(node) ? [] : {};
    if (node.anchor) anchors.set(node.anchor, value);
    if (isScalar(node)) return value;
    if (depth > maxDepth) throw tooDeep(maxDepth);
    if (isSeq(node)) for (const item of node.items) (value as unknown[]).push(read(item, depth + 1));
    else {
      const paths = depth === pathsDepth ? new Set<string>() : undefined;
      for (const pair of node.items) add(value as JsonRecord, pair, depth + 1, paths);
      keepSpellings(value as JsonRecord, node, depth);
    }
    return value;
  };

  /** @param paths The paths written so far. One that came with `<<` is not among them, and so is overridden. */
  const add = (record: JsonRecord, { key, value }: Pair, depth: number, paths?: Set<string>): void => {
    const name = read(key, depth);
    const member = read(value, depth);
    const sources = name === '<<' ? [member].flat() : [member];
    if (name !== '<<' || !sources.every(isRecord)) {
      // A key such as `1.0` keeps its spelling. A collection as a key, as in `{{id}}`, has none in JSON.
      const spelt = isScalar(key) ? (key.source ?? '') : typeof name === 'object' ? '' : String(name);
      const earlier = paths?.has(spelt) && record[spelt];
      if (spelt.startsWith('/')) paths?.add(spelt);
      define(record, spelt, isRecord(earlier) && isRecord(member) ? { ...earlier, ...member } : member);
      return;
    }
    for (const source of sources) {
      const entries = Object.entries(source);
      mergedKeys += entries.length + 1;
      if (mergedKeys > mostMergedKeys) throw new LimitError(`it merges over ${mostMergedKeys} keys with "<<"`);
      for (const [merged, each] of entries) if (!Object.hasOwn(record, merged)) define(record, merged, each);
    }
  };

  return read(root, 1);
}

/** Where text is meant, as in a string's `enum` or in `info.version`, an unquoted `010` or `1.10` is not 10 or 1.1. */
function keepSpellings(record: JsonRecord, map: YAMLMap, depth: number): void {
  const types = Array.isArray(record.type) && record.type.length <= 2 ? record.type : [record.type];
  const isText = types.includes('string') && types.every((type) => type === 'string' || type === 'null');
  const spelt = (node: unknown, value: unknown): unknown => (isScalar(node) && value !== null ? node.source : value);
  for (const name of isText ? textKeywords : depth === 2 ? ['version'] : []) {
    const node = map.items.findLast(({ key }) => isScalar(key) && key.value === name)?.value;
    const value = record[name];
    if (isScalar(node)) record[name] = spelt(node, value);
    else if (isSeq(node) && Array.isArray(value)) record[name] = value.map((item, at) => spelt(node.items[at], item));
  }
}

/** Unlike an assignment, this takes `__proto__` as any other name. */
function define(record: JsonRecord, name: string, value: unknown): void {
  Object.defineProperty(record, name, { value, enumerable: true, writable: true, configurable: true });
}
