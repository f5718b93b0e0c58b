import type { Flatten } from '../../json-schema/infer.js';

interface Variable {
  readonly name: string;
  /** `{name*}`: a list. */
  readonly exploded: boolean;
  /** `{name:3}`. */
  readonly maxLength: number;
}

/** A stretch of a URI that holds one variable, or the `name=value` pairs of several in any order. */
export interface Slot {
  /** The character that opens it. A slot that has one may be absent. */
  readonly prefix: string;
  /** The characters that it cannot hold. */
  readonly stops: string;
  readonly separator: string;
  readonly named: boolean;
  /** True for `{+path}`, which may be empty, so that `file:///{+path}` matches the root. */
  readonly mayBeEmpty?: boolean;
  readonly variables: Variable[];
}

/** Literal text, or a slot. */
export type Part = string | Slot;

export function parseTemplate(template: string): Part[] {
  // A value ends where a later expression of the template would begin.
  const openers = template.includes('{?') ? '?#;' : '&#;';
  const claimed = [...openers].filter((operator) => template.includes(`{${operator}`)).join('');
  const parts: Part[] = [];
  for (const [index, piece] of template.split(/\{([^{}]*)\}/).entries()) {
    if (index % 2 === 1) addExpression(parts, piece, claimed);
    else if (/[{}]/.test(piece)) throw new TypeError('its braces do not pair up');
    else if (piece) parts.push(piece);
  }
  return parts;
}

function addExpression(parts: Part[], expression: string, claimed: string): void {
  const operator = /^[+#./;?&]?/.exec(expression)?.[0] ?? '';
  const variables = expression.slice(operator.length).split(',').map(parseVariable);
  const previous = parts.at(-1);
  if (typeof previous === 'object' && previous.named && previous.separator === operator) {
    previous.variables.push(...variables);
  } else if (operator === '?' || operator === '&') {
    parts.push({ prefix: operator, stops: '#', separator: '&', named: true, variables });
  } else if (operator === ';') {
    parts.push({ prefix: operator, stops: '/?#', separator: ';', named: true, variables });
  } else {
    const separator = operator === '/' || operator === '.' ? operator : ',';
    const reserved = { '+': claimed, '#': '' }[operator] ?? `/?#${claimed}${operator}`;
    const mayBeEmpty = operator === '+' && variables.length === 1;
    for (const [index, variable] of variables.entries()) {
      const stops = variable.exploded ? reserved.replaceAll(separator, '') : reserved + (variables[1] ? separator : '');
      const opener = index > 0 ? separator : operator.replace('+', '');
      const isRequired = operator === '' || operator === '+';
      if (isRequired && opener) parts.push(opener);
      parts.push({
        prefix: isRequired ? '' : opener,
        stops,
        separator,
        named: false,
        mayBeEmpty,
        variables: [variable],
      });
    }
  }
}

function parseVariable(text: string): Variable {
  const [, name, star, length] = /^(\w[\w.%-]*)(?:(\*)|:([1-9]\d{0,3}))?$/.exec(text) ?? [];
  if (!name) throw new TypeError(`"${text}" is not a template variable`);
  return { name, exploded: star !== undefined, maxLength: length ? Number(length) : Infinity };
}

/** The variables of a template literal. Those behind `?`, `&`, `/`, `.`, `;` or `#` may be absent. */
export type TemplateVariables<Template extends string> = string extends Template
  ? Record<string, string | string[] | undefined>
  : Flatten<Expressions<Template>>;

type Expressions<Template> = Template extends `${string}{${infer Body}}${infer Rest}`
  ? Expression<Body> & Expressions<Rest>
  : unknown;

type Expression<Body> = Body extends `${'?' | '&' | '/' | '.' | ';' | '#'}${infer List}`
  ? Partial<VariableList<List>>
  : VariableList<Body extends `+${infer List}` ? List : Body>;

type VariableList<List> = List extends `${infer First},${infer Rest}`
  ? VariableList<First> & VariableList<Rest>
  : List extends `${infer Name}*`
    ? Record<Name, string[]>
    : Record<List extends `${infer Name}:${string}` ? Name : List & string, string>;
