import { useState } from 'react';
import { can } from '../../shared/capabilities';
import { hostOf } from '../../shared/hosts/host-teams';
import { useApp } from '../state/app';
import { useHost } from '../state/hosts';
import { optionalText } from '../ui/hooks/useForm';
import { nameProblem, proposeName, teamsOfBranches } from './naming';

interface TeamName {
  /** What was typed, or else what is proposed. */
  name: string;
  proposed: string;
  problem?: string;
}

/** The name of a team that is about to be made, in a repository with these `branches`. */
export function useTeamName(typed: string, subject: string, branches: string[] = []): TeamName {
  // Read once: the team that a form makes is listed before the form closes.
  const [teams] = useState(useApp.getState().teams);
  const host = useHost();
  const taken = teams
    .filter((team) => can(team).control && hostOf(team.id) === host)
    .map(({ name }) => name);
  const proposed = proposeName(subject, [...taken, ...teamsOfBranches(branches)]);
  const name = optionalText(typed) ?? proposed;
  return { name, proposed, problem: nameProblem(name, taken) };
}
