import { Command, defaultFilter } from 'cmdk';
import { Search } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, useRef, useState } from 'react';
import { otherProgram } from '../../../shared/capabilities';
import { nameWithHost } from '../../../shared/hosts/host-teams';
import { runAction, useRegistry } from '../../state/actions';
import { useApp } from '../../state/app';
import { showChat, showTaskPanel } from '../../state/layout';
import { useTeam } from '../../state/team';
import { goToTeam } from '../../teams/show';
import dialog from '../../ui/overlays/Dialog.module.css';
import { Kbd } from '../../ui/Kbd';
import styles from './Palette.module.css';

interface Entry {
  id: string;
  title: string;
  keys?: string;
  run: () => unknown;
}

/** A team may have thousands of tasks; typing narrows them down. */
const MOST_IN_A_SECTION = 60;
/** Below this, the letters are scattered too widely to be what the user meant. */
const LEAST_SCORE = 0.05;

/** What concerns the open team comes first. */
const ORDER = ['Team', 'Tasks', 'Edit', 'File', 'View', 'Help'];

function readSections(): Record<string, Entry[]> {
  const { view, tasks } = useTeam.getState();
  const members = view?.members ?? [];
  return {
    Commands: useRegistry
      .getState()
      .actions.filter(({ id, enabled }) => enabled !== false && id !== 'app.palette')
      .sort((a, b) => ORDER.indexOf(a.group) - ORDER.indexOf(b.group))
      .map((action) => ({ ...action, run: () => runAction(action.id) })),
    Members: members.flatMap(({ name }) => [
      { id: `chat ${name}`, title: `Chat with ${name}`, run: () => showChat(name) },
      {
        id: `beside ${name}`,
        title: `Open ${name} beside the open log`,
        run: () => showChat(name, { beside: true }),
      },
    ]),
    Teams: useApp.getState().teams.map((team) => {
      const { id } = team;
      const name = nameWithHost(id, team.name);
      const program = otherProgram(team);
      return {
        id: `team ${id}`,
        title: program ? `${name} (${program})` : name,
        run: () => goToTeam(id),
      };
    }),
    Tasks: Array.from(tasks.values(), ({ id, subject }) => ({
      id: `task ${id}`,
      title: `#${id} ${subject}`,
      run: () => showTaskPanel(id),
    })),
  };
}

/** The sections that match, and the entries in each, best first. */
function narrow(sections: Record<string, Entry[]>, query: string): [string, Entry[]][] {
  const score = ({ title }: Entry): number => (query === '' ? 1 : defaultFilter(title, query));
  return Object.entries(sections)
    .map(([heading, entries]) => ({
      heading,
      found: entries
        .map((entry) => ({ entry, score: score(entry) }))
        .filter((match) => match.score >= LEAST_SCORE)
        .sort((a, b) => b.score - a.score)
        .slice(0, MOST_IN_A_SECTION),
    }))
    .filter(({ found }) => found.length > 0)
    .sort((a, b) => (b.found[0]?.score ?? 0) - (a.found[0]?.score ?? 0))
    .map(({ heading, found }) => [heading, found.map(({ entry }) => entry)]);
}

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  // Read once, so that nothing moves under the selection while the team works.
  const [sections] = useState(readSections);
  const [opener] = useState(document.activeElement);
  const [query, setQuery] = useState('');
  const chosen = useRef<Entry>(undefined);

  /** The entry runs once the focus is back, so that it can take the focus for itself. */
  function finish(event: Event): void {
    event.preventDefault();
    if (opener instanceof HTMLElement) opener.focus();
    chosen.current?.run();
  }

  function choose(entry: Entry): void {
    chosen.current = entry;
    onClose();
  }

  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className={dialog.overlay}>
          <Dialog.Content
            className={dialog.dialog}
            data-size="medium"
            aria-describedby={undefined}
            onCloseAutoFocus={finish}
          >
            <Dialog.Title className="visually-hidden">Command palette</Dialog.Title>
            <Command
              className={styles.palette}
              label="Search"
              shouldFilter={false}
              vimBindings={false}
              loop
            >
              <div className={styles.search}>
                <Search size={16} aria-hidden />
                <Command.Input
                  value={query}
                  onValueChange={setQuery}
                  placeholder="Find a command, member, team or task"
                />
              </div>
              <Command.List>
                <Command.Empty>Nothing matches. Try fewer letters.</Command.Empty>
                {narrow(sections, query.trim()).map(([heading, entries]) => (
                  <Command.Group key={heading} heading={heading}>
                    {entries.map((entry) => (
                      <Command.Item key={entry.id} value={entry.id} onSelect={() => choose(entry)}>
                        <span className="truncate">{entry.title}</span>
                        {entry.keys !== undefined && <Kbd keys={entry.keys} decorative />}
                      </Command.Item>
                    ))}
                  </Command.Group>
                ))}
              </Command.List>
            </Command>
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
