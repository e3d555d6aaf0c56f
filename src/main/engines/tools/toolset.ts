import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { KumikiError } from '../../../shared/errors';
import type { CommandRunner } from '../../exec/command-runner';
import { describeWithheld } from '../../exec/environment/variables';
import { followLinks } from '../../lib/paths';
import { judgeAction } from '../../permissions/judge';
import { type Policy, currentPolicy } from '../../permissions/policy';
import { Instructions } from '../../project/context/instructions';
import { listSkills, readSkills } from '../../project/context/skills';
import { describeFolder } from '../../project/folder';
import type { EngineTeam, Seat } from '../engine';
import { actionOf, defineTool, type MemberTools, type Tool } from './tool';
import { bashTools } from './bash';
import { fileTools } from './files';
import { skillTools } from './skill';

/** The instructions, skills and MCP servers that one team's members share. */
export interface Toolset {
  /** CLAUDE.md, AGENTS.md and the list of skills, for the system prompt. It may be empty. */
  context: string;
  /** The folders of the skills. */
  readable: string[];
  forMember: (runner: CommandRunner) => MemberTools;
  /** For a hook that looks at a member's work. What it reads, the member has not been told. */
  forHook: (runner: CommandRunner) => Tool[];
  /** Also closes its members' tools. */
  close: () => Promise<void>;
}

export async function openToolset(options: EngineTeam): Promise<Toolset> {
  const { sandbox, claudeHome, project, onProblem } = options;
  const { folder, rules } = project;
  const repo = await realpath(options.repo);
  const userHome = await followLinks(options.env.HOME ?? homedir());

  const { excludes, managed } = project.instructions;
  const sources = { folder, claudeHome, rules, excludes, onProblem };
  const reader = new Instructions({ ...sources, roots: { worktree: repo, repo, userHome } });
  const { sections, pathRules } = await reader.atStart();
  const { skills, problems } = await readSkills({ claudeHome, repo, folder });
  for (const problem of problems) onProblem(problem);

  // The client is large, and most repositories have no server.
  const client =
    Object.keys(project.mcpServers).length > 0 ? await import('./mcp/servers') : undefined;
  const servers = await client?.startServers({ ...options, repo });
  const readable = skills.map((skill) => skill.folder);

  function forMember(runner: CommandRunner): MemberTools {
    const mcp = servers?.toolsFor(runner);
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
        ...(mcp?.tools ?? []),
      ],
      close: async () => mcp?.close(),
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
    close: async () => servers?.close(),
  };
}

/** All of a member's tools: the project's, whose calls are reported as work, and its team's. */
export function toolsOf(seat: Seat, toolset: Toolset): MemberTools {
  const { tools, close } = toolset.forMember(seat.runner);
  const reporting = tools.map((tool): Tool => {
    const worked = (): void => seat.report({ type: 'worked', mayHaveChangedFiles: !tool.readOnly });
    return { ...tool, run: (call) => tool.run(call).finally(worked) };
  });
  return { tools: [...reporting, ...seat.tools.map(defineTool)], close };
}
