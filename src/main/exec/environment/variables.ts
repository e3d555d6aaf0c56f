import { delimiter } from 'node:path';
import { quote } from '../../lib/quote';
import type { Roots } from '../../project/rules/paths';
import type { Registries } from '../registries/registries';
import type { Environment } from './environment';
import { Mask, type Secret } from './mask';
import { replaceEditableInstalls } from './python';
import { relocate } from './relocate';
import { secretsIn, standInFor } from './secret-variables';

/** With no way out to the network, nothing could be installed. Their passwords are masked. */
const PROXY = /^(https?|all)_proxy$/i;
/** Yarn and pnpm refuse their settings if a variable in them is not set. */
const PLACEHOLDER = 'withheld';
const LIST = /(PATH|DIRS)$|^PERL5LIB$|^RUBYLIB$/;

interface VariablesOptions {
  /** With all of its secrets, and `CLAUDE_PROJECT_DIR`. */
  env: Environment;
  registries: Pick<Registries, 'variables' | 'secrets' | 'unsandboxed'>;
  /** The secrets that the user lets commands have, at this moment. */
  granted: () => string[];
  /** These are never in `env`, but a file may hold one. */
  apiKeys: string[];
  /** Values that the project uses as names. To mask one would garble its code and paths. */
  unmasked: string[];
}

/** A command that gets more than others. */
export type Privilege =
  /** A hook gets the secrets that its command names, and the checkout as its project. */
  | { hook: string }
  /** Where no sandbox brings it to the relay, setup logs in to registries itself. */
  | 'unsandboxed setup';

export interface CommandEnvironment {
  /** Points neither into the checkout nor into the worktree, so it can start the sandbox itself. */
  env: Environment;
  /**
   * Bash that sets what pointed into the checkout to the same place in the worktree. It is not for
   * a command that is allowed by its name, since an agent could put a program of that name there.
   */
  toWorktree: string;
}

/** Decides which of the user's variables a team's commands get. */
export class Variables {
  readonly mask: Mask;
  readonly #secret: string[];

  constructor(private readonly options: VariablesOptions) {
    const { env, registries, apiKeys, unmasked } = options;
    const found = secretsIn(env);
    this.#secret = [...new Set([...found.keys(), ...registries.variables])].sort();
    const values = [...found].flatMap(([name, parts]) => parts.map((part): Secret => [name, part]));
    this.mask = new Mask(
      [...registries.secrets, ...values.filter(([, part]) => !unmasked.includes(part))],
      apiKeys,
    );
  }

  withheld(): string[] {
    const granted = this.options.granted();
    return this.#secret.filter((name) => !granted.includes(name) && !PROXY.test(name));
  }

  /** Resolves to a getter, as grants change. No command may be able to write to `folder`. */
  async inWorktree(
    roots: Roots,
    folder: string,
    added: Environment,
  ): Promise<(privilege?: Privilege) => CommandEnvironment> {
    const relocated = await relocate(this.options.env, roots);
    const project = this.options.env.CLAUDE_PROJECT_DIR ?? roots.repo;
    const moved = await replaceEditableInstalls(relocated, roots, { folder, project });
    return (privilege) => {
      const env = this.#passed(this.options.env, privilege);
      const there = this.#passed(moved, privilege);
      const isHook = typeof privilege === 'object';
      const result: CommandEnvironment = { env: {}, toWorktree: '' };
      for (const [name, other] of Object.entries({ ...env, ...there })) {
        const value = env[name] ?? '';
        if (other === env[name] || (isHook && name === 'CLAUDE_PROJECT_DIR')) {
          result.env[name] = value;
          continue;
        }
        const entries = LIST.test(name) ? other.split(delimiter) : [];
        const unmoved = value.split(delimiter).filter((entry) => entries.includes(entry));
        if (unmoved.length > 0) result.env[name] = unmoved.join(delimiter);
        // Kumiki's own programs have been put in front by then, and stay there.
        const front = name === 'PATH' ? `\${PATH%${quote(unmoved.join(delimiter))}}` : '';
        if (/^[a-z_]\w*$/i.test(name)) {
          result.toWorktree += `${name}=${front}${quote(other)}; export ${name}; `;
        }
      }
      return { ...result, env: { ...result.env, ...added } };
    };
  }

  #passed(env: Environment, privilege?: Privilege): Environment {
    const { registries } = this.options;
    const forRegistries = registries.variables;
    const logsIn = privilege === 'unsandboxed setup';
    const named = typeof privilege === 'object' ? variablesIn(privilege.hook) : [];
    const isForRegistry = (name: string): boolean =>
      forRegistries.includes(name) || /^npm_config_/i.test(name);
    const withheld = this.withheld().filter(
      (name) => !named.includes(name) && !(logsIn && isForRegistry(name)),
    );
    const entries = Object.entries(env).flatMap(([name, value]): [string, string][] => {
      if (!withheld.includes(name)) return [[name, value]];
      const standIn = forRegistries.includes(name) ? PLACEHOLDER : standInFor(name, value);
      return standIn === undefined ? [] : [[name, standIn]];
    });
    return { ...registries.unsandboxed({ withSecrets: logsIn }), ...Object.fromEntries(entries) };
  }
}

const variablesIn = (command: string): string[] =>
  [...command.matchAll(/\$\{?(\w+)/g)].map(([, name = '']) => name);

/** For the system prompt. */
export function describeWithheld(names: string[]): string[] {
  if (names.length === 0) return [];
  return [
    `These variables of the user's hold secrets, and are withheld from commands, setup and the check: ${names.join(', ')}. If the work needs one, say so: only the user can pass it on, by naming it in the setting sandbox.env. In the sandbox, npm, pnpm and Yarn need no token, as Kumiki logs in to the user's registries for them. Where a secret turns up in output or in a file, you see [masked: NAME] in its place.`,
  ];
}
