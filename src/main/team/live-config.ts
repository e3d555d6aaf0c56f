import type { Member, TeamConfig } from '../../shared/team';
import type { TeamStore } from '../store/team-store';

/** A team's config, read from memory. */
export class LiveConfig {
  constructor(
    private readonly file: TeamStore['config'],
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
    return this.update((config) => ({
      ...config,
      members: config.members.map((member) => (member.name === name ? change(member) : member)),
    }));
  }
}
