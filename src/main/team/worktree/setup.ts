import { SETUP_CALL } from '../../../shared/agent/log';
import { conflictedLockfiles, readSetupStamp } from '../../exec/setup';
import type { CommandRunner } from '../../exec/command-runner';
import type { ActivityLog } from '../activity-log';
import type { GrantOffers } from '../requests/grant-offers';
import type { SettingsInEffect } from '../settings-in-effect';
import type { Statuses } from '../statuses';

/** Setup in members' worktrees. */
export class WorktreeSetup {
  constructor(
    private readonly inEffect: SettingsInEffect,
    private readonly statuses: Statuses,
    private readonly activity: ActivityLog,
    private readonly grantOffers: GrantOffers,
    /** Quiet mail, if `name` is a member. */
    private readonly tell: (name: string, text: string) => Promise<unknown>,
  ) {}

  /** Once it changes, setup may be due again. */
  get key(): string {
    return this.inEffect.commandsKey;
  }

  /**
   * Runs the setup command, unless it has run here for the same command and lockfiles. False if it
   * has to wait for a lockfile's conflict to be resolved.
   */
  async run(
    { path, name, runner }: { path: string; name: string; runner: CommandRunner },
    signal: AbortSignal,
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
    const { exitCode, timedOut, output, blocked } = await this.statuses.showing(
      name,
      { state: 'working', detail: `Setting up: ${command}`, settingUp: true },
      () => {
        onOutput(`$ ${command}\n`);
        return runner.run({ kind: 'setup', command, signal, onOutput });
      },
    );
    signal.throwIfAborted();
    await stamp.write(...(exitCode === 0 ? [] : failedWith));
    if (exitCode === 0) {
      this.activity.notice({ level: 'info', member: name, text: `Setup ran: ${command}`, output });
      return true;
    }
    const text = `Setup ${timedOut ? 'timed out' : 'failed'}: ${command}`;
    this.activity.notice({ level: 'warning', member: name, text, output });
    if (blocked) await this.grantOffers.report({ member: name, command }, blocked);
    await this.tell(name, `${text}\nYour worktree may lack its packages.\n\n${output}`);
    return true;
  }
}
