import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { hasCode, warn } from '../store/errors';

/** What simple-git needs for a command that can be interrupted. */
export interface Interruptible {
  /** A setting that does nothing, by which this git is found: simple-git does not tell its pid. */
  tag: string;
  abort: AbortSignal;
}

/**
 * On `signal`, git and all that it started get what Ctrl-C would give them. Ending git alone leaves
 * its hook running, and a process group of their own would cut them off from the terminal, where
 * ssh and gpg ask for a passphrase.
 */
export async function withInterrupt<T>(
  signal: AbortSignal,
  run: (command: Interruptible) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const tag = `kumiki.command=${randomUUID()}`;
  const last = new AbortController();
  const listener = addAbortListener(signal, () => {
    void interruptBelow(tag)
      .catch(warn)
      .finally(() => last.abort());
  });
  try {
    return await run({ tag, abort: last.signal });
  } finally {
    listener[Symbol.dispose]();
  }
}

async function interruptBelow(tag: string): Promise<void> {
  // It is large, and every reader of a team would load it with git's door.
  const { execa } = await import('execa');
  const { stdout } = await execa('ps', ['-A', '-ww', '-o', 'pid=', '-o', 'ppid=', '-o', 'args='], {
    lines: true,
  });
  const processes = stdout.map((line) => {
    const [pid = 0, parent = 0] = line.trim().split(/\s+/, 2).map(Number);
    return { pid, parent, isTagged: parent === process.pid && line.includes(tag) };
  });
  const family = new Set(processes.filter(({ isTagged }) => isTagged));
  for (const { pid } of family) {
    for (const child of processes) if (child.parent === pid) family.add(child);
    try {
      process.kill(pid, 'SIGINT');
    } catch (error) {
      if (!hasCode(error, 'ESRCH')) throw error;
    }
  }
}
