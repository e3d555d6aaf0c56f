import { mkdtemp, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import type { CommandRunner } from '../../exec/command-runner';
import { describeWithheld } from '../../exec/environment/variables';
import { followLinks } from '../../lib/paths';
import { judgeAction } from '../../permissions/judge';
import { type Policy, currentPolicy } from '../../permissions/policy';
import { Instructions } from '../../project/context/instructions';
import { listSkills, readSkills } from '../../project/context/skills';
import { describeFolder } from '../../project/folder';
import type { EngineTeam } from '../engine';
import { sharedLauncher, worktreeLauncher } from './mcp/launch';
import { type McpTools, type LauncherFor, startServers } from './mcp/servers';
import { onTrial } from './mcp/trial';
import { actionOf } from './tool';
import { bashTools } from './tools/bash';
import { fileTools } from './tools/files';
import { skillTools } from './tools/skill';
import type { Tool } from './types';

/** The instructions, skills and MCP servers that one team's members share. */
export interface Toolset {
  /** CLAUDE.md, AGENTS.md and the list of skills, for the system prompt. It may be empty. */
  context: string;
  /** The folders of the skills. */
  readable: string[];
  /** Closing them ends the member's own MCP servers. */
  forMember: (runner: CommandRunner) => McpTools;
  /** For a hook that looks at a member's work. What it reads, the member has not been told. */
  forHook: (runner: CommandRunner) => Tool[];
  /** Also closes its members' tools. */
  close: () => Promise<void>;
}

export async function openToolset(options: Omit<EngineTeam, 'hasReplied'>): Promise<Toolset> {
  const { sandbox, home, claudeHome, project, grants, trial, onProblem } = options;
  const { folder, rules } = project;
  const { env, ledger, mask } = sandbox;
  const repo = await realpath(options.repo);
  const userHome = await followLinks(options.env.HOME ?? homedir());

  const { excludes, managed } = project.instructions;
  const sources = { folder, claudeHome, rules, excludes, onProblem };
  const reader = new Instructions({ ...sources, roots: { worktree: repo, repo, userHome } });
  const { sections, pathRules } = await reader.atStart();
  const { skills, problems } = await readSkills({ claudeHome, repo, folder });
  for (const problem of problems) onProblem(problem);

  const launcherOf =
    (runner: CommandRunner): LauncherFor =>
    (within) =>
      worktreeLauncher(runner, within, grants().outside);
  const parent = join(await followLinks(dirname(home.worktreesDir(options.team))), '.checks');
  let empty: Promise<string> | undefined;
  const servers = await startServers(project.mcpServers, {
    env,
    shared: async () =>
      sharedLauncher({ cwd: await (empty ??= mkdtemp(join(ledger.temp, 'm'))), env, ledger }),
    onTrial: (use) =>
      sandbox.withAnyDomain(() =>
        onTrial(sandbox, { ...trial, checkout: repo, parent }, (runner, setUp) =>
          use(launcherOf(runner), setUp),
        ),
      ),
    onProblem: (text) => onProblem(mask.text(text)),
  });
  const members = new Set<McpTools>();
  const readable = skills.map((skill) => skill.folder);

  function forMember(runner: CommandRunner): McpTools {
    const mcp = servers.toolsFor(launcherOf(runner));
    members.add(mcp);
    let instructions: Instructions | undefined;

    async function above(path: string): Promise<string[]> {
      const { roots } = await runner.state();
      instructions ??= new Instructions({ ...sources, pathRules, roots });
      return instructions.above(path);
    }

    return {
      tools: [
        ...bashTools(() => runner.shell()),
        ...fileTools({
          readOnly: runner.readOnly,
          policy: () => currentPolicy(runner, rules, readable),
          instructions: { above, forget: () => instructions?.forget() },
        }),
        ...skillTools(skills),
        ...mcp.tools,
      ],
      close() {
        members.delete(mcp);
        return mcp.close();
      },
    };
  }

  function forHook(runner: CommandRunner): Tool[] {
    const policy = (): Promise<Policy> => currentPolicy(runner, rules, readable);
    return fileTools({ readOnly: true, policy }).map((tool) => ({
      ...tool,
      run: async (call) => {
        const judgement = await judgeAction(actionOf(tool, call.input), await policy());
        if (judgement.verdict !== 'allow') throw new KumikiError('refused', judgement.reason);
        return tool.run(call);
      },
    }));
  }

  return {
    context: [
      ...describeFolder(folder),
      ...managed.map((text) => `# Instructions from the organisation\n\n${text}`),
      ...sections,
      ...listSkills(skills),
      ...describeWithheld(sandbox.withheld()),
    ].join('\n\n'),
    readable,
    forMember,
    forHook,
    async close() {
      await Promise.allSettled([...members].map((member) => member.close()));
      await servers.close();
    },
  };
}
