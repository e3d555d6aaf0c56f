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
