import { create } from 'zustand';

export type ViewName = 'graph' | 'needs' | 'worktrees' | 'activity';

/** What stands beside the view: one or two members' logs, or a task. */
export type Side = { kind: 'chat'; members: string[] } | { kind: 'task'; id: string };

interface LayoutState {
  view: ViewName;
  /** The id of the request that the needs open at. */
  request?: string;
  side?: Side;
}

export const useLayout = create<LayoutState>(() => ({ view: 'graph' }));

function openChats(): string[] {
  const { side } = useLayout.getState();
  return side?.kind === 'chat' ? side.members : [];
}

export function showView(view: ViewName, request?: string): void {
  useLayout.setState({ view, request });
}

/** With `beside`, the first open log stays and this one stands next to it. */
export function showChat(member: string, { beside = false } = {}): void {
  const open = openChats();
  if (open.includes(member)) return;
  const kept = beside || open.length > 1 ? open.slice(0, 1) : [];
  useLayout.setState({ side: { kind: 'chat', members: [...kept, member] } });
}

export function closeChat(member: string): void {
  const members = openChats().filter((name) => name !== member);
  useLayout.setState({ side: members.length > 0 ? { kind: 'chat', members } : undefined });
}

export function showTaskPanel(id: string): void {
  useLayout.setState({ side: { kind: 'task', id } });
}

export function closeSide(): void {
  useLayout.setState({ side: undefined });
}
