import { restrictingRule } from '../script/command-rules';
import { pathMatcher, type Roots } from '../../project/rules/paths';
import { namesTool, parseRule, ruleForTool } from '../../project/rules/rules';
import { parseScript } from '../script/script';
import { ruleFromRoot } from '../../project/folder';
import { type Hook, matchesTool } from '../../project/hooks';
import type { ToolCall } from '../../../shared/agent/tool-call';
import { namesOf, toClaudeInput } from './claude-call';

/** Whether a tool hook's `matcher` and `if` take in this call. In doubt, they do. */
export function isHookFor(
  hook: Hook,
  call: ToolCall,
  { roots, folder }: { roots: Roots; folder: string },
): boolean {
  const names = namesOf(call.name);
  const { matcher } = hook;
  if (matcher !== undefined && !names.some((name) => matchesTool(matcher, name))) return false;
  const rule = hook.if === undefined ? undefined : parseRule(hook.if);
  if (!rule) return true;
  const isNamed = names.some((name) => namesTool(rule.tool, name));
  if (!isNamed && !ruleForTool([rule.tool], call.name)) return false;
  if (rule.specifier === undefined) return true;

  const { command, file_path: path } = toClaudeInput(call, roots.worktree);
  if (call.name === 'bash' && typeof command === 'string') {
    const { parts, unclear } = parseScript(command);
    const isOpen = parts.some(({ words }) => words.some(({ kind }) => kind === 'dynamic'));
    return Boolean(unclear) || isOpen || restrictingRule([rule.text], parts) !== undefined;
  }
  if (typeof path !== 'string') return true;
  const steps = folder.split('/').filter(Boolean);
  const from = steps.slice(0, steps.length - (hook.levelsUp ?? 0)).join('/');
  const rules = { allow: [], deny: [], ask: [ruleFromRoot(`Edit(${rule.specifier})`, from)] };
  return pathMatcher(rules, 'ask', 'edit', roots)(path) !== undefined;
}
