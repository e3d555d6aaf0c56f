import { mkdtemp, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import type { CommandRunner } from '../../exec/command-runner';
import { describeWithheld } from '../../exec/environment/variables';
import type { TeamSandbox, TeamSandboxOptions } from '../../exec/team-sandbox';
import { followLinks } from '../../lib/paths';
import { judgeCall, judgeMcpCall } from '../../permissions/judge';
import { judgeOutside } from '../../permissions/judge-outside';
import { deny, type Judgement } from '../../permissions/judgement';
import type { Policy } from '../../permissions/policy';
import { Instructions } from '../../project/context/instructions';
import { listSkills, readSkills } from '../../project/context/skills';
import { describeFolder } from '../../project/folder';
import { namesTool } from '../../project/rules/rules';
import { sharedSite, worktreeSite } from './mcp/launch';
import { type SiteFor, startServers } from './mcp/servers';
import { onTrial, type TrialTerms } from './mcp/trial';
import { findTool } from './tool';
import { bashTools } from './tools/bash';
import { fileTools } from './tools/files';
import { skillTools } from './tools/skill';
import type { Tool, ToolCall } from './types';

type ToolsetOptions = Pick<
  TeamSandboxOptions,
  'home' | 'claudeHome' | 'env' | 'repo' | 'project' | 'grants' | 'onProblem'
> & {
  team: string;
  /** How the project's MCP servers are started to learn their tools. */
  trial: TrialTerms;
};

interface RoleLimits {
  /** A role's tools. The others stay listed, so that teammates share a prompt cache. */
  only?: string[];
  /** The tools that a role forbids. */
  never?: string[];
  /** Although it is read-only, it may call the MCP tools that `only` names. */
  keepsMcpTools?: boolean;
}

/** One member's tools, and the judge of its calls. */
export interface MemberTools {
  tools: Tool[];
  /** `vouchedFor`: a hook has allowed it, which counts as an allow rule for the tool would. */
  judge: (call: ToolCall, options?: { vouchedFor?: boolean }) => Promise<Judgement>;
  /** For a hook that looks at the member's work. What it reads, the member has not been told. */
  readingTools: () => Tool[];
  close: () => Promise<void>;
}

/** The instructions, skills and MCP servers that one team's members share. */
export interface Toolset {
  /** CLAUDE.md, AGENTS.md and the list of skills, for the system prompt. It may be empty. */
  context: string;
  forMember: (runner: CommandRunner, role?: RoleLimits) => MemberTools;
  /** Also closes its members' tools. */
  close: () => Promise<void>;
}

export async function openToolset(sandbox: TeamSandbox, options: ToolsetOptions): Promise<Toolset> {
  const { home, claudeHome, project, grants, trial, onProblem } = options;
  const { folder, rules, restrictions } = project;
  const { env, ledger, mask } = sandbox;
  const repo = await realpath(options.repo);
  const userHome = await followLinks(options.env.HOME ?? homedir());

  const { excludes, managed } = project.instructions;
  const sources = { folder, claudeHome, rules, excludes, onProblem };
  const reader = new Instructions({ ...sources, roots: { worktree: repo, repo, userHome } });
  const { sections, pathRules } = await reader.atStart();
  const { skills, problems } = await readSkills({ claudeHome, repo, folder });
  for (const problem of problems) onProblem(problem);

  const siteOf =
    (runner: CommandRunner): SiteFor =>
    (within) =>
      worktreeSite(runner, within, grants().outside);
  const parent = join(await followLinks(dirname(home.worktreesDir(options.team))), '.checks');
  let empty: Promise<string> | undefined;
  const servers = await startServers(project.mcpServers, {
    env,
    shared: async () =>
      sharedSite({ cwd: await (empty ??= mkdtemp(join(ledger.temp, 'm'))), env, ledger }),
    onTrial: (use) =>
      sandbox.withAnyDomain(() =>
        onTrial(sandbox, { ...trial, checkout: repo, parent }, (runner, setUp) =>
          use(siteOf(runner), setUp),
        ),
      ),
    onProblem: (text) => onProblem(mask.text(text)),
  });
  const members = new Set<MemberTools>();

  function forMember(runner: CommandRunner, role: RoleLimits = {}): MemberTools {
    const { readOnly } = runner;
    const mcp = servers.toolsFor(siteOf(runner));
    let instructions: Instructions | undefined;

    async function policy(): Promise<Policy> {
      const { roots, cwd, readable, sandboxed } = await runner.state();
      const { mode, allow } = runner.access();
      return {
        mode,
        readOnly,
        boxed: sandboxed,
        rules: { ...rules, allow: [...rules.allow, ...allow] },
        roots,
        readable: [...readable, ...skills.map((skill) => skill.folder)],
        cwd,
      };
    }

    async function above(path: string): Promise<string[]> {
      const { roots } = await runner.state();
      instructions ??= new Instructions({ ...sources, pathRules, roots });
      return instructions.above(path);
    }

    async function judge(call: ToolCall, { vouchedFor = false } = {}): Promise<Judgement> {
      const { only, never = [], keepsMcpTools = false } = role;
      const name = call.name === 'bash_job' ? 'bash' : call.name;
      if (only && !only.some((allowed) => namesTool(allowed, name))) {
        return deny(`Your role may not use ${call.name}. Its tools are: ${only.join(', ')}.`);
      }
      if (never.some((forbidden) => namesTool(forbidden, name))) {
        return deny(`Your role may not use ${call.name}.`);
      }
      const writes = call.name === 'write' || call.name === 'edit';
      const mark = writes && mask.markIn(JSON.stringify(call.input));
      if (mark) {
        return deny(
          `${mark} only stands for a secret: edit the text around it, and leave it in place.`,
        );
      }
      const now = await policy();
      if (vouchedFor) now.rules.allow.push(call.name);
      const tool = findTool(mcp.tools, call.name);
      if (tool) return judgeMcpCall(call.name, tool.readOnly || keepsMcpTools, now);
      if (call.name !== 'bash') return judgeCall(call, now);
      const mayTry = now.boxed && runner.access().scratch === true;
      const judged = await judgeCall(call, mayTry ? { ...now, readOnly: false } : now);
      const last = judgeOutside(judged, call.input, now, grants().outside);
      const { outsideDisabledBy: file } = restrictions;
      if (last.verdict !== 'ask' || !last.outside || !file) return last;
      return deny(
        `${file} sets allowUnsandboxedCommands to false, so you cannot ask to leave the sandbox. Say what it keeps you from.`,
      );
    }

    const member: MemberTools = {
      tools: [
        ...bashTools(() => runner.shell()),
        ...fileTools({
          readOnly,
          policy,
          instructions: { above, forget: () => instructions?.forget() },
        }),
        ...skillTools(skills),
        ...mcp.tools,
      ],
      judge,
      readingTools: () =>
        fileTools({ readOnly: true, policy }).map((tool) => ({
          ...tool,
          run: async (call) => {
            const judgement = await judgeCall(call, await policy());
            if (judgement.verdict !== 'allow') throw new KumikiError('refused', judgement.reason);
            return tool.run(call);
          },
        })),
      close() {
        members.delete(member);
        return mcp.close();
      },
    };
    members.add(member);
    return member;
  }

  return {
    context: [
      ...describeFolder(folder),
      ...managed.map((text) => `# Instructions from the organisation\n\n${text}`),
      ...sections,
      ...listSkills(skills),
      ...describeWithheld(sandbox.withheld()),
    ].join('\n\n'),
    forMember,
    async close() {
      await Promise.allSettled([...members].map((member) => member.close()));
      await servers.close();
    },
  };
}
