import * as z from 'zod';
import { stackName } from '../../shared/clouds/aws/names.ts';
import { InputError } from '../../shared/model/errors.ts';
import { between, boolean, integer, listed, parsed } from '../../shared/model/settings/values.ts';
import { FUNCTIONS } from '../../shared/model/trigger.ts';
import {
  type CloudParams,
  type Configured,
  checkParams,
  configure,
  givenParams,
  matching,
  SETTING_PARAMS,
  tags,
} from '../common/params.ts';
import { parseSchedule } from './schedule.ts';

const schedule = parsed(
  parseSchedule,
  'a cron schedule that names days in one field at most, such as */2 * * * *, or EventBridge’s rate(...) or cron(...)',
);
const recipient = matching(/^([^@\s]+@[^@\s]+|arn:[\w-]+:sns:\S+)$/, 'an e-mail address or an SNS topic’s ARN');

const roleArn = matching(/^arn:[\w-]+:iam::\d{12}:role\/\S+$/, 'a role’s ARN').optional();
/** No wildcard, which would let the scaler pass other roles. */
const nodeRole = matching(/^arn:[\w-]+:iam::\d{12}:role\/[\w+=,.@/-]+$/, 'the ARNs of roles, not of instance profiles');

/** The periods that both CloudWatch Logs and the framework take. */
export const RETENTION_DAYS = [
  1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1827, 2192, 2557, 2922, 3288, 3653,
];
const retention = parsed(
  (value) => RETENTION_DAYS.find((days) => String(days) === value),
  `a number of days out of ${RETENTION_DAYS.join(', ')}`,
);

const paramsSchema = z
  .strictObject({
    ...SETTING_PARAMS,
    ...({
      'scaler-schedule': schedule.default('rate(1 minute)'),
      'reaper-schedule': schedule.default('rate(2 minutes)'),
      watcher: boolean.default(true),
      memory: between(256, 10_240).transform(Math.round).default(1024),
      notify: listed(recipient).default([]),
      subnet: listed(matching(/^subnet-\w+$/, 'subnet ids')).default([]),
    } satisfies CloudParams),
    'security-groups': listed(matching(/^sg-\w+$/, 'security group ids')).default([]),
    'node-roles': listed(nodeRole).default([]),
    tags: tags.default({}),
    // Log groups take no alias, and neither does an IAM policy.
    'kms-key': matching(/^arn:[\w-]+:kms:[\w-]+:\d{12}:key\/[\w-]+$/, 'a KMS key’s ARN, not an alias').optional(),
    'log-retention': retention.default(30),
    concurrency: integer(1, 1000).optional(),
    'permissions-boundary': matching(/^arn:[\w-]+:iam::\w+:policy\/\S+$/, 'a policy’s ARN').optional(),
    'role-path': matching(/^\/([\w+=,.@-]+\/)*$/, 'a path that begins and ends with /, such as /platform/').optional(),
    'scaler-role': roleArn,
    'reaper-role': roleArn,
    'watcher-role': roleArn,
  })
  .refine((params) => params.subnet.length === 0 || params['security-groups'].length > 0, { path: ['security-groups'] })
  .refine((params) => params.subnet.length > 0 || params['security-groups'].length === 0, { path: ['subnet'] });

export interface Params extends Omit<z.infer<typeof paramsSchema>, 'webhook' | 'prometheus-credential'>, Configured {
  readonly name: string;
}

/** All that the roles, the events and the alarms need to know of a deployment. */
export type Names = Pick<Params, 'name' | 'cluster'>;

export function readParams(flags?: string | readonly string[], inFile?: unknown): Params {
  const params = checkParams(paramsSchema, givenParams(flags, inFile));
  const roles = FUNCTIONS.flatMap((name) => params[`${name}-role`] ?? []);
  if (new Set(roles).size < roles.length) {
    throw new InputError('Give each function a role of its own: the role decides its rights in the cluster.');
  }
  const configured = configure('aws', params);
  if (configured.settings.pools.length > 0 && params['node-roles'].length === 0) {
    throw new InputError('With pools, set the parameter node-roles to the ARNs of their launch templates’ roles.');
  }
  return { ...params, ...configured, name: stackName(params.cluster) };
}
