import { z } from 'zod';
import { KumikiError } from '../../../shared/errors';
import type { Shell } from '../../exec/shell/shell';
import { defineTool, effectFrom, type Tool } from './tool';

const DEFAULT_TIMEOUT_MS = 30 * 60_000;
const MAX_TIMEOUT_MS = 120 * 60_000;

const DESCRIPTION = `Run a bash command. The working directory and exported variables carry over to the next call. There is no terminal and no input, so use flags that avoid prompts and watch modes. Long output is cut, and the rest is saved to a file that you can read.

Start a server or watcher with run_in_background, and follow it with bash_job. Whatever you start ends when you stop working.

Commands usually run in a sandbox. It lets you write only in your worktree and $TMPDIR, and only commits on your task's branch are kept. The user is asked before a new domain is reached. If the sandbox refuses something that your work needs, do not work around it. A teammate that can write may run that one command again with outside_sandbox, which waits for the user's answer.`;

export function bashTools(shell: () => Promise<Shell>): Tool[] {
  const bash = defineTool({
    name: 'bash',
    description: DESCRIPTION,
    readOnly: false,
    effectOf: effectFrom(({ command = '', outside_sandbox: outside }) => ({
      kind: 'command',
      command,
      outside,
    })),
    input: z.object({
      command: z
        .string()
        .refine((text) => !text.includes('\0'), 'a command cannot hold a NUL character')
        .optional()
        .describe('The command to run'),
      restart: z.boolean().optional().describe('First end your shell and all that it started'),
      timeout_ms: z.number().optional().describe('By default 30 minutes, and at most 2 hours'),
      run_in_background: z.boolean().optional().describe('Return at once, with a job number'),
      outside_sandbox: z
        .string()
        .optional()
        .describe(
          'Asks the user to run this command outside the sandbox: your reason, in a sentence. It gets none of your exported variables',
        ),
    }),
    async run(
      { command, restart, timeout_ms, run_in_background, outside_sandbox },
      { signal, onOutput },
    ) {
      const own = await shell();
      if (restart) await own.restart();
      if (!command?.trim()) {
        if (restart) return 'The shell was restarted.';
        throw new KumikiError('invalid', 'bash needs a command.');
      }
      const order = { command, outside: Boolean(outside_sandbox?.trim()) };
      if (run_in_background) {
        return `Started job ${await own.runInBackground(order)}. bash_job shows its output.`;
      }

      const asked = timeout_ms !== undefined && timeout_ms > 0 ? timeout_ms : DEFAULT_TIMEOUT_MS;
      const timeoutMs = Math.min(Math.ceil(asked), MAX_TIMEOUT_MS);
      const { text, exitCode, timedOut } = await own.run(order, { timeoutMs, signal, onOutput });
      if (exitCode === 0) return text || '(no output)';
      let ending = exitCode === null ? 'The shell ended under it.' : `Exit code ${exitCode}`;
      if (timedOut) ending = `It timed out after ${timeoutMs} ms and was ended.`;
      throw new Error(`${text}\n[${ending}]`.trimStart());
    },
  });

  const job = defineTool({
    name: 'bash_job',
    description: 'Show what a background command has printed since you last looked, or stop it.',
    readOnly: false,
    effectOf: () => ({ kind: 'job' }),
    input: z.object({ job: z.number().int(), stop: z.boolean().optional() }),
    run: async (input) => (await shell()).look(input.job, { stop: input.stop ?? false }),
  });
  return [bash, job];
}
