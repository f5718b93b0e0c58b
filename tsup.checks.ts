/**
 * Most definitions do not change from one revision to the next. `generated/` has a check of each for every revision, so
 * that a folder can be read, and regenerated, on its own. The build keeps one copy: the model's, or else the newest.
 */
import { readFileSync } from 'node:fs';
import { legacyRevisions, modernRevisions } from './generated/revisions.js';

/**
 * The check files that servers and clients load. Each may import from the same file, or `server`, of another revision.
 */
const groups = ['server', 'client', 'inputs'];
/** A check, as code or as a shape: its name, and the text from its bracket to its last line. */
const declaration =
  /^export const (check[\w$]+): \S+ = (?:function \1|\/\* @__PURE__ \*\/ shapeCheck)(.*(?:\n[ }].*)*)/gm;

/** Gives the source of each file of checks, by its path, with an import in place of each check that is a repeat. */
export function sharedChecks(): Map<string, string> {
  const sources = new Map<string, string>();
  const originals = new Map<string, { name: string; path: string }>();
  // The model's checks load at start-up. If one borrowed from a file that loads later, the chunks would form a circle.
  for (const revision of new Set([modelFolder(), ...modernRevisions, ...legacyRevisions])) {
    const files = groups.map((group) => {
      const file = `generated/${revision}/checks/${group}.ts`;
      return { group, file, source: readFileSync(file, 'utf8') };
    });
    const meaningOf = meanings(revision, files.map(({ source }) => source).join('\n'));
    const own: typeof originals = new Map();
    for (const { group, file, source } of files) {
      const shared = source.replace(declaration, (whole, name: string) => {
        const meaning = meaningOf(name);
        const original = originals.get(`${groups[0]} ${meaning}`) ?? originals.get(`${group} ${meaning}`);
        if (original) return `import { ${original.name} as ${name} } from '${original.path}';\nexport { ${name} };`;
        own.set(`${group} ${meaning}`, { name, path: `../../${revision}/checks/${group}.js` });
        return whole;
      });
      sources.set(file, revision === modelFolder() && group === 'inputs' ? withInlinedShapes(shared) : shared);
    }
    for (const [key, original] of own) originals.set(key, original);
  }
  return sources;
}

/**
 * Inlines each shape that is used by exactly one other shape, since in a bundle its name would cost more than it saves.
 * The shape's own export stays, for the validators.
 */
function withInlinedShapes(source: string): string {
  const tables = [`generated/${modelFolder()}/inputs.ts`, 'generated/legacy-server.ts'];
  const named = [source, ...tables.map((file) => readFileSync(file, 'utf8'))].join().match(/\bcheck[A-Z][\w$]*/g);
  const shapes = new Map<string, string>();
  return source.replace(declaration, (whole, name: string, body: string) => {
    if (!whole.endsWith(`shapeCheck${body}`)) return whole;
    const inlined = body.replace(/\bcheck[A-Z][\w$]*/g, (called) => shapes.get(called) ?? called);
    if (named?.filter((each) => each === name).length === 2) shapes.set(name, inlined.slice(1, -2));
    return whole.slice(0, -body.length) + inlined;
  });
}

/** The folder of `generated/` that holds the model, which need not be the newest revision's. */
function modelFolder(): string {
  return /"\.\/([^/]+)\/types\.js"/.exec(readFileSync('generated/types.ts', 'utf8'))?.[1] ?? modernRevisions[0];
}

/** Gives a function that expands a check's source by inlining those it calls. Equal texts mean equal behaviour. */
function meanings(revision: string, source: string): (name: string) => string {
  const bodies = new Map([...source.matchAll(declaration)].map(([, name, body]) => [name, body]));
  return function meaningOf(name, callers: readonly string[] = []): string {
    if (callers.includes(name)) return `<caller ${callers.indexOf(name)}>`;
    const body = bodies.get(name)?.replace(/\bcheck[A-Z][\w$]*/g, (called) => meaningOf(called, [...callers, name]));
    // A check with no body here is tagged with its revision, so that it never equals one from another revision.
    return `<${body ?? `${name} of ${revision}`}>`;
  };
}
