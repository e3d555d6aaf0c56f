import { resolve } from 'node:path';
import type { Action } from './action';
import { judgeCommand } from './judge-command';
import { followLinks, holdsPath } from '../lib/paths';
import { editRule, isGitFile, pathMatcher } from '../project/rules/paths';
import { type Policy, whyFrozen } from './policy';
import { ALLOW, ask, deny, type Judgement } from './judgement';
import { ruleForTool, specificRules } from '../project/rules/rules';

/** Decides an action by the mode and the rules. What it does not know, it asks about. */
export async function judgeAction(action: Action, policy: Policy): Promise<Judgement> {
  const { tool } = action;
  const denying = ruleForTool(policy.rules.deny, tool);
  if (denying) return deny(`The rule ${denying} denies ${tool}.`);

  switch (action.kind) {
    case 'malformed':
      return deny(`Bad input for ${tool}: ${action.problem}.`);
    case 'command':
      return judgeCommand(action.command, policy);
    case 'job':
      return ALLOW;
    case 'write':
    case 'edit':
      return judgeEdit(action.kind, action.path, policy);
    case 'read':
      return judgeRead(tool, action.path, policy);
    case 'fetch': {
      const asking = ruleForTool(policy.rules.ask, tool);
      return asking ? ask(`The rule ${asking} asks for this tool.`) : ALLOW;
    }
    case 'skill':
      return judgeSkill(action.name, policy);
    case 'mcp':
      return judgeOpaque(tool, action.onlyReads, 'Only its server knows', policy);
    default:
      return judgeOpaque(tool, false, 'Kumiki does not know', policy);
  }
}

/** Nothing shows what such a tool does, so even one that says it only reads needs consent. */
function judgeOpaque(tool: string, onlyReads: boolean, who: string, policy: Policy): Judgement {
  const { rules, mode } = policy;
  const frozen = whyFrozen(policy);
  if (frozen && !onlyReads) return deny(`${frozen}, and ${tool} may change things.`);
  const asking = ruleForTool(rules.ask, tool);
  if (asking) return ask(`The rule ${asking} asks for this tool.`);
  if (mode === 'bypassPermissions' || ruleForTool(rules.allow, tool)) return ALLOW;
  return ask(`${who} what this tool does.`, [tool]);
}

/** The path as written, and where it leads. */
async function spellings(file: string, { roots }: Policy): Promise<[string, string]> {
  const path = resolve(roots.worktree, file);
  return [path, await followLinks(path)];
}

function ruleFor(
  paths: string[],
  kind: 'deny' | 'ask',
  tool: 'read' | 'edit',
  { rules, roots }: Policy,
): string | undefined {
  return paths.map(pathMatcher(rules, kind, tool, roots)).find(Boolean);
}

async function judgeRead(tool: string, file: string, policy: Policy): Promise<Judgement> {
  const paths = await spellings(file, policy);
  const denying = ruleFor(paths, 'deny', 'read', policy);
  if (denying) return deny(`The rule ${denying} denies reading ${file}.`);
  const { worktree } = policy.roots;
  const open = await Promise.all([worktree, ...policy.readable].map(followLinks));
  if (!open.some((folder) => holdsPath(folder, paths[1]))) {
    return deny(`${file} is outside your worktree, ${worktree}.`);
  }
  const asking = ruleForTool(policy.rules.ask, tool) ?? ruleFor(paths, 'ask', 'read', policy);
  return asking ? ask(`The rule ${asking} asks before ${file} is read.`) : ALLOW;
}

async function judgeEdit(tool: string, file: string, policy: Policy): Promise<Judgement> {
  const { rules, roots, mode } = policy;
  const frozen = whyFrozen(policy);
  if (frozen) return deny(`${frozen}.`);

  const paths = await spellings(file, policy);
  const [, real] = paths;
  // The file tools do not expand a tilde, and would make a folder of that name.
  if (file.startsWith('~/') || !holdsPath(roots.worktree, real)) {
    return deny(`${file} is outside your worktree, ${roots.worktree}.`);
  }
  if (paths.some((path) => isGitFile(roots.worktree, path))) {
    return deny(`${file} belongs to git and cannot be edited.`);
  }
  // An edit's success or failure tells what a file holds, so a rule against all reading counts too.
  const denying =
    ruleFor(paths, 'deny', 'edit', policy) ??
    (tool === 'edit' ? ruleFor(paths, 'deny', 'read', policy) : undefined);
  if (denying) return deny(`The rule ${denying} denies changing ${file}.`);
  const asking = ruleForTool(rules.ask, tool) ?? ruleFor(paths, 'ask', 'edit', policy);
  if (asking) return ask(`The rule ${asking} asks before ${file} is changed.`);

  const allowing =
    ruleForTool(rules.allow, tool) ?? pathMatcher(rules, 'allow', 'edit', roots)(real);
  if (mode !== 'default' || allowing) return ALLOW;
  return ask(`It changes ${file}.`, [editRule(roots.worktree, real)]);
}

function judgeSkill(name: string, { rules }: Policy): Judgement {
  const naming = (list: string[]): string | undefined =>
    specificRules(list, 'Skill').find(({ specifier }) => specifier.split(/[ :]\*$/)[0] === name)
      ?.text;
  const denying = naming(rules.deny);
  if (denying) return deny(`The rule ${denying} denies this skill.`);
  const asking = ruleForTool(rules.ask, 'Skill') ?? naming(rules.ask);
  return asking ? ask(`The rule ${asking} asks for this skill.`) : ALLOW;
}
