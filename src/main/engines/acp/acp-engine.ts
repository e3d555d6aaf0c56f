import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { OutsideEngine } from '../../../shared/agent/engines';
import { outsideEngine, type OutsideMember } from '../outside/outside-engine';
import type { Toolset } from '../tools/toolset';
import type { Engine, EngineTeam } from '../engine';
import { programEnvironment, startProgram } from '../outside/program';
import { AcpAgent, type AcpAgentOptions } from './agent';
import { Costs } from './cost';
import { openBox } from './profiles/boxed';
import { codex } from './profiles/codex';
import { gemini } from './profiles/gemini';
import { opencode } from './profiles/opencode';
import type { Profile } from './profiles/profile';
import { TOOLS_GUIDE } from './prompt';
import { AcpSession } from './session';

const PROFILES = new Map<string, Profile>(Object.entries({ codex, gemini, opencode }));

/** Any program that speaks the Agent Client Protocol. Every tool that it has is Kumiki's. */
export async function startAcpEngine(
  team: EngineTeam,
  program: OutsideEngine,
  toolset: Toolset,
): Promise<Engine> {
  const { name: engine, title } = program;
  const { ledger } = team.sandbox;
  const known = PROFILES.get(engine);
  const { profile, close } = known ? { profile: known } : await openBox(team, program);
  // Where it finds no login, it must not open a browser.
  const env = { ...programEnvironment(team.env), NO_BROWSER: '1', ...program.env };
  const costsDir = join(team.home.team(team.team).dir, 'engines', 'costs');

  function sessionFor(member: OutsideMember): AcpSession {
    const { seat, folder: cwd, prompt, server } = member;

    async function start(
      onUpdate: AcpAgentOptions['onUpdate'],
      signal: AbortSignal,
    ): Promise<AcpAgent> {
      const promptFile = join(await mkdtemp(join(ledger.temp, 'p')), 'prompt.md');
      await writeFile(promptFile, prompt);
      const launch = await profile({ program, env, cwd, promptFile, server, ledger, signal });
      const running = await startProgram({ ...launch, title, cwd, ledger });
      return new AcpAgent(running, launch, { title, cwd, prompt, server, onUpdate });
    }

    const costs = new Costs(costsDir, engine, seat.report);
    return new AcpSession({ ...member, title, costs }, start);
  }

  return outsideEngine(team, program, toolset, { guide: TOOLS_GUIDE, sessionFor, close });
}
