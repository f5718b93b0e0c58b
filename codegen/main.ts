import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { docs } from '../schema/docs.js';
import { errata } from '../schema/errata.js';
import { extensions } from '../schema/extensions.js';
import { overlay } from '../schema/overlay.js';
import sources from '../schema/sources.json' with { type: 'json' };
import { clearStatus, showStatus, warn } from '../src/terminal/output.js';
import { oneLine } from '../src/terminal/printable.js';
import { diffDefinitions } from './diff/protocols.js';
import { summaryOf } from './diff/summary.js';
import { borrowedFolder } from './emit/borrowed.js';
import { generate } from './generate.js';
import { type LoadedSchema, loadExtensions, loadSchemas } from './load.js';
import { Faults, GenerateError } from './problems.js';
import { writeFiles } from './write.js';

const usage = `Usage: npm run generate -- [options]

  --from DIR   Read <revision>/schema.json from DIR (default: TENON_SCHEMA_DIR, else download them)
  --unpinned   Take every dated folder in DIR, whatever its hash
  --out DIR    Write to DIR (default: generated)`;

const inProject = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** For each revision that generated/ does not have yet, what it changes from the one before it. */
function summariesOfNew(schemas: readonly LoadedSchema[]): string[] {
  return schemas.flatMap(({ revision, definitions }, index) => {
    const previous = schemas[index + 1];
    if (!previous || existsSync(inProject(`generated/${revision}`))) return [];
    return `From ${previous.revision} to ${revision}:\n\n${summaryOf(diffDefinitions(previous.definitions, definitions))}\n`;
  });
}

/** The core's definitions that the extensions in an earlier run's output borrow. */
function borrowedIn(out: string): string[] {
  const folder = join(out, borrowedFolder, 'checks');
  return existsSync(folder)
    ? readdirSync(folder)
        .map((file) => basename(file, '.ts'))
        .sort()
    : [];
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      from: { type: 'string' },
      unpinned: { type: 'boolean' },
      out: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return console.log(usage);
  const { unpinned, from = process.env.TENON_SCHEMA_DIR || undefined, out = inProject('generated') } = values;
  if (from === '' || out === '') throw new GenerateError('--from and --out each need a folder.');

  const upstream = { sources, from, unpinned, cache: inProject('.cache/schema') };
  showStatus('Reading the schemas');
  const schemas = await loadSchemas(upstream);
  const loaded = await loadExtensions(extensions, upstream);
  const added = summariesOfNew(schemas);
  clearStatus();
  for (const summary of added) console.log(summary);

  const warnings: string[] = [];
  const files = await generate(schemas, {
    extensions: loaded,
    stillBorrowed: loaded.length < Object.keys(extensions).length ? borrowedIn(out) : [],
    onProgress: showStatus,
    errata,
    overlay,
    docs,
    unpinned,
    runtime: {
      table: '../src/protocol/table.js',
      issues: '../src/protocol/issues.js',
      keywords: '../src/protocol/keyword-checks.js',
    },
    warn: (message) => warnings.push(message),
  }).finally(() => {
    clearStatus();
    if (warnings.length > 0) console.error('These need attention in schema/:');
    for (const message of warnings) warn(message);
  });
  writeFiles(out, files);
  console.log(
    `Generated ${[...schemas.map(({ revision }) => revision), ...loaded.map(({ name }) => name)].join(', ')} in ${out}`,
  );
}

main().catch((error: NodeJS.ErrnoException) => {
  process.exitCode = 1;
  clearStatus();
  if (error instanceof Faults) console.error(`error: ${error.lines.map((line) => oneLine(line)).join('\n  ')}`);
  else if (error instanceof GenerateError) console.error(`error: ${oneLine(error.message)}`);
  else if (error.code?.startsWith('ERR_PARSE_ARGS')) console.error(`error: ${error.message}\n\n${usage}`);
  else console.error(error);
});
