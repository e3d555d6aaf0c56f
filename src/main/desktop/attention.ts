import { app, Notification } from 'electron';
import { requestTitle } from '../../shared/request';
import type { Need } from '../../shared/views';
import type { Connection } from '../client/connection';
import type { MainWindow } from './window/window';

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

/** Keeps the icon's badge at the number of needs, and tells of new ones when the user is away. */
export function drawAttention(connection: Connection, window: MainWindow, atStart: Need[]): void {
  const { native } = window;
  let known = new Set<string>();
  /** Held so that it is not collected before it is clicked, and so that only one is shown. */
  let shown: Notification | undefined;

  function remember(needs: Need[]): void {
    known = new Set(needs.map(({ key }) => key));
    app.setBadgeCount(needs.length);
  }

  function notify(first: Need, others: number): void {
    native.flashFrame(true);
    if (!Notification.isSupported()) return;
    shown?.close();
    const body = others > 0 ? `${describe(first)} (and ${others} more)` : describe(first);
    shown = new Notification({ title: `${first.teamName} needs you`, body });
    shown.on('click', () => {
      window.bringToFront();
      window.send({ type: 'action', id: 'view.needs' });
    });
    shown.show();
  }

  native.on('focus', () => {
    native.flashFrame(false);
    shown?.close();
  });

  remember(atStart);
  connection.on((event) => {
    if (event.type !== 'needs' || native.isDestroyed()) return;
    const [first, ...others] = event.needs.filter(({ key }) => !known.has(key));
    remember(event.needs);
    if (first && !native.isFocused()) notify(first, others.length);
  });
}
