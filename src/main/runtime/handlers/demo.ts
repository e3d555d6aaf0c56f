import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { OutputOf } from '../../../shared/contract';
import { sameName } from '../../../shared/names';
import type { OptionChanges, TeamConfig } from '../../../shared/team';
import type { Credentials } from '../../engines/builtin/types';
import { canRunTests, type DemoModel, startDemoModel } from '../../demo/model';
import { TEST_COMMAND } from '../../demo/moves';
import { GOAL } from '../../demo/plan';
import { writeDemoRepository } from '../../demo/repository';
import type { ApiContext } from '../context';
import { runTeam } from '../../team/run/first-run';

const MODEL = 'scripted-demo';
const NO_NODE =
  "Node.js 20 is not on the PATH, so the demo's tests are written but not run, and tasks land unchecked.";

const modelsOf = new WeakMap<ApiContext, Map<string, Promise<DemoModel>>>();

/** A demo team's only way to a model, in whichever process runs it. None of it is the user's. */
export async function demoCredentials(
  context: ApiContext,
  config: TeamConfig,
): Promise<Credentials> {
  const models = modelsOf.get(context) ?? new Map<string, Promise<DemoModel>>();
  modelsOf.set(context, models);
  const model = models.get(config.repo) ?? startDemoModel(config.demoPace ?? 1, context.env);
  if (!models.has(config.repo)) context.onDispose(async () => (await model).close());
  models.set(config.repo, model);
  const { apiKey, baseUrl } = await model;
  return { apiKey, baseUrl };
}

/** The first of `demo`, `demo-2` and so on that is free. Making its folder reserves it. */
async function reserveName({ home }: ApiContext): Promise<{ name: string; repo: string }> {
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

export async function runDemo(context: ApiContext, pace = 1): Promise<OutputOf<'team.demo'>> {
  const canTest = await canRunTests(context.env);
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
  const { name, repo } = await reserveName(context);
  try {
    await writeDemoRepository(repo);
    const { team, warnings } = await runTeam(
      context,
      await context.runners(),
      { name, repo, goal: GOAL, options },
      extra,
    );
    return { team, warnings: canTest ? warnings : [...warnings, NO_NODE] };
  } catch (error) {
    await rm(repo, { recursive: true, force: true });
    throw error;
  }
}
