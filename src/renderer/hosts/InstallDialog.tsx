import { type ReactNode, useEffect, useId, useState } from 'react';
import { useApp } from '../state/app';
import { LOCAL } from '../../shared/hosts/host-teams';
import { callApi, onEvent } from '../state/bridge';
import { useHost } from '../state/hosts';
import { Code } from '../ui/code/Code';
import { Dialog } from '../ui/overlays/Dialog';
import { toast } from '../ui/overlays/toast';

export function InstallDialog({ onClose }: { onClose: () => void }): ReactNode {
  const host = useHost();
  const version = useApp(({ machines }) => machines.get(LOCAL)?.info?.version) ?? '';
  const job = useId();
  const [output, setOutput] = useState('');
  useEffect(
    () =>
      onEvent('output', (event) => {
        if (event.job === job) setOutput((last) => (last + event.text).slice(-10_000));
      }),
    [job],
  );

  async function install(): Promise<void> {
    setOutput('');
    await callApi('desktop.installOnHost', { host, job });
    toast(`Installed Kumiki on ${host}`);
  }

  return (
    <Dialog
      title={`Install Kumiki ${version} on ${host}?`}
      description="This very build is copied into ~/.kumiki/server there, and npm fetches its libraries. If another version is running, it ends, and this one resumes its teams."
      size="medium"
      submit={{ label: 'Install', run: install, cautious: true }}
      onClose={onClose}
    >
      {output && <Code text={output} output />}
    </Dialog>
  );
}
