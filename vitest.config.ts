import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/**
 * Suites that need more than `npm install`, or take long. Each is a folder of test/, listed with its set-up. With
 * pack.ts, a test finds the project that has installed the package with `inject('consumer')`.
 */
const slowSuites: Record<string, string[]> = {
  api: [],
  generators: [],
  upstream: [],
  outside: [],
  published: [],
  browser: [],
  redis: [],
  runtimes: ['test/support/pack.ts'],
  package: ['test/support/pack.ts'],
};

/** Some suites install packages of their own, which ship their tests. */
const installed = '**/node_modules/**';

export default defineConfig({
  resolve: {
    alias: [
      { find: /^tenon-mcp$/, replacement: here('src/index.ts') },
      { find: /^tenon-mcp\/codegen$/, replacement: here('codegen/index.ts') },
      { find: /^tenon-mcp\/protocol\/(.+)$/, replacement: here('generated/$1/index.ts') },
      { find: /^tenon-mcp\/(.+)$/, replacement: here('src/$1.ts') },
    ],
  },
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: {
          name: 'quick',
          include: ['test/**/*.test.ts', 'examples/**/*.test.ts'],
          exclude: [installed, ...Object.keys(slowSuites).map((name) => `test/${name}/**`)],
        },
      },
      ...Object.entries(slowSuites).map(([name, globalSetup]) => ({
        extends: true as const,
        test: {
          name,
          globalSetup,
          include: [`test/${name}/**/*.test.ts`],
          exclude: [installed],
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      })),
    ],
  },
});
