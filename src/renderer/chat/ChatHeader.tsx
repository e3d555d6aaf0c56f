import {
  ChevronDown,
  Columns2,
  Copy,
  Ellipsis,
  FolderOpen,
  LogOut,
  OctagonX,
  Search,
  X,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { engineTitle } from '../../shared/agent/engines';
import { can } from '../../shared/capabilities';
import { formatCost, formatTokens } from '../../shared/format';
import { modeSchema } from '../../shared/team';
import type { MemberView } from '../../shared/views';
import { canOpenIn } from '../hosts/folders';
import { OpenServers } from '../servers/OpenServers';
import { callApi } from '../state/bridge';
import { useHost } from '../state/hosts';
import { closeChat, showChat, showTaskPanel } from '../state/layout';
import { useTeam, useTeamView } from '../state/team';
import { Avatar } from '../ui/Avatar';
import { Button, IconButton } from '../ui/controls/Button';
import { MODE_LABELS } from '../ui/format';
import { Menu } from '../ui/overlays/Menu';
import styles from './ChatHeader.module.css';
import { StateLine } from './StateLine';
import { useSteering } from './useSteering';

function Task({ id }: { id: string }): ReactNode {
  const subject = useTeam(({ tasks }) => tasks.get(id)?.subject);
  return (
    <button type="button" className={styles.task} title={subject} onClick={() => showTaskPanel(id)}>
      <span className="muted">#{id}</span> {subject}
    </button>
  );
}

function Spending({ member: { engine, usage, context } }: { member: MemberView }): ReactNode {
  const input = usage.input + usage.cacheRead + usage.cacheWrite;
  const tokens = `${formatTokens(input)} tokens in, of which ${formatTokens(usage.cacheRead)} from cache; ${formatTokens(usage.output)} out`;
  return (
    <span
      className={styles.spending}
      title={`${tokens}; ${engine && usage.cost === null ? `${engineTitle(engine)} reports no cost` : formatCost(usage.cost)}`}
    >
      {context !== undefined && `context ${Math.round(context * 100)}% · `}
      {usage.cost === null
        ? `${formatTokens(input + usage.output)} tokens`
        : formatCost(usage.cost)}
    </span>
  );
}

/** The focus goes back to where a log is opened from. */
function closeLog(member: string): void {
  closeChat(member);
  document.querySelector<HTMLElement>(`[data-member="${CSS.escape(member)}"]`)?.focus();
}

interface ChatHeaderProps {
  member: MemberView;
  onSearch: () => void;
  onCopy: () => Promise<void>;
}

export function ChatHeader({ member, onSearch, onCopy }: ChatHeaderProps): ReactNode {
  const host = useHost();
  const { name, role, engine, model, worktree, modeNow = member.mode } = member;
  const owesPlan = modeNow === 'plan' && member.mode !== 'plan';
  const team = useTeamView();
  const { id, members, runner } = team;
  const steering = useSteering(member);
  const others = members.filter((other) => other.name !== name);
  const modeLabel = member.readOnly ? 'Read-only' : modeNow && MODE_LABELS[modeNow];
  const choice = { variant: 'ghost', size: 'small', className: styles.choice } as const;

  return (
    <div className={styles.header}>
      <div className={styles.title}>
        <Avatar name={name} color={member.color} />
        <h2 className="truncate" title={`${name} ${role}`}>
          {name} {!name.includes(role) && <span>{role}</span>}
        </h2>
        <IconButton
          size="small"
          icon={Search}
          label="Search the log"
          keys="Mod+Shift+F"
          onClick={onSearch}
        />
        {others.length > 0 && (
          <Menu
            trigger={<IconButton size="small" icon={Columns2} label="Open another log beside" />}
            items={others.map((other) => ({
              label: other.name,
              run: () => showChat(other.name, { beside: true }),
            }))}
          />
        )}
        <Menu
          trigger={<IconButton size="small" icon={Ellipsis} label={`More for ${name}`} />}
          items={[
            { label: 'Copy the log', icon: Copy, run: onCopy },
            worktree !== undefined &&
              canOpenIn(host, 'editor') && {
                label: 'Open its worktree in the editor',
                icon: FolderOpen,
                run: () => callApi('desktop.openFolder', { host, path: worktree, in: 'editor' }),
              },
            steering.canRemove && 'separator',
            steering.canRemove && {
              label: 'Ask to shut down',
              icon: LogOut,
              run: steering.shutDown,
            },
            steering.canRemove && {
              label: 'Force stop…',
              icon: OctagonX,
              danger: true,
              run: steering.forceStop,
            },
          ]}
        />
        <IconButton
          size="small"
          icon={X}
          label={`Close ${name}’s log`}
          onClick={() => closeLog(name)}
        />
      </div>
      <StateLine member={member} steering={steering} />
      {member.taskId !== undefined && <Task id={member.taskId} />}
      <div className={styles.facts}>
        {steering.canConfigure && !member.readOnly ? (
          <Menu
            align="start"
            trigger={
              <Button {...choice} aria-label={`Mode: ${modeLabel ?? 'unknown'}`}>
                {modeLabel} <ChevronDown size={12} aria-hidden />
              </Button>
            }
            items={[
              owesPlan && { heading: 'Once its plan is approved' },
              ...modeSchema.options.map((option) => ({
                label: MODE_LABELS[option],
                checked: option === (owesPlan ? member.mode : modeNow),
                run: () => steering.setMode(option),
              })),
            ]}
          />
        ) : (
          modeLabel && <span className={styles.fact}>{modeLabel}</span>
        )}
        {engine && <span className={styles.fact}>{engineTitle(engine)}</span>}
        {steering.canConfigure ? (
          <Button
            {...choice}
            aria-label={`Model: ${model ?? 'default'}`}
            title={model}
            onClick={steering.chooseModel}
          >
            <span className="truncate">{model?.replace(/^claude-/, '') ?? 'Default model'}</span>
            <ChevronDown size={12} aria-hidden />
          </Button>
        ) : (
          model && <span className={styles.fact}>{model.replace(/^claude-/, '')}</span>
        )}
        {runner && can(team).control && (
          <OpenServers team={id} member={name} variant="ghost" className={styles.server} />
        )}
        <Spending member={member} />
      </div>
    </div>
  );
}
