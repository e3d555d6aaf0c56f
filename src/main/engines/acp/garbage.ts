import { KumikiError } from '../../../shared/errors';
import type { Program } from '../outside/program';

/** The protocol's library skips what is not JSON, so the wrong program would be waited for in vain. */
export function onGarbage(program: Program, title: string, fail: (error: Error) => void): void {
  program.stdout.once('data', (chunk: Buffer) => {
    const start = chunk.toString('utf8', 0, 200).replace(/\s+/g, ' ').trim();
    if (/^([[{]|$)/.test(start)) return;
    const problem = `${title} printed something that is not the Agent Client Protocol (${start})`;
    fail(new KumikiError('model', { problem, fix: 'check its command, or install it again' }));
  });
}
