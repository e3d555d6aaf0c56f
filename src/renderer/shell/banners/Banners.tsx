import { FlaskConical, KeyRound, ShieldAlert, ShieldOff } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { can } from '../../../shared/capabilities';
import { commandsInEffect } from '../../../shared/project/commands';
import { plural } from '../../../shared/format';
import { SYSTEM } from '../../../shared/names';
import { isGrantOffer, requestTitle, type RequestType } from '../../../shared/request';
import { isSandboxOn } from '../../../shared/project/sandbox';
import { projectPath, type TeamView } from '../../../shared/views';
import { showSettings } from '../../settings/open';
import { useMachine } from '../../state/app';
import { showView } from '../../state/layout';
import { useTeamView } from '../../state/team';
import { showTeamSettings } from '../../teams/open';
import { Button } from '../../ui/controls/Button';
import { useLoad } from '../../ui/hooks/useLoad';
import { ActionButton } from '../actions/ActionButton';
import { Banner } from './Banner';
import styles from './Banner.module.css';
import { RunBanner } from './RunBanner';
import { PullRequestBanner } from './PullRequestBanner';

function SandboxBanner({ team }: { team: TeamView }): ReactNode {
  const { info, settings } = useMachine();
  const sandbox = info?.sandbox;
  const isOffInSettings = !isSandboxOn(settings?.sandbox);
  const repo = projectPath(team);
  // The settings arrive once the first screen is drawn, which reading the project would hold up.
  const { data: isOffInRepo, reload } = useLoad(
    'repo.sandboxOff',
    repo && settings ? { repo } : undefined,
  );
  // The user may trust the repository as a run starts.
  useEffect(reload, [reload, team.state]);

  const banner = (reason: string | undefined, action?: ReactNode): ReactNode => (
    <Banner icon={ShieldOff} dismissAs={`sandbox ${team.id} ${team.createdAt}`} actions={action}>
      <strong>No sandbox,</strong> so commands ask you first. {reason}
    </Banner>
  );
  const link = (section: 'Permissions' | 'Doctor', label: string): ReactNode => (
    <Button size="small" onClick={() => showSettings(section)}>
      {label}
    </Button>
  );
  if (isOffInSettings) {
    return banner('It is turned off in Settings.', link('Permissions', 'Settings'));
  }
  if (isOffInRepo) return banner('The repository’s .kumiki.json turns it off.');
  return sandbox?.available === false && banner(sandbox.reason, link('Doctor', 'How to fix'));
}

function SafetyBanners({ team }: { team: TeamView }): ReactNode {
  const { info } = useMachine();
  const modes = [team.options?.mode, ...team.members.map(({ mode }) => mode)];
  const isBypassed = modes.includes('bypassPermissions');
  const isBuiltin = team.members.some(({ engine }) => engine === undefined);
  const needsKey = info?.key === 'none' && isBuiltin && !team.demo && team.runner === undefined;

  return (
    <>
      {needsKey && (
        <Banner
          icon={KeyRound}
          actions={
            <Button size="small" onClick={() => showSettings('Account')}>
              Add a key
            </Button>
          }
        >
          This team cannot run until you add an API key.
        </Banner>
      )}
      {team.runner && !commandsInEffect(team.projectCommands, team.options).check && (
        <Banner
          icon={FlaskConical}
          dismissAs={`unchecked ${team.id} ${team.createdAt}`}
          actions={
            <Button size="small" onClick={() => showTeamSettings(team)}>
              Set a check
            </Button>
          }
        >
          <strong>No check,</strong> so tasks land unchecked.
        </Banner>
      )}
      {isBypassed && (
        <Banner tone="danger" icon={ShieldAlert} dismissAs={`bypass ${team.id} ${team.createdAt}`}>
          <strong>Permissions are bypassed.</strong> Commands run outside the sandbox, as you,
          without asking.
        </Banner>
      )}
      {!isBypassed && !team.demo && <SandboxBanner team={team} />}
    </>
  );
}

const TEAM_REQUESTS: Partial<Record<RequestType, string>> = {
  budget: 'The team has reached its limit on spending.',
  account: 'The API refuses this account.',
  permission: 'A command asks to use the network.',
  broken_check: 'The check is broken.',
};

/** A request of the whole team's stands in no log and on no card, while the members wait for it. */
function TeamRequestBanner({ team }: { team: TeamView }): ReactNode {
  const request = team.requests.find(
    ({ sender, status }) => sender === SYSTEM && status === 'pending',
  );
  if (!request) return null;
  const answer = (
    <Button variant="accent" size="small" onClick={() => showView('needs', request.id)}>
      Answer
    </Button>
  );
  if (isGrantOffer(request)) {
    return (
      <Banner tone="accent" actions={answer}>
        <strong>{requestTitle(request)}.</strong> You can grant what it needs.
      </Banner>
    );
  }
  return (
    <Banner tone="accent" actions={answer}>
      <strong>{TEAM_REQUESTS[request.type] ?? 'The team needs you.'}</strong> Work waits for your
      answer.
    </Banner>
  );
}

function ClaudeCodeBanner({ team }: { team: TeamView }): ReactNode {
  const { withheld, taskList, state } = team;
  if (withheld?.edits !== undefined) {
    const forget = <ActionButton action="team.forget" size="small" />;
    return <Banner actions={forget}>{withheld.edits}</Banner>;
  }
  if (taskList) {
    return (
      <Banner dismissAs="task-list">
        <strong>A task list of Claude Code’s,</strong> with no team. It sees the edits that you
        make.
      </Banner>
    );
  }
  if (state === 'ended') {
    return (
      <Banner>
        <strong>Claude Code no longer runs this team.</strong> You can read it, or continue its
        unfinished tasks in Kumiki.
      </Banner>
    );
  }
  return (
    <Banner dismissAs="claude-code">
      {withheld?.control} You can edit its tasks, and message its members between their turns.
    </Banner>
  );
}

/** What the user must know of the open team, above whichever view shows it. */
export function Banners(): ReactNode {
  const team = useTeamView();
  const { damaged, runner } = team;

  return (
    <div className={styles.banners}>
      {damaged.length > 0 && (
        <Banner tone="danger">
          <details>
            <summary>
              <strong>{plural(damaged.length, 'file')} cannot be read.</strong> Repair or delete
              what is damaged; the rest of the team works.
            </summary>
            {damaged.map(({ path, problem }) => (
              <p key={path}>{`${path}: ${problem}`}</p>
            ))}
          </details>
        </Banner>
      )}
      {team.demo && (
        <Banner icon={FlaskConical} dismissAs={`demo ${team.id} ${team.createdAt}`}>
          <strong>Only the model is scripted.</strong> The repository, tests and merges are real.
        </Banner>
      )}
      {can(team).control && runner && !runner.here && (
        <Banner tone="info">
          <strong>Run by {runner.label}</strong> (process {runner.pid}). You can watch, edit and
          answer here, and it goes on if you quit.
        </Banner>
      )}
      {can(team).control && <SafetyBanners team={team} />}
      {can(team).control && <TeamRequestBanner team={team} />}
      {team.pullRequest && <PullRequestBanner team={team.id} pull={team.pullRequest} />}
      {can(team).control ? <RunBanner team={team} /> : <ClaudeCodeBanner team={team} />}
    </div>
  );
}
