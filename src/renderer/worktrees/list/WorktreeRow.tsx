import { Bot, Ellipsis, FolderGit2, GitMerge, House, Play } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { can } from '../../../shared/capabilities';
import { shortRef } from '../../../shared/git/commit';
import { formatSize } from '../../../shared/format';
import type { WorktreeView } from '../../../shared/git/worktree';
import type { TeamView } from '../../../shared/views';
import { useHost } from '../../state/hosts';
import { matchesKeys } from '../../state/keys';
import { useMember } from '../../state/team';
import { Avatar } from '../../ui/Avatar';
import { Badge } from '../../ui/Badge';
import { IconButton } from '../../ui/controls/Button';
import { Menu } from '../../ui/overlays/Menu';
import { attempt } from '../../ui/overlays/toast';
import { Path } from '../Folder';
import { Findings, WorktreeVerdict } from '../WorktreeVerdict';
import { nameOf, teamOf } from '../words';
import styles from './list.module.css';
import { actionsOn } from './row-actions';
import { SetupOutput } from './SetupOutput';

const ICONS = { 'try-it': Play, merge: GitMerge, 'claude-code': Bot, other: FolderGit2 };

function OwnerIcon({ worktree, isOwn }: { worktree: WorktreeView; isOwn: boolean }): ReactNode {
  const { owner, main } = worktree;
  const member = useMember(isOwn ? nameOf(worktree) : undefined);
  if (owner.kind === 'member') return <Avatar name={owner.name} color={member?.color} size={24} />;
  const Icon = main ? House : ICONS[owner.kind];
  return (
    <span className={styles.icon}>
      <Icon size={14} aria-hidden />
    </span>
  );
}

function distanceOf({ ahead, behind }: WorktreeView): string {
  if (ahead === undefined || behind === undefined) return '';
  const parts = [ahead > 0 && `${ahead} ahead`, behind > 0 && `${behind} behind`];
  return parts.filter(Boolean).join(', ') || 'Up to date';
}

function changesOf({ missing, changes }: WorktreeView): string {
  if (missing) return 'Folder is gone';
  if (changes === undefined) return '';
  return changes === 0 ? 'No changes' : `${changes} changed`;
}

interface RowProps {
  repo: string;
  /** The open team, if this is its repository. */
  team?: TeamView;
  worktree: WorktreeView;
  size?: number;
}

export function WorktreeRow({ repo, team, worktree, size }: RowProps): ReactNode {
  const { path, main, branch, head, owner, base, verdict, findings } = worktree;
  const host = useHost();
  const [isOpen, setOpen] = useState(false);
  const name = nameOf(worktree);
  const itsTeam = teamOf(worktree);
  const isOwn = team !== undefined && can(team).land && itsTeam === team.name;
  const actions = actionsOn(host, repo, worktree, isOwn ? team.base : undefined);
  const place = branch ?? `Detached at ${shortRef(head)}`;
  const lastPart = Math.max(0, place.lastIndexOf('/'));

  function onKeyDown(event: KeyboardEvent): void {
    // React passes on the keys of the row's menu, which stands outside it.
    if (event.repeat || !event.currentTarget.contains(event.target as Node)) return;
    const action = actions.find(({ keys }) => keys && matchesKeys(event.nativeEvent, keys));
    if (!action || action.disabled) return;
    event.preventDefault();
    attempt(Promise.resolve(action.run()));
  }

  return (
    <li className={styles.row} aria-label={name} data-row onKeyDown={onKeyDown}>
      <button
        type="button"
        className={styles.summary}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <OwnerIcon worktree={worktree} isOwn={isOwn} />
        <span className={styles.names}>
          <strong>
            <span className="truncate" title={name}>
              {name}
            </span>
            {itsTeam !== undefined && !isOwn && <span className="truncate muted">{itsTeam}</span>}
            {owner.kind === 'claude-code' && team?.source !== 'claude-code' && (
              <Badge>Claude Code</Badge>
            )}
          </strong>
          <span className={styles.place} title={place}>
            <span className="truncate">{place.slice(0, lastPart)}</span>
            <span className="truncate">{place.slice(lastPart)}</span>
          </span>
        </span>
        <span className={styles.facts}>
          <span title={base && `Compared with ${base}`}>{distanceOf(worktree)}</span>
          <span data-some={Boolean(worktree.changes)}>{changesOf(worktree)}</span>
          <span>{size !== undefined && formatSize(size)}</span>
        </span>
        <span className={styles.verdict}>{!main && <WorktreeVerdict of={worktree} />}</span>
        {verdict === 'at-risk' && !isOpen && (
          <span className={styles.stake}>{findings.map(({ text }) => text).join(' ')}</span>
        )}
      </button>
      {actions.length > 0 && (
        <Menu
          trigger={<IconButton icon={Ellipsis} label={`Actions for ${name}`} />}
          items={actions}
        />
      )}
      {isOpen && (
        <div className={styles.details}>
          {verdict === 'safe' && <p>It holds no work that exists only here.</p>}
          <Findings findings={findings} />
          {base !== undefined && (
            <p className="muted">
              Ahead and behind are counted from <code>{base}</code>.
            </p>
          )}
          <Path path={path} />
          {isOwn && owner.kind === 'member' && <SetupOutput member={owner.name} />}
        </div>
      )}
    </li>
  );
}
