import { z } from 'zod';
import { LIMITS } from './limits';

export const LEAD = 'team-lead';
/** The agent that reads a task's work before it lands. It is no member. */
export const REVIEWER = 'task-reviewer';
export const USER = 'user';
/** The sender of what Kumiki itself tells a member. */
export const SYSTEM = 'system';
export const EVERYONE = '*';

/** Several review at once, each under a name of its own. */
export const reviewerName = (place: number): string =>
  place > 1 ? `${REVIEWER}-${place}` : REVIEWER;
export const isReviewer = (name: string): boolean =>
  name.toLowerCase().replace(/-\d+$/, '') === REVIEWER;

/** Leaves room in a 255-byte file name for the suffixes of locks and temporary files. */
const MAX_KEY_BYTES = 200;
const encoder = new TextEncoder();

/**
 * A name as one part of a path or a branch. Letters and digits of any script stay, and the rest is
 * percent-encoded, so two names never share a key.
 */
export function fileKey(name: string): string {
  return name
    .normalize('NFC')
    .replace(/[^\p{L}\p{M}\p{N}_-]/gu, (character) =>
      Array.from(encoder.encode(character), (byte) =>
        `%${byte.toString(16).padStart(2, '0')}`.toUpperCase(),
      ).join(''),
    );
}

/** The name that `fileKey` was given. */
export function nameOfKey(key: string): string {
  try {
    return decodeURIComponent(key);
  } catch {
    return key;
  }
}

/** Ignores case and width, since some file systems do, and so do readers. */
export function sameName(a: string, b: string): boolean {
  return a.normalize('NFKC').toLowerCase() === b.normalize('NFKC').toLowerCase();
}

function isUsable(name: string): boolean {
  return /^[\p{L}\p{N}][^\p{C}\p{Zl}\p{Zp}/\\:*"<>]*$/u.test(name) && name === name.trim();
}

/** The name of a team or a member. */
export const nameSchema = z
  .string()
  .normalize('NFC')
  .refine(
    (name) => name.length <= LIMITS.name && encoder.encode(fileKey(name)).length <= MAX_KEY_BYTES,
    {
      error: `That name is too long: use at most ${LIMITS.name} characters, mostly letters and digits.`,
      abort: true,
    },
  )
  .refine(isUsable, {
    error: ({ input }) =>
      `${JSON.stringify(input)} cannot be a name: start with a letter or digit, and leave out / \\ : * " < and >.`,
  });

export const teammateNameSchema = nameSchema.refine(
  (name) => !isReviewer(name) && ![LEAD, USER, SYSTEM].some((reserved) => sameName(name, reserved)),
  { error: ({ input }) => `${JSON.stringify(input)} is reserved: choose another name.` },
);

export const branchPrefix = (team: string): string => `kumiki/${fileKey(team)}/`;
export const isTeamsBranch = (branch: string): boolean =>
  branch.startsWith('kumiki/') || isFetchedBranch(branch);

const FETCHED = 'kumiki@';
/** The remote-tracking branch that a team on a host is fetched into. git forbids some uses of a dot. */
export const fetchedBranch = (host: string, team: string): string =>
  `${FETCHED}${host.replace(/\.(?=\.|lock$)/g, '_')}/${fileKey(team)}`;
export const isFetchedBranch = (branch: string): boolean =>
  branch.replace(/^(refs\/)?remotes\//, '').startsWith(FETCHED);

export const teamBranch = (team: string): string => `${branchPrefix(team)}main`;
export const taskBranch = (team: string, id: string): string => `${branchPrefix(team)}task-${id}`;
