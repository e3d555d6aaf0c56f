import { CommandFiles } from './command-files';
import {
  exactRule,
  isAllowedBy,
  possibleRule,
  restrictingRule,
  spanningRule,
  textOf,
} from '../exec/script/command-rules';
import { holdsPath } from '../lib/paths';
import { editRule, isGitFile, pathMatcher } from '../project/rules/paths';
import { hidesFiles, type Policy, whyFrozen } from './policy';
import {
  fileArguments,
  partOnlyReads,
  revealsFiles,
  scriptOnlyReads,
  searchesFolders,
} from '../exec/script/read-only';
import { ALLOW, ask, deny, type Judgement } from './judgement';
import { namesTool, parseRule, ruleForTool } from '../project/rules/rules';
import { parseScript, type Part, type Script } from '../exec/script/script';
import type { Word } from '../exec/script/words';

/** Something that a command does and that nothing allows yet. */
interface Need {
  what: string;
  rule?: string;
}

/** In order: deny rules, a member that may change nothing, ask rules, the mode, allow rules. */
export async function judgeCommand(command: string, policy: Policy): Promise<Judgement> {
  const script = parseScript(command);
  if (script.excess) {
    return deny(
      `This command is refused, as ${script.excess}: split it, or write files with write.`,
    );
  }
  const files = CommandFiles.of(script, policy);
  const { mode, rules } = policy;

  const denying = await matchingRule('deny', script, files, policy);
  if (denying) return deny(`The rule ${denying} denies this command.`);

  const frozen = whyFrozen(policy);
  if (frozen && !(await provablyReads(script, files, policy))) {
    return deny(
      `${frozen}. bash runs only plain commands that read your own worktree, such as git log, git diff, git show, git status, ls and cat. Use the read, glob and grep tools for the rest.`,
    );
  }

  const asking = await matchingRule('ask', script, files, policy);
  if (asking) return ask(`The rule ${asking} asks for this command.`);

  const restricting = [...rules.deny, ...rules.ask];
  const possible = possibleRule(restricting, script.parts);
  if (possible) return ask(`Once its arguments are known, it may match the rule ${possible}.`);
  if (script.unclear && restricting.some(bearsOnCommands)) {
    return ask(`The rules cannot be checked, as ${script.unclear}.`);
  }

  if (frozen || mode === 'bypassPermissions' || (mode === 'acceptEdits' && policy.sandboxed)) {
    return ALLOW;
  }
  if (script.unclear) return ask(`The command cannot be judged, as ${script.unclear}.`);
  if (ruleForTool(rules.allow, 'bash')) return ALLOW;
  if (script.intricate) return ask('No rule can vouch for its loops, functions or expansions.');
  return askFor(await needsOf(script, files, policy), policy);
}

/** Read and Edit rules also cover what a command reads and redirects to. */
function bearsOnCommands(text: string): boolean {
  const named = parseRule(text)?.tool ?? '';
  return ['bash', 'read', 'edit'].some((tool) => namesTool(named, tool));
}

async function matchingRule(
  kind: 'deny' | 'ask',
  script: Script,
  files: CommandFiles,
  { rules }: Policy,
): Promise<string | undefined> {
  const read = [...script.reads, ...script.parts.filter(revealsFiles).flatMap(fileArguments)];
  return (
    ruleForTool(rules[kind], 'bash') ??
    restrictingRule(rules[kind], script.parts) ??
    spanningRule(rules[kind], script.phrases) ??
    (await files.ruleFor(script.writes, kind, 'edit')) ??
    (await files.ruleFor(read, kind, 'read'))
  );
}

async function provablyReads(
  script: Script,
  files: CommandFiles,
  policy: Policy,
): Promise<boolean> {
  if (!scriptOnlyReads(script) || !(await files.areReadable(script.reads))) return false;
  for (const part of script.parts) {
    if (!part.transparent && !(await readsOwnFiles(part, files, policy))) return false;
  }
  return true;
}

async function readsOwnFiles(part: Part, files: CommandFiles, { rules }: Policy): Promise<boolean> {
  if (!partOnlyReads(part) || (hidesFiles(rules) && searchesFolders(part))) return false;
  return files.areReadable(fileArguments(part));
}

async function needsOf(script: Script, files: CommandFiles, policy: Policy): Promise<Need[]> {
  const needs: Need[] = [];
  for (const part of script.parts) {
    if (part.transparent || isAllowedBy(policy.rules.allow, part)) continue;
    // In a subfolder git may meet a bare repository, whose config can name programs. Only a line
    // that does nothing but read is run with a guard against that.
    const isGuarded =
      part.words[0]?.value !== 'git' || files.staysAtRoot || scriptOnlyReads(script);
    if (isGuarded && (await readsOwnFiles(part, files, policy))) continue;
    needs.push({ what: `runs ${textOf(part)}`, rule: exactRule(part) });
  }
  for (const word of script.reads) {
    if (!(await files.areReadable([word]))) needs.push({ what: `reads ${word.text}` });
  }
  for (const word of script.writes) needs.push(...(await needToWrite(word, files, policy)));
  return needs;
}

/** A redirection is an edit like any other. */
async function needToWrite(word: Word, files: CommandFiles, policy: Policy): Promise<Need[]> {
  const { worktree } = policy.roots;
  const what = `writes ${word.text}`;
  const { paths, certain } = await files.pathsOf(word);
  const isOwn = (path: string): boolean => holdsPath(worktree, path) && !isGitFile(worktree, path);
  if (!certain || !paths.every(isOwn)) return [{ what }];
  if (policy.mode === 'acceptEdits') return [];
  const isAllowed = pathMatcher(policy.rules, 'allow', 'edit', policy.roots);
  return paths
    .filter((path) => !isAllowed(path))
    .map((path) => ({ what, rule: editRule(worktree, path) }));
}

function askFor(needs: Need[], { sandboxed }: Policy): Judgement {
  if (needs.length === 0) return ALLOW;
  const what = new Intl.ListFormat('en').format(new Set(needs.map((need) => need.what)));
  const rules = needs.flatMap(({ rule }) => rule ?? []);
  // Rules that cover only some of it would ask again next time.
  const offered = rules.length === needs.length ? [...new Set(rules)] : [];
  return ask(`It ${what}${sandboxed ? '' : ', with no sandbox'}.`, offered);
}
