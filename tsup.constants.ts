/**
 * The source gives its constants names. In a bundle with lazy parts, each one is declared, assigned and then read,
 * which no minifier folds. So the build inlines each file's private numbers and strings, and the protocol's error codes
 * and `_meta` keys, saving a server 0.6 KB.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { transformSync } from 'esbuild';
import { errorCodes, metaKeys } from './generated/constants.js';

const declaration = /^const (\w+) = (0x[\da-f]+|\d[\d_.]*(?: \* \d[\d_]*)*|'[^'\n]*');$/gm;
const tables: Readonly<Record<string, Readonly<Record<string, unknown>>>> = { errorCodes, metaKeys };
const member = /(?<!\.)\b(errorCodes|metaKeys)\.(\w+)/g;

/** Gives the source, by its path, of each file that has such a constant. */
export function inlinedConstants(): [path: string, source: string][] {
  const tsconfigRaw = readFileSync('tsconfig.json', 'utf8');
  const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  return files.flatMap((file): [string, string][] => {
    const path = `src/${file.replaceAll(sep, '/')}`;
    const written = readFileSync(path, 'utf8');
    const source = written.replace(member, (whole, table, name) => JSON.stringify(tables[table]?.[name]) ?? whole);
    const constants = [...source.matchAll(declaration)].map(([, name, value]) => [name, literalOf(`${value}`)]);
    if (constants.length === 0 && source === written) return [];
    // `define` replaces only the names that nothing binds, so a local of the same name is left alone.
    const options = { loader: 'ts', tsconfigRaw, define: Object.fromEntries(constants) } as const;
    return [[path, transformSync(source.replace(declaration, ''), options).code]];
  });
}

/** `define` takes only a literal, so a product is worked out. */
function literalOf(source: string): string {
  if (source.startsWith("'")) return source;
  return `${source.split(' * ').reduce((product, factor) => product * Number(factor.replaceAll('_', '')), 1)}`;
}
