import { mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { KumikiError } from '../../shared/errors';
import { fileKey } from '../../shared/names';
import type { Blocked, SandboxGrants } from '../../shared/sandbox';
import type { Mode } from '../../shared/team';
import { withTimeLimit } from '../lib/awake-time';
import { type Site, worktreeSite } from '../engines/builtin/mcp/launch';
import type { McpServers, McpTools } from '../engines/builtin/mcp/servers';
import { judgeCall, judgeMcpCall } from '../permissions/judge';
import { judgeOutside } from '../permissions/judge-outside';
import { runsOutside, stepsOf } from '../permissions/outside';
import { followLinks, type Roots } from '../permissions/paths';
import { type Policy, whyFrozen } from '../permissions/policy';
import { deny, type Judgement, namesTool, type Rules } from '../permissions/rules';
import { commandIn } from '../project/folder';
import { Instructions, type PathRule } from '../project/context/instructions';
import { allowedMode, type Restrictions } from '../project/claude/restrictions';
import type { Skill } from '../project/context/skills';
import type { Registries } from './registries/registries';
import { entranceRecord } from './sandbox/network/dev-servers';
import { type BoxTerms, MemberBox } from './sandbox/member-box';
import type { Environment } from './environment/environment';
import { divertGitConfig } from './environment/git-shim';
import { type Ledger, removeFolder } from './shell/ledger';
import { type RunOptions, type RunResult, runToEnd } from './shell/run';
import { type Enclosure, type Order, Shell } from './shell/shell';
import { runSteps } from './shell/steps';
import type { CommandEnvironment, Privilege, Variables } from './environment/variables';
import { findTool } from '../engines/builtin/tool';
import { bashTools } from '../engines/builtin/tools/bash';
import { fileTools } from '../engines/builtin/tools/files';
import { skillTools } from '../engines/builtin/tools/skill';
import type { Tool, ToolCall } from '../engines/builtin/types';

export interface Access {
  /** `plan` while a plan is owed. */
  mode: Mode;
  /** Rules that the user granted with "always". */
  allow: string[];
  /** It is read-only, but what its commands change is thrown away, so in the sandbox they may. */
  scratch?: boolean;
  /** The one branch that its sandboxed commands may move. */
  branch?: string;
}

export interface BenchOptions {
  name: string;
  /** The member's worktree. */
  cwd: string;
  env: Environment;
  access: () => Access;
  /** A role's tools. The others stay listed, so that teammates share a prompt cache. */
  only?: string[];
  /** The tools that a role forbids. */
  never?: string[];
  /** Although it is read-only, it may call the MCP tools that `only` names. */
  keepsMcpTools?: boolean;
  readOnly: boolean;
}

/** What a bench gets from its workshop. */
export interface Fittings {
  repo: string;
  /** The team's sub-folder, or an empty string. */
  folder: string;
  claudeHome: string;
  userHome: string;
  stateDir: string;
  variables: Variables;
  registries: Registries;
  rules: Rules;
  grants: () => SandboxGrants;
  pathRules: PathRule[];
  excludes: string[];
  skills: Skill[];
  servers?: McpServers;
  restrictions: Restrictions;
  ledger: Ledger;
  /** Absent without a sandbox. */
  box?: BoxTerms;
  onProblem: (text: string) => void;
  /** The sandbox is why a member's own command failed. */
  onBlocked?: (what: { member: string; command: string }, blocked: Blocked) => void;
  onClose: (bench: Bench) => void;
}

/** What exists only once a bench is used. */
interface Parts {
  roots: Roots;
  folder: string;
  readable: string[];
  shell: Shell;
  box?: MemberBox;
  unboxed: Enclosure;
  environment: (privilege?: Privilege) => CommandEnvironment;
}

const TOLD = 'The user has been told.';
const OFFERED =
  'The user has been offered a grant for that, and you will hear if they make it. If you cannot go on without this command, run it again with outside_sandbox.';

/** One member's tools, the judge of its calls, and its processes. */
export class Bench {
  readonly tools: Tool[];
  /** Holds the rest of long output. The member can read it. */
  readonly outputDir: string;
  readonly access: () => Access;
  readonly #mcp?: McpTools;
  #parts?: Promise<Parts>;
  #instructions?: Instructions;
  readonly #running = new Map<AbortController, Promise<unknown>>();
  #isClosed = false;

  constructor(
    private readonly fittings: Fittings,
    private readonly options: BenchOptions,
  ) {
    this.access = () => {
      const access = options.access();
      return { ...access, mode: allowedMode(access.mode, fittings.restrictions) };
    };
    this.#mcp = fittings.servers?.toolsFor(this.mcpSite);
    this.outputDir = join(fittings.stateDir, 'output', fileKey(options.name));
    this.tools = [
      ...bashTools(async () => (await this.#use()).shell),
      ...fileTools({
        readOnly: options.readOnly,
        policy: () => this.#policy(),
        instructions: {
          above: (path) => this.#instructionsFor(path),
          forget: () => this.#instructions?.forget(),
        },
      }),
      ...skillTools(fittings.skills),
      ...(this.#mcp?.tools ?? []),
    ];
  }

  /** `vouchedFor`: a hook has allowed it, which counts as an allow rule for the tool would. */
  async judge(call: ToolCall, { vouchedFor = false } = {}): Promise<Judgement> {
    const { only, never = [], keepsMcpTools = false } = this.options;
    const name = call.name === 'bash_job' ? 'bash' : call.name;
    if (only && !only.some((allowed) => namesTool(allowed, name))) {
      return deny(`Your role may not use ${call.name}. Its tools are: ${only.join(', ')}.`);
    }
    if (never.some((forbidden) => namesTool(forbidden, name))) {
      return deny(`Your role may not use ${call.name}.`);
    }
    const writes = call.name === 'write' || call.name === 'edit';
    const mark = writes && this.fittings.variables.mask.markIn(JSON.stringify(call.input));
    if (mark) {
      return deny(
        `${mark} only stands for a secret: edit the text around it, and leave it in place.`,
      );
    }
    const policy = await this.#policy();
    if (vouchedFor) policy.rules.allow.push(call.name);
    const mcp = findTool(this.#mcp?.tools ?? [], call.name);
    if (mcp) return judgeMcpCall(call.name, mcp.readOnly || keepsMcpTools, policy);
    if (call.name !== 'bash') return judgeCall(call, policy);
    const mayTry = policy.boxed && this.access().scratch === true;
    const judged = await judgeCall(call, mayTry ? { ...policy, readOnly: false } : policy);
    const last = judgeOutside(judged, call.input, policy, this.fittings.grants().outside);
    const { outsideDisabledBy: file } = this.fittings.restrictions;
    if (last.verdict !== 'ask' || !last.outside || !file) return last;
    return deny(
      `${file} sets allowUnsandboxedCommands to false, so you cannot ask to leave the sandbox. Say what it keeps you from.`,
    );
  }

  /** Where this member's instance of a project's MCP server runs. */
  readonly mcpSite = async (folder: string): Promise<Site> => {
    const { roots, box, environment } = await this.#use();
    const { env, toWorktree } = environment();
    const isBoxed = box !== undefined && this.access().mode !== 'bypassPermissions';
    return worktreeSite(
      { cwd: roots.worktree, env, ledger: this.fittings.ledger },
      {
        folder,
        toWorktree,
        outside: this.fittings.grants().outside,
        inBox: isBoxed
          ? (script, start, shown) =>
              box.run(script, start, { shown, branch: this.access().branch })
          : undefined,
      },
    );
  };

  /** For a hook that looks at the member's work. What it reads, the member has not been told. */
  readingTools(): Tool[] {
    return fileTools({ readOnly: true, policy: () => this.#policy() }).map((tool) => ({
      ...tool,
      run: async (call) => {
        const judgement = await judgeCall(call, await this.#policy());
        if (judgement.verdict !== 'allow') throw new KumikiError('refused', judgement.reason);
        return tool.run(call);
      },
    }));
  }

  /** Runs a command of the user's in the team's folder of the worktree: the check, setup or a hook. */
  async run(options: RunOptions): Promise<RunResult> {
    const stopper = new AbortController();
    const stop = (): void => stopper.abort();
    if (options.signal?.aborted) stop();
    options.signal?.addEventListener('abort', stop);
    const result = this.#use().then(({ roots, box, unboxed, environment }) => {
      const { ledger, variables } = this.fittings;
      const hook = options.purpose === 'hook' ? { hook: options.command } : undefined;
      const inBox = environment(hook);
      const outside = environment(options.purpose === 'setup' ? 'unboxed setup' : hook);
      const group = { cwd: roots.worktree, ledger, mask: variables.mask };
      const inFolder = (command: string): string => commandIn(this.fittings.folder, command);
      const start = (
        script: string,
        env: Environment,
        signal = stopper.signal,
      ): Promise<RunResult> => runToEnd({ ...group, env, script }, { ...options, signal });
      const startUnboxed = async (script: string, signal?: AbortSignal): Promise<RunResult> =>
        start(await unboxed.wrap(script), outside.env, signal);
      const mayBypass =
        allowedMode('bypassPermissions', this.fittings.restrictions) === 'bypassPermissions';
      if ((!options.boxed && mayBypass) || !box) {
        return startUnboxed(outside.toWorktree + inFolder(options.command));
      }

      const steps = stepsOf(options.command, this.fittings.grants().outside);
      // The limit is for all of the steps together.
      return withTimeLimit(options.timeoutMs, async (limit) => {
        const signal = AbortSignal.any([stopper.signal, limit]);
        const all = await runSteps(steps, async (command, step) => {
          if (step.outside) return startUnboxed(inFolder(command), signal);
          const since = performance.now();
          const one = await box.run(
            inBox.toWorktree + inFolder(command),
            (script) => start(script, inBox.env, signal),
            { branch: this.access().branch, shown: step.command, onEntrance: options.onEntrance },
          );
          const failure = { command: step.command, output: one.output, since };
          return { ...one, blocked: one.exitCode ? await this.#explain(box, failure) : undefined };
        });
        const remark = all.blocked ? `\n[${all.blocked.why}]\n` : '';
        if (remark) options.onOutput?.(remark);
        const timedOut = all.timedOut || (all.exitCode === null && limit.aborted);
        return { ...all, timedOut, output: all.output + remark };
      });
    });
    this.#running.set(stopper, result);
    try {
      return await result;
    } finally {
      this.#running.delete(stopper);
      options.signal?.removeEventListener('abort', stop);
    }
  }

  /** Ends its processes. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const stopper of this.#running.keys()) stopper.abort();
    const parts = await this.#parts?.catch(() => undefined);
    await Promise.allSettled([...this.#running.values(), parts?.shell.close(), this.#mcp?.close()]);
    if (parts) await removeFolder(parts.folder).catch(() => undefined);
    this.fittings.onClose(this);
  }

  async #policy(): Promise<Policy> {
    const { roots, readable, shell, box } = await this.#use();
    const { mode, allow } = this.access();
    const { rules } = this.fittings;
    return {
      mode,
      readOnly: this.options.readOnly,
      boxed: box !== undefined && mode !== 'bypassPermissions',
      rules: { ...rules, allow: [...rules.allow, ...allow] },
      roots,
      readable,
      cwd: shell.cwd,
    };
  }

  #explain(
    box: MemberBox,
    failure: { command: string; output: string; since: number },
  ): Promise<Blocked | undefined> {
    return box.explain({ ...failure, ownPort: Number(this.options.env.KUMIKI_PORT) });
  }

  async #enclose(order: Order, apart: string): Promise<Enclosure> {
    const { box, unboxed, environment } = await this.#use();
    const inWorktree = (enclosure: Enclosure): Enclosure => ({
      ...enclosure,
      key: `${enclosure.key} in the worktree`,
      wrap: (script) => enclosure.wrap(environment().toWorktree + script),
    });
    const { mode, branch, scratch } = this.access();
    const readOnly = this.options.readOnly && !(scratch && box);
    const frozen = whyFrozen({ mode, readOnly }) !== undefined;
    if (box && mode !== 'bypassPermissions') {
      if (frozen) return inWorktree(await box.enclose({ frozen, branch }));
      if (scratch) return inWorktree(await box.enclose({ frozen, scratch }));
      if (order.outside || runsOutside(order.command, this.fittings.grants().outside)) {
        await mkdir(apart, { recursive: true });
        return { ...unboxed, apart };
      }
      const explain: Enclosure['explain'] = async (failure) => {
        const blocked = await this.#explain(box, failure);
        if (!blocked) return [];
        this.fittings.onBlocked?.({ member: this.options.name, command: failure.command }, blocked);
        return [`${blocked.why} ${blocked.grant && !blocked.grant.domains ? OFFERED : TOLD}`];
      };
      return { ...inWorktree(await box.enclose({ frozen, branch })), explain };
    }
    // Variables from before, such as PATH, could make a reading command do more.
    if (frozen) return { ...unboxed, key: 'frozen' };
    return mode === 'bypassPermissions' ? inWorktree(unboxed) : unboxed;
  }

  async #instructionsFor(path: string): Promise<string[]> {
    const { roots } = await this.#use();
    this.#instructions ??= new Instructions({ ...this.fittings, roots });
    return this.#instructions.above(path);
  }

  async #use(): Promise<Parts> {
    if (this.#isClosed) throw new KumikiError('refused', `${this.options.name} has stopped.`);
    return (this.#parts ??= this.#assemble().catch((error: unknown) => {
      this.#parts = undefined;
      throw error;
    }));
  }

  async #assemble(): Promise<Parts> {
    const { repo, userHome, skills, ledger, variables, registries, box: terms } = this.fittings;
    const { outputDir } = this;
    const worktree = await followLinks(this.options.cwd);
    const roots = { worktree, repo, userHome };
    const folder = await mkdtemp(join(ledger.temp, 'b'));
    const temp = join(folder, 'tmp');
    await Promise.all([mkdir(temp), mkdir(outputDir, { recursive: true })]);

    const environment = await variables.inWorktree(roots, folder, this.options.env);
    const { name } = this.options;
    const bin = join(folder, 'bin');
    const box =
      terms &&
      new MemberBox(terms, {
        member: name,
        entranceRecord: entranceRecord(this.fittings.stateDir, name),
        worktree,
        temp,
        bin,
        registries: await registries.view(folder),
      });
    const unboxed: Enclosure = {
      key: 'unboxed',
      wrap: async (script) => (await divertGitConfig(worktree, join(folder, 'shim'))) + script,
    };
    const enclose = async (order: Order): Promise<Enclosure & { env: Environment }> => ({
      ...(await this.#enclose(order, join(folder, 'outside'))),
      env: environment().env,
    });
    return {
      roots,
      folder,
      box,
      unboxed,
      environment,
      readable: [
        temp,
        outputDir,
        await followLinks(outputDir),
        ...skills.map((skill) => skill.folder),
      ],
      shell: new Shell({ cwd: worktree, mask: variables.mask, temp, ledger, outputDir, enclose }),
    };
  }
}
