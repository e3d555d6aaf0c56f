import { join, relative } from 'node:path';
import { branchPrefix } from '../../../shared/names';
import type { Blocked } from '../../../shared/project/sandbox';
import { RealRefs } from '../../git/private/real-refs';
import { commonDirNamedBy } from '../../git/worktree/admin';
import { mapLimited } from '../../lib/concurrency';
import { realPaths } from '../../lib/paths';
import { statOf } from '../../store/files';
import type { RegistryView } from '../registries/registries';
import type { CommandEnd, SessionPlan } from '../shell/shell';
import { mayHaveFailed } from './blocked';
import { deniedIn, namedIn } from './denied-files';
import { recordEntrance } from './network/dev-servers';
import type { DomainAccess } from './network/domains';
import type { SandboxPolicy } from './policy';
import type { Sandbox, SandboxSpec } from './sandbox';
import { prepareGit } from './sandboxed-git';

/** The library takes these for a pattern, and cannot escape them. */
const asPattern = (path: string): string => path.replace(/[*[\]]/g, '?');

interface Use {
  /** Its changes are thrown away, which those in a granted folder could not be. */
  scratch?: boolean;
  /** It writes only temporary files. */
  frozen: boolean;
  /** The branch of the member's task. */
  branch?: string;
  /** A command of the user's, which may build files that agents must not edit. */
  isUsers?: boolean;
  /** It sees no other worktree, whose files a clone would lack. */
  alone?: boolean;
  onEntrance?: SandboxSpec['onEntrance'];
}

/** Puts one worktree's commands into the sandbox. */
export class WorktreeSandbox {
  readonly #realRefs = new RealRefs();
  #denied: string[] = [];
  #hidden: string[] = [];

  constructor(
    private readonly sandbox: Sandbox,
    private readonly policy: SandboxPolicy,
    private readonly domains: DomainAccess,
    private readonly place: {
      team: string;
      member: string;
      port?: number;
      worktree: string;
      /** Holds its temporary folder, and the files that Kumiki prepares for it. */
      own: string;
      /** The file that says how its shell's servers are reached. */
      entranceRecord: string;
      registries: RegistryView;
    },
  ) {}

  /** For a check, a hook or setup, which move no branch. A prompt calls the command `shown`. */
  async run<T>(
    command: string,
    start: (script: string) => Promise<T>,
    { shown, ...use }: Pick<Use, 'branch' | 'alone' | 'onEntrance'> & { shown: string },
  ): Promise<T> {
    const { wrap, settle } = await this.plan({ ...use, frozen: false, isUsers: true });
    const result = await start(await wrap(`${this.#label(shown)}; ${command}`));
    await settle?.();
    return result;
  }

  async plan({ frozen, branch, scratch, isUsers, alone, onEntrance }: Use): Promise<SessionPlan> {
    const { sandbox, policy } = this;
    const { team, worktree, own, registries, entranceRecord } = this.place;
    const [temp, bin] = [join(own, 'tmp'), join(own, 'bin')];
    const { hidden, hiddenHere, hiddenBlobs, readOnly } = await policy.denied.find(worktree, {
      alone,
    });
    this.#hidden = hiddenHere;
    this.#denied = [...hiddenHere, ...readOnly.map((path) => relative(worktree, path))];
    const view = { prefix: branchPrefix(team), branch, hidden: hiddenHere, hiddenBlobs };
    const may = frozen ? 'read' : isUsers ? 'stage' : 'commit';
    const git = await prepareGit({ worktree, bin, realRefs: this.#realRefs }, view, may);

    const spec: SandboxSpec = {
      filesystem: {
        denyRead: [...policy.secrets, ...[...hidden, ...(git?.hidden ?? [])].map(asPattern)],
        allowWrite: [temp],
        denyWrite: [],
        ...(hidden.length > 0 && { allowRead: [worktree] }),
      },
      own: [worktree, own],
      env: { TMPDIR: temp, ...(!frozen && policy.cacheVariables()), ...registries.env },
      mounts: [...registries.mounts, ...(git?.mounts ?? [])],
      onEntrance: isUsers ? onEntrance : (path) => recordEntrance(entranceRecord, path),
    };
    const { filesystem } = spec;
    if (!frozen) {
      filesystem.allowWrite.push(
        ...(await policy.writable(worktree, git?.common, { granted: !scratch })),
        ...(git?.writable ?? []),
      );
      filesystem.denyWrite.push(
        ...(await realPaths([join(worktree, '.git')])),
        ...(git?.guarded ?? []),
        ...(isUsers ? [] : readOnly),
      );
    }
    await policy.limit(filesystem, worktree, [worktree, bin, ...(git ? [git.common] : [])]);

    // A mount stays on the file or folder that it was made on, so one made anew needs a new sandbox.
    const mounted = [worktree, ...(git?.writable ?? []), ...filesystem.denyWrite, ...hidden];
    const identities = await mapLimited(mounted, async (path) => {
      const stats = await statOf(path);
      return [stats?.ino, stats?.birthtimeMs];
    });
    return {
      key: JSON.stringify([filesystem, identities, await sandbox.revision(spec)]),
      prelude: (command) => this.#label(command),
      wrap: (script) => sandbox.wrap((git?.preamble ?? '') + script, spec),
      settle: git?.settle,
    };
  }

  /** Whether the sandbox is why a command failed. */
  async explain(end: CommandEnd): Promise<Blocked | undefined> {
    const { worktree, own, port } = this.place;
    if (!mayHaveFailed(end)) return undefined;
    const byRule = (path: string): Blocked => ({
      why: `The deny rule ${this.policy.denied.ruleFor(worktree, path)} covers ${path}, so the sandbox keeps commands from it.`,
    });
    const denied = deniedIn(end.output, this.#denied);
    if (denied) return byRule(denied);
    const common = await commonDirNamedBy(worktree).catch(() => undefined);
    const refused = this.domains.refusedSince(end.since);
    const writable = [worktree, join(own, 'tmp')];
    const failure = { ...end, ownPort: port, refused, writable };
    const named = end.exitCode !== 0 && namedIn(end.output, this.#hidden);
    return (await this.policy.whyBlocked(failure, common)) ?? (named ? byRule(named) : undefined);
  }

  #label(command: string): string {
    return this.sandbox.askers.label({ member: this.place.member, command });
  }
}
