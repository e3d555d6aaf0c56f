import { Activity, FolderGit2, Inbox, type LucideIcon, Workflow } from 'lucide-react';
import type { ComponentType } from 'react';
import { GraphView } from '../graph/GraphView';
import type { ViewName } from '../state/layout';
import { deferred } from '../ui/deferred';

interface View {
  name: ViewName;
  title: string;
  icon: LucideIcon;
  keys: string;
  /** It shows all teams, so none need be open. */
  global?: boolean;
  /** It is about the open team if there is one, and also works without. */
  teamOptional?: boolean;
  Component: ComponentType & { preload?: () => void };
}

export const needsTeam = ({ global, teamOptional }: View): boolean => !global && !teamOptional;

export const DeferredTaskPanel = deferred(
  async () => (await import('../graph/TaskPanel')).TaskPanel,
);
export const DeferredChatPanel = deferred(
  async () => (await import('../chat/ChatPanel')).ChatPanel,
);

export const VIEWS: View[] = [
  { name: 'graph', title: 'Task graph', icon: Workflow, keys: 'Mod+1', Component: GraphView },
  {
    name: 'needs',
    title: 'Needs you',
    icon: Inbox,
    keys: 'Mod+2',
    global: true,
    Component: deferred(async () => (await import('../requests/NeedsView')).NeedsView),
  },
  {
    name: 'worktrees',
    title: 'Worktrees',
    icon: FolderGit2,
    keys: 'Mod+3',
    teamOptional: true,
    Component: deferred(async () => (await import('../worktrees/WorktreesView')).WorktreesView),
  },
  {
    name: 'activity',
    title: 'Activity',
    icon: Activity,
    keys: 'Mod+4',
    Component: deferred(async () => (await import('../activity/ActivityView')).ActivityView),
  },
];
