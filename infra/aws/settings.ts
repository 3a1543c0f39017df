// How the settings and the secrets reach the functions.
import { hash } from 'node:crypto';
import { SETTINGS_VARIABLE } from '../../shared/input/settings.ts';
import { settingsText } from '../common/params.ts';
import { historyResources, ownHistoryUrl } from './history.ts';
import type { Names, Params } from './params.ts';

/** Lambda takes 4 KB for all variables together, as JSON. The rest is left for a company's own. */
export const MOST_IN_ENVIRONMENT = 3000;
/** A standard parameter's limit. */
const PART = /.{1,4096}/g;
/** This many bytes make 33 parameters, whose names still fit the environment. */
export const MOST_BYTES = 100_000;

export const parameterPath = ({ name }: Names): string => `/davit/${name}`;

/** The secret that holds the webhook's address: the stack's own when the address itself was given. */
export const webhookSecretOf = ({ name, webhook, settings }: Params): string | undefined =>
  webhook ? `${name}-webhook` : settings['notification-webhook-secret'];

export const prometheusSecretOf = (params: Params): string | undefined =>
  params['prometheus-credential'] ? `${params.name}-prometheus` : params.settings['prometheus-credentials-secret'];

function textOf(params: Params): string {
  const written = {
    ...params.written,
    'notification-webhook-secret': webhookSecretOf(params),
    'prometheus-credentials-secret': prometheusSecretOf(params),
  };
  // CloudFormation would take {{resolve:...}} in a user's text for a reference of its own.
  return settingsText({ ...params, written }, MOST_BYTES).replaceAll('{{', '{\\u007b');
}

/** The settings as parameters' names and values. There are none when the environment holds them. */
export function parametersOf(params: Params): { Name: string; Value: string }[] {
  const text = textOf(params);
  if (Buffer.byteLength(JSON.stringify(text)) <= MOST_IN_ENVIRONMENT) return [];
  // New settings get new names, so that no function reads half of each, or stays warm with the old ones.
  const folder = `${parameterPath(params)}/${hash('sha256', text).slice(0, 12)}`;
  const parts = Buffer.from(text).toString('base64').match(PART) ?? [];
  return parts.map((Value, index) => ({ Name: `${folder}/${index}`, Value }));
}

export function environmentOf(params: Params): Record<string, string | object> {
  const names = parametersOf(params).map(({ Name }) => Name);
  const history = ownHistoryUrl(params);
  return {
    ...(names.length > 0 ? { SETTINGS_PARAMETERS: names.join(',') } : { [SETTINGS_VARIABLE]: textOf(params) }),
    ...(history && { DAVIT_HISTORY: history }),
  };
}

/** The parameters, the secrets and the bucket, which must exist before the functions. */
export function storesOf(params: Params): Record<string, object> {
  const parameters = parametersOf(params).map((parameter, index) => [
    `Settings${index}`,
    { Type: 'AWS::SSM::Parameter', Properties: { Type: 'String', ...parameter } },
  ]);
  const { webhook, 'prometheus-credential': credential, 'kms-key': KmsKeyId } = params;
  const secret = (Name: string | undefined, SecretString: string): object => ({
    Type: 'AWS::SecretsManager::Secret',
    Properties: { Name, SecretString, KmsKeyId },
  });
  return {
    ...Object.fromEntries(parameters),
    ...(webhook && { WebhookSecret: secret(webhookSecretOf(params), webhook) }),
    ...(credential && { PrometheusSecret: secret(prometheusSecretOf(params), credential) }),
    ...historyResources(params),
  };
}
