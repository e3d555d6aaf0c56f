import { messageOf } from '../../shared/errors';
import type { Cli } from './cli';

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** A shell or npm passes on a signal that this process has had already. */
const ECHO_MS = 1000;

/** Aborted by the first signal, whose name is the reason. A second exits at once, like a crash. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  let firstAt: number | undefined;
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => {
      firstAt ??= Date.now();
      if (Date.now() - firstAt > ECHO_MS) process.exit(1);
      stop.abort(signal);
    });
  }
  return stop.signal;
}

/** For work that runs commands, such as a check. A signal would else leave them running. */
export async function stoppable<Result>(cli: Cli, work: () => Promise<Result>): Promise<Result> {
  const stop = stopSignal();
  stop.addEventListener('abort', () => {
    if (cli.interactive) process.stderr.write('\nStopping. Press Ctrl-C again to quit at once.\n');
    cli.close().catch((error: unknown) => cli.warn(messageOf(error)));
  });
  const result = await work();
  if (stop.aborted) cli.warn('It was interrupted, and may not be complete.');
  return result;
}
