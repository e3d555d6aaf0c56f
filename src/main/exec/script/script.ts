import { type Command, forEachChild, parse, type Redirect, type SyntaxNode } from 'unbash';
import { LIMITS } from '../../../shared/limits';
import { unwrap } from './wrappers';
import { type Word, wordOf } from './words';

/** One program that a command line runs. */
export interface Part {
  /** `NAME=value` before the program, or alone. */
  assignments: string[];
  words: Word[];
  /** It only starts another part, as `timeout 5 …` does, so it needs no consent of its own. */
  transparent: boolean;
}

/** All that a command line does, as far as its text shows. */
export interface Script {
  parts: Part[];
  /** The text of each list, pipeline and command in it, with its operators. */
  phrases: string[];
  /** The files that it redirects from and to. */
  reads: Word[];
  writes: Word[];
  /** Why it may run programs that are not among the parts. */
  unclear?: string;
  /** It has loops, functions or expansions that can change what its parts mean. */
  intricate: boolean;
  /** The limit that it is past. It was not read to its end, and must not run. */
  excess?: string;
}

const MAX_NESTING = 8;
/** Counted without regard to quotes, before parsing, which for this many would take seconds. */
const MAX_OPEN = 1000;
const TOO_DEEP = `its substitutions are nested more than ${LIMITS.commandNesting} deep`;
const HARMLESS_TARGETS = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/stdin'];

/** These assign to variables or evaluate their values, which bash can turn into commands. */
const INTRICATE = new Set<SyntaxNode['type']>([
  'For',
  'While',
  'Select',
  'Function',
  'Coproc',
  'ArithmeticFor',
  'ArithmeticCommand',
  'ArithmeticExpansion',
  'TestCommand',
  'FileDescriptorVariable',
]);

/** The parser reads all that is inside one of these again, so their depth multiplies its work. */
const SUBSTITUTIONS = new Set<SyntaxNode['type']>([
  'CommandExpansion',
  'ProcessSubstitution',
  'ParameterExpansion',
  'ArithmeticExpansion',
  'ArithmeticCommandExpansion',
]);

const PHRASES = new Set<SyntaxNode['type']>([
  'Script',
  'Statement',
  'AndOr',
  'Pipeline',
  'Command',
]);

export function parseScript(command: string): Script {
  const script: Script = { parts: [], phrases: [], reads: [], writes: [], intricate: false };
  if (command.length > LIMITS.command) {
    script.excess = `it is longer than ${LIMITS.command.toLocaleString('en')} characters`;
  } else if (openSubstitutions(command) > MAX_OPEN) {
    script.excess = TOO_DEEP;
  } else {
    addSource(script, command, 0);
  }
  script.unclear ??= script.excess;
  return script;
}

function openSubstitutions(command: string): number {
  let open = 0;
  let most = 0;
  for (const [found] of command.matchAll(/[$<>]\(|\)/g)) {
    open = found === ')' ? Math.max(0, open - 1) : open + 1;
    most = Math.max(most, open);
  }
  return most;
}

function addSource(script: Script, source: string, depth: number): void {
  const visit = (node: SyntaxNode, around: number): void => {
    const nesting = around + Number(SUBSTITUTIONS.has(node.type));
    if (nesting > LIMITS.commandNesting) {
      script.excess = TOO_DEEP;
    }
    if (script.excess) return;
    if (PHRASES.has(node.type)) script.phrases.push(source.slice(node.pos, node.end));
    addNode(script, node, depth);
    forEachChild(node, (child) => visit(child, nesting));
  };
  try {
    visit(parse(source), 0);
  } catch {
    script.unclear = 'it cannot be parsed';
  }
}

function addNode(script: Script, node: SyntaxNode, depth: number): void {
  switch (node.type) {
    case 'Script':
      if (node.errors?.[0]) script.unclear = `it cannot be parsed (${node.errors[0].message})`;
      break;
    case 'Command':
      addCommand(script, node, depth);
      break;
    case 'Redirect':
      addRedirect(script, node);
      break;
    case 'ParameterExpansion':
      script.intricate ||= node.text !== `\${${node.parameter}}`;
      break;
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      if (!node.script) script.unclear = 'it is nested too deeply';
      break;
    default:
      script.intricate ||= INTRICATE.has(node.type);
  }
}

function addCommand(script: Script, command: Command, depth: number): void {
  const assignments = command.prefix.flatMap((node) =>
    node.type === 'Assignment' ? node.text : [],
  );
  const words = [...(command.name ? [command.name] : []), ...command.args].map(wordOf);
  if (assignments.length > 0 || words.length > 0) addPart(script, assignments, words, depth);
}

function addPart(script: Script, assignments: string[], words: Word[], depth: number): void {
  if (depth > MAX_NESTING) {
    script.unclear = 'it is nested too deeply';
    return;
  }
  const [program] = words;
  if (program && program.kind !== 'literal') {
    script.unclear = `its program, ${program.text}, is known only when it runs`;
  }
  const inner = unwrap(words);
  const transparent = inner?.transparent === true && assignments.length === 0;
  script.parts.push({ assignments, words, transparent });
  if (inner?.unclear) script.unclear = inner.unclear;
  if (inner?.source !== undefined) addSource(script, inner.source, depth + 1);
  for (const command of inner?.commands ?? []) addPart(script, [], command, depth + 1);
}

function addRedirect(script: Script, { operator, target }: Redirect): void {
  if (!target) return;
  const word = wordOf(target);
  if (word.kind === 'literal') {
    const isDescriptor = (operator === '>&' || operator === '<&') && /^(\d+-?|-)$/.test(word.value);
    if (isDescriptor || HARMLESS_TARGETS.includes(word.value)) return;
  }
  if (operator === '<' || operator === '<>') script.reads.push(word);
  if (operator !== '<') script.writes.push(word);
}
