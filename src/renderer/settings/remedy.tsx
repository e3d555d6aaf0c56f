import type { ReactNode } from 'react';
import { type ErrorCode, KumikiError } from '../../shared/errors';
import { Button } from '../ui/controls/Button';
import { showSettings } from './open';
import type { Tab } from './SettingsDialog';

const TABS: Partial<Record<ErrorCode, Tab>> = { no_key: 'Account', model: 'Account' };

/** The way to what mends this error. Settings opens above the form, so nothing typed is lost. */
export function remedy(error: unknown): ReactNode {
  const tab = error instanceof KumikiError ? TABS[error.code] : undefined;
  if (tab === undefined) return undefined;
  return (
    <Button size="small" onClick={() => showSettings(tab)}>
      Open settings
    </Button>
  );
}
