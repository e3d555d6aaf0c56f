import { Ellipsis, Pause, Play, Square } from 'lucide-react';
import { type ReactNode, use } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { can, otherProgram } from '../../shared/capabilities';
import logo from '../../../resources/icon.svg';
import { cacheShare } from '../../shared/agent/usage';
import { engineTitle } from '../../shared/agent/engines';
import { formatCost, formatTokens } from '../../shared/format';
import { projectPath, type TeamView } from '../../shared/views';
import { runAction, useRegistry } from '../state/actions';
import { TeamViewContext, useTeam } from '../state/team';
import { Badge } from '../ui/Badge';
import { IconButton } from '../ui/controls/Button';
import { baseName } from '../ui/format';
import { Menu } from '../ui/overlays/Menu';
import { Tooltip } from '../ui/overlays/Tooltip';
import { ActionButton } from './actions/ActionButton';
import { countTasks, isAllLanded, type TaskCounts } from './standing';
import { useMergedInto } from './useMergedInto';
import styles from './TopBar.module.css';
import { splitAttachments } from '../../shared/messages/attachments';
import { HostMark } from '../hosts/HostMark';

const MORE = [
  ['team.settings', 'team.notes', 'team.add', 'team.mergeBase'],
  ['team.fetch', 'team.try', 'team.undoMerge'],
  ['team.editor', 'team.copyBranch'],
  ['team.delete', 'team.forget'],
];

function Progress({ counts, word }: { counts: TaskCounts; word: string }): ReactNode {
  const { done, running, total } = counts;
  if (total === 0) return null;

  const parts = Object.entries({ done, running, waiting: total - done - running });
  return (
    <>
      <div
        className={styles.progress}
        role="progressbar"
        aria-label={`Tasks ${word}`}
        aria-valuenow={done}
        aria-valuemax={total}
      >
        {parts.map(
          ([part, count]) =>
            count > 0 && <span key={part} data-part={part} style={{ flex: count }} />,
        )}
      </div>
      <span className={styles.figure}>{`${done} of ${total} ${word}`}</span>
    </>
  );
}

function Cost({ team }: { team: TeamView }): ReactNode {
  const { input, output, cacheRead, cacheWrite, cost } = team.usage;
  const budget = team.budget === 'none' || cost === null ? undefined : team.budget;
  const tokens = `${formatTokens(input + output + cacheRead + cacheWrite)} tokens`;
  const share = cacheShare(team.usage);
  const spent = cost === null ? tokens : formatCost(cost);
  const silent = [...team.members, ...team.formerMembers].find(
    ({ engine, usage }) => engine && usage.cost === null,
  )?.engine;
  const why = silent
    ? `${engineTitle(silent)} reports no cost.`
    : 'The price is unknown: add it in Settings › Models.';
  const hint = cost === null ? `. ${why}` : '';
  const detail = Object.entries({
    in: input,
    out: output,
    'read from cache': cacheRead,
    cached: cacheWrite,
  })
    .map(([kind, count]) => `${formatTokens(count)} ${kind}`)
    .join(' · ');

  return (
    <Tooltip label={`Tokens: ${detail}${share && ` (${share})`}${hint}`}>
      <span className={styles.figure} data-spent={budget !== undefined && (cost ?? 0) >= budget}>
        {budget === undefined ? spent : `${spent} of ${formatCost(budget).replace(/\.00$/, '')}`}
        {share && <span className={styles.share}> · {share}</span>}
      </span>
    </Tooltip>
  );
}

function MoreMenu(): ReactNode {
  const actions = useRegistry((state) => state.actions);
  const items = MORE.flatMap((ids) => [
    ...ids
      .flatMap((id) => actions.filter((action) => action.id === id))
      .map(({ id, title, keys, enabled }) => ({
        label: title,
        keys,
        disabled: enabled === false,
        danger: ids === MORE.at(-1),
        run: () => runAction(id),
      })),
    'separator' as const,
  ]);
  return <Menu trigger={<IconButton icon={Ellipsis} label="More for this team" />} items={items} />;
}

const RUN_BUTTONS = [
  { action: 'team.start', icon: Play, variant: 'primary', children: 'Start' },
  { action: 'team.pause', icon: Pause, children: 'Pause' },
  { action: 'team.resume', icon: Play, children: 'Resume' },
] as const;

/** One button for the three, so that the focus stays on it as the run's state changes. */
function RunButton(): ReactNode {
  const offered = useRegistry(({ actions }) =>
    RUN_BUTTONS.find(({ action }) => actions.some(({ id, enabled }) => id === action && enabled)),
  );
  return offered && <ActionButton {...offered} />;
}

function TeamBar({ team }: { team: TeamView }): ReactNode {
  const counts = useTeam(useShallow(countTasks));
  const isMerged = useMergedInto(team) !== undefined;
  return (
    <>
      <div className={styles.title}>
        <h1 className="truncate" title={splitAttachments(team.goal ?? team.name).text}>
          {team.name}
        </h1>
        <HostMark team={team.id} />
        {otherProgram(team) && <Badge>{otherProgram(team)}</Badge>}
        {team.demo && <Badge tone="info">Demo</Badge>}
        {team.state === 'paused' && <Badge>Paused</Badge>}
        <span className={styles.origin} title={projectPath(team)}>
          {team.repo !== undefined && baseName(team.repo)}
          {team.folder !== undefined && `/${team.folder}`}
          {team.base !== undefined && (
            <>
              {' · from '}
              <code>{team.base}</code>
            </>
          )}
        </span>
      </div>
      <Progress counts={counts} word={can(team).land ? 'landed' : 'done'} />
      {!team.taskList && <Cost team={team} />}
      <div className={styles.buttons}>
        <RunButton />
        <ActionButton action="team.stop" icon={Square}>
          Stop
        </ActionButton>
        <ActionButton action="team.continue" />
        <ActionButton
          action="team.merge"
          variant={isAllLanded(team, counts) && !isMerged ? 'primary' : 'default'}
          className={styles.merge}
        />
        <MoreMenu />
      </div>
    </>
  );
}

export function TopBar(): ReactNode {
  const team = use(TeamViewContext);
  return (
    <header className={styles.bar}>
      {team ? (
        <TeamBar team={team} />
      ) : (
        <div className={styles.title}>
          <img src={logo} alt="" width={24} height={24} />
          <h1>Kumiki</h1>
        </div>
      )}
    </header>
  );
}
