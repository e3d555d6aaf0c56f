import { MessageSquare } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useMemo, useRef, useState } from 'react';
import type { Mail } from '../../shared/messages/mail';
import { mailWords } from '../../shared/messages/mail-words';
import { isReviewer, USER } from '../../shared/names';
import type { MemberView } from '../../shared/views';
import { useActions } from '../state/actions';
import { callApi } from '../state/bridge';
import { matchesKeys } from '../state/keys';
import { closeChat } from '../state/layout';
import { useMember, useTeamView } from '../state/team';
import { Button } from '../ui/controls/Button';
import { EmptyState, Loading } from '../ui/EmptyState';
import { Notice } from '../ui/Notice';
import { attempt, toast } from '../ui/overlays/toast';
import { ChatHeader } from './ChatHeader';
import styles from './ChatPanel.module.css';
import { Composer } from './Composer';
import { LogList, type LogListHandle } from './log/LogList';
import { MessageRow } from './rows/MessageRow';
import { buildRows, rowText } from './rows/rows';
import { LiveRows, RowView, SetupRow } from './rows/RowView';
import { type Found, SearchBar } from './log/SearchBar';
import { useLog } from './log/useLog';
import { usePasteAsMessage } from './usePasteAsMessage';

const NOT_READ = 'Claude Code no longer runs this team, so a message waits unread in the inbox.';

/** Mail that waits for the member's next turn. Kumiki's own notes would only be noise here. */
function Queued({ mail }: { mail: Mail }): ReactNode {
  if (mailWords(mail).type !== undefined) return null;
  const { id, from, to, text } = mail;
  const at = Date.parse(mail.timestamp) || 0;
  const message = { kind: 'message', id, at, from, to, text, delivery: 'queued' } as const;
  return <MessageRow {...message} revealed={false} />;
}

function Chat({ member }: { member: MemberView }): ReactNode {
  const { name } = member;
  const { id: team, requests, queuedMail, members, state, withheld } = useTeamView();
  const { entries, before, problem, loadEarlier, loadAll } = useLog(team, name);
  const [found, setFound] = useState<Found>();
  const list = useRef<LogListHandle>(null);
  const searchField = useRef<HTMLInputElement>(null);
  const composer = useRef<HTMLTextAreaElement>(null);

  const complete = before === null;
  const rows = useMemo(
    () => buildRows({ member: name, entries, complete, requests, queuedMail }),
    [name, entries, complete, requests, queuedMail],
  );
  const queued = queuedMail.filter((mail) => mail.to === name);
  const whyNoMail = members.some((it) => it.name === name)
    ? withheld?.mail
    : isReviewer(name)
      ? 'The reviewer starts each review afresh, and takes no messages.'
      : `${name} has left the team and takes no more messages.`;
  const last = rows.at(-1);

  function startSearch(): void {
    setFound(found ?? {});
    searchField.current?.select();
    attempt(loadAll());
  }

  async function copyLog(): Promise<void> {
    const all = await loadAll();
    const whole = buildRows({ member: name, entries: all, complete: true, requests, queuedMail });
    await callApi('desktop.copy', { text: whole.map(rowText).join('\n\n') });
    toast(`Copied ${name}’s log.`);
  }

  async function send(text: string): Promise<void> {
    list.current?.follow();
    await callApi('message.send', { team, to: name, text });
  }

  const focusComposer = (): void => composer.current?.focus();
  usePasteAsMessage(composer);
  useActions([
    {
      id: 'chat.write',
      title: `Message ${name}`,
      group: 'Team',
      keys: 'M',
      enabled: whyNoMail === undefined,
      run: focusComposer,
    },
    {
      id: 'chat.search',
      title: `Search ${name}’s log`,
      group: 'View',
      keys: 'Mod+Shift+F',
      run: startSearch,
    },
  ]);

  function onKeyDown(event: KeyboardEvent): void {
    const is = (keys: string): boolean => matchesKeys(event.nativeEvent, keys);
    const isTaken =
      event.target instanceof Element &&
      event.target.closest('input, textarea, select, [role=menu], [role$=dialog]');
    if (is('Mod+F') || is('Mod+Shift+F')) startSearch();
    else if (is('M') && !isTaken) focusComposer();
    else return;
    event.preventDefault();
  }

  return (
    <div className={styles.panel} data-chat tabIndex={-1} onKeyDown={onKeyDown}>
      <ChatHeader member={member} onSearch={startSearch} onCopy={copyLog} />
      {found && (
        <SearchBar
          ref={searchField}
          team={team}
          member={name}
          rows={rows}
          complete={complete}
          found={found}
          onFound={(next) => {
            setFound(next);
            if (next.id !== undefined) list.current?.showAround(next.id);
          }}
          onClose={() => {
            setFound(undefined);
            focusComposer();
          }}
        />
      )}
      {problem !== undefined && <EmptyState title="This log cannot be read">{problem}</EmptyState>}
      {problem === undefined && before === undefined && <Loading />}
      {before !== undefined && (
        <LogList
          ref={list}
          label={`${name}’s log`}
          rows={rows}
          complete={complete}
          loadEarlier={() => attempt(loadEarlier())}
          pattern={found?.pattern}
          currentId={found?.id}
          currentNth={found?.nth}
          needsYou={
            last?.kind === 'request' &&
            last.request.status === 'pending' &&
            last.request.target === USER
          }
          renderRow={(row) => (
            <RowView team={team} member={member} row={row} revealed={row.id === found?.id} />
          )}
        >
          {member.state === 'working' && <LiveRows team={team} member={name} entries={entries} />}
          {member.settingUp && <SetupRow team={team} member={name} />}
          {queued.map((mail) => (
            <Queued key={mail.id} mail={mail} />
          ))}
          {rows.length + queued.length === 0 && member.state !== 'working' && (
            <EmptyState icon={MessageSquare} title="Nothing here yet">
              The log starts with {name}’s first task or message.
            </EmptyState>
          )}
        </LogList>
      )}
      <div className={styles.footer}>
        {whyNoMail === undefined ? (
          <Composer
            ref={composer}
            team={team}
            place={[team, name]}
            label={`Message ${name}`}
            onSend={send}
          />
        ) : (
          <Notice>{whyNoMail}</Notice>
        )}
        {whyNoMail === undefined && withheld && (
          <p className={styles.hint}>{state === 'ended' ? NOT_READ : withheld.control}</p>
        )}
      </div>
    </div>
  );
}

export function ChatPanel({ member: name }: { member: string }): ReactNode {
  const member = useMember(name);
  if (member) return <Chat key={name} member={member} />;
  return (
    <EmptyState
      title={`${name} is not on this team`}
      actions={<Button onClick={() => closeChat(name)}>Close</Button>}
    />
  );
}
