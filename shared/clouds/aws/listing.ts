import {
  type AutoScalingGroup,
  DescribeAutoScalingGroupsCommand,
  type DescribeAutoScalingGroupsCommandInput,
  type Filter,
} from '@aws-sdk/client-auto-scaling';
import type { Settings } from '../../model/settings/settings.ts';
import { compareText } from '../../model/text.ts';
import type { Aws } from './connection.ts';
import { allPages, inBatches } from './paging.ts';
import { clusterTagKeys, isNamedBy, matches, optInRules, type Tags, type Terms, tagsOf } from './tags.ts';

export interface ListedGroup {
  readonly name: string;
  readonly tags: Tags;
  readonly asg: AutoScalingGroup;
}

const PAGE = 100;
/** More terms than this are checked here and not by AWS, which limits a request's filters. */
const FILTERS = 3;

async function describeGroups(
  aws: Aws,
  query: DescribeAutoScalingGroupsCommandInput,
  abortSignal: AbortSignal,
): Promise<ListedGroup[]> {
  const groups = await allPages(
    (NextToken) =>
      aws.autoScaling.send(new DescribeAutoScalingGroupsCommand({ ...query, MaxRecords: PAGE, NextToken }), {
        abortSignal,
      }),
    ({ AutoScalingGroups }) => {
      if (!AutoScalingGroups) throw new Error('AWS answered DescribeAutoScalingGroups without a list of groups.');
      return AutoScalingGroups;
    },
  );
  return groups.map((asg) => ({
    name: asg.AutoScalingGroupName ?? '',
    tags: tagsOf(asg.Tags),
    asg,
  }));
}

const filtersFor = (terms: Terms): Filter[] =>
  Object.entries(terms)
    .slice(0, FILTERS)
    .map(([key, value]) =>
      value === null ? { Name: 'tag-key', Values: [key] } : { Name: `tag:${key}`, Values: [value] },
    );

export const isOptedIn = ({ name, tags }: ListedGroup, settings: Settings): boolean =>
  settings.nodes.some((entry) => isNamedBy(entry, name, tags, settings.cluster)) ||
  optInRules(settings).some((terms) => matches(tags, terms));

/** The cluster's groups and those that the settings opt in, by name. With nothing to select by, nothing is asked. */
export async function listGroups(aws: Aws, settings: Settings, signal: AbortSignal): Promise<ListedGroup[]> {
  const keys = settings.cluster ? clusterTagKeys(settings.cluster) : [];
  const rules = settings['node-group-auto-discovery'].length > 0 ? optInRules(settings) : [];
  const filters = [...(keys.length > 0 ? [[{ Name: 'tag-key', Values: keys }]] : []), ...rules.map(filtersFor)];
  const names = settings.nodes.map(({ name }) => name);
  const lists = await Promise.all([
    ...filters.map((Filters) => describeGroups(aws, { Filters }, signal)),
    inBatches(names, PAGE, (AutoScalingGroupNames) => describeGroups(aws, { AutoScalingGroupNames }, signal)),
  ]);
  return [...new Map(lists.flat().map((group) => [group.name, group])).values()]
    .filter((group) => keys.some((key) => group.tags.has(key)) || isOptedIn(group, settings))
    .sort((a, b) => compareText(a.name, b.name));
}

export async function readGroup(aws: Aws, name: string, signal: AbortSignal): Promise<ListedGroup> {
  const found = await describeGroups(aws, { AutoScalingGroupNames: [name] }, signal);
  const group = found.find((candidate) => candidate.name === name);
  if (!group) throw new Error(`Auto Scaling group ${name} no longer exists.`);
  return group;
}
