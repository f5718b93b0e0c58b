import { join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import { defaultPort, sourceFiles } from './sources.js';

interface Project {
  /** Safe in a package's name and in source code. */
  readonly name: string;
  /** Absolute, since a host starts a server from a folder of its own. */
  readonly folder: string;
  /** Where npm gets this package. */
  readonly tenon: string;
  /** Whether it serves HTTP unless told otherwise. */
  readonly http: boolean;
}

/** The files of a new project, by path. */
export function projectFiles(project: Project): Record<string, string> {
  const { name, folder, tenon, http } = project;
  const tested = (...names: (keyof typeof manifest.devDependencies)[]): Record<string, string> =>
    Object.fromEntries(names.map((each) => [each, `^${manifest.devDependencies[each]}`]));
  const overStdio = http ? 'tsx src/main.ts --stdio' : 'tsx src/main.ts';
  const entry = http
    ? { type: 'http', url: `http://127.0.0.1:${defaultPort}/mcp` }
    : { command: 'node', args: [join(folder, 'node_modules/tsx/dist/cli.mjs'), join(folder, 'src/main.ts')] };
  return {
    'package.json': json({
      name,
      version: '0.1.0',
      private: true,
      type: 'module',
      engines: manifest.engines,
      bin: { [name === 'tenon' ? 'tenon-server' : name]: 'dist/main.js' },
      files: ['dist'],
      scripts: {
        build: 'tsc -p tsconfig.build.json',
        prepack: 'npm run build',
        start: 'tsx src/main.ts',
        test: 'tsc && tsx --test test/server.test.ts',
        dev: `tenon dev --watch -- ${overStdio}`,
        check: `tenon check -- ${overStdio}`,
      },
      dependencies: { [manifest.name]: tenon, ...tested('zod') },
      devDependencies: tested('@types/node', 'tsx', 'typescript'),
    }),
    'tsconfig.json': json({
      compilerOptions: {
        target: 'es2023',
        module: 'nodenext',
        types: ['node'],
        strict: true,
        noEmit: true,
        skipLibCheck: true,
      },
      include: ['src', 'test'],
    }),
    'tsconfig.build.json': json({
      extends: './tsconfig.json',
      compilerOptions: { noEmit: false, rootDir: 'src', outDir: 'dist' },
      include: ['src'],
    }),
    'mcp.json': json({ mcpServers: { [name]: entry } }),
    '.gitignore': 'node_modules/\ndist/\n',
    'README.md': readme(project),
    ...sourceFiles(name, http),
  };
}

export const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

const readme = ({ name, http }: Project): string => `# ${name}

An MCP server. \`src/app.ts\` has its settings and middleware, each file of \`src/modules/\` has some of its definitions,
and \`src/server.ts\` puts them together.

\`\`\`sh
npm install
npm test        # checks the types and runs the test
npm run dev     # opens the playground
npm run check   # validates what the server sends
npm run build   # writes dist/, where main.js is the package's command
npm start       # serves ${http ? 'HTTP; "npx tsx src/main.ts --stdio" serves stdio' : 'stdio; "npx tsx src/main.ts --http" serves HTTP'}
npx tenon call --config mcp.json ${name} count_words text="mortise and tenon"${http ? ' # while it runs' : ''}
\`\`\`

Over HTTP it listens on \`HOST\` and \`PORT\`, by default 127.0.0.1 and ${defaultPort}. Add \`auth\` in \`src/app.ts\` before others
can reach it.

To use it from a host, copy the entry in \`mcp.json\` into the host's own file.${http ? '' : ' Its paths are absolute, so change them\nif you move this folder.'}
`;
