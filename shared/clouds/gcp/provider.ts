import type { Environment } from '../../model/environment.ts';
import { bucketOn } from '../../model/history-place.ts';
import { once } from '../../model/once.ts';
import type { Provider } from '../../model/ports/provider.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { lazyCloud } from '../common/lazy-cloud.ts';
import { createApi } from './api.ts';
import { scopeOf } from './scope.ts';
import { readSecret } from './secrets.ts';
import { signIn } from './sign-in.ts';

export function createGcpProvider(settings: Settings, env: Environment): Provider {
  const api = createApi(scopeOf(settings, env), env);
  return {
    cloud: lazyCloud(once(async () => (await import('./cloud.ts')).createGcpCloud(api, settings))),
    signIn: (signal) => signIn(api, settings, signal),
    readSecret: (name, signal) => readSecret(api, name, signal),
    openBucket: async (place) => (await import('./bucket.ts')).openBucket(bucketOn('gcp', place).bucket, env),
  };
}
