import { z } from 'zod';

const line = z
  .string()
  .trim()
  .min(1)
  .refine((text) => !/\p{Cc}/u.test(text), 'it must be one line');

const port = z.number().int().min(1).max(65_535);
const folder = line
  .refine((path) => /^~?\//.test(path), 'a folder must start with / or ~/')
  // The sandbox's library would take such a path for a pattern.
  .refine((path) => !/[*?[\]]/.test(path), 'a folder cannot have *, ?, [ or ] in its path');
const commandRule = line.refine(
  (rule) => !/^[*:]|^Bash\(/.test(rule),
  'a rule must start with a program, as in "docker compose *"',
);
const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'it must be the name of a variable');

const lists = {
  /** Local ports that commands may reach. */
  ports: z.array(port),
  /** Further folders that they may write to. */
  write: z.array(folder),
  /** Rules for commands that run outside the sandbox. */
  outside: z.array(commandRule),
  /** Variables that they get, although these look like secrets. */
  env: z.array(variable),
};

const grantsSchema = z.object({ ...lists, domains: z.array(line) });
/** What sandboxed commands may do beyond the defaults. */
export type SandboxGrants = z.infer<typeof grantsSchema>;

/** Why a domain that someone typed would match no host, if so. Stored ones are read regardless. */
export function whyNoDomain(text: string): string | undefined {
  if (!/[/@?#\s]|^[^:]*:\d*$/.test(text)) return undefined;
  const host = /^(?:\w+:\/\/)?(?:[^/@]*@)?([^/:?#\s]*)/.exec(text)?.[1];
  return `a domain is the host alone, as in ${host || 'example.com'}`;
}

export const someGrantsSchema = grantsSchema.partial();
export type SomeGrants = z.infer<typeof someGrantsSchema>;

export const GRANT_KINDS = grantsSchema.keyof().options;

/** `sandbox`, in the user's settings and in `.kumiki.json`. */
export const sandboxSettingSchema = z.union(
  [z.boolean(), z.strictObject({ enabled: z.boolean(), ...lists }).partial()],
  {
    error: (issue) => {
      const [first] = issue.errors[1] ?? [];
      return first && [...first.path, first.message].join(': ');
    },
  },
);
export type SandboxSetting = z.infer<typeof sandboxSettingSchema>;

export function isSandboxOn(setting: SandboxSetting = true): boolean {
  return typeof setting === 'boolean' ? setting : (setting.enabled ?? true);
}

export function grantsIn(setting: SandboxSetting = true): SandboxGrants {
  return mergeGrants(typeof setting === 'boolean' ? {} : setting);
}

export function mergeGrants(...sources: (SomeGrants | undefined)[]): SandboxGrants {
  const all = <Item>(pick: (source: SomeGrants) => Item[] | undefined): Item[] => [
    ...new Set(sources.flatMap((source) => pick(source ?? {}) ?? [])),
  ];
  return {
    ports: all(({ ports }) => ports),
    write: all(({ write }) => write),
    outside: all(({ outside }) => outside),
    env: all(({ env }) => env),
    domains: all(({ domains }) => domains),
  };
}

const WORDS: Record<keyof SandboxGrants, string> = {
  ports: 'reach local port',
  write: 'write to',
  outside: 'run outside the sandbox:',
  env: 'read the variable',
  domains: 'reach',
};

/** A line for each grant, which follows "Commands may". */
export function describeGrants(grants: SomeGrants): string[] {
  return GRANT_KINDS.flatMap((kind) => (grants[kind] ?? []).map((one) => `${WORDS[kind]} ${one}`));
}

export function coversGrants(held: SandboxGrants, wanted: SomeGrants): boolean {
  const lines = new Set(describeGrants(held));
  return describeGrants(wanted).every((one) => lines.has(one));
}

/** The sandbox is why a command failed. */
export const blockedSchema = z.object({
  why: z.string(),
  /** The narrowest grant that would let it through. Absent where none is safe to offer. */
  grant: someGrantsSchema.optional(),
});
export type Blocked = z.infer<typeof blockedSchema>;

/** How the trust dialog words a repository's `"sandbox": false`. */
export const SANDBOX_OFF = 'The sandbox is off';
