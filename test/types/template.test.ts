import ts from 'typescript';
import { expect, test } from 'vitest';
import { sourceFiles } from '../../src/cli/init/sources.js';
import { compiled } from './program.js';

test("a new project's signal listeners return no promise, which linters would refuse", () => {
  const main = sourceFiles('notes', true)['src/main.ts'] ?? '';
  const { file, checker, errors } = compiled(
    main.replace("import { server } from './server.js';", "declare const server: import('tenon-mcp').Server;"),
  );
  const returned: string[] = [];
  function visit(node: ts.Node): void {
    const listener =
      ts.isCallExpression(node) && /\.(on|once)$/.test(node.expression.getText(file)) && node.arguments[1];
    for (const signature of listener ? checker.getTypeAtLocation(listener).getCallSignatures() : [])
      returned.push(checker.typeToString(signature.getReturnType()));
    ts.forEachChild(node, visit);
  }
  visit(file);
  expect([errors, returned]).toEqual([[], ['undefined']]);
});
