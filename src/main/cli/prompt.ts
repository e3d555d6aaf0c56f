/** Questions at the terminal. They are written to stderr, so stdout holds only the result. */
import { createInterface } from 'node:readline/promises';
import { KumikiError } from '../../shared/errors';
import { color } from './text';

/** One line from the user. Rejects if `signal` aborts first. */
export async function readAnswer(question: string, signal?: AbortSignal): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Readline takes Ctrl-C and Ctrl-D for itself. Both mean "stop", as Ctrl-C does outside a prompt.
  const closed = new Promise<never>((_resolve, reject) => {
    terminal.once('close', () => reject(new KumikiError('refused', 'Cancelled.')));
  });
  try {
    const answer = terminal.question(`${color.bold(question)} `, { signal });
    return (await Promise.race([answer, closed])).trim();
  } finally {
    terminal.close();
  }
}

/** What is typed is not shown. */
export async function readSecret(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(`${color.bold(question)} `);
  try {
    for await (const line of terminal) return line;
    throw new KumikiError('refused', 'Cancelled.');
  } finally {
    terminal.close();
    process.stderr.write('\n');
  }
}

/** Asks until the answer is one of `choices`, by its key or in full. Enter alone chooses nothing. */
export async function choose<Key extends string>(
  choices: Record<Key, string>,
  signal?: AbortSignal,
): Promise<Key> {
  const entries = Object.entries(choices) as [Key, string][];
  const menu = entries.map(([key, label]) => `[${key}] ${label}`).join('  ');
  for (;;) {
    const answer = (await readAnswer(`${menu} ›`, signal)).normalize('NFKC').toLowerCase();
    const chosen = entries.find((entry) => entry.includes(answer));
    if (chosen) return chosen[0];
  }
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await readAnswer(`${question} [y/N]`));
}
