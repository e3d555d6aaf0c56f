import type { MergePreview, MergeResult } from '../../../shared/contract/git/merge';

export interface MergeTarget {
  repo: string;
  /** A branch, or a commit. */
  branch: string;
  /** If it is no local branch, the checkout's is offered. */
  into?: string;
  /** How many files of the worktree that it comes from are not committed. */
  uncommitted?: number;
  onMerged?: () => void;
}

export type MergeEnding = { preview: MergePreview } & ({ result: MergeResult } | { url: string });

/** What the user has chosen and typed so far. */
export interface MergeDraft {
  into?: string;
  way: 'merge' | 'squash' | 'rebase' | 'publish';
  title?: string;
  body?: string;
  resolver?: 'team' | 'user';
  owner?: string;
}
