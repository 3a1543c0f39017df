// What the Terraform module in this folder takes from the Serverless stack, so that the two cannot drift apart.

import { EKS_CLUSTER, EKS_NODEGROUP, optInRules } from '../../shared/clouds/aws/tags.ts';
import { BUCKET_FORMS, BUCKET_PATTERNS } from '../../shared/model/history-place.ts';
import { SETTINGS, settingsSchema } from '../../shared/model/settings/settings.ts';
import { FUNCTIONS, type FunctionName } from '../../shared/model/trigger.ts';
import { resolvedJson } from './cloudformation.ts';
import { invocationOf, NOTICE_PATTERNS, PLATFORM, patternsOf, WATCHER } from './deployment.ts';
import { encryptingObjects, tlsOnly, usingBucket } from './history.ts';
import {
  endingCallsOf,
  FLEET_OF_GROUP,
  LAUNCH_IN_ZONE,
  launchingFrom,
  passing,
  poolCallsOf,
  sourceArn,
} from './launching.ts';
import { AWS_ALARMS, alarmOf, dashboardOf } from './monitoring.ts';
import {
  decrypting,
  describingCluster,
  fixedCallsOf,
  groupArn,
  groupOf,
  logging,
  MOST_POLICY_CHARACTERS,
  NETWORKING,
  readingParameters,
  readingSecret,
  remoteWriting,
  TOO_MANY_SOURCES,
  TRUST,
  WORKSPACE,
  WRITES,
} from './roles.ts';
import { MOST_BYTES, MOST_IN_ENVIRONMENT, parameterPath } from './settings.ts';

/** Terraform's `templatefile` fills these in. */
const variable = (name: string): string => `\${${name}}`;
/** Terraform's `format` fills this in. */
const SLOT = '%s';

const names = { name: variable('name'), cluster: variable('cluster') };

const functionOf = (name: FunctionName): object => ({
  ...invocationOf(name),
  group: groupOf(name),
  logging: logging(name, names),
  calls: fixedCallsOf(name, names),
  writes: WRITES[name],
  ending: endingCallsOf(name, names),
  pools: poolCallsOf(name, names),
});

const data = {
  '//': 'Written by `npm run docs` from module-data.ts.',
  ...PLATFORM,
  watcher: WATCHER,
  functions: Object.fromEntries(FUNCTIONS.map((name) => [name, functionOf(name)])),
  trust: TRUST,
  statements: {
    network: NETWORKING,
    key: decrypting(SLOT),
    secret: readingSecret(SLOT),
    parameters: readingParameters(names),
    cluster: describingCluster(names),
    launching: launchingFrom([]),
    passing: passing([]),
    fleet: FLEET_OF_GROUP,
  },
  history: {
    pattern: BUCKET_PATTERNS.aws,
    form: BUCKET_FORMS.aws,
    ...usingBucket(SLOT, SLOT),
    key: encryptingObjects(SLOT),
    policy: tlsOnly(SLOT),
  },
  prometheus: { workspace: WORKSPACE.source, writing: remoteWriting(SLOT, SLOT, SLOT) },
  pools: { source: sourceArn(SLOT), mostCharacters: MOST_POLICY_CHARACTERS, tooMany: TOO_MANY_SOURCES },
  groups: {
    arn: groupArn(SLOT),
    usualTags: optInRules(settingsSchema.parse({ cluster: names.cluster })).flatMap(Object.keys),
    clusterTag: EKS_CLUSTER,
    nodeGroupTag: EKS_NODEGROUP,
    launchInZone: LAUNCH_IN_ZONE,
  },
  patterns: { ...patternsOf(names), ...NOTICE_PATTERNS },
  notices: Object.keys(NOTICE_PATTERNS),
  alarms: Object.fromEntries(
    AWS_ALARMS.map((each) => [each.name, { of: each.of, ...alarmOf(each, names).Properties }]),
  ),
  dashboard: dashboardOf(names).Properties,
  settings: {
    names: Object.keys(SETTINGS),
    mostInEnvironment: MOST_IN_ENVIRONMENT,
    mostBytes: MOST_BYTES,
    path: parameterPath(names),
  },
};

/** The text of stack.json.tftpl. */
export const MODULE_DATA = resolvedJson(data, {
  partition: variable('partition'),
  region: variable('region'),
  account: variable('account'),
});
