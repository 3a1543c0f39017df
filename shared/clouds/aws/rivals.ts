import { DescribePoliciesCommand, type ScalingPolicy } from '@aws-sdk/client-auto-scaling';
import * as z from 'zod';
import type { Hold } from '../../model/node-group.ts';
import { MINUTE } from '../../model/time.ts';
import { isLasting } from './errors.ts';
import type { ListedGroup } from './listing.ts';
import { allPages } from './paging.ts';
import type { Survey } from './survey.ts';
import { EKS_CLUSTER } from './tags.ts';

const RECHECK = 5 * MINUTE;

/** A role that may not ask, or a cluster that EKS does not know, shows no rival. */
const unlessLasting =
  <Value>(fallback: Value) =>
  (error: unknown): Value => {
    if (!isLasting(error)) throw error;
    return fallback;
  };

const resizes = ({ Enabled, PolicyType, Alarms, PredictiveScalingConfiguration }: ScalingPolicy): boolean =>
  Enabled !== false &&
  (PolicyType === 'TargetTrackingScaling' ||
    PredictiveScalingConfiguration?.Mode === 'ForecastAndScale' ||
    Boolean(Alarms?.length));

/** One list for the whole region costs less than a call for each group. */
function groupsWithPolicies({ aws, notebook, signal: abortSignal }: Survey): Promise<string[]> {
  return notebook.recall('groups-with-policies', z.array(z.string()), RECHECK, async () => {
    const policies = await allPages(
      (NextToken) => aws.autoScaling.send(new DescribePoliciesCommand({ MaxRecords: 100, NextToken }), { abortSignal }),
      (page) => page.ScalingPolicies,
    ).catch(unlessLasting([]));
    return [...new Set(policies.filter(resizes).flatMap((policy) => policy.AutoScalingGroupName ?? []))];
  });
}

function hasAutoMode({ aws, notebook, signal }: Survey, cluster: string): Promise<boolean> {
  return notebook.recall(`auto-mode:${cluster}`, z.boolean(), RECHECK, async () => {
    const { describeCluster } = await import('./eks.ts');
    const described = await describeCluster(aws, cluster, signal).catch(unlessLasting(undefined));
    return described?.computeConfig?.enabled === true;
  });
}

const rival = (message: string, fix: string): Hold => ({ reason: 'OtherAutoscaler', blocks: 'all', message, fix });

/** Auto Mode buys nodes for the same pending pods. The result gives the holds of a subject, such as `group web`. */
export async function autoModeHolds(survey: Survey, cluster: string | undefined): Promise<(subject: string) => Hold[]> {
  const { settings } = survey;
  const mayBeEks = cluster && !settings['kubeconfig-secret'] && !settings['coexist-with-other-autoscaler'];
  if (!(mayBeEks && (await hasAutoMode(survey, cluster)))) return () => [];
  const fix = 'Turn Auto Mode off, or set `coexist-with-other-autoscaler` if no pod can go to both.';
  return (subject) => [rival(`EKS Auto Mode buys nodes for cluster ${cluster}, so ${subject} is left alone.`, fix)];
}

/** AWS's own autoscalers: a scaling policy on the group, or Auto Mode. */
export async function rivalHolds(survey: Survey, { name, tags }: ListedGroup): Promise<Hold[]> {
  const cluster = tags.get(EKS_CLUSTER) ?? survey.settings.cluster;
  const [policed, autoMode] = await Promise.all([groupsWithPolicies(survey), autoModeHolds(survey, cluster)]);
  const byPolicy = rival(`Group ${name} is resized by a scaling policy of its own.`, 'Disable the policy.');
  return [...(policed.includes(name) ? [byPolicy] : []), ...autoMode(`group ${name}`)];
}
