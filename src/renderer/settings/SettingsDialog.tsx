import { Cpu, FolderGit2, KeyRound, Monitor, Shield, Stethoscope, Users } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import { messageOf } from '../../shared/errors';
import type { Settings } from '../../shared/project/settings';
import { refreshInfo, refreshSettings } from '../state/app';
import { callOn } from '../state/bridge';
import { useHost } from '../state/hosts';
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
  const [found, setFound] = useState<{ settings: Settings } | { problem: string }>();
  const read = useCallback(
    () =>
      refreshSettings(host).then(
        (settings) => setFound({ settings }),
        (error: unknown) => setFound({ problem: messageOf(error) }),
      ),
    [host],
  );
  useEffect(() => void read(), [read]);
  useReturnFocus();

  if (!found) return null;
  if ('settings' in found) return <SettingsForm {...found} tab={tab} onClose={onClose} />;
  return <Damaged {...found} onRead={read} onClose={onClose} />;
}

function SettingsForm({ settings, tab, onClose }: Props & { settings: Settings }): ReactNode {
  const host = useHost();
  const form = useForm(() => toSettingValues(settings));
  const [saved, setSaved] = useState(form.values);
  const [shown, setShown] = useState<string>(tab);
  const root = useRef<HTMLDivElement>(null);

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
    <Dialog title="Settings" size="large" submit={{ label: 'Save', run: save }} onClose={onClose}>
      <Tabs.Root
        ref={root}
        className={styles.settings}
        value={shown}
        onValueChange={show}
        orientation="vertical"
      >
        <Tabs.List className={styles.tabs} aria-label="Sections">
          {Object.entries(TABS).map(([name, { Icon }]) => (
            <Tabs.Trigger key={name} value={name}>
              <Icon size={15} aria-hidden />
              {name}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {Object.entries(TABS).map(([name, { Section }]) => (
          <Tabs.Content key={name} value={name} className={styles.section}>
            <Section form={form} save={form.values === saved ? undefined : save} />
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </Dialog>
  );
}
