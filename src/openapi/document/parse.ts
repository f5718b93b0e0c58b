import type { ParseError } from 'jsonc-parser';
import { lazyModule } from '../../loading/lazy.js';
import { LimitError, type OpenApiLimits, tooDeep } from '../limits.js';
import { signInHint } from './files.js';

const loadYaml = /* @__PURE__ */ lazyModule(() => import('./yaml.js'));
const loadJsonc = /* @__PURE__ */ lazyModule(() => import('jsonc-parser'));

export interface Parsed {
  readonly value: unknown;
  /** Whether each object is known to be in one place only. YAML's aliases can put one in many, even inside itself. */
  readonly isTree: boolean;
}

/** Reads one file, as JSON if it starts like JSON and otherwise as YAML. Each library is loaded when first needed. */
export async function parseFile(bytes: Uint8Array, { documentDepth, yamlBytes }: OpenApiLimits): Promise<Parsed> {
  const text = textOf(bytes);
  if (/^\s*<(!doctype html|html|!--)/i.test(text))
    throw new Error(`it is no API description, but a web page. ${signInHint}`);
  if (!/^\s*[{[/]/.test(text)) {
    if (bytes.length > yamlBytes)
      throw new LimitError(`it has a YAML file of over ${yamlBytes} bytes (limits.yamlBytes); save it as JSON`);
    return { value: (await loadYaml()).parseYaml(text, documentDepth), isTree: false };
  }
  try {
    return { value: JSON.parse(text), isTree: true };
  } catch {
    return { value: await parseEditedJson(text, documentDepth), isTree: true };
  }
}

function textOf(bytes: Uint8Array): string {
  try {
    // Windows PowerShell saves a command's output as UTF-16, with this mark.
    return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error('it is not UTF-8 text; save it as UTF-8');
  }
}

/** Takes the comments and trailing commas that people leave in JSON, and finds the line of any other fault. */
async function parseEditedJson(text: string, maxDepth: number): Promise<unknown> {
  const { parse, printParseErrorCode } = await loadJsonc();
  const faults: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, faults, { allowTrailingComma: true });
  } catch {
    // The library reports faults in its list, and throws only when it runs out of stack.
    throw tooDeep(maxDepth);
  }
  const [fault] = faults;
  if (!fault) return value;
  const line = text.slice(0, fault.offset).split(/\r\n?|\n/).length;
  const cause = printParseErrorCode(fault.error).replace(/\B[A-Z]/g, ' $&');
  throw new Error(`it is not valid JSON: ${cause.toLowerCase()} on line ${line}`);
}
