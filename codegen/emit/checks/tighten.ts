import { ts } from 'ts-morph';
import { GenerateError } from '../../problems.js';
import type { Schema } from '../../schema.js';
import { literal } from '../source.js';

/** The variables with which Ajv counts failures. A planned check returns at its first, so the count is always zero. */
const counter = /^(errors|vErrors|_errs\d+|valid\d+)$/;
const missingMember = /^let missing\d+;$/;
const integerTest = /\(\(typeof (\w+) == "number"\) && \(!\(\1 % 1\) && !isNaN\(\1\)\)\) && \(isFinite\(\1\)\)/g;
/** Names from Ajv's module that do not exist in the generated file, so the output must not use them. */
const unavailable = /^(require|instancePath|(schema|func|pattern|validate|missing)\d+)$/;

/** Maps Ajv's keyword to the keyword that `issuesOf` knows, and to the error param that holds its detail. */
const failures: Readonly<Record<string, readonly [keyword: string, param?: string]>> = {
  type: ['type', 'type'],
  required: ['required'],
  const: ['enum', 'allowedValue'],
  enum: ['enum', 'allowedValues'],
  minimum: ['minimum', 'limit'],
  maximum: ['maximum', 'limit'],
  minItems: ['minItems', 'limit'],
  maxItems: ['maxItems', 'limit'],
  additionalProperties: ['forbidden'],
  'false schema': ['forbidden'],
};

/**
 * Rewrites the function in Ajv's standalone `module` as flat lines, with the same tests in the same order. Counters,
 * copies of the schema and repeated tests for a required member are removed, and each error becomes a call of `fail`.
 * Throws on code that it does not recognise.
 */
