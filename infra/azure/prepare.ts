import { parseSecretUrl } from '../../shared/clouds/azure/secrets.ts';
import { inputsOf } from '../common/module.ts';
import { secretsNamedIn } from '../common/params.ts';
import type { Deployment, Target } from '../plugin/target.ts';
import { MOST_SETTINGS_BYTES, nameOf, type Params, readParams } from './params.ts';

/** Application Insights adds alert rules of its own to the resource group, which would block `remove`. */
const FEATURES = { resource_group: { prevent_deletion_if_contains_resources: false } };

function backendOf({ state, subscription }: Params, name: string): Deployment['backend'] {
  if (state === undefined) return undefined;
  const [resource_group_name, storage_account_name, container_name] = state.split('/');
  const place = { subscription_id: subscription, resource_group_name, storage_account_name, container_name };
  return { azurerm: { ...place, key: `${name}.tfstate` } };
}

export const prepare: Target['prepare'] = (given, env) => {
  const params = readParams({ subscription: env.AZURE_SUBSCRIPTION_ID, ...given });
  for (const url of secretsNamedIn(params.settings)) parseSecretUrl(url);
  const name = nameOf(params);
  return {
    name,
    variables: inputsOf(params, MOST_SETTINGS_BYTES),
    provider: { azurerm: { subscription_id: params.subscription, features: FEATURES } },
    backend: backendOf(params, name),
  };
};
