import { Play, Square } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { OutputOf } from '../../shared/contract';
import { messageOf } from '../../shared/errors';
import { callApi } from '../state/bridge';
import { Button } from '../ui/controls/Button';
import { Code } from '../ui/code/Code';
import { Field, Input } from '../ui/controls/Field';
import { useLoad } from '../ui/hooks/useLoad';
import { useJob } from '../worktrees/jobs';
import styles from '../worktrees/parts.module.css';
import { OpenServers } from './OpenServers';

type State = 'idle' | 'running' | OutputOf<'server.run'>['ending'];

const HINTS: Record<State, string> = {
  idle: 'It runs as the team’s commands do, until you stop it or close this.',
  running: 'It is running. Closing this stops it.',
  stopped: 'It was stopped.',
  ended: 'It has ended.',
  failed: 'It failed.',
};

/** Starts, shows, opens and stops a dev server in the Try it worktree. */
export function TryItServer({ team }: { team: string }): ReactNode {
  const proposed = useLoad('server.propose', { team }).data?.command;
  const [typed, setTyped] = useState<string>();
  const [state, setState] = useState<State>('idle');
  const [error, setError] = useState<string>();
  const { output, run, stop } = useJob('server.stop');
  useEffect(() => stop, [stop]);

  const command = typed ?? proposed ?? '';
  const isRunning = state === 'running';
  const canStart = !isRunning && command.trim() !== '';
  const start = (): void => {
    setState('running');
    setError(undefined);
    run((job) => callApi('server.run', { team, command, job })).then(
      ({ ending }) => setState(ending),
      (thrown: unknown) => {
        setState('failed');
        setError(messageOf(thrown));
      },
    );
  };

  return (
    <div className={styles.stack}>
      <Field label="Dev server" hint={HINTS[state]} error={error}>
        <Input
          mono
          value={command}
          placeholder="The command that starts it"
          readOnly={isRunning}
          onChange={(event) => setTyped(event.target.value)}
          onKeyDown={({ key, nativeEvent }) => {
            if (key === 'Enter' && !nativeEvent.isComposing && canStart) start();
          }}
        />
        <Button
          icon={isRunning ? Square : Play}
          disabled={!isRunning && !canStart}
          onClick={isRunning ? stop : start}
        >
          {isRunning ? 'Stop' : 'Start'}
        </Button>
      </Field>
      {isRunning && (
        <div className={styles.buttons}>
          <OpenServers team={team} variant="primary" />
        </div>
      )}
      {output && <Code text={output} output />}
    </div>
  );
}
