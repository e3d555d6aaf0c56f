import { ArchiveRestore, FolderGit2, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { OutputOf } from '../../../shared/contract';
import { formatSize, plural } from '../../../shared/format';
import { callOn } from '../../state/bridge';
import { useHost } from '../../state/hosts';
import { Button, IconButton } from '../../ui/controls/Button';
import { Dialog } from '../../ui/overlays/Dialog';
import { showDialog } from '../../ui/overlays/dialogs';
import { formatAgo, formatDuration } from '../../ui/format';
import { attempt } from '../../ui/overlays/toast';
import { useLoad } from '../../ui/hooks/useLoad';
import { useNow } from '../../ui/hooks/useNow';
import parts from '../parts.module.css';
import { changing, useFollow } from '../refresh';
import { restore } from '../removal';
import { Findings, WorktreeVerdict } from '../WorktreeVerdict';
import { folderName } from '../words';
import { PlainRow } from './PlainRow';
import { Section } from './Section';

type Entry = OutputOf<'trash.list'>[number];

const sizeOf = (entries: Entry[]): string =>
  formatSize(entries.reduce((sum, { size }) => sum + size, 0));

function confirmDestroy(host: string, repo: string, entries: Entry[], title: string): void {
  const atRisk = entries.filter(({ verdict }) => verdict === 'at-risk');
  const safe = entries.filter((entry) => !atRisk.includes(entry));
  const loss =
    atRisk.length > 0
      ? 'The work listed here exists nowhere else, and cannot be brought back.'
      : 'No work is lost, but nothing can be restored afterwards.';
  const submit = {
    label: 'Delete for good',
    destructive: true,
    run: () => changing(callOn(host, 'trash.empty', { repo, ids: entries.map(({ id }) => id) })),
  };
  showDialog((close) => (
    <Dialog
      title={title}
      description={`This destroys ${plural(entries.length, 'worktree')} and frees ${sizeOf(entries)}. ${loss}`}
      size="medium"
      submit={submit}
      onClose={close}
    >
      <ul className={parts.choices} aria-label="What is destroyed" tabIndex={0}>
        {[...atRisk, ...safe].map((entry) => (
          <li key={entry.id}>
            <div>
              <strong>{folderName(entry.path)}</strong>
              {entry.branch !== undefined && (
                <p className={parts.small}>
                  With its branch <code>{entry.branch}</code>
                </p>
              )}
            </div>
            <span className={parts.small}>{formatSize(entry.size)}</span>
            <WorktreeVerdict of={entry} />
            <Findings findings={entry.findings} />
          </li>
        ))}
      </ul>
    </Dialog>
  ));
}

function TrashRow({ repo, entry }: { repo: string; entry: Entry }): ReactNode {
  const { id, path, branch, removedAt, expiresAt, size } = entry;
  const host = useHost();
  const [busy, setBusy] = useState(false);
  const now = useNow(60_000);
  const name = folderName(path);
  const detail = [
    `Removed ${formatAgo(removedAt, now)}`,
    expiresAt === undefined ? 'never expires' : `expires in ${formatDuration(expiresAt - now)}`,
    formatSize(size),
    branch !== undefined && `with its branch ${branch}`,
  ]
    .filter(Boolean)
    .join(' · ');

  function putBack(): void {
    setBusy(true);
    attempt(restore(host, repo, id).finally(() => setBusy(false)));
  }

  return (
    <PlainRow icon={FolderGit2} name={name} title={path} detail={detail}>
      <WorktreeVerdict of={entry} />
      <Button size="small" icon={ArchiveRestore} busy={busy} onClick={putBack}>
        Restore
      </Button>
      <IconButton
        size="small"
        icon={Trash2}
        label={`Delete ${name} for good…`}
        onClick={() => confirmDestroy(host, repo, [entry], `Delete ${name} for good?`)}
      />
    </PlainRow>
  );
}

export function Trash({ repo }: { repo: string }): ReactNode {
  const host = useHost();
  const trash = useLoad('trash.list', { repo });
  useFollow('trash', trash);
  const { data: entries = [], error, loading } = trash;
  const hasAny = entries.length > 0;

  return (
    <Section
      title="Trash"
      summary={hasAny && `${plural(entries.length, 'worktree')} · ${sizeOf(entries)}`}
      empty={
        error ?? (loading ? 'Reading…' : 'Empty. A removed worktree can be restored from here.')
      }
      tools={
        hasAny && (
          <Button
            size="small"
            onClick={() => confirmDestroy(host, repo, entries, 'Empty the trash?')}
          >
            Empty the trash…
          </Button>
        )
      }
    >
      {entries.map((entry) => (
        <TrashRow key={entry.id} repo={repo} entry={entry} />
      ))}
    </Section>
  );
}
