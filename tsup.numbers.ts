/**
 * The source gives its limits names. In a bundle with lazy parts, each such constant is declared, assigned and then
 * read, which no minifier folds. So the build inlines each file's private numeric constants, and the protocol's error
 * codes, saving a server 0.5 KB.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { transformSync } from 'esbuild';
import { errorCodes } from './generated/constants.js';

const declaration = /^const (\w+) = (\d[\d_.]*(?: \* \d[\d_]*)*);$/gm;
const errorCode = /(?<!\.)\berrorCodes\.(\w+)/g;
const codes: Readonly<Record<string, number>> = errorCodes;

/** Gives the source, by its path, of each file that names an error code, or a number which it does not export. */
export function inlinedNumbers(): [path: string, source: string][] {
  const tsconfigRaw = readFileSync('tsconfig.json', 'utf8');
  const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  return files.flatMap((file): [string, string][] => {
    const path = `src/${file.replaceAll(sep, '/')}`;
    const written = readFileSync(path, 'utf8');
    const source = written.replace(errorCode, (whole, name) => `${codes[name] ?? whole}`);
    const numbers = [...source.matchAll(declaration)].map(([, name, value]) => [name, `${productOf(`${value}`)}`]);
    if (numbers.length === 0 && source === written) return [];
    // `define` replaces only the names that nothing binds, so a local of the same name is left alone.
    const options = { loader: 'ts', tsconfigRaw, define: Object.fromEntries(numbers) } as const;
    return [[path, transformSync(source.replace(declaration, ''), options).code]];
  });
}

function productOf(source: string): number {
  return source.split(' * ').reduce((product, factor) => product * Number(factor.replaceAll('_', '')), 1);
}
