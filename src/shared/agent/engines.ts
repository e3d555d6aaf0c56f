/** What can run a member: Kumiki's own loop, or a coding agent that the user has installed. */
import { z } from 'zod';
import { KumikiError } from '../errors';
import { someGrantsSchema } from '../project/sandbox';

export const BUILTIN = 'builtin';

export const engineNameSchema = z
  .string()
  .regex(/^[a-z0-9][a-z0-9._-]{0,39}$/, 'Name an engine in lower case, such as claude-code');

/** An Agent Client Protocol command, under `engines` in the user's settings. */
export const engineSettingSchema = z.strictObject({
  /** A program on the PATH, or an absolute path. */
  command: z.string().min(1),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), z.string()).optional(),
  /** It reports what it spends in US dollars, so a budget can hold it. */
  reportsCost: z.boolean().optional(),
  /** These two are for a program that Kumiki does not know, all of which runs in a sandbox. */
  sandbox: someGrantsSchema.omit({ outside: true }).strict().optional(),
  /** How long it surely waits for a tool. */
  toolSeconds: z.number().positive().max(86_400).optional(),
});
type EngineSetting = z.infer<typeof engineSettingSchema>;
type EngineSettings = Record<string, EngineSetting>;

/** What is known of an outside engine without starting it. */
export interface OutsideEngine extends Pick<EngineSetting, 'sandbox' | 'toolSeconds'> {
  name: string;
  title: string;
  protocol: 'claude-code' | 'acp';
  command: string;
  args: string[];
  env: Record<string, string>;
  reportsCost: boolean;
  /** Commands for the user to type. Kumiki runs neither. */
  install?: string;
  signIn?: string;
}

const KNOWN: Omit<OutsideEngine, 'env'>[] = [
  {
    name: 'claude-code',
    title: 'Claude Code',
    protocol: 'claude-code',
    command: 'claude',
    args: [],
    reportsCost: true,
    install: 'npm install -g @anthropic-ai/claude-code',
    signIn: 'claude auth login',
  },
  {
    name: 'codex',
    title: 'Codex',
    protocol: 'acp',
    command: 'codex-acp',
    args: [],
    reportsCost: false,
    install: 'npm install -g @openai/codex @agentclientprotocol/codex-acp',
    signIn: 'codex login',
  },
  {
    name: 'gemini',
    title: 'Gemini CLI',
    protocol: 'acp',
    command: 'gemini',
    args: ['--acp'],
    reportsCost: false,
    install: 'npm install -g @google/gemini-cli',
    signIn: 'gemini',
  },
  {
    name: 'opencode',
    title: 'OpenCode',
    protocol: 'acp',
    command: 'opencode',
    args: ['acp'],
    reportsCost: true,
    install: 'npm install -g opencode-ai',
    signIn: 'opencode auth login',
  },
];

/** The known ones, then the user's own. A setting with a known name says how that one is started. */
export function outsideEngines(settings: EngineSettings): OutsideEngine[] {
  const engines = new Map(KNOWN.map((one) => [one.name, { ...one, env: {} }]));
  for (const [name, setting] of Object.entries(settings)) {
    const plain = { name, title: name, protocol: 'acp' as const, args: [], reportsCost: false };
    engines.set(name, { ...plain, env: {}, ...engines.get(name), ...setting });
  }
  return [...engines.values()];
}

export function requireOutsideEngine(name: string, settings: EngineSettings): OutsideEngine {
  const engines = outsideEngines(settings);
  const found = engines.find((one) => one.name === name);
  if (found) return found;
  const names = [BUILTIN, ...engines.map((one) => one.name)].join(', ');
  throw new KumikiError('invalid', {
    problem: `There is no engine ${JSON.stringify(name)}`,
    fix: `choose one of ${names}, or name its command under "engines" in Kumiki's settings.json`,
  });
}

export const engineTitle = (name: string): string =>
  name === BUILTIN ? 'Built-in' : (KNOWN.find((one) => one.name === name)?.title ?? name);

/** An outside engine as the runtime's machine has it. */
export const foundEngineSchema = z.object({
  name: z.string(),
  title: z.string(),
  /** The program that was looked for, and its path if it is installed. */
  command: z.string(),
  path: z.string().optional(),
  reportsCost: z.boolean(),
  install: z.string().optional(),
  signIn: z.string().optional(),
});
export type FoundEngine = z.infer<typeof foundEngineSchema>;

/** The one to propose to a user who has no key. One that a budget can hold comes first. */
export function likeliestEngine(engines: FoundEngine[]): FoundEngine | undefined {
  const installed = engines.filter(({ path }) => path !== undefined);
  return installed.find(({ reportsCost }) => reportsCost) ?? installed[0];
}
