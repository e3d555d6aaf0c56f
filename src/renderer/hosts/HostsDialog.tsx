import { Ellipsis, Plus, Server, Settings, Square, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../../shared/format';
import type { HostView } from '../../shared/hosts/host-teams';
import { showSettings } from '../settings/open';
import { callApi } from '../state/bridge';
import { useHosts } from '../state/hosts';
import { showNewTeam } from '../teams/open';
import { Badge } from '../ui/Badge';
import { IconButton } from '../ui/controls/Button';
import { Field, FieldRow, Input } from '../ui/controls/Field';
import { optionalText, useForm } from '../ui/hooks/useForm';
import { Dialog } from '../ui/overlays/Dialog';
import { confirmInDialog } from '../ui/overlays/dialogs';
import { Menu } from '../ui/overlays/Menu';
import { HostRemedy } from './HostRemedy';
import styles from './hosts.module.css';
import { stateWord } from './words';

function confirmStop(host: string): void {
  confirmInDialog({
    title: `Stop Kumiki on ${host}?`,
    description:
      'Its teams stop, and replies and commands under way are cut off. All work is kept, and you can resume each team later.',
    label: 'Stop it',
    destructive: true,
    run: () => callApi('desktop.stopHost', { host }),
  });
}

function confirmRemove(host: string): void {
  confirmInDialog({
    title: `Remove ${host}?`,
    description:
      'This computer forgets the host, and any key that you entered for it. Nothing there is deleted, and teams that are running go on, and go on spending.',
    label: 'Remove the host',
    destructive: true,
    run: () => callApi('desktop.removeHost', { host }),
  });
}

function HostRow({ host, onLeave }: { host: HostView; onLeave: () => void }): ReactNode {
  const { name, via = `ssh ${name}`, state, teams } = host;
  const disabled = state.status !== 'online';
  const note = state.status === 'offline' ? state.message : 'warning' in state && state.warning;
  const newTeam = (): void => {
    onLeave();
    showNewTeam(name);
  };
  return (
    <li aria-label={name}>
      <Server size={15} aria-hidden />
      <div className={styles.about}>
        <strong>{name}</strong>{' '}
        <Badge tone={disabled ? 'neutral' : 'success'}>{stateWord(state)}</Badge>
        <p className="small">
          <code>{via}</code>
          {!disabled && ` · ${plural(teams.length, 'team')}`}
        </p>
        {note && <p role="status">{note}</p>}
      </div>
      <HostRemedy host={host} />
      <Menu
        trigger={<IconButton icon={Ellipsis} size="small" label={`Actions for ${name}`} />}
        items={[
          { label: 'New team…', icon: Plus, disabled, run: newTeam },
          {
            label: 'Settings and key…',
            icon: Settings,
            disabled,
            run: () => showSettings('Account', name),
          },
          'separator',
          { label: 'Stop…', icon: Square, disabled, run: () => confirmStop(name) },
          { label: 'Remove…', icon: Trash2, danger: true, run: () => confirmRemove(name) },
        ]}
      />
    </li>
  );
}

export function HostsDialog({ onClose }: { onClose: () => void }): ReactNode {
  const hosts = useHosts((state) => state.hosts);
  const form = useForm({ name: '', via: '' });
  const name = form.values.name.trim();

  async function add(): Promise<'stay'> {
    await callApi('desktop.addHost', { name, via: optionalText(form.values.via) });
    form.set({ name: '', via: '' });
    return 'stay';
  }

  return (
    <Dialog
      title="Hosts"
      description="A team on a host goes on while this computer is off. Its repository, agents, settings and key are the host’s."
      size="medium"
      submit={{ label: 'Add host', run: add, disabled: name === '' }}
      cancelLabel="Close"
      onClose={onClose}
    >
      {hosts.length > 0 && (
        <ul className={styles.hosts} aria-label="Hosts">
          {hosts.map((host) => (
            <HostRow key={host.name} host={host} onLeave={onClose} />
          ))}
        </ul>
      )}
      <FieldRow>
        <Field label="Name" hint="As you give it to ssh. Your SSH config and keys apply.">
          <Input {...form.text('name')} />
        </Field>
        <Field label="Command" hint="Only for another way in, such as docker exec -i dev.">
          <Input mono placeholder={`ssh ${name || 'NAME'}`} {...form.text('via')} />
        </Field>
      </FieldRow>
    </Dialog>
  );
}
