import { FolderGit2, RefreshCw } from 'lucide-react';
import { type ReactNode, use, useEffect, useState } from 'react';
import { can } from '../../shared/capabilities';
import { failedWith } from '../../shared/errors';
import { formatSize, plural } from '../../shared/format';
import { hostOf, LOCAL } from '../../shared/hosts/host-teams';
import type { TeamView } from '../../shared/views';
import type { WorktreeView } from '../../shared/git/worktree';
import { useActions } from '../state/actions';
import { callOn } from '../state/bridge';
import { HostContext, onOnline, useHost } from '../state/hosts';
import { TeamViewContext } from '../state/team';
import { Button, IconButton } from '../ui/controls/Button';
import { Select } from '../ui/controls/Field';
import { showDialog } from '../ui/overlays/dialogs';
import { EmptyState, Loading } from '../ui/EmptyState';
import { baseName } from '../ui/format';
import { Notice } from '../ui/Notice';
import { toastError } from '../ui/overlays/toast';
import { useLoad } from '../ui/hooks/useLoad';
import { CleanUp } from './CleanUp';
import { Branches } from './list/Branches';
import styles from './list/list.module.css';
import { Section } from './list/Section';
import { Trash } from './list/Trash';
import { useRowFocus } from './list/useRowFocus';
import { WorktreeRow } from './list/WorktreeRow';
import { useFollow } from './refresh';
import { type RepositoryPlace, useRepositories } from './useRepositories';
import { teamOf } from './words';
import { Working } from './Working';

function isOwnedBy(team: TeamView | undefined, worktree: WorktreeView): boolean {
  if (!team) return false;
  if (!can(team).land) return worktree.owner.kind === team.source;
  return teamOf(worktree) === team.name;
}

function stepFocus(step: 1 | -1): void {
  const rows = [...document.querySelectorAll('[data-worktrees] [data-row]')];
  const index = rows.findIndex((row) => row.contains(document.activeElement));
  rows[index < 0 ? 0 : index + step]?.querySelector('button')?.focus();
}

/** Has main announce the repository's changes, for as long as the caller is shown. */
function useRepoWatch(repo: string): void {
  const host = useHost();
  useEffect(() => {
    const watch = (): void =>
      void callOn(host, 'worktree.watch', { repo }).catch((error: unknown) => {
        // The list itself says that the repository cannot be opened.
        if (!failedWith(error, 'not_found', 'invalid', 'offline')) toastError(error);
      });
    watch();
    const stop = onOnline(host, watch);
    return () => {
      stop();
      callOn(host, 'worktree.unwatch', { repo }).catch(() => undefined);
    };
  }, [host, repo]);
}

interface WorktreesProps {
  repo: string;
  /** The open team, if this is its repository. */
  team?: TeamView;
  chooser: ReactNode;
}

