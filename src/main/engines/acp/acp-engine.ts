import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { OutsideEngine } from '../../../shared/agent/engines';
import { fileKey } from '../../../shared/names';
import { defineTool } from '../builtin/tool';
import type { Toolset } from '../builtin/toolset';
import type { Engine, EngineTeam, Seat, Session } from '../engine';
import { ServedCalls } from '../outside/calls';
import { programEnvironment, startProgram } from '../outside/program';
import { MemberRecord } from '../outside/record';
import { serveTools } from '../outside/tool-server';
import { Agent, type AgentOptions } from './agent';
import { Costs } from './cost';
import { openBox } from './profiles/boxed';
import { codex } from './profiles/codex';
import { gemini } from './profiles/gemini';
import { opencode } from './profiles/opencode';
import type { Profile } from './profiles/profile';
import { systemPrompt } from './prompt';
import { AcpSession } from './session';

const PROFILES = new Map<string, Profile>(Object.entries({ codex, gemini, opencode }));

/** The program is the loop and the model's client. Every tool is Kumiki's, served over MCP. */
export async function startAcpEngine(
  team: EngineTeam,
  program: OutsideEngine,
  toolset: Toolset,
): Promise<Engine> {
  const { name: engine, title } = program;
  const { ledger, mask } = team.sandbox;
  const known = PROFILES.get(engine);
  const { profile, close } = known
    ? { profile: known, close: () => Promise.resolve() }
    : await openBox(team, program);
  // Where it finds no login, it must not open a browser.
  const env = { ...programEnvironment(team.env), NO_BROWSER: '1', ...program.env };
  const stateDir = join(team.home.team(team.team).dir, 'engines');

  async function open(seat: Seat): Promise<Session> {
    const own = toolset.forMember(seat.runner);
    const tools = [...own.tools, ...seat.tools.map(defineTool)];
    const toolNames = tools.map(({ definition }) => definition.name);
    const prompt = systemPrompt(seat.instructions, toolset.context);
    // Programs keep their conversations by folder, so it is the same in every run.
    const cwd = join(stateDir, 'folders', fileKey(seat.name));
    const server = await serveTools(tools, (name, input) => session.onCall(name, input));

    async function start(onUpdate: AgentOptions['onUpdate'], signal: AbortSignal): Promise<Agent> {
      const promptFile = join(await mkdtemp(join(ledger.temp, 'p')), 'prompt.md');
      await Promise.all([writeFile(promptFile, prompt), mkdir(cwd, { recursive: true })]);
      const launch = await profile({
        program,
        env,
        cwd,
        promptFile,
        server,
        toolNames,
        ledger,
        signal,
      });
      const running = await startProgram({ ...launch, title, cwd, ledger });
      return new Agent(running, launch, { title, cwd, prompt, server, toolNames, onUpdate });
    }

    const record = new MemberRecord(engine, seat, mask);
    const calls = new ServedCalls(tools, seat, record, mask);
    const costs = new Costs(join(stateDir, 'costs'), engine, seat.report);
    const session: AcpSession = new AcpSession(seat, {
      title,
      prompt,
      record,
      calls,
      costs,
      start,
    });
    return {
      runTurn: (signal) => session.runTurn(signal),
      async close() {
        await session.close();
        await Promise.all([server.close(), own.close()]);
      },
    };
  }

  return {
    requireReady: () => Promise.resolve(),
    readable: toolset.readable,
    open,
    close,
  };
}
