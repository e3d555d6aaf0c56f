/**
 * What members know of setup, the check and the sandbox. The system prompt holds it as it
 * was when the team first ran, and never changes for it: that would cost every member its cache
 * and its thinking. A change comes as a letter, with a request that is being made anyway.
 */
import { randomUUID } from 'node:crypto';
import { SYSTEM } from '../../../../shared/names';
import { describeGrants } from '../../../../shared/project/sandbox';
import type { Letter } from '../../../../shared/messages/letter';
import { sha256 } from '../../../lib/digest';
import { paragraphs } from '../../../lib/text';
import type { SettingsInEffect } from '../../settings-in-effect';

export const SETTINGS_CHANGED = 'settings_changed';

const SANDBOX = `Commands, setup and the check run in a sandbox. They can write only in the worktree and $TMPDIR, and cannot read the user's credentials. They reach neither the servers on this machine's localhost nor its sockets, such as Docker's; a server that you start yourself is reachable from your own commands. A new domain asks the user. When the sandbox is why a command failed, its result says so.`;

export function describeSettings(
  { commands, grants }: SettingsInEffect,
  hasSandbox: boolean,
): string {
  const { setup, check } = commands;
  const granted = describeGrants(hasSandbox ? grants : {}).map((grant) => `- ${grant}`);
  return paragraphs(
    setup
      ? `The setup is: ${setup}\nKumiki runs it in each teammate's worktree, and again when a lockfile changes.`
      : 'There is no setup command, so a new worktree has no packages installed.',
    check
      ? `The check is: ${check}\nIt must pass before a task lands, on a fresh checkout of the commit, which has none of your ignored files. If a task changes what the check runs or deletes a test, the check as it stood must pass too, or the user has to review the task.`
      : 'There is no check, so each task must run its own tests: it lands unchecked.',
    hasSandbox ? SANDBOX : 'Commands run without a sandbox.',
    granted.length > 0 && `The user also lets them:\n${granted.join('\n')}`,
  );
}

const markOf = (text: string): string => `terms:${sha256(text).slice(0, 16)}:`;

/** `last` is the newest such letter that the model can still see. */
export function settingsLetter(now: string, first: string, last?: Letter): Letter | undefined {
  if ((last?.id ?? markOf(first)).startsWith(markOf(now))) return undefined;
  return {
    id: markOf(now) + randomUUID(),
    from: SYSTEM,
    type: SETTINGS_CHANGED,
    text: paragraphs(
      'The setup, the check or the sandbox has changed. This replaces what you were told of them:',
      now,
    ),
  };
}
