import {
  IndentationText,
  NewLineKind,
  Project,
  type StatementStructures,
  StructureKind,
  VariableDeclarationKind,
} from 'ts-morph';
import { keySource, valueSource } from '../user-schema/text.js';

/** Source text by its path in the output folder. */
export type Files = Record<string, string>;

/** Where generated code finds its support: package names, or paths relative to the output folder. */
export interface Runtime {
  /** Exports the row types. */
  readonly table: string;
  /** Exports `validator` and `Validator`, and `shapeCheck` and `isRecord` for the project's own checks. */
  readonly issues: string;
  /** Exports `keywordChecks`. */
  readonly keywords: string;
}

export type Statement = StatementStructures | string;

/** `specifier`, as a file `depth` folders below the output folder must write it. */
export function importPath(specifier: string, depth: number): string {
  return literal(specifier.startsWith('.') ? '../'.repeat(depth) + specifier : specifier);
}

/** A JSON value as source. All text from a schema reaches generated code through here. */
export const literal = valueSource;

/** An object literal, one member to a line, from the members' source. Undefined members are left out. */
export function objectOf(members: Iterable<readonly [key: string, source: string | undefined]>): string {
  const lines = [...members].flatMap(([key, source]) =>
    source === undefined ? [] : `${keySource(key)}: ${source},\n`,
  );
  return lines.length === 0 ? '{}' : `{\n${lines.join('')}}`;
}

export function exportedConstant(name: string, doc: string, initializer: string, type?: string): Statement {
  return {
    kind: StructureKind.VariableStatement,
    leadingTrivia: (writer) => writer.blankLineIfLastNot(),
    docs: [doc],
    isExported: true,
    declarationKind: VariableDeclarationKind.Const,
    declarations: [{ name, initializer, ...(type && { type }) }],
  };
}

/** A formatted module. */
export function printModule(statements: readonly Statement[]): string {
  const project = new Project({
    useInMemoryFileSystem: true,
    skipLoadingLibFiles: true,
    manipulationSettings: { indentationText: IndentationText.TwoSpaces, newLineKind: NewLineKind.LineFeed },
  });
  const file = project.createSourceFile('module.ts', { statements: [...statements] });
  file.formatText({ indentSize: 2 });
  return file.getFullText();
}
