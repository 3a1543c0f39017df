import { hash } from 'node:crypto';
import * as z from 'zod';
import { linkedActionOn } from '../../shared/clouds/azure/permissions.ts';
import { boolean, integer, listed, oneOf, parsed, text } from '../../shared/model/settings/values.ts';
import { FUNCTIONS } from '../../shared/model/trigger.ts';
import { cronFields } from '../common/cron.ts';
import { identityParams } from '../common/module.ts';
import {
  type CloudParams,
  type Configured,
  checkParams,
  configure,
  type Given,
  matching,
  SETTING_PARAMS,
  tags,
} from '../common/params.ts';

/** Linux starts no process with a variable of over 128 KiB. */
export const MOST_SETTINGS_BYTES = 100_000;

/** NCRONTAB starts with seconds. */
const parseSchedule = (value: string): string | undefined =>
  (cronFields(value, 6) ?? cronFields(`0 ${value}`, 6))?.join(' ');

const schedule = parsed(parseSchedule, 'a cron schedule, such as */2 * * * *');
const subnet = matching(/^\/subscriptions\/.+\/subnets\/[^/]+$/i, 'a subnet’s id, which starts with /subscriptions/');
const link = parsed(
  (id) => (/^\/subscriptions\//i.test(id) && linkedActionOn(id) ? id : undefined),
  'the id of a subnet, public IP prefix, proximity placement group or capacity reservation group',
);
const recipient = matching(
  /^([^@\s/]+@[^@\s]+|https:\/\/\S+|\/subscriptions\/.+\/actionGroups\/[^/]+)$/i,
  'an e-mail address, an https URL or an action group’s id',
);

const paramsSchema = z.strictObject({
  ...SETTING_PARAMS,
  ...({
    'scaler-schedule': schedule.prefault('* * * * *'),
    'reaper-schedule': schedule.prefault('30 */2 * * * *'),
    watcher: boolean.default(false),
    memory: oneOf('512', '2048', '4096').transform(Number).default(2048),
    notify: listed(recipient).default([]),
    subnet: subnet.optional(),
  } satisfies CloudParams),
  'resource-group': matching(/^[^/\s]+$/, 'a resource group’s name'),
  subscription: matching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i, 'a subscription id'),
  'vault-resource-group': text.optional(),
  'history-resource-group': text.optional(),
  aks: boolean.optional(),
  'pod-subnets': listed(subnet).default([]),
  'pool-links': listed(link).default([]),
  lockdown: boolean.default(false),
  'health-topic': matching(/^[^/]+\/[^/]+$/, 'GROUP/NAME').optional(),
  'writable-groups': listed(matching(/^\w[\w.-]*$/, 'the name of a pool or a scale set')).optional(),
  tags: tags.optional(),
  'kms-key': matching(
    /^https:\/\/[^/.]+\.[^/]+\/keys\/[\w-]+(\/\w+)?$/,
    'https://VAULT.vault.azure.net/keys/NAME',
  ).optional(),
  // The periods that Application Insights takes.
  'log-retention': oneOf('30', '60', '90', '120', '180', '270', '365', '550', '730').transform(Number).optional(),
  concurrency: integer(1, 1000).optional(),
  ...identityParams(
    [...FUNCTIONS, 'storage'],
    /^\/subscriptions\/.+\/userAssignedIdentities\/[^/]+$/i,
    'a user-assigned identity’s id',
  ),
  region: text.optional(),
  state: matching(/^[^/]+\/[^/]+\/[^/]+$/, 'GROUP/ACCOUNT/CONTAINER').optional(),
});

export type Params = z.infer<typeof paramsSchema> & Configured;

export function readParams(given: Given): Params {
  const params = checkParams(paramsSchema, given);
  return { ...params, ...configure('azure', params) };
}

/** Names the work folder and the state. main.tf names the resources by the same rule. */
export function nameOf({ subscription, 'resource-group': group, cluster }: Params): string {
  const digest = hash('sha256', `${subscription}/${group}/${cluster}`.toLowerCase()).slice(0, 10);
  const readable = cluster.toLowerCase().replaceAll(/[^a-z0-9]/g, '-');
  return `davit-${readable.slice(0, 24)}-${digest}`;
}
