import { Cpu, FolderGit2, KeyRound, Monitor, Shield, Stethoscope, Users } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import { failedWith, messageOf } from '../../shared/errors';
import { LOCAL } from '../../shared/hosts/host-teams';
import type { Settings } from '../../shared/project/settings';
import { HostField } from '../hosts/HostField';
import { refreshInfo, refreshSettings } from '../state/app';
import { callOn } from '../state/bridge';
import { onOnline, useHost } from '../state/hosts';
import { Dialog } from '../ui/overlays/Dialog';
import { useForm } from '../ui/hooks/useForm';
import { useReturnFocus } from '../ui/hooks/useReturnFocus';
import { Damaged } from './Damaged';
import { Doctor } from './Doctor';
import { saveKey } from './key';
import { Models } from './Models';
import { Repositories } from './Repositories';
import { AccountSection, Permissions, Teams, Window } from './sections';
import styles from './Settings.module.css';
import { toSettings, toSettingValues } from './values';

const TABS = {
  Account: { Icon: KeyRound, Section: AccountSection },
  Models: { Icon: Cpu, Section: Models },
  Teams: { Icon: Users, Section: Teams },
  Permissions: { Icon: Shield, Section: Permissions },
  Repositories: { Icon: FolderGit2, Section: Repositories },
  Window: { Icon: Monitor, Section: Window },
  Doctor: { Icon: Stethoscope, Section: Doctor },
};
export type Tab = keyof typeof TABS;

/** Applies `change` to the settings as they are on disk now. */
async function saveSettings(host: string, change: Partial<Settings>): Promise<void> {
  const settings = { ...(await callOn(host, 'settings.read', {})), ...change };
  await callOn(host, 'settings.write', { settings });
  await Promise.all([refreshSettings(host), refreshInfo(host)]);
}

interface Props {
  tab: Tab;
  onClose: () => void;
}

/** Reads the settings again first, since the file may have been edited by hand. */
export function SettingsDialog({ tab, onClose }: Props): ReactNode {
  const host = useHost();
  const [found, setFound] = useState<
    { host: string } & ({ settings: Settings } | { error: unknown })
  >();
  const read = useCallback(
    () =>
      refreshSettings(host).then(
        (settings) => setFound({ host, settings }),
        (error: unknown) => setFound({ host, error }),
      ),
    [host],
  );
  useEffect(() => void read(), [read]);
  useEffect(() => onOnline(host, () => void read()), [host, read]);
  useReturnFocus();

  if (found?.host !== host) return null;
  if ('settings' in found) {
    return <SettingsForm settings={found.settings} tab={tab} onClose={onClose} />;
  }
  const problem = messageOf(found.error);
  if (failedWith(found.error, 'offline')) {
    return <Dialog title={`Settings of ${host}`} error={problem} onClose={onClose} />;
  }
  return <Damaged problem={problem} onRead={read} onClose={onClose} />;
}

function SettingsForm({ settings, tab, onClose }: Props & { settings: Settings }): ReactNode {
  const host = useHost();
  const form = useForm(() => toSettingValues(settings));
  const [saved, setSaved] = useState(form.values);
  const [shown, setShown] = useState<string>(tab);
  const root = useRef<HTMLDivElement>(null);

  // The theme, the editor and the terminal are only ever this computer's.
  const tabs = Object.entries(TABS).filter(([name]) => host === LOCAL || name !== 'Window');

  /** A mistake is pointed out while its field can still be seen. */
  function show(next: string): void {
    if (root.current?.closest('form')?.reportValidity()) setShown(next);
  }

  async function save(): Promise<void> {
    const { keyKind, secret } = form.values;
    // The gateway is saved first, so that its token is never sent to the old address.
    await saveSettings(host, toSettings(form.values));
    if (secret !== '') await saveKey(host, keyKind, secret);
    setSaved(form.values);
  }

  return (
    <Dialog
      title={host === LOCAL ? 'Settings' : `Settings of ${host}`}
      size="large"
      submit={{ label: 'Save', run: save }}
      onClose={onClose}
    >
      <Tabs.Root
        ref={root}
        className={styles.settings}
        value={shown}
        onValueChange={show}
        orientation="vertical"
      >
        <div className={styles.side}>
          <Tabs.List className={styles.tabs} aria-label="Sections">
            {tabs.map(([name, { Icon }]) => (
              <Tabs.Trigger key={name} value={name}>
                <Icon size={15} aria-hidden />
                {name}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          <HostField
            label="Settings of"
            locked={form.values === saved ? undefined : 'Save or cancel your changes first.'}
          />
        </div>
        {tabs.map(([name, { Section }]) => (
          <Tabs.Content key={name} value={name} className={styles.section}>
            <Section form={form} save={form.values === saved ? undefined : save} />
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </Dialog>
  );
}
