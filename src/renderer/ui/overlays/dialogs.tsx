import { type ReactElement, type ReactNode } from 'react';
import { create } from 'zustand';
import { hostOf } from '../../../shared/hosts/host-teams';
import { HostContext } from '../../state/hosts';
import { useTeam } from '../../state/team';
import { Dialog, type Submit } from './Dialog';
import { putToastsBehindDialogs } from './toast';

interface OpenDialog {
  key: number;
  dialog: ReactElement;
  host: string;
}

const useDialogs = create<{ open: OpenDialog[] }>(() => ({ open: [] }));
let lastKey = 0;

/** That of the dialog on top, or else of the open team. */
export function hostInFront(): string {
  return useDialogs.getState().open.at(-1)?.host ?? hostOf(useTeam.getState().id);
}

/** Opens a dialog from anywhere, above any that is open. It stays with its host. */
export function showDialog(
  render: (close: () => void) => ReactElement,
  host = hostInFront(),
): void {
  const key = ++lastKey;
  const close = (): void =>
    useDialogs.setState(({ open }) => ({ open: open.filter((entry) => entry.key !== key) }));
  const dialog = render(close);
  const { open } = useDialogs.getState();
  // A double click asks twice for a dialog whose code is still loading.
  const isTwin = dialog.type !== Dialog && dialog.type === open.at(-1)?.dialog.type;
  if (isTwin) return;
  putToastsBehindDialogs();
  useDialogs.setState({ open: [...open, { key, dialog, host }] });
}

/** For a dialog in which the user chooses the host. It is the one on top. */
export function moveDialogTo(host: string): void {
  useDialogs.setState(({ open }) => ({
    open: open.map((entry) => (entry === open.at(-1) ? { ...entry, host } : entry)),
  }));
}

/** Asks before `run`. */
export function confirmInDialog({
  title,
  description,
  ...submit
}: Submit & { title: string; description: ReactNode }): void {
  showDialog((close) => (
    <Dialog title={title} description={description} submit={submit} onClose={close} />
  ));
}

export function Dialogs(): ReactNode {
  const open = useDialogs((state) => state.open);
  return open.map(({ key, dialog, host }) => (
    <HostContext key={key} value={host}>
      {dialog}
    </HostContext>
  ));
}
