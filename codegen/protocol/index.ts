import { basename } from 'node:path';
import { checkSpelling } from '../../src/protocol/support/spelling.js';
import { requirePeers } from '../peers.js';
import type { Warn } from '../problems.js';
import { bannerOf } from '../user-schema/output.js';
import { writeFiles } from '../write.js';

/** The options of `generateProtocol`. */
export interface GenerateProtocolOptions {
  /** The path of a whole revision's schema, or of an extension's. */
  readonly schema: string;
  /** The folder to write to. Files that this generator did not write are never replaced or removed. */
  readonly out: string;
  /** The extension's key in `capabilities.extensions`, which each of its methods then needs. */
  readonly extension?: string | undefined;
  /** The path of a JSON file with what a schema cannot say about its methods, such as the key of a paged item. */
  readonly overlay?: string | undefined;
  /** Hears of each keyword that is not checked, and each of Tenon's corrections that does not fit a revision. */
  readonly warn?: Warn | undefined;
  readonly onProgress?: ((step: string) => void) | undefined;
}

/** What `generateProtocol` wrote. */
export interface GeneratedProtocol {
  readonly types: number;
  readonly methods: readonly string[];
}

/** Writes the types, validators and method tables of a schema, and `Facts` if it is a revision's. */
export async function generateProtocol(options: GenerateProtocolOptions): Promise<GeneratedProtocol> {
  checkSpelling('generateProtocol', options, 'schema out extension overlay warn onProgress');
  const { schema, out, extension, overlay, warn = () => undefined, onProgress } = options;
  requirePeers('ajv', 'json-schema-to-typescript', 'ts-morph');
  onProgress?.(`Reading ${schema}`);
  const [{ loadSchemaFile }, { emitProtocol, optionalFiles }, { readUserOverlay }, { fitToProject }] =
    await Promise.all([
      import('../load.js'),
      import('./emit-protocol.js'),
      import('./user-overlay.js'),
      import('./user-project.js'),
    ]);
  const definitions = await loadSchemaFile(schema);
  const given = { identifier: extension, methods: overlay === undefined ? {} : readUserOverlay(overlay) };
  const types = Object.keys(definitions).length;
  onProgress?.(`Generating ${types} types`);
  const { files, methods } = await emitProtocol(basename(schema), definitions, given, warn);
  writeFiles(out, fitToProject(files, out, warn), { banner: bannerOf('protocol'), earlierFiles: () => optionalFiles });
  return { types, methods };
}
