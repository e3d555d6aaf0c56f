import { hostOf } from '../../shared/hosts/host-teams';
import type { OptionChanges } from '../../shared/team';
import { callApi, callOn } from '../state/bridge';
import { showDialog } from '../ui/overlays/dialogs';

/** Asks, if there is anything to ask. Gives the options to run with, or nothing if the user cancels. */
export async function askTrust(host: string, repo: string): Promise<OptionChanges | undefined> {
  const { path, trust, ignored } = await callOn(host, 'repo.inspect', { repo });
  if (trust.trusted) return {};

  const { TrustDialog } = await import('./TrustDialog');
  return new Promise((resolve) => {
    showDialog((close) => {
      const answer = (options?: OptionChanges): void => {
        resolve(options);
        close();
      };
      return <TrustDialog repo={path} trust={trust} ignored={ignored} onAnswer={answer} />;
    }, host);
  });
}

/** Asks, and stores the answer for the team. False if the user cancels. */
export async function settleTrust(team: string, repo: string): Promise<boolean> {
  const options = await askTrust(hostOf(team), repo);
  if (options) await callApi('team.configure', { team, options });
  return options !== undefined;
}
