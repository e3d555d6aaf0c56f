import { type ReactNode, useRef, useState } from 'react';
import { toastError } from '../overlays/toast';

export interface Submit {
  label: string;
  /** The dialog shows what it throws, and closes when it is done, unless it answers `'stay'`. */
  run: () => unknown;
  /** Makes `run` end early. Without it, the work goes on if the user closes the dialog. */
  onStop?: () => void;
  /** What `run` waits for, shown if that takes a while. */
  waitsFor?: ReactNode;
  /** A button that helps with what `run` threw. */
  remedy?: (error: unknown) => ReactNode;
  /** The focus starts on Cancel, so that Enter destroys nothing. */
  destructive?: boolean;
  /** The same care, for what grants power and destroys nothing. */
  cautious?: boolean;
  disabled?: boolean;
}

interface Submission {
  /** `stoppable` and `busy` both mean that `run` is under way. */
  phase: 'idle' | 'stoppable' | 'busy';
  failure?: { error: unknown };
  start: () => Promise<void>;
  /** Stops `run` if it can be stopped, and otherwise closes the dialog. */
  cancel: () => void;
}

export function useSubmit(submit: Submit | undefined, onClose: () => void): Submission {
  const [phase, setPhase] = useState<Submission['phase']>('idle');
  const [failure, setFailure] = useState<Submission['failure']>();
  const running = useRef<{ isClosed: boolean }>(undefined);

  async function start(): Promise<void> {
    if (!submit || submit.disabled || running.current) return;
    const attempt = { isClosed: false };
    running.current = attempt;
    setPhase(submit.onStop ? 'stoppable' : 'busy');
    setFailure(undefined);
    try {
      const stays = (await submit.run()) === 'stay';
      if (!stays && !attempt.isClosed) onClose();
    } catch (error) {
      if (attempt.isClosed) toastError(error);
      else setFailure({ error });
    } finally {
      running.current = undefined;
      setPhase('idle');
    }
  }

  function cancel(): void {
    if (phase === 'stoppable') {
      setPhase('busy');
      submit?.onStop?.();
      return;
    }
    if (running.current) running.current.isClosed = true;
    onClose();
  }

  return { phase, failure, start, cancel };
}