export function tighten(module: string, self: string, schema: Schema): string[] {
  const file = ts.createSourceFile('check.js', module, ts.ScriptTarget.Latest);
  /** Members that an earlier line has required, such as `data.name`. */
  const present = new Set<string>();

  function unknown(node: ts.Node): never {
    throw new GenerateError(
      `The validator ${self} would need \`${node.getText(file)}\`, which generated code cannot use.`,
    );
  }

  function text(node: ts.Node): string {
    (function inspect(part: ts.Node): void {
      if (ts.isIdentifier(part) && (counter.test(part.text) || unavailable.test(part.text))) unknown(node);
      if (ts.isPropertyAccessExpression(part)) inspect(part.expression);
      else part.forEachChild(inspect);
    })(node);
    return node.getText(file);
  }

  /** The value of an expression such as `schema1.properties.role.enum`. */
  function partOfSchema(node: ts.Node): unknown {
    if (ts.isIdentifier(node)) return /^schema\d+$/.test(node.text) ? schema : undefined;
    if (!ts.isPropertyAccessExpression(node) && !ts.isElementAccessExpression(node)) return undefined;
    const key = ts.isPropertyAccessExpression(node) ? node.name : (node.argumentExpression as ts.LiteralExpression);
    return (partOfSchema(node.expression) as Schema | undefined)?.[key.text];
  }

  /** `instancePath + "/a"` without its first term, which is always empty here. */
  function pathOf(node: ts.Node): string {
    if (!ts.isBinaryExpression(node)) return '""';
    return ts.isBinaryExpression(node.left) ? `${pathOf(node.left)} + ${text(node.right)}` : text(node.right);
  }

  function failure(error: ts.Node): string {
    const { text: reported } = member(error, 'keyword') as ts.StringLiteral;
    const [keyword, param] = failures[reported] ?? unknown(error);
    const extra = member(member(error, 'params'), 'additionalProperty');
    const path = pathOf(member(error, 'instancePath') ?? error);
    const parts = [self, extra ? withStep(path, text(extra)) : path, literal(keyword)];
    const detail = param && member(member(error, 'params'), param);
    const known = detail ? partOfSchema(detail) : undefined;
    if (detail) parts.push(known === undefined ? text(detail) : literal(known));
    return `return fail(${parts.join(', ')});`;
  }

  /** A condition's source, and that of its opposite. */
  function condition(test: ts.Expression): [holds: string, fails: string] {
    if (ts.isPrefixUnaryExpression(test) && test.operator === ts.SyntaxKind.ExclamationToken) {
      const [holds, fails] = condition(
        ts.isParenthesizedExpression(test.operand) ? test.operand.expression : test.operand,
      );
      return [fails, holds];
    }
    const source = text(test).replace(integerTest, 'Number.isInteger($1)');
    const subject = leftmost(test).getText(file);
    if (source === `${subject} && typeof ${subject} == "object" && !Array.isArray(${subject})`) {
      return [`isObject(${subject})`, `!isObject(${subject})`];
    }
    return [source, ts.isCallExpression(test) ? `!${source}` : `!(${source})`];
  }

  /** Reads Ajv's `(data.a === undefined && (missing0 = "a")) || …`, which becomes one line for each member. */
  function requiredBy(test: ts.Node): { member: string; name: string }[] {
    if (ts.isParenthesizedExpression(test)) return requiredBy(test.expression);
    if (!ts.isBinaryExpression(test)) return [];
    if (test.operatorToken.kind === ts.SyntaxKind.BarBarToken) return [test.left, test.right].flatMap(requiredBy);
    const name = /^\(missing\d+ = (.*)\)$/.exec(test.right.getText(file))?.[1];
    return name === undefined ? [] : [{ member: leftmost(test).getText(file), name }];
  }

  function isKnownPresent(test: ts.Expression): boolean {
    const subject = leftmost(test).getText(file);
    return present.has(subject) && test.getText(file) === `${subject} !== undefined`;
  }

  function branch({ expression, thenStatement, elseStatement }: ts.IfStatement): string[] {
    const required = requiredBy(expression);
    for (const { member } of required) present.add(member);
    if (required.length > 0) {
      const failing = (name: string): string =>
        lines(thenStatement)
          .join(' ')
          .replace(/\);$/, () => `, ${name});`);
      return [
        ...required.map(({ member, name }) => `if (${member} === undefined) ${failing(name)}`),
        ...lines(elseStatement),
      ];
    }
    if (meansNoFailure(expression) || isKnownPresent(expression)) return lines(thenStatement);
    if (ts.isPrefixUnaryExpression(expression) && meansNoFailure(expression.operand)) return lines(elseStatement);
    const [[test, opposite], yes, no] = [condition(expression), lines(thenStatement), lines(elseStatement)];
    if (returns(yes)) return [`if (${test}) ${yes[0]}`, ...no];
    if (returns(no)) return [`if (${opposite}) ${no[0]}`, ...yes];
    if (no.length === 0) return yes.length === 0 ? [] : [`if (${test}) {`, ...indent(yes), '}'];
    return [`if (${test}) {`, ...indent(yes), '} else {', ...indent(no), '}'];
  }

  function lines(node: ts.Statement | undefined): string[] {
    if (!node) return [];
    if (ts.isBlock(node)) return node.statements.flatMap(lines);
    if (ts.isIfStatement(node)) return branch(node);
    if (ts.isForStatement(node) || ts.isForInStatement(node)) {
      return [`${module.slice(node.getStart(file), node.statement.pos)} {`, ...indent(lines(node.statement)), '}'];
    }
    if (ts.isVariableStatement(node) && node.declarationList.declarations.every(({ name }) => isCounter(name)))
      return [];
    if (missingMember.test(node.getText(file))) return [];
    // Ajv's own returns are dropped, as the assignment to `errors` before each becomes `return fail(…)`.
    if (ts.isReturnStatement(node) && !(node.expression && ts.isCallExpression(node.expression))) return [];
    if (ts.isExpressionStatement(node) && ts.isBinaryExpression(node.expression)) {
      const { left, right } = node.expression;
      if (ts.isPropertyAccessExpression(left) && left.name.text === 'errors') {
        return ts.isArrayLiteralExpression(right) ? right.elements.map(failure) : [];
      }
    }
    return [text(node)];
  }

  return [...lines(file.statements.find(ts.isFunctionDeclaration)?.body ?? unknown(file)), 'return true;'];
}

/** The source of a pointer that goes on from `path` to the member whose name `key` holds. */
function withStep(path: string, key: string): string {
  const parent = path.endsWith('"') ? `${path.slice(0, -1)}/"` : `${path} + "/"`;
  return `${parent} + ${key}.replace(/~/g, "~0").replace(/\\//g, "~1")`;
}

export const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

const returns = (lines: readonly string[]): boolean => lines.length === 1 && !!lines[0]?.startsWith('return ');

const isCounter = (node: ts.Node): boolean => ts.isIdentifier(node) && counter.test(node.text);

/** `valid0`, `errors === 0` or `errors === _errs1`. */
function meansNoFailure(test: ts.Expression): boolean {
  if (!ts.isBinaryExpression(test)) return isCounter(test);
  return isCounter(test.left) && test.operatorToken.kind === ts.SyntaxKind.EqualsEqualsEqualsToken;
}

/** The first operand of an expression. */
function leftmost(node: ts.Expression): ts.Expression {
  if (ts.isParenthesizedExpression(node)) return leftmost(node.expression);
  return ts.isBinaryExpression(node) ? leftmost(node.left) : node;
}

function member(object: ts.Node | undefined, name: string): ts.Expression | undefined {
  if (!object || !ts.isObjectLiteralExpression(object)) return undefined;
  return object.properties.filter(ts.isPropertyAssignment).find((each) => (each.name as ts.Identifier).text === name)
    ?.initializer;
}
