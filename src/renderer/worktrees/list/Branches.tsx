import { GitBranch, GitMerge, Play, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { shortRef } from '../../../shared/git/commit';
import { plural } from '../../../shared/format';
import type { TeamView } from '../../../shared/views';
import { useHost } from '../../state/hosts';
import { useTeam } from '../../state/team';
import { Button } from '../../ui/controls/Button';
import { formatAgo } from '../../ui/format';
import { useLoad } from '../../ui/hooks/useLoad';
import { useNow } from '../../ui/hooks/useNow';
import { attempt } from '../../ui/overlays/toast';
import { confirmUndo, showMerge, showTryIt } from '../open';
import { useFollow } from '../refresh';
import { restoreBranches } from '../removal';
import { useMerged } from '../useMerged';
import { useLastMerge } from '../useLastMerge';
import { PlainRow } from './PlainRow';
import { Section } from './Section';

/** What waits to be merged, and the merge that can be undone. */
export function Branches({ team, repo }: { team?: TeamView; repo: string }): ReactNode {
  const host = useHost();
  const last = useLastMerge(repo);
  const merged = useMerged(team?.runner ? undefined : team);
  // A branch may have gone to the trash, or with a clean-up, since the run ended.
  const known = useLoad(
    'repo.inspect',
    team?.outcome?.unlanded.length || merged ? { repo } : undefined,
  );
  useFollow('git', known);
  const now = useNow(60_000);
  const landed = useTeam(
    ({ tasks }) => [...tasks.values()].filter(({ status }) => status === 'completed').length,
  );
  const merge = (branch: string): ReactNode => (
    <Button
      size="small"
      icon={GitMerge}
      onClick={() => showMerge(host, { repo, branch, into: team?.base })}
    >
      Merge…
    </Button>
  );

  const unlanded =
    team?.outcome?.unlanded.filter((name) => known.data?.branches.includes(name)) ?? [];
  const isRemoved = known.data?.branches.includes(team?.branch ?? '') === false;
  const state = [
    'The team branch',
    `${plural(landed, 'task')} landed`,
    merged && `${merged.isWhole ? '' : `${merged.taskIds.length} `}merged into ${merged.into}`,
    isRemoved && 'removed',
  ];
  const rows = [
    team?.branch !== undefined && (
      <PlainRow
        key="team"
        icon={GitBranch}
        name={team.branch}
        detail={state.filter(Boolean).join(' · ')}
      >
        {isRemoved ? (
          <Button size="small" icon={Undo2} onClick={() => attempt(restoreBranches(team.id))}>
            Restore
          </Button>
        ) : (
          <>
            <Button size="small" icon={Play} onClick={() => showTryIt(team)}>
              Try it
            </Button>
            {merge(team.branch)}
          </>
        )}
      </PlainRow>
    ),
    ...unlanded.map((branch) => (
      <PlainRow key={branch} icon={GitBranch} name={branch} detail="Work that did not land">
        {merge(branch)}
      </PlainRow>
    )),
    last && (
      <PlainRow
        key="last"
        icon={GitMerge}
        name={`Last merge, into ${last.into}`}
        detail={`${shortRef(last.after)} · ${formatAgo(last.at, now)} · from ${shortRef(last.branch)}`}
      >
        <Button size="small" icon={Undo2} onClick={() => confirmUndo(host, repo, last)}>
          Undo…
        </Button>
      </PlainRow>
    ),
  ].filter(Boolean);
  return rows.length > 0 && <Section title="Branches">{rows}</Section>;
}
