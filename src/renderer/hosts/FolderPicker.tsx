import { CornerLeftUp, Folder, FolderGit2, type LucideIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useHost } from '../state/hosts';
import { useLoad } from '../ui/hooks/useLoad';
import { Dialog } from '../ui/overlays/Dialog';
import styles from './hosts.module.css';

interface FolderPickerProps {
  start: string;
  onPick: (path: string) => void;
  onClose: () => void;
}

/** The system's picker sees only this computer. */
export function FolderPicker({ start, onPick, onClose }: FolderPickerProps): ReactNode {
  const host = useHost();
  const [path, setPath] = useState(start);
  const { data, error, loading } = useLoad('folder.list', { path });
  // The last list stays while the next loads, and if that cannot be read.
  const [shown, setShown] = useState(data);
  if (data && data !== shown) setShown(data);

  const row = (Icon: LucideIcon, name: string, to: string, note?: string): ReactNode => (
    <li key={to}>
      <button
        type="button"
        onClick={({ currentTarget }) => {
          // The button is about to go, and the focus would go with it.
          currentTarget.closest('ul')?.focus();
          setPath(to);
        }}
      >
        <Icon size={15} aria-hidden />
        <span className="truncate">{name}</span>
        {note && <span className="small">{note}</span>}
      </button>
    </li>
  );

  return (
    <Dialog
      title={`Choose a repository on ${host}`}
      description={<code>{shown?.path ?? '…'}</code>}
      size="medium"
      submit={{
        label: 'Choose this folder',
        disabled: !shown || loading,
        run: () => shown && onPick(shown.path),
      }}
      error={error}
      onClose={onClose}
    >
      <ul className={styles.folders} aria-label="Folders" aria-busy={loading} tabIndex={-1}>
        {shown?.parent !== undefined && row(CornerLeftUp, 'Up one folder', shown.parent)}
        {shown?.folders.map(({ name, path: to, isRepo }) =>
          isRepo ? row(FolderGit2, name, to, 'Repository') : row(Folder, name, to),
        )}
      </ul>
    </Dialog>
  );
}
