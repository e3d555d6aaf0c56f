import type { MemberWorktree } from './member-worktree';

/** What the gate and the hooks need of the worktree that an agent's calls run in. */
export type AgentWorktree = Pick<
  MemberWorktree,
  'name' | 'path' | 'runner' | 'ready' | 'warm' | 'startScratch'
>;
