import { Plus, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { otherProgram } from '../../../shared/capabilities';
import { hostOf } from '../../../shared/hosts/host-teams';
import { shownState, type TeamSummary } from '../../../shared/views';
import { HostMark } from '../../hosts/HostMark';
import { showHosts } from '../../hosts/open';
import { stateWord } from '../../hosts/words';
import { useApp } from '../../state/app';
import { useHosts, useHostView } from '../../state/hosts';
import { useTeam } from '../../state/team';
import { showNewTeam } from '../../teams/open';
import { goToTeam } from '../../teams/show';
import { Badge } from '../../ui/Badge';
import { IconButton } from '../../ui/controls/Button';
import { baseName } from '../../ui/format';
import styles from './Sidebar.module.css';

const STATES: Record<ReturnType<typeof shownState>, string> = {
  draft: 'Draft',
  new: 'Not started',
  running: 'Running',
  paused: 'Paused',
  ended: 'Ended',
  interrupted: 'Interrupted',
};

function TeamRow({ team }: { team: TeamSummary }): ReactNode {
  const { id, name, repo, state, problem } = team;
  const isOpen = useTeam((open) => open.id === id);
  const needs = useApp((app) => app.needs.filter((need) => need.team === id).length);
  const link = useHostView(hostOf(id))?.state;
  const away = link && link.status !== 'online' ? stateWord(link) : undefined;
  const condition = away ?? (team.taskList ? 'Task list' : STATES[shownState(team)]);
  const facts = [
    otherProgram(team),
    problem === undefined ? condition : 'Cannot be read',
    repo !== undefined && baseName(repo),
  ];

  return (
    <li>
      <button
        className={styles.tallRow}
        aria-current={isOpen}
        title={[name, problem ?? repo].filter(Boolean).join('\n')}
        onClick={() => void goToTeam(id)}
      >
        <span
          className={styles.dot}
          data-state={away ?? (problem === undefined ? state : 'failed')}
        />
        <span className={styles.lines}>
          <span className={styles.line}>
            <span className="truncate">{name}</span>
            <HostMark team={id} />
          </span>
          <span className={styles.detail}>{facts.filter(Boolean).join(' · ')}</span>
        </span>
        {needs > 0 && (
          <Badge count>
            {needs}
            <span className="visually-hidden"> waiting for you</span>
          </Badge>
        )}
      </button>
    </li>
  );
}

/** A host that has not been reached may have teams, so it is not left out. */
function AbsentHosts(): ReactNode {
  return useHosts(({ hosts }) => hosts)
    .filter(({ state, teams }) => state.status !== 'online' && teams.length === 0)
    .map(({ name, state }) => (
      <li key={name}>
        <button className={styles.quietRow} onClick={showHosts}>
          <Server size={15} aria-hidden />
          <span className={styles.label}>{name}</span>
          <span className="small">{stateWord(state)}</span>
        </button>
      </li>
    ));
}

export function TeamList(): ReactNode {
  const teams = useApp((state) => state.teams);
  const loaded = useApp((state) => state.loaded);

  return (
    <nav className={styles.teams} aria-label="Teams">
      <div className={styles.heading}>
        <h2>Teams</h2>
        <IconButton
          icon={Plus}
          label="New team"
          keys="Mod+N"
          size="small"
          onClick={() => showNewTeam()}
        />
      </div>
      {loaded && teams.length === 0 && (
        <p className={styles.none}>None yet. Teams that you run in Claude Code appear here too.</p>
      )}
      <ul className={styles.list}>
        {teams.map((team) => (
          <TeamRow key={team.id} team={team} />
        ))}
        <AbsentHosts />
      </ul>
    </nav>
  );
}
