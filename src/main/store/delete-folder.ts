import { rm } from 'node:fs/promises';
import { execa } from 'execa';
import { hasCode } from './errors';

/** It follows no link. */
export async function deleteFolder(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true, maxRetries: 3 });
  } catch (error) {
    // Some tools, such as Go, make their folders read-only.
    if (!hasCode(error, 'EACCES', 'EPERM')) throw error;
    await execa('find', [path, '-type', 'd', '-exec', 'chmod', 'u+rwx', '{}', ';']);
    await rm(path, { recursive: true, force: true, maxRetries: 3 });
  }
}
