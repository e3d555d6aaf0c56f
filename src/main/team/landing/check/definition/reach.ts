import { posix } from 'node:path';
import { matchesWildcard } from '../../../../project/rules/rules';
import { parseScript } from '../../../../exec/script/script';
import type { Tree } from '../../../../git/read/tree';
import { commandsOf, objectOf, parseManifest, SCRIPT_FIELDS } from './json-manifest';
import { includesOf, recipesFor } from './makefile';
import { isSample } from '../../../../project/manifests/manifest';

/** What a command runs in a commit, as far as the text shows. In doubt it holds too much. */
export interface Reach {
  /** Scripts, Makefiles, and files that it names as its configuration. */
  files: Set<string>;
  /** The names of manifests' scripts, in whichever workspace. */
  scripts: Set<string>;
  /** Every word of every command, without its folder. */
  words: Set<string>;
}

const SCRIPT_RUNNER =
  /^(npm|pnpm|yarn|bun|deno|composer|turbo|nx|lerna|run-[sp]|npm-run-all2?|concurrently)$|^--run$/;
const INTERPRETER =
  /^((ba|da|z|k)?sh|source|node|tsx|ts-node|zx|bun|deno|python[\d.]*|ruby|php|perl|elixir|dart)$/;
/** These run the word after them. */
const LAUNCHER = /^(run|exec|npx|bunx|cross-env|c8|nyc|--)$/;
const CONFIG_FLAG = /^(-c|--config(uration|-file)?|--rcfile|--require|--import|--loader)$/;
const FOLDER_FLAG = /^(cd|pushd|-C|--prefix|--dir|--cwd|--directory)$/;
/** After one of these, an interpreter's other arguments are not its script. */
const NO_SCRIPT_FLAG = /^(-m|-n|--test|--check|test|check|lint|fmt|analyze)$/;
const SHELL_SCRIPT = /^\uFEFF?#!.*\b(ba|da|z|k)?sh\b/;
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

export async function reachOf(command: string, folder: string, tree: Tree): Promise<Reach> {
  const walk = new Walk(tree);
  await walk.command(command, [folder]);
  return walk.reach;
}

interface NamedScript {
  name: string;
  folder: string;
  commands: string[];
}

class Walk {
  readonly reach: Reach = { files: new Set(), scripts: new Set(), words: new Set() };
  readonly #seen = new Set<string>();
  #scripts: Promise<NamedScript[]> | undefined;

  constructor(private readonly tree: Tree) {}

  /** `start` has each folder that it may run in. */
  async command(text: string, start: string[]): Promise<void> {
    const key = JSON.stringify([text, start]);
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    let folders = start;
    for (const part of parseScript(text).parts) {
      const words = part.words.flatMap(
        ({ value }) => /^(--[\w-]+)=(.*)/s.exec(value)?.slice(1) ?? value,
      );
      for (const word of words) this.reach.words.add(posix.basename(word));
      const entered = after(words, FOLDER_FLAG).flatMap((to) => placesOf(to, folders));
      folders = [...new Set([...folders, ...entered.filter((one) => this.#isFolder(one))])];

      for (const path of this.#find(after(words, CONFIG_FLAG), folders)) this.reach.files.add(path);
      await this.#programs(words, folders);
      if (words.some((word) => /^g?make$/.test(word))) await this.#make(words, folders);
      if (
        words[0]?.startsWith('@') ||
        words.some((word) => SCRIPT_RUNNER.test(posix.basename(word)))
      ) {
        await this.#namedScripts(words);
      }
    }
  }

  async #programs(words: string[], folders: string[]): Promise<void> {
    const [program = ''] = words;
    const named = [program, ...after(words, LAUNCHER)].filter((word) => /[/.]/.test(word));
    const paths = this.#find(named, folders);
    const at = words.findIndex((word, place) =>
      place === 0 && word === '.' ? true : INTERPRETER.test(posix.basename(word)),
    );
    const args = at < 0 ? [] : words.slice(at + 1);
    for (const arg of args) {
      if (NO_SCRIPT_FLAG.test(arg)) break;
      const found = this.#find([arg, `${arg}.js`], folders);
      paths.push(...found);
      if (found.length > 0 && !after(args, CONFIG_FLAG).includes(arg)) break;
    }
    for (const path of paths) {
      if (this.#seen.has(path)) continue;
      this.#seen.add(path);
      this.reach.files.add(path);
      if (!/\.(ba|z)?sh$|(^|\/)[^./]+$/.test(path)) continue;
      const [text = ''] = await this.tree.read([path]);
      if (!SHELL_SCRIPT.test(text) && text.startsWith('#!')) continue;
      await this.command(text.replaceAll('\r\n', '\n'), [
        ...new Set([...folders, posix.dirname(path)]),
      ]);
    }
  }

  async #make(words: string[], folders: string[]): Promise<void> {
    const named = after(words, /^(-f|--file|--makefile)$/);
    const paths = new Set(this.#find(named.length > 0 ? named : MAKEFILES, folders));
    let whole = '';
    for (const path of paths) {
      this.reach.files.add(path);
      const [text = ''] = await this.tree.read([path]);
      for (const included of this.#find(includesOf(text), folders)) paths.add(included);
      whole += `${text}\n`;
    }
    for (const recipe of recipesFor(whole, words)) await this.command(recipe, folders);
  }

  async #namedScripts(words: string[]): Promise<void> {
    const names = words.map((word) =>
      /^(t|tst)$/.test(word) ? 'test' : word.replace(/^(@|(npm|pnpm|yarn|bun):)/, ''),
    );
    const isNamed = (script: string): boolean =>
      names.some((name) =>
        ['', 'pre', 'post'].some((hook) => matchesWildcard(hook + name, script)),
      );
    for (const { name, folder, commands } of await (this.#scripts ??= scriptsIn(this.tree))) {
      if (!isNamed(name)) continue;
      this.reach.scripts.add(name);
      for (const command of commands) await this.command(command, [folder]);
    }
  }

  #find(words: string[], folders: string[]): string[] {
    const places = words.flatMap((word) => placesOf(word, folders));
    if (!places.some((place) => place.includes('*'))) {
      return places.filter((place) => this.tree.files.has(place));
    }
    return [...this.tree.files.keys()].filter((path) =>
      places.some((place) => matchesWildcard(place, path)),
    );
  }

  #isFolder(place: string): boolean {
    const prefix = place.replace(/\/?$/, '/');
    return prefix === './' || [...this.tree.files.keys()].some((path) => path.startsWith(prefix));
  }
}

function after(words: string[], flag: RegExp): string[] {
  return words.filter((_, at) => flag.test(words[at - 1] ?? ''));
}

/** What starts with an expansion, as `"$ROOT/x.sh"` does, may be below any of the folders or the top. */
function placesOf(word: string, folders: string[]): string[] {
  const rest = word.replace(/^.*(\$\w+|[)}`])\//s, '');
  return [...folders, ...(rest === word ? [] : [''])].map((folder) => posix.join(folder, rest));
}

async function scriptsIn(tree: Tree): Promise<NamedScript[]> {
  const paths = [...tree.files.keys()].filter(
    (path) => SCRIPT_FIELDS.has(posix.basename(path)) && !isSample(path),
  );
  const texts = await tree.read(paths);
  return paths.flatMap((path, at) => {
    const scripts = parseManifest(texts[at] ?? '')?.[SCRIPT_FIELDS.get(posix.basename(path)) ?? ''];
    return Object.entries(objectOf(scripts)).map(([name, script]) => ({
      name,
      folder: posix.dirname(path),
      commands: commandsOf(script),
    }));
  });
}
