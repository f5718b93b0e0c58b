import { valueSource } from '../../user-schema/text.js';

/** Reads a member of a plain object, without finding `constructor` and the like by inheritance. */
export function memberSource(holder: string, name: string): string {
  const access = `${holder}[${valueSource(name)}]`;
  return name in Object.prototype ? `(Object.hasOwn(${holder}, ${valueSource(name)}) ? ${access} : undefined)` : access;
}

/**
 * The declarations of a module's fit functions (see `emitFit`), each on one line. Every function takes a value and
 * `seen`, a cache that lasts while one whole value is fitted.
 */
export class Functions {
  readonly lines: string[] = [];
  readonly #names = new Map<string, string>();

  /** Starts on another schema, in which the same reference may mean something else. */
  forget(): void {
    this.#names.clear();
  }

  /** The name of the function for `subject`, which is written on first use. `body` may ask for that name again. */
  declare(stem: 'fit' | 'grade', subject: unknown, body: (name: string) => readonly string[]): string {
    const key = stem + JSON.stringify(subject);
    const known = this.#names.get(key);
    if (known) return known;
    const index = this.lines.push('') - 1;
    const name = `${stem}${index + 1}`;
    this.#names.set(key, name);
    this.lines[index] = `function ${name}(value, seen) { ${body(name).join(' ')} }`;
    return name;
  }

  /** The name of a new constant. */
  constant(stem: string, source: string): string {
    const name = `${stem}${this.lines.length + 1}`;
    this.lines.push(`const ${name} = ${source};`);
    return name;
  }

  /** Adds a fixed declaration, unless the module has it. */
  include(source: string): void {
    const line = source.replace(/\n\s*/g, ' ');
    if (!this.lines.includes(line)) this.lines.push(line);
  }
}
