import type { OutsideEngine } from '../../../shared/agent/engines';
import type { Mask } from '../../exec/environment/mask';
import { paragraphs } from '../../lib/text';
import type { Engine, EngineTeam, Seat, Session, Unavailability } from '../engine';
import { ENVELOPE_GUIDE } from '../envelope';
import type { Tool } from '../tools/tool';
import { type Toolset, toolsOf } from '../tools/toolset';
import { takeTurn } from '../turn';
import { type OnCall, ServedCalls } from './calls';
import { MemberRecord } from './record';
import { makeStartFolder, refuseCommandsIn } from './start-folder';
import { serveTools, type ToolServer } from './tool-server';

/** A member whose conversation another program keeps. */
export interface OutsideMember {
  seat: Seat;
  /**
   * Where its program starts. In the worktree, that or a helper of it could run what an agent wrote.
   * Programs keep their conversations by folder, so it is the same in every run.
   */
  folder: string;
  /** Its system prompt. */
  prompt: string;
  tools: Tool[];
  server: ToolServer;
  calls: ServedCalls;
  record: MemberRecord;
  mask: Mask;
}

/** One member's program, in its own protocol. */
export interface ProgramSession {
  /** Starts the program if need be, sends it what it has not heard, and follows it until it stops. */
  ask: (signal: AbortSignal) => Promise<Unavailability | undefined>;
  /** The program has called one of Kumiki's tools. */
  onCall: OnCall;
  /** Ends the program. The next `ask` starts it again. */
  stop: () => Promise<void>;
}

interface Protocol {
  /** What the model must know of how this program shows it tools and mail. */
  guide: string;
  sessionFor: (member: OutsideMember) => ProgramSession;
  close?: () => Promise<void>;
}

/** A program is each member's loop and the model's client. Kumiki serves it its tools over MCP. */
export function outsideEngine(
  team: EngineTeam,
  program: OutsideEngine,
  toolset: Toolset,
  { guide, sessionFor, close = () => Promise.resolve() }: Protocol,
): Engine {
  const { mask } = team.sandbox;

  async function open(seat: Seat): Promise<Session> {
    const folder = await makeStartFolder(team.home.team(team.team).dir, seat.name);
    const [shared, own] = seat.instructions;
    const prompt = paragraphs(ENVELOPE_GUIDE, guide, shared, toolset.context, own);
    const { tools, close: closeTools } = toolsOf(seat, toolset);
    seat.log.onCompaction(() => tools.forEach((tool) => tool.onCompaction?.()));
    const server = await serveTools(tools, (name, input) => session.onCall(name, input));
    const record = new MemberRecord(program.name, seat, mask);
    const permit = refuseCommandsIn(folder, seat);
    const calls = new ServedCalls(tools, { ...seat, permit }, record, mask);
    const session = sessionFor({ seat, folder, prompt, tools, server, calls, record, mask });

    async function work(signal: AbortSignal): Promise<void> {
      await record.unheard();
      while (seat.log.owesReply) {
        await seat.maySpend(signal);
        const unavailable = await session.ask(signal);
        if (unavailable) seat.report({ type: 'unavailable', ...unavailable });
      }
    }

    return {
      runTurn: (signal) =>
        takeTurn(seat, signal, {
          work: () => work(signal),
          abandon: () => record.abandon(),
          redact: mask.text,
        }),
      close: () => session.stop().finally(() => Promise.all([server.close(), closeTools()])),
    };
  }

  // Whether it is signed in shows only when it is asked something, and then its member waits.
  return { requireReady: () => Promise.resolve(), readable: toolset.readable, open, close };
}
