import { git } from '../run';

/** Of the links to other repositories in `tree`, those that name no submodule to fetch. */
export async function undeclaredLinks(
  cwd: string,
  tree: string,
  links: string[],
): Promise<string[]> {
  if (links.length === 0) return [];
  const query = ['config', '-z', '--blob', `${tree}:.gitmodules`, '--get-regexp', '\\.path$'];
  const settings = (await git(cwd, query, { ok: [1, 128] })).stdout.split('\0');
  const declared = settings.map((setting) => setting.slice(setting.indexOf('\n') + 1));
  return links.filter((path) => !declared.includes(path));
}
