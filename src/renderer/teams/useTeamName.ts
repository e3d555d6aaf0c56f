import { useState } from 'react';
import { can } from '../../shared/capabilities';
import { useApp } from '../state/app';
import { optionalText } from '../ui/hooks/useForm';
import { nameProblem, proposeName, teamsOfBranches } from './naming';

interface TeamName {
  /** What was typed, or else what is proposed. */
  name: string;
  proposed: string;
  problem?: string;
}

function ownTeams(): string[] {
  const { teams } = useApp.getState();
  return teams.filter((team) => can(team).control).map(({ name }) => name);
}

/** The name of a team that is about to be made, in a repository with these `branches`. */
export function useTeamName(typed: string, subject: string, branches: string[] = []): TeamName {
  // Read once: the team that a form makes is listed before the form closes.
  const [taken] = useState(ownTeams);
  const proposed = proposeName(subject, [...taken, ...teamsOfBranches(branches)]);
  const name = optionalText(typed) ?? proposed;
  return { name, proposed, problem: nameProblem(name, taken) };
}
