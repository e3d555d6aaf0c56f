import type { Member, TeamConfig } from '../../shared/team';
import type { ConfigStore } from '../store/config-store';
import { updateMember } from './roster';

/** A team's config, read from memory. */
export class LiveConfig {
  constructor(
    private readonly file: ConfigStore,
    /** Kept so by the store's watch. */
    public current: TeamConfig,
  ) {}

  /** As stored. Nothing for one who has left. */
  member(name: string): Member | undefined {
    return this.current.members.find((member) => member.name === name);
  }

  async update(change: (config: TeamConfig) => TeamConfig): Promise<void> {
    await this.file.update(change);
  }

  updateMember(name: string, change: (member: Member) => Member): Promise<void> {
    return updateMember(this.file, name, change);
  }
}
