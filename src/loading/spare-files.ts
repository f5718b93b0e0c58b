/** More files than any one load opens at once. */
const spareFiles = 16;

/**
 * Throws if file descriptors are short. Node caches a failed `import()` for good, so it is better to fail this request
 * before importing, and let a later one load the module. This code is bundled for every runtime, so it has no import or
 * `node:` name for a bundler to see.
 */
export function assertSpareFiles(): void {
  const { process: host } = globalThis;
  // Deno would prompt for permission. On Next.js's edge runtime, which has no `versions`, `getBuiltinModule` throws.
  const fs = host?.versions?.node && !host.versions.deno && host.getBuiltinModule?.('fs');
  if (!fs) return;
  const open: number[] = [];
  try {
    while (open.length < spareFiles) open.push(fs.openSync(host.getBuiltinModule('os').devNull, 'r'));
  } catch (error) {
    if (/^E[MN]FILE$/.test((error as { code: string }).code)) throw error;
  } finally {
    for (const descriptor of open) fs.closeSync(descriptor);
  }
}
