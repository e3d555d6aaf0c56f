import { useEffect, useState } from 'react';
import { messageOf } from '../../shared/errors';

/** How long a card must have been shown, with no key pressed, before it takes an answer. */
const QUIET_MS = 600;

export interface Answering {
  /** False while a key press or a click could have been meant for what was here before. */
  ready: boolean;
  busy: boolean;
  problem?: string;
  /** Does nothing unless it is ready, and shows what `work` throws. */
  run: (work: () => Promise<unknown>) => void;
}

export function useAnswering(): Answering {
  const [ready, setReady] = useState(false);
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();

  useEffect(() => {
    if (ready) return;
    let timer: number | undefined;
    const wait = (): void => {
      clearTimeout(timer);
      timer = window.setTimeout(() => setReady(true), QUIET_MS);
    };
    wait();
    window.addEventListener('keydown', wait, true);
    return () => {
      clearTimeout(timer);
      window.removeEventListener('keydown', wait, true);
    };
  }, [ready]);

  function run(work: () => Promise<unknown>): void {
    if (!ready || busy) return;
    setBusy(true);
    setProblem(undefined);
    void work()
      .catch((error: unknown) => setProblem(messageOf(error)))
      .finally(() => setBusy(false));
  }

  return { ready, busy, problem, run };
}
