import { GitBranch, GitMerge, type LucideIcon, Play, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../../../shared/format';
import type { TeamView } from '../../../shared/views';
import { useTeam } from '../../state/team';
import { Button } from '../../ui/Button';
import { formatAgo } from '../../ui/format';
import { useLoad } from '../../ui/useLoad';
import { useNow } from '../../ui/useNow';
import { confirmUndo, showTeamMerge, showTryIt } from '../open';
import { useReloadOnChange } from '../refresh';
import { useLastMerge } from '../useLastMerge';
import { shortRef } from '../words';
import styles from './list.module.css';
import { Section } from './Section';

interface BranchRowProps {
  icon: LucideIcon;
  name: string;
  detail: string;
  children: ReactNode;
}

function BranchRow({ icon: Icon, name, detail, children }: BranchRowProps): ReactNode {
  return (
    <li className={styles.plain} aria-label={name} data-row>
      <span className={styles.icon}>
        <Icon size={14} aria-hidden />
      </span>
      <div className={styles.names}>
        <strong className="truncate" title={name}>
          {name}
        </strong>
        <span className="truncate" title={detail}>
          {detail}
        </span>
      </div>
      {children}
    </li>
  );
}

/** What waits to be merged, and the merge that can be undone. */
export function Branches({ team, repo }: { team: TeamView; repo: string }): ReactNode {
  const last = useLastMerge(repo);
  // An unlanded branch may have gone to the trash since the run ended.
  const { data: known, reload } = useLoad(
    'repo.inspect',
    team.outcome?.unlanded.length ? { repo } : undefined,
  );
  useReloadOnChange(reload);
  const now = useNow(60_000);
  const landed = useTeam(
    ({ tasks }) => [...tasks.values()].filter(({ status }) => status === 'completed').length,
  );
  const merge = (branch: string): ReactNode => (
    <Button size="small" icon={GitMerge} onClick={() => showTeamMerge(team, branch)}>
      Merge…
    </Button>
  );

  const unlanded = team.outcome?.unlanded.filter((name) => known?.branches.includes(name)) ?? [];
  const rows = [
    team.branch !== undefined && (
      <BranchRow
        key="team"
        icon={GitBranch}
        name={team.branch}
        detail={`The team branch · ${plural(landed, 'task')} landed`}
      >
        <Button size="small" icon={Play} onClick={() => showTryIt(team)}>
          Try it
        </Button>
        {merge(team.branch)}
      </BranchRow>
    ),
    ...unlanded.map((branch) => (
      <BranchRow key={branch} icon={GitBranch} name={branch} detail="Work that did not land">
        {merge(branch)}
      </BranchRow>
    )),
    last && (
      <BranchRow
        key="last"
        icon={GitMerge}
        name={`Last merge, into ${last.into}`}
        detail={`${shortRef(last.after)} · ${formatAgo(last.at, now)} · from ${shortRef(last.branch)}`}
      >
        <Button size="small" icon={Undo2} onClick={() => confirmUndo(repo, last)}>
          Undo…
        </Button>
      </BranchRow>
    ),
  ].filter(Boolean);
  return rows.length > 0 && <Section title="Branches">{rows}</Section>;
}