function Worktrees({ team, repo, chooser }: WorktreesProps): ReactNode {
  const list = useLoad('worktree.list', { repo });
  const { data: worktrees, error, loading, reload } = list;
  useRepoWatch(repo);
  useFollow('work', list);
  const root = useRowFocus();

  // Measuring walks every installed package, so it waits for a worktree to come, go or commit.
  const { data: sizes, reload: measure } = useLoad('worktree.sizes', worktrees && { repo });
  const shape = worktrees?.map(({ path, head }) => path + head).join();
  useEffect(() => {
    if (shape === undefined) return;
    return measure;
  }, [shape, measure]);

  const linked = worktrees?.filter(({ main }) => !main) ?? [];
  const own = linked.filter((worktree) => isOwnedBy(team, worktree));
  const others = worktrees?.filter((worktree) => !own.includes(worktree)) ?? [];
  const total = sizes && linked.reduce((sum, { path }) => sum + (sizes[path] ?? 0), 0);
  const lands = team !== undefined && can(team).land;

  const refresh = (): void => {
    reload();
    measure();
  };
  const cleanUp = (): void =>
    showDialog((close) => (
      <CleanUp
        repo={repo}
        title={lands ? `Clean up after ${team.name}` : 'Clean up after Claude Code'}
        includes={(worktree) => isOwnedBy(team, worktree)}
        team={team}
        onClose={close}
      />
    ));
  const step = (by: 1 | -1) => () => stepFocus(by);
  useActions([
    { id: 'worktrees.next', title: 'Next worktree', group: 'View', keys: 'J', run: step(1) },
    { id: 'worktrees.back', title: 'Previous worktree', group: 'View', keys: 'K', run: step(-1) },
    { id: 'worktrees.refresh', title: 'Inspect again', group: 'View', keys: 'R', run: refresh },
    {
      id: 'worktrees.cleanUp',
      title: 'Clean up worktrees…',
      group: 'Team',
      keys: 'C',
      enabled: own.length > 0,
      run: cleanUp,
    },
  ]);

  const row = (worktree: WorktreeView): ReactNode => (
    <WorktreeRow
      key={worktree.path}
      repo={repo}
      team={team}
      worktree={worktree}
      size={sizes?.[worktree.path]}
    />
  );

  return (
    <div ref={root} className={styles.view} data-worktrees>
      <header className={styles.header}>
        <h2>Worktrees</h2>
        <p className="truncate">
          {worktrees && `${plural(linked.length, 'worktree')} of ${baseName(repo)}`}
          {total ? ` · ${formatSize(total)}` : ''}
        </p>
        {chooser}
        <IconButton icon={RefreshCw} label="Inspect again" keys="R" onClick={refresh} />
      </header>
      {error !== undefined && <Notice tone="danger">{error}</Notice>}
      <Branches team={team} repo={repo} />
      {!worktrees && loading && <Working>Inspecting the worktrees…</Working>}
      {worktrees && (
        <>
          {team && (
            <Section
              title={lands ? 'This team' : 'Claude Code'}
              empty={
                lands
                  ? 'None. Each member gets a worktree when it starts work.'
                  : 'Claude Code has no worktree in this repository.'
              }
              tools={
                own.length > 0 && (
                  <Button size="small" keys="C" onClick={cleanUp}>
                    Clean up…
                  </Button>
                )
              }
            >
              {own.map(row)}
            </Section>
          )}
          <Section title={team ? 'Elsewhere in the repository' : 'In the repository'}>
            {others.map(row)}
          </Section>
          <Trash repo={repo} />
        </>
      )}
    </div>
  );
}

const labelOf = ({ host, repo }: RepositoryPlace): string =>
  host === LOCAL ? repo : `${host}: ${repo}`;

/** The open team's repository, or any other: its worktrees, trash and last merge outlive its teams. */
export function WorktreesView(): ReactNode {
  const team = use(TeamViewContext);
  const known = useRepositories();
  const [chosen, setChosen] = useState<string>();
  const own = team?.repo === undefined ? [] : [{ host: hostOf(team.id), repo: team.repo }];
  const places = new Map([...own, ...(known ?? [])].map((one) => [labelOf(one), one]));
  const [first] = places.keys();
  const label = chosen !== undefined && places.has(chosen) ? chosen : first;
  const place = places.get(label ?? '');
  if (!place && !known) return <Loading />;
  if (!place) {
    return (
      <EmptyState icon={FolderGit2} title="No repository">
        {team
          ? 'Claude Code’s files do not say which folder this work is in.'
          : 'Once a repository has had a team, its worktrees and its trash are here.'}
      </EmptyState>
    );
  }

  const chooser = places.size > 1 && (
    <div className={styles.chooser}>
      <Select
        aria-label="Repository"
        value={label}
        onChange={({ target }) => setChosen(target.value)}
      >
        {Array.from(places.keys(), (one) => (
          <option key={one}>{one}</option>
        ))}
      </Select>
    </div>
  );
  const isTeams = own.length > 0 && label === first;
  return (
    <HostContext value={place.host}>
      <Worktrees
        key={label}
        repo={place.repo}
        team={isTeams ? team : undefined}
        chooser={chooser}
      />
    </HostContext>
  );
}
