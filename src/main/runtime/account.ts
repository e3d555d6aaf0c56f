import type { OutputOf } from '../../shared/contract';
import type { EnteredKey } from '../../shared/contract/runtime';
import { credentialsFrom } from '../engines/builtin/model/credentials';
import type { Credentials } from '../engines/builtin/types';
import type { Home } from '../store/home';

/** How this runtime reaches the model's API. */
export class Account {
  enteredKey?: EnteredKey;

  constructor(
    private readonly home: Home,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  readonly credentials = async (): Promise<Credentials> =>
    credentialsFrom(this.env, await this.home.readSettings(), this.enteredKey);

  get keySource(): OutputOf<'app.info'>['key'] {
    const entered = this.enteredKey;
    if (entered && (entered.apiKey ?? entered.authToken)) return entered.source;
    const { apiKey, authToken } = credentialsFrom(this.env, {});
    return (apiKey ?? authToken) ? 'environment' : 'none';
  }
}
