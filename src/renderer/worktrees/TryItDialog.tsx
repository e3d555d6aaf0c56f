import { type ReactNode, useEffect, useState } from 'react';
import type { OutputOf } from '../../shared/contract';
import { messageOf } from '../../shared/errors';
import type { TeamView } from '../../shared/views';
import { TryItServer } from '../servers/TryItServer';
import { callApi } from '../state/bridge';
import { Code } from '../ui/code/Code';
import { Dialog } from '../ui/overlays/Dialog';
import { Notice } from '../ui/Notice';
import { Folder } from './Folder';
import { useJob } from './jobs';
import { changing } from './refresh';
import { Working } from './Working';

export function TryItDialog(props: { team: TeamView; onClose: () => void }): ReactNode {
  const { id, branch } = props.team;
  const { output, run, stop } = useJob('worktree.stop');
  const [made, setMade] = useState<OutputOf<'worktree.tryIt'>>();
  const [error, setError] = useState<string>();
  const fail = (thrown: unknown): void => setError(messageOf(thrown));

  useEffect(() => {
    changing(run((job) => callApi('worktree.tryIt', { team: id, job }))).then(setMade, fail);
    return stop;
  }, [id, run, stop]);

  return (
    <Dialog
      title="Try it"
      description={
        <>
          A worktree of your own at the newest commit of <code>{branch}</code>. The team goes on
          landing while you use it.
        </>
      }
      size="medium"
      error={error}
      onClose={props.onClose}
    >
      {!made && error === undefined && (
        <Working>Making the worktree and setting it up. Closing this stops it.</Working>
      )}
      {made?.problems.length === 0 && <Notice tone="success">It is ready.</Notice>}
      {made?.problems.map((problem) => (
        <Notice key={problem} tone="danger">
          {problem}
        </Notice>
      ))}
      {output && <Code text={output} output />}
      {made && <Folder path={made.path} onError={fail} />}
      {made && <TryItServer team={id} />}
    </Dialog>
  );
}
