import { basename } from 'node:path';
import { UNKNOWN_WORDS, type Word } from './words';

/** What a program runs on behalf of its arguments. */
interface Inner {
  commands?: Word[][];
  /** Shell text. */
  source?: string;
  /** The wrapper adds no effect of its own. */
  transparent?: boolean;
  /** Why what it runs cannot be told. */
  unclear?: string;
}

interface Wrapper {
  /** Its options that take no value, or hold it in the same word. */
  flags?: RegExp;
  /** Its options whose value is the next word. */
  valued?: RegExp;
  /** How many words stand between its options and the command. */
  operands?: number;
  transparent?: boolean;
}

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: { transparent: true },
    command: { flags: /^-p$/, transparent: true },
    exec: { transparent: true },
    time: { flags: /^-[pv]$/, transparent: true },
    nice: { flags: /^-n?-?\d+$/, valued: /^-n$/, transparent: true },
    stdbuf: { flags: /^-[ioe]\w+$/, valued: /^-[ioe]$/, transparent: true },
    timeout: {
      flags: /^(-v|--foreground|--preserve-status|--(signal|kill-after)=.*)$/,
      valued: /^-[sk]$/,
      operands: 1,
      transparent: true,
    },
    xargs: {
      flags: /^(-[0rtx]+|-[nLPIsd].+|--null|--no-run-if-empty)$/,
      valued: /^-[nLPIsd]$/,
      transparent: true,
    },
    env: { flags: /^(-i?|--ignore-environment|\w+=.*)$/s, valued: /^-u$/ },
    nohup: {},
    setsid: { flags: /^-[cfw]+$/ },
    sudo: { flags: /^(-[EHnS]+|\w+=.*)$/s, valued: /^-[ug]$/ },
    doas: { flags: /^-n$/, valued: /^-u$/ },
    flock: { flags: /^-[sxnu]+$/, valued: /^-w$/, operands: 1 },
    ionice: { flags: /^-[cn]\d$/, valued: /^-[cn]$/ },
    busybox: {},
  }),
);

const SHELLS = ['bash', 'sh', 'dash', 'zsh', 'ksh'];

export function unwrap([program, ...args]: Word[]): Inner | undefined {
  if (!program) return undefined;
  const name = basename(program.value);
  const inner = innerOf(name, args);
  // `./timeout` is some other program.
  return inner && name !== program.value ? { ...inner, transparent: false } : inner;
}

function innerOf(name: string, args: Word[]): Inner | undefined {
  if (SHELLS.includes(name)) return ofShell(name, args);
  if (name === 'eval') return ofText(name, args);
  if (name === 'trap') return ofText(name, args.filter(({ value }) => value !== '--').slice(0, 1));
  if (name === 'find') return ofFind(args);
  if (name === 'command' && /^-[vV]$/.test(args[0]?.value ?? '')) return undefined;
  const wrapper = WRAPPERS.get(name);
  return wrapper && ofWrapper(name, wrapper, args);
}

const unclear = (name: string): Inner => ({ unclear: `what ${name} would run cannot be told` });

function ofWrapper(name: string, wrapper: Wrapper, args: Word[]): Inner | undefined {
  let start = 0;
  for (let word = args[0]; word; word = args[start]) {
    if (wrapper.valued?.test(word.value)) start += 2;
    else if (word.value === '--' || wrapper.flags?.test(word.value)) start += 1;
    else break;
  }
  start += wrapper.operands ?? 0;
  const [own, command] = [args.slice(0, start), args.slice(start)];
  if (!command[0]) return undefined;
  const isUnknownOption = args
    .slice(start - (wrapper.operands ?? 0), start + 1)
    .some(({ value }) => value.startsWith('-'));
  const splits = own.some(({ kind, text }) => kind !== 'literal' && !/^\w+="/.test(text));
  if (isUnknownOption || splits) return unclear(name);
  return {
    commands: [name === 'xargs' ? withInput(own, command) : command],
    transparent: wrapper.transparent ?? (name === 'env' && own.length === 0),
  };
}

/** `xargs` adds its input at the end, or with `-I` wherever the placeholder stands. */
function withInput(options: Word[], command: Word[]): Word[] {
  const at = options.findIndex(({ value }) => value.startsWith('-I'));
  const [option, next] = at < 0 ? [] : options.slice(at);
  if (!option) return [...command, UNKNOWN_WORDS];
  return filledIn(command, option.value === '-I' ? (next?.value ?? '') : option.value.slice(2));
}

function filledIn(command: Word[], placeholder: string): Word[] {
  return command.map((word) =>
    word.value.includes(placeholder) ? { ...word, kind: 'dynamic' } : word,
  );
}

function ofShell(name: string, args: Word[]): Inner | undefined {
  let start = 0;
  for (let word = args[0]; word && /^[-+]/.test(word.value); word = args[start]) {
    start += /^[-+][a-zA-Z]*[oO]$|^--(rcfile|init-file)$/.test(word.value) ? 2 : 1;
  }
  const options = args.slice(0, start).map(({ value }) => value);
  const operand = args[start];
  if (options.includes('--version')) return undefined;
  // With no file to run, it runs its input.
  if (operand?.kind !== 'literal' || options.some((option) => /^-[a-z]*s/.test(option))) {
    return unclear(name);
  }
  if (!options.some((option) => /^-[a-zA-Z]*c/.test(option))) return undefined;
  // Other shells have a grammar of their own, and other options read start-up files.
  const isPlain = options.every((option) => /^(-[ceuxo]+|pipefail)$/.test(option));
  return { source: operand.value, transparent: isPlain && name === 'bash' };
}

function ofText(name: string, args: Word[]): Inner {
  if (args.some(({ kind }) => kind !== 'literal')) return unclear(name);
  return { source: args.map(({ value }) => value).join(' ') };
}

function ofFind(args: Word[]): Inner {
  const commands = args.flatMap(({ value }, at) => {
    if (!/^-(exec|ok)(dir)?$/.test(value)) return [];
    const rest = args.slice(at + 1);
    const end = rest.findIndex((word) => word.value === ';' || word.value === '+');
    return [filledIn(end < 0 ? rest : rest.slice(0, end), '{}')];
  });
  return { commands };
}
