import type { z } from 'zod';
import { appCommands } from './app';
import type { Command } from './define';
import type { desktopCommands } from './desktop';
import { mergeCommands } from './merge';
import { rememberCommands } from './repos';
import { memberCommands, messageCommands, runCommands } from './runs';
import { runtimeCommands } from './runtime';
import { serverCommands } from './servers';
import { taskCommands } from './tasks';
import { teamCommands } from './teams';
import { worktreeCommands } from './worktrees';

export type { ApiEvent } from './events';

/** The API that the window and the command line share. */
export const apiCommands = {
  ...runtimeCommands,
  ...appCommands,
  ...rememberCommands,
  ...teamCommands,
  ...taskCommands,
  ...runCommands,
  ...memberCommands,
  ...messageCommands,
  ...worktreeCommands,
  ...mergeCommands,
  ...serverCommands,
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
