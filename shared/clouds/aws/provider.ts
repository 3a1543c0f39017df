import type { Environment } from '../../model/environment.ts';
import { bucketOn } from '../../model/history-place.ts';
import { once } from '../../model/once.ts';
import type { Provider } from '../../model/ports/provider.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { lazyCloud } from '../common/lazy-cloud.ts';
import { clientFactory } from './clients.ts';

export function createAwsProvider(settings: Settings, env: Environment): Provider {
  const client = clientFactory(env);
  const driver = once(async () => (await import('./cloud.ts')).createAwsCloud(settings, env));
  return {
    cloud: {
      ...lazyCloud(driver),
      protect: async (...given) => (await driver()).protect(...given),
      launch: async (...given) => (await driver()).launch(...given),
    },
    signIn: async (signal) => (await import('./sign-in.ts')).signIn({ client }, settings.cluster, signal),
    readSecret: async (name, signal) => (await import('./secrets.ts')).readSecret({ client }, name, signal),
    signPush: async (...given) => (await import('./signing.ts')).signPush(...given),
    openBucket: async (place) => (await import('./bucket.ts')).openBucket(bucketOn('aws', place).bucket, env),
  };
}
