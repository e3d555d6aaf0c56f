import { app, Notification } from 'electron';
import { nameWithHost } from '../../shared/hosts/host-teams';
import { requestTitle } from '../../shared/request';
import type { Need } from '../../shared/views';
import type { TrayItem } from './tray';
import type { MainWindow } from './window/window';

const teamOf = ({ team, teamName }: Need): string => nameWithHost(team, teamName);

function describe(need: Need): string {
  switch (need.kind) {
    case 'request':
      return requestTitle(need.request);
    case 'failure':
      return `${need.member} failed: ${need.reason}`;
    case 'pull_request':
      return need.news.title;
    case 'outcome':
      if (need.outcome.status === 'finished') return 'Every task has landed.';
      if (need.outcome.status === 'drafted') return 'The draft is ready for you.';
      return need.outcome.reason ?? 'The run has ended.';
  }
}

/**
 * Keeps the icon's badge and the tray item at what needs the user, and tells of what is new when the
 * user is away. The function that it gives takes the needs of all hosts.
 */
export function drawAttention(
  window: MainWindow,
  tray: TrayItem,
  atStart: Need[],
): (needs: Need[]) => void {
  const { native } = window;
  let known = new Set<string>();
  /** Held so that it is not collected before it is clicked, and so that only one is shown. */
  let shown: Notification | undefined;

  function remember(needs: Need[]): void {
    known = new Set(needs.map(({ key }) => key));
    app.setBadgeCount(needs.length);
    tray.show(needs.map((need) => `${teamOf(need)}: ${describe(need)}`));
  }

  function notify(first: Need, others: number): void {
    native.flashFrame(true);
    if (!Notification.isSupported()) return;
    shown?.close();
    const body = others > 0 ? `${describe(first)} (and ${others} more)` : describe(first);
    shown = new Notification({ title: `${teamOf(first)} needs you`, body });
    shown.on('click', () => window.runAction('view.needs'));
    shown.show();
  }

  native.on('focus', () => {
    native.flashFrame(false);
    shown?.close();
  });

  remember(atStart);
  return (needs) => {
    if (native.isDestroyed()) return;
    const [first, ...others] = needs.filter(({ key }) => !known.has(key));
    remember(needs);
    if (first && !native.isFocused()) notify(first, others.length);
  };
}
