import { join } from 'node:path';
import ts from 'typescript';
import { root } from '../support/installed.js';

/** Compiles `text` as a file of this folder, under the repository's settings and `more`. */
export function compiled(text: string, more: ts.CompilerOptions = {}) {
  const path = join(root, 'test/types/unwritten.ts').replaceAll('\\', '/');
  const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
  const options = { ...ts.parseJsonConfigFileContent(config, ts.sys, root).options, ...more };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => (name === path ? text : ts.sys.readFile(name));
  const program = ts.createProgram([path], options, host);
  const file = program.getSourceFile(path) as ts.SourceFile;
  const errors = ts
    .getPreEmitDiagnostics(program, file)
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));
  return { file, checker: program.getTypeChecker(), errors };
}
