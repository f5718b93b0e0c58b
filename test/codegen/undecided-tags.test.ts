import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../codegen/write.js';
import { generateFrom, object, scratchProject, smallSchema, text } from './small-schema.js';

test('a union is checked where its tag may rule out no alternative', async () => {
  const { files } = await generateFrom({
    '2026-07-28': smallSchema(
      {},
      {
        Optional: { anyOf: [object({ mode: { const: 'a' }, a: text }, 'a'), object({ mode: { const: 'b' } })] },
        Overlapping: {
          anyOf: [object({ mode: { const: 'a' } }, 'mode'), object({ mode: { enum: ['a', 'b'] } }, 'mode')],
        },
      },
    ),
  });
  const out = join(scratchProject(), 'generated');
  writeFiles(out, files);
  const { checkOptional, checkOverlapping } = await import(join(out, '2026-07-28/checks/rest.ts'));
  const values = [{}, { mode: 'a' }, { mode: 'b' }, { mode: 'c' }];
  expect(values.map(checkOptional)).toEqual([true, false, true, false]);
  expect(values.map(checkOverlapping)).toEqual([false, true, true, false]);
});
