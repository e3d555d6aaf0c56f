import {
  BUILTIN,
  engineTitle,
  likeliestEngine,
  requireOutsideEngine,
} from '../../shared/agent/engines';
import type { OptionChanges } from '../../shared/team';
import { listEngines, requireProgram } from '../engines/registry';
import type { UserEnvironment } from '../repo/user-environment';

export async function requireInstalled(
  { home, env }: UserEnvironment,
  name: string,
): Promise<void> {
  if (name === BUILTIN) return;
  await requireProgram(requireOutsideEngine(name, (await home.readSettings()).engines), env);
}

/** For a user who has no key and has named no engine for the lead: an agent that they do have. */
export async function engineForKeyless(
  { home, env }: UserEnvironment,
  team: { name: string; options: OptionChanges },
): Promise<{ engine: string; warning: string } | undefined> {
  const settings = await home.readSettings();
  const earlier = await home.findTeam(team.name);
  const stored = earlier === undefined ? undefined : await home.team(earlier).config.read();
  const sources = [team.options, stored?.options, settings];
  if (sources.some((source) => source?.engine)) return undefined;
  const engine =
    sources.find((source) => source?.teammateEngine)?.teammateEngine ??
    likeliestEngine(await listEngines(settings, env))?.name;
  if (engine === undefined || engine === BUILTIN) return undefined;
  const warning = `There is no API key, so the team runs on your ${engineTitle(engine)}. You can choose another (--engine).`;
  return { engine, warning };
}
