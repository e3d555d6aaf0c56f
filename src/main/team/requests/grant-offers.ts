import { randomUUID } from 'node:crypto';
import { SYSTEM, USER } from '../../../shared/names';
import { type Blocked, coversGrants, type SandboxGrants } from '../../../shared/project/sandbox';
import type { ActivityLog } from '../activity-log';
import type { Background } from '../background';
import type { Requests } from './requests';

/** Offers the user what the sandbox kept from a command. */
export class GrantOffers {
  readonly #runKey = randomUUID();

  constructor(
    private readonly requests: Requests,
    private readonly activity: ActivityLog,
    private readonly background: Background,
  ) {}

  /** Nobody waits for the answer. Each grant is offered once a run, whoever runs into the limit. */
  async report(
    { member, command }: { member: string; command: string },
    { why, grant }: Blocked,
  ): Promise<void> {
    // The user has just been asked about a domain, and said no.
    if (!grant || grant.domains) {
      const text = `A command of ${member}'s failed. ${why}`;
      this.activity.notice({ level: 'warning', member, text });
      return;
    }
    await this.requests.create({
      type: 'permission',
      key: `${this.#runKey} ${JSON.stringify(grant)}`,
      sender: SYSTEM,
      target: USER,
      payload: { tool: 'sandbox', input: { member, command }, reason: why, rules: [], grant },
    });
  }

  /** An offer needs no answer once the user has made the same grant elsewhere. */
  withdrawCoveredBy(grants: SandboxGrants): void {
    for (const request of this.requests.incidental) {
      const grant = request.type === 'permission' && request.payload.grant;
      if (grant && coversGrants(grants, grant)) {
        this.background.track(this.requests.withdraw(request.id, 'It has been granted.'));
      }
    }
  }
}
