import { Fragment, type ReactElement, type ReactNode } from 'react';
import { create } from 'zustand';
import { Dialog, type Submit } from './Dialog';
import { putToastsBehindDialogs } from './toast';

const useDialogs = create<{ open: { key: number; dialog: ReactElement }[] }>(() => ({ open: [] }));
let lastKey = 0;

/** Opens a dialog from anywhere, above any that is open. */
export function showDialog(render: (close: () => void) => ReactElement): void {
  const key = ++lastKey;
  const close = (): void =>
    useDialogs.setState(({ open }) => ({ open: open.filter((entry) => entry.key !== key) }));
  const dialog = render(close);
  const { open } = useDialogs.getState();
  // A double click asks twice for a dialog whose code is still loading.
  const isTwin = dialog.type !== Dialog && dialog.type === open.at(-1)?.dialog.type;
  if (isTwin) return;
  putToastsBehindDialogs();
  useDialogs.setState({ open: [...open, { key, dialog }] });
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
  return open.map(({ key, dialog }) => <Fragment key={key}>{dialog}</Fragment>);
}
