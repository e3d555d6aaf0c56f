import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { OutputOf } from '../../shared/contract';
import { sameName } from '../../shared/names';
import type { OptionChanges, TeamConfig } from '../../shared/team';
import type { Credentials } from '../engines/builtin/types';
import { canRunTests, startDemoModel } from './model';
import { TEST_COMMAND } from './moves';
import { GOAL } from './plan';
import { writeDemoRepository } from './repository';
import type { DemoModel } from './server';
import type { Home } from '../store/home';
import type { Runner } from '../team/run/runner';
import { runTeam } from '../team/run/commands/first-run';

const MODEL = 'scripted-demo';
const NO_NODE =
  "Node.js 20 is not on the PATH, so the demo's tests are written but not run, and tasks land unchecked.";

/** A demo team's only way to a model, in whichever process runs it. None of it is the user's. */
export class DemoModels {
  readonly #byRepo = new Map<string, Promise<DemoModel>>();

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  async credentials({ repo, demoPace = 1 }: TeamConfig): Promise<Credentials> {
    const model = this.#byRepo.get(repo) ?? startDemoModel(demoPace, this.env);
    this.#byRepo.set(repo, model);
    const { apiKey, baseUrl } = await model;
    return { apiKey, baseUrl };
  }

  async close(): Promise<void> {
    for (const model of this.#byRepo.values()) (await model).close();
  }
}

/** The first of `demo`, `demo-2` and so on that is free. Making its folder reserves it. */
async function reserveName(home: Home): Promise<{ name: string; repo: string }> {
  const demos = join(home.root, 'demos');
  await mkdir(demos, { recursive: true });
  const taken = [...(await home.teamNames()), ...(await readdir(demos))];
  for (let number = 1; ; number++) {
    const name = number === 1 ? 'demo' : `demo-${number}`;
    if (taken.some((other) => sameName(other, name))) continue;
    const repo = join(demos, name);
    const made = await mkdir(repo, { recursive: true });
    if (made !== undefined) return { name, repo };
  }
}

export async function runDemo(
  user: { home: Home; claudeHome: string; env: NodeJS.ProcessEnv },
  runner: Runner,
  pace = 1,
): Promise<OutputOf<'team.demo'>> {
  const canTest = await canRunTests(user.env);
  const options: OptionChanges = {
    mode: 'acceptEdits',
    check: canTest ? TEST_COMMAND : '',
    model: MODEL,
    teammateModel: MODEL,
    teammates: 8,
    budget: 'none',
  };
  // The rule lets the tests run unasked where there is no sandbox.
  const extra = { demo: true, demoPace: pace, allow: [`Bash(${TEST_COMMAND})`] };
  const { name, repo } = await reserveName(user.home);
  try {
    await writeDemoRepository(repo);
    const { team, warnings } = await runTeam(
      user,
      runner,
      { name, repo, goal: GOAL, options },
      extra,
    );
    return { team, warnings: canTest ? warnings : [...warnings, NO_NODE] };
  } catch (error) {
    await rm(repo, { recursive: true, force: true });
    throw error;
  }
}
