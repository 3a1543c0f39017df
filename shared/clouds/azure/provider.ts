import type { TokenCredential } from '@azure/identity';
import type { Environment } from '../../model/environment.ts';
import { InputError } from '../../model/errors.ts';
import { bucketOn } from '../../model/history-place.ts';
import { once } from '../../model/once.ts';
import type { Provider } from '../../model/ports/provider.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { lazyCloud } from '../common/lazy-cloud.ts';
import { type Account, openArm } from './arm.ts';
import { credentialFrom, keepingTokens } from './credential.ts';
import { PriceList } from './prices.ts';
import { readSecret } from './secrets.ts';
import { signIn } from './sign-in.ts';

const PUBLIC_ARM = 'https://management.azure.com';
const PUBLIC_PRICES = 'https://prices.azure.com/api/retail/prices';

function endpointFrom({ AZURE_RESOURCE_MANAGER_ENDPOINT: given }: Environment): string {
  const url = URL.parse(given?.trim() || PUBLIC_ARM);
  if (url?.protocol === 'https:') return url.origin;
  throw new InputError(`AZURE_RESOURCE_MANAGER_ENDPOINT must be an https URL, not ${JSON.stringify(given)}.`);
}

export function createAzureProvider(settings: Settings, env: Environment, credential?: TokenCredential): Provider {
  const subscription = settings['azure-subscription'] ?? env.AZURE_SUBSCRIPTION_ID?.trim();
  const resourceGroup = settings['azure-resource-group'];
  if (!subscription) throw new InputError('Set azure-subscription, or AZURE_SUBSCRIPTION_ID, to the subscription id.');
  if (!resourceGroup) {
    throw new InputError('Set azure-resource-group to the resource group of the AKS cluster, or of the scale sets.');
  }
  const endpoint = endpointFrom(env);
  const account: Account = { credential: keepingTokens(credential ?? credentialFrom(env)), endpoint, subscription };
  const place = { resourceGroup, cluster: settings.cluster };
  // The public list does not hold for another cloud.
  const prices = new PriceList(env.AZURE_RETAIL_PRICES_URL ?? (endpoint === PUBLIC_ARM ? PUBLIC_PRICES : undefined));
  const driver = once(async () => new (await import('./cloud.ts')).AzureCloud(account, place, settings, prices));
  return {
    cloud: lazyCloud(driver),
    signIn: (signal) => signIn(openArm(account, signal), place),
    readSecret: (url, signal) => readSecret(account.credential, url, signal),
    openBucket: async (named) =>
      (await import('./bucket.ts')).openBucket(bucketOn('azure', named).bucket, account.credential),
  };
}
