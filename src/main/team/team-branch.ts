import { KumikiError } from '../../shared/errors';
import type { Identity } from '../git/commit/commit-all';
import { branchTip } from '../git/refs';
import type { Repository } from '../git/repository';

/** The branch that a team's work lands on, and who its commits are by. */
export class TeamBranch {
  constructor(
    readonly repo: Repository,
    readonly name: string,
    readonly identity: Identity,
  ) {}

  async tip(): Promise<string> {
    const tip = await branchTip(this.repo, this.name);
    if (tip) return tip;
    throw new KumikiError('git', `${this.name} was deleted: resume to make it again.`);
  }
}
