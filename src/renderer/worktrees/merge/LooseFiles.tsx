import type { ReactNode } from 'react';
import { plural } from '../../../shared/format';
import { LEAD } from '../../../shared/names';
import type { TeamView } from '../../../shared/views';
import { useLoad } from '../../ui/hooks/useLoad';
import { Notice } from '../../ui/Notice';
import { useReloadOnChange } from '../refresh';

/** Giving a stopped team work starts it, and a teammate begins by committing what lies in its worktree. */
export function LooseFiles({ team, repo }: { team: TeamView; repo: string }): ReactNode {
  const list = useLoad('worktree.list', team.runner ? undefined : { repo });
  useReloadOnChange(list.reload);
  const writers = team.members.filter(({ name, readOnly }) => name !== LEAD && !readOnly);
  const found = (list.data ?? []).flatMap(({ owner, changes }) => {
    if (!changes || owner.kind !== 'member' || owner.team !== team.name) return [];
    if (!writers.some(({ name }) => name === owner.name)) return [];
    return `${owner.name}’s worktree has ${plural(changes, 'uncommitted file')}.`;
  });
  return (
    found.length > 0 && (
      <Notice tone="accent">
        {found.join(' ')} Once the team goes on, such files are committed, and land with that
        teammate’s next task. Move away what should not.
      </Notice>
    )
  );
}
