/** What is more often left in a worktree by accident than meant. Names are raw: see names.ts. */
import { basename, dirname } from 'node:path/posix';
import { formatSize, listSome } from '../../../shared/format';
import { parentsOf, shown } from '../names';

export interface Leftover {
  /** A file, or a whole folder. */
  name: string;
  kind: 'secrets' | 'dependencies' | 'large' | 'repository';
  size?: number;
}

export const SIZE_LIMIT = 10_000_000;

const SECRETS = [
  /^\.env([._-].+)?$|.\.env$|^\.envrc$|^\.dev\.vars(\..+)?$/,
  /^id_(rsa|dsa|ecdsa|ed25519)(_sk)?$|.\.(pem|key|p8|p12|pfx|ppk|jks|keystore)$/,
  /^\.(netrc|pgpass|pypirc|htpasswd|git-credentials)$/,
  /^\.?(secrets?|credentials)\.(json|ya?ml|toml)$|^(service[-_]?account|client_secret).*\.json$/,
  /.\.tfstate(\.backup)?$|^terraform\.tfvars$/,
];
/** A part of a name that says the values are made up, public or encrypted, or that it is code. */
const HARMLESS =
  /(^|[._-])(examples?|samples?|templates?|tmpl|tpl|dist|defaults?|schema|pub|public|enc|vault|sops)([._-]|$)|\.(md|[cm]?[jt]s)$/;

const DEPENDENCY_FOLDER =
  /(^|\/)(node_modules|bower_components|jspm_packages|\.pnpm-store|\.venv|site-packages|__pypackages__|[^/]+\.egg-info|\.tox|\.nox|\.terraform|vendor\/bundle)$/;
/** For folders that may have any name, or a name that source code has too. */
const DEPENDENCY_SIGN =
  /\/pyvenv\.cfg$|(^|\/)(vendor\/(autoload\.php|modules\.txt)|Pods\/Manifest\.lock)$/;

/** The leftovers among files that are all new. */
export function leftoversAmong(files: { name: string; size: number }[]): Leftover[] {
  const folderOf = dependencyFolders(files.map(({ name }) => name));
  const folders = [...new Set(folderOf.values())];
  return [
    ...folders.map((name): Leftover => ({ name, kind: 'dependencies' })),
    ...files.flatMap(({ name, size }): Leftover[] => {
      if (folderOf.has(name)) return [];
      if (isSecretsFile(name)) return [{ name, kind: 'secrets' }];
      return size > SIZE_LIMIT ? [{ name, kind: 'large', size }] : [];
    }),
  ];
}

/** Whether the file is one of them, or lies in one. */
export function covers(leftovers: Leftover[], name: string): boolean {
  return leftovers.some((one) => name === one.name || name.startsWith(`${one.name}/`));
}

export function isSecretsFile(name: string): boolean {
  const file = basename(name).toLowerCase();
  if (/(^|\/)\.aws\/credentials$/.test(name)) return true;
  return SECRETS.some((pattern) => pattern.test(file)) && !HARMLESS.test(file);
}

/** The outermost dependency folder of each file that lies in one. A link can stand for the folder. */
export function dependencyFolders(names: string[]): Map<string, string> {
  const signed = new Set(names.filter((name) => DEPENDENCY_SIGN.test(name)).map(dirname));
  const folders = new Map<string, string>();
  for (const name of names) {
    const folder = [...parentsOf(name), name].find(
      (one) => signed.has(one) || DEPENDENCY_FOLDER.test(one),
    );
    if (folder) folders.set(name, folder);
  }
  return folders;
}

/** `.env (may hold secrets)`. */
function describeLeftover({ name, kind, size = 0 }: Leftover): string {
  const why = {
    secrets: 'may hold secrets',
    dependencies: 'a dependency folder',
    large: formatSize(size),
    repository: 'a git repository of its own',
  };
  return `${shown(name)} (${why[kind]})`;
}

const NAMED = 30;

export function listLeftovers(leftovers: Leftover[]): string {
  return listSome(leftovers.map(describeLeftover), NAMED);
}
