import type { Environment } from '../../shared/model/environment.ts';
import type { Provider } from '../../shared/model/ports/provider.ts';

/** Opens a bucket of any cloud with credentials alone. A whole provider would also need a project or a subscription. */
export const anyBucket = (env: Environment): Pick<Provider, 'openBucket'> => ({
  async openBucket({ cloud, bucket }) {
    if (cloud === 'aws') return (await import('../../shared/clouds/aws/bucket.ts')).openBucket(bucket, env);
    if (cloud === 'gcp') return (await import('../../shared/clouds/gcp/bucket.ts')).openBucket(bucket, env);
    const { credentialFrom, keepingTokens } = await import('../../shared/clouds/azure/credential.ts');
    return (await import('../../shared/clouds/azure/bucket.ts')).openBucket(bucket, keepingTokens(credentialFrom(env)));
  },
});
