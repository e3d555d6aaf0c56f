import { type ReactNode, useState } from 'react';
import type { Inspection, Teardown } from '../../shared/git/worktree';
import { callOn } from '../state/bridge';
import { useHost } from '../state/hosts';
import { Code } from '../ui/code/Code';
import { Dialog } from '../ui/overlays/Dialog';
import { showDialog } from '../ui/overlays/dialogs';
import { Notice } from '../ui/Notice';
import { useReturnFocus } from '../ui/hooks/useReturnFocus';
import { Path } from './Folder';
import { useJob } from './jobs';
import styles from './parts.module.css';
import { changing } from './refresh';
import { announceRemoval } from './removal';
import { Findings } from './WorktreeVerdict';

interface Subject {
  repo: string;
  name: string;
  /** What the user has been shown so far. */
  inspection: Inspection;
}

const DESCRIPTIONS = {
  safe: 'It holds no work that exists only here. It goes to the trash, where you can restore it.',
  'at-risk':
    'It holds work that exists nowhere else. All of it goes to the trash, and stays there until you restore it or empty the trash.',
  refuse: 'It cannot be removed now.',
};

function RemoveDialog(props: Subject & { onClose: () => void }): ReactNode {
  const { repo, name, onClose } = props;
  const host = useHost();
  const [inspection, setInspection] = useState(props.inspection);
  const [teardown, setTeardown] = useState<Teardown>();
  const [isRemoved, setRemoved] = useState(false);
  const { output, run, stop } = useJob('worktree.stop');
  useReturnFocus();
  const { path, verdict, findings, deletes, digest } = inspection;
  const hasFailed = teardown?.status === 'failed';
  const printed = teardown?.output || output;

  async function remove(): Promise<'stay' | undefined> {
    // One that has run, well or badly, is not run twice.
    const skipTeardown = hasFailed || teardown?.status === 'passed';
    const removal = await changing(
      run((job) =>
        callOn(host, 'worktree.remove', { repo, path, confirm: digest, skipTeardown, job }),
      ),
    );
    setTeardown(removal.teardown ?? teardown);
    if (removal.status === 'confirm') {
      setInspection(removal.inspection);
      return 'stay';
    }
    announceRemoval(host, [removal], name);
    if (removal.teardown?.status !== 'passed') return undefined;
    setRemoved(true);
    return 'stay';
  }

  if (isRemoved) {
    return (
      <Dialog
        title={`Removed ${name}`}
        description="Its teardown ran, and it is in the trash."
        size="medium"
        onClose={onClose}
      >
        <Code text={printed} output />
      </Dialog>
    );
  }

  const submit = {
    label: hasFailed ? 'Remove without teardown' : 'Move to trash',
    run: remove,
    waitsFor: output ? 'Running the teardown…' : undefined,
    onStop: stop,
    destructive: verdict === 'at-risk' || hasFailed,
  };
  return (
    <Dialog
      // A new question is a new dialog, so the focus is back on Cancel.
      key={`${digest} ${String(hasFailed)}`}
      title={`Remove ${name}?`}
      description={DESCRIPTIONS[verdict]}
      size="medium"
      submit={verdict === 'refuse' ? undefined : submit}
      onClose={onClose}
    >
      {digest !== props.inspection.digest && (
        <Notice tone="accent">
          It changed since you looked, so nothing was removed. This is what it holds now.
        </Notice>
      )}
      {hasFailed && <Notice tone="danger">The teardown failed, so nothing was removed.</Notice>}
      {findings.length > 0 && (
        <section className={styles.box} aria-label="At stake">
          <Findings findings={findings} />
        </section>
      )}
      {printed && <Code text={printed} output />}
      <div>
        <Path path={path} />
        {deletes !== undefined && (
          <p className={styles.small}>
            Its branch <code>{deletes}</code> goes with it.
          </p>
        )}
      </div>
    </Dialog>
  );
}

export function showRemove(host: string, subject: Subject): void {
  showDialog((close) => <RemoveDialog {...subject} onClose={close} />, host);
}
