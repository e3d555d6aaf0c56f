import { type ReactNode, useEffect } from 'react';
import { failedWith } from '../../shared/errors';
import { refreshInfo, useMachine } from '../state/app';
import { callOn } from '../state/bridge';
import { useHost } from '../state/hosts';
import { Button } from '../ui/controls/Button';
import { Dialog } from '../ui/overlays/Dialog';
import { confirmInDialog } from '../ui/overlays/dialogs';
import { Notice } from '../ui/Notice';
import { dismissToast } from '../ui/overlays/toast';
import { Path } from '../worktrees/Folder';

/** The file may have been repaired since it was read, and then it stays. */
async function replaceIfDamaged(host: string): Promise<void> {
  await callOn(host, 'settings.read', {}).catch((error: unknown) => {
    if (!failedWith(error, 'damaged')) throw error;
    return callOn(host, 'settings.write', { settings: {} });
  });
}

interface Props {
  problem: string;
  onRead: () => Promise<void>;
  onClose: () => void;
}

/** Stands in for the form while settings.json cannot be read. */
export function Damaged({ problem, onRead, onClose }: Props): ReactNode {
  const host = useHost();
  const home = useMachine().info?.home;
  // A toast of the same error would outlast the repair.
  useEffect(() => dismissToast(problem), [problem]);

  const readAgain = (): Promise<void> => refreshInfo(host).then(onRead);

  function askForDefaults(): void {
    confirmInDialog({
      title: 'Use the default settings?',
      description:
        'The damaged file is kept in its folder, with “damaged” in its name. Nothing in it applies any more: no deny rules, no prices, and no gateway, so your key goes to the default address.',
      label: 'Use the defaults',
      cautious: true,
      run: () => replaceIfDamaged(host).then(readAgain),
    });
  }

  return (
    <Dialog
      title="Settings"
      size="medium"
      submit={{ label: 'Read it again', run: () => readAgain().then(() => 'stay') }}
      cancelLabel="Close"
      footer={<Button onClick={askForDefaults}>Use the defaults…</Button>}
      onClose={onClose}
    >
      <Notice tone="danger">{problem}</Notice>
      <p>
        Kumiki has left the file as it is, and starts no team until it can be read. Repair it in
        your editor, then read it again.
      </p>
      {home !== undefined && <Path path={`${home}/settings.json`} />}
    </Dialog>
  );
}
