import { useMemo, useState } from 'react';
import { callOn, onEvent } from '../state/bridge';
import { useHost } from '../state/hosts';
import { attempt } from '../ui/overlays/toast';

const KEPT_CHARACTERS = 30_000;

type StopCommand = 'merge.stop' | 'server.stop' | 'worktree.stop';

/** Runs commands that take a `job`, one after another. */
export interface JobRunner {
  run: <T>(work: (job: string) => Promise<T>) => Promise<T>;
  /** Ends the one that is under way, which then throws. */
  stop: () => void;
}

/** The listener hears the end of all that the latest job has printed so far. */
export function jobRunner(
  host: string,
  stopCommand: StopCommand,
  listener: (output: string) => void,
): JobRunner {
  let current: string | undefined;
  return {
    run(work) {
      const job = crypto.randomUUID();
      current = job;
      let output = '';
      listener(output);
      const unlisten = onEvent('output', (event) => {
        if (event.job !== job) return;
        output = (output + event.text).slice(-KEPT_CHARACTERS);
        listener(output);
      });
      return work(job).finally(unlisten);
    },
    stop() {
      if (current !== undefined) attempt(callOn(host, stopCommand, { job: current }));
    },
  };
}

export function useJob(stopCommand: StopCommand): JobRunner & { output: string } {
  const host = useHost();
  const [output, setOutput] = useState('');
  const runner = useMemo(() => jobRunner(host, stopCommand, setOutput), [host, stopCommand]);
  return { ...runner, output };
}
