import type { z } from 'zod';
import { appContract } from './app';
import type { Command } from './define';
import type { desktopCommands } from './desktop';
import { mergeContract } from './git/merge';
import { notesContract } from './notes';
import { rememberContract } from './repos';
import { reviewContract } from './git/review';
import { memberContract, messageContract, runContract } from './runs';
import { runtimeContract } from './runtime';
import { serverContract } from './servers';
import { takeBackContract } from './take-back';
import { taskContract } from './tasks';
import { teamContract } from './teams';
import { transferContract } from './git/transfer';
import { worktreeContract } from './git/worktrees';
import { attachmentContract } from './attachments';
import { pullRequestContract } from './git/pull-request';

export type { ApiEvent } from './events';

/** The API that the window and the command line share. */
export const apiCommands = {
  ...runtimeContract,
  ...appContract,
  ...rememberContract,
  ...teamContract,
  ...taskContract,
  ...takeBackContract,
  ...runContract,
  ...memberContract,
  ...messageContract,
  ...notesContract,
  ...worktreeContract,
  ...mergeContract,
  ...reviewContract,
  ...serverContract,
  ...attachmentContract,
  ...pullRequestContract,
  ...transferContract,
};

type Commands = typeof apiCommands & typeof desktopCommands;

export type ApiCommandName = keyof typeof apiCommands;
export type CommandName = keyof Commands;
export type InputOf<Name extends CommandName> = z.input<Commands[Name]['input']>;
export type OutputOf<Name extends CommandName> = z.output<Commands[Name]['output']>;

export type Call = <Name extends ApiCommandName>(
  name: Name,
  input: InputOf<Name>,
) => Promise<OutputOf<Name>>;

export type Handlers<Group extends Record<string, Command>, Caller = unknown> = {
  [Name in keyof Group]: (
    input: z.output<Group[Name]['input']>,
    caller: Caller,
  ) => Promise<z.output<Group[Name]['output']>>;
};
