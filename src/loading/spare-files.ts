/** More files than any one load opens at once. */
const spareFiles = 16;

/**
 * Node remembers for good a module that it failed to read. So none is asked for while file descriptors are short: this
 * throws, the request fails, and a later one loads it.
 * It runs everywhere, so it has no import or `node:` name for a bundler to see.
 */
export function assertSpareFiles(): void {
  const { process: host } = globalThis;
  // Deno would ask its user for permission. On the edge runtime of Next.js, which has no versions, the function throws.
  const fs = host?.versions?.node && !host.versions.deno && host.getBuiltinModule?.('fs');
  if (!fs) return;
  const open: number[] = [];
  try {
    while (open.length < spareFiles) open.push(fs.openSync(host.getBuiltinModule('os').devNull, 'r'));
  } catch (error) {
    if (/^E[MN]FILE$/.test(String((error as { code?: string }).code))) throw error;
  } finally {
    for (const descriptor of open) fs.closeSync(descriptor);
  }
}
