import { SquarePen, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { canOpenIn } from '../hosts/folders';
import { callApi } from '../state/bridge';
import { useHost } from '../state/hosts';
import { Button } from '../ui/controls/Button';
import { CopyButton } from '../ui/controls/CopyButton';
import styles from './parts.module.css';

export function Path({ path }: { path: string }): ReactNode {
  return (
    <div className={styles.path}>
      <code>{path}</code>
      <CopyButton text={path} label="Copy the path" />
    </div>
  );
}

export function openFolder(
  host: string,
  path: string,
  program: 'editor' | 'terminal' | 'files',
): Promise<void> {
  return callApi('desktop.openFolder', { host, path, in: program });
}

interface FolderProps {
  path: string;
  onError: (error: unknown) => void;
}

/** A folder that a dialog has made for the user to work in. */
export function Folder({ path, onError }: FolderProps): ReactNode {
  const host = useHost();
  const open = (program: 'editor' | 'terminal'): void =>
    void openFolder(host, path, program).catch(onError);
  return (
    <div className={styles.stack}>
      <Path path={path} />
      <div className={styles.buttons}>
        {canOpenIn(host, 'editor') && (
          <Button size="small" icon={SquarePen} onClick={() => open('editor')}>
            Open in editor
          </Button>
        )}
        {canOpenIn(host, 'terminal') && (
          <Button size="small" icon={SquareTerminal} onClick={() => open('terminal')}>
            Open in terminal
          </Button>
        )}
      </div>
    </div>
  );
}
