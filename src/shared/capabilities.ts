import type { TeamSummary } from './views';

/** What a kind of team offers. What one team refuses at this moment is its view's `withheld`. */
interface Capabilities {
  /** Kumiki runs it, so it can be resumed and steered, and its requests can be answered. */
  control: boolean;
  /** Its tasks are worked on in Kumiki's worktrees, and land on a team branch. */
  land: boolean;
  /** Its lead may own a task. */
  assignToLead: boolean;
}

const CAPABILITIES: Record<TeamSummary['source'], Capabilities> = {
  kumiki: { control: true, land: true, assignToLead: false },
  'claude-code': { control: false, land: false, assignToLead: true },
};

export function can({ source }: TeamSummary): Capabilities {
  return CAPABILITIES[source];
}

const OTHER_PROGRAMS: Partial<Record<TeamSummary['source'], string>> = {
  'claude-code': 'Claude Code',
};

/** The name of the program that runs the team, unless that is Kumiki. */
export function otherProgram({ source }: TeamSummary): string | undefined {
  return OTHER_PROGRAMS[source];
}
