import { messageOf } from '../../protocol/errors.js';
import { isRecord, type JsonRecord, quote } from '../../protocol/json.js';
import { LimitError } from '../limits.js';
import { Document } from './document.js';
import { type FileOptions, Files, locate } from './files.js';
import { parseFile } from './parse.js';
import { Survey } from './survey.js';

/** The stand-in URL of a document that was given already parsed. */
const nowhere = 'parsed:/document';
const filesAtOnce = 16;

/** Reads a document and every file that it refers to. Throws if it is no API description, or is past a limit. */
export async function loadDocument(source: string | URL | object, options: FileOptions): Promise<Document> {
  const { limits } = options;
  const files = new Files(options);
  const first = typeof source === 'string' || source instanceof URL ? await files.readRoot(locate(source)) : undefined;
  const parsed = first ? await parseFile(first.bytes, limits) : { value: source, isTree: false };
  const root = parsed.value;
  assertDescription(root);

  const url = new URL((first?.url.href ?? nowhere).replace(/#.*/, ''));
  const survey = new Survey(url.href, limits.documentDepth);
  survey.add(url.href, parsed);
  const addFile = async (address: string): Promise<void> => {
    try {
      if (address.startsWith('parsed:')) throw new Error('a parsed document has no folder; give its path or URL');
      survey.add(address, await parseFile(await files.readReferenced(new URL(address)), limits));
    } catch (error) {
      if (error instanceof LimitError) throw error;
      survey.places.set(address, new Error(messageOf(error)));
    }
  };
  for (let wanted = survey.takeWanted(); wanted.length > 0; wanted = survey.takeWanted()) {
    const queue = wanted.values();
    const work = async (): Promise<void> => {
      for (const address of queue) await addFile(address);
    };
    await Promise.all(Array.from({ length: filesAtOnce }, work));
  }
  return new Document(root, url, survey);
}

function assertDescription(root: unknown): asserts root is JsonRecord {
  const version = isRecord(root) ? (root.openapi ?? root.swagger ?? root.swaggerVersion) : undefined;
  if (!isRecord(root) || (typeof version !== 'string' && typeof version !== 'number')) {
    throw new Error('it is no API description, as it has no "openapi" or "swagger" version');
  }
  if (!(root.openapi === undefined ? /^2(\.|$)/ : /^3(\.|$)/).test(String(version))) {
    throw new Error(`its version, ${quote(String(version))}, is neither OpenAPI 3 nor Swagger 2.0`);
  }
  if (!isRecord(root.paths ?? root.webhooks ?? root.components)) {
    throw new Error('it is no API description, as it has no "paths" object');
  }
}
