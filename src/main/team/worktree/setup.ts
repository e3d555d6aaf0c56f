import { SETUP_CALL } from '../../../shared/agent/log';
import { conflictedLockfiles, readSetupStamp } from '../../exec/setup';
import type { CommandRunner } from '../../exec/command-runner';
import { readHead } from '../../git/commit/commit-all';
import { uncommitted } from '../../git/worktree/checkout';
import type { ActivityLog } from '../activity-log';
import type { GrantOffers } from '../requests/grant-offers';
import type { SettingsInEffect } from '../settings-in-effect';
import type { Statuses } from '../statuses';

/** A worktree with nothing uncommitted, which may get a copy of what setup makes. */
export interface SetupTarget {
  path: string;
  commit: string;
  signal: AbortSignal;
  onOutput?: (text: string) => void;
}

/** Setup in members' worktrees. */
export class WorktreeSetup {
  constructor(
    private readonly inEffect: SettingsInEffect,
    private readonly statuses: Statuses,
    private readonly activity: ActivityLog,
    private readonly grantOffers: GrantOffers,
    private readonly copyTo: (target: SetupTarget) => Promise<boolean>,
    /** Quiet mail, if `name` is a member. */
    private readonly tell: (name: string, text: string) => Promise<unknown>,
  ) {}

  /** Once it changes, setup may be due again. */
  get key(): string {
    return this.inEffect.commandsKey;
  }

  /**
   * Runs the setup command, unless it has run here for the same command and lockfiles. False if it
   * has to wait for a lockfile's conflict to be resolved. `isUnused`: no command of this run could have
   * changed the worktree yet.
   */
  async run(
    { path, name, runner }: { path: string; name: string; runner: CommandRunner },
    signal: AbortSignal,
    isUnused: boolean,
  ): Promise<boolean> {
    const command = this.inEffect.commands.setup;
    if (!command) return true;
    const stamp = await readSetupStamp(path, command);
    // After a failure, running it before every call would not help, but a new grant or a copied file may.
    const failedWith = [this.inEffect.grants, this.inEffect.copied];
    if (stamp.says() || stamp.says(...failedWith)) return true;

    const conflicted = await conflictedLockfiles(path, stamp.lockfiles);
    if (conflicted.length > 0) {
      if (stamp.says('waiting')) return false;
      await stamp.write('waiting');
      await this.tell(
        name,
        `Setup will run once the conflict markers in ${conflicted.join(', ')} are resolved. Until then your packages may be out of date.`,
      );
      return false;
    }

    const onOutput = (text: string): void =>
      this.activity.stream(name, { kind: 'output', callId: SETUP_CALL, text });
    const copy = async (): Promise<boolean> => {
      if (!isUnused || !stamp.isBlank || (await uncommitted(path)).length > 0) return false;
      return this.copyTo({ path, commit: (await readHead(path)).commit, signal, onOutput });
    };
    const ran = await this.statuses.showing(
      name,
      { state: 'working', detail: `Setting up: ${command}`, settingUp: true },
      async () => {
        onOutput(`$ ${command}\n`);
        return (await copy())
          ? undefined
          : runner.run({ kind: 'setup', command, signal, onOutput });
      },
    );
    signal.throwIfAborted();
    if (!ran || ran.exitCode === 0) {
      await stamp.write();
      const text = `${ran ? 'Setup ran' : 'Copied the result of setup'}: ${command}`;
      this.activity.notice({ level: 'info', member: name, text, output: ran?.output });
      return true;
    }
    await stamp.write(...failedWith);
    const { timedOut, output, blocked } = ran;
    const text = `Setup ${timedOut ? 'timed out' : 'failed'}: ${command}`;
    this.activity.notice({ level: 'warning', member: name, text, output });
    if (blocked) await this.grantOffers.report({ member: name, command }, blocked);
    await this.tell(name, `${text}\nYour worktree may lack its packages.\n\n${output}`);
    return true;
  }
}
