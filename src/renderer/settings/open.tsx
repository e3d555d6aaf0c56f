import { deferred } from '../ui/deferred';
import { showDialog } from '../ui/overlays/dialogs';
import type { Tab } from './SettingsDialog';

const SettingsDialog = deferred(async () => (await import('./SettingsDialog')).SettingsDialog);

export function showSettings(tab: Tab = 'Account'): void {
  showDialog((close) => <SettingsDialog tab={tab} onClose={close} />);
}
