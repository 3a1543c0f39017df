import { DescribeSubnetsCommand } from '@aws-sdk/client-ec2';
import * as z from 'zod';
import { type PoolSetting, templateOf } from '../../../model/settings/pools.ts';
import { MINUTE } from '../../../model/time.ts';
import { type Image, type Launch, readImage, readTemplate, UnknownLaunchError } from '../launch.ts';
import { digest } from '../machines.ts';
import { allPages } from '../paging.ts';
import type { Survey } from '../survey.ts';
import type { Architecture } from './instance-type.ts';

const subnetSchema = z.object({ id: z.string(), zone: z.string(), zoneId: z.string().optional(), isFull: z.boolean() });

export type Subnet = z.infer<typeof subnetSchema>;

export interface Template {
  readonly architecture: Architecture;
  readonly launch: Launch;
  readonly image: Image;
}

/** What a pool's entry refers to in the account. */
export interface SetUp {
  readonly pool: PoolSetting;
  readonly region: string;
  readonly templates: readonly Template[];
  readonly subnets: readonly Subnet[];
}

/** With fewer free addresses, a node would have too few for its pods. */
const FEW_ADDRESSES = 32;

/** By filter: naming an unknown id outright fails the whole call. */
function readSubnets({ aws, notebook, signal: abortSignal }: Survey, ids: readonly string[]): Promise<Subnet[]> {
  const Filters = [{ Name: 'subnet-id', Values: ids.toSorted() }];
  return notebook.recall(`subnets:${digest(Filters)}`, z.array(subnetSchema), 5 * MINUTE, () =>
    allPages(
      (NextToken) => aws.ec2.send(new DescribeSubnetsCommand({ Filters, NextToken }), { abortSignal }),
      ({ Subnets }) =>
        Subnets?.map(({ SubnetId = '', AvailabilityZone = '', AvailabilityZoneId, ...subnet }) => ({
          id: SubnetId,
          zone: AvailabilityZone,
          zoneId: AvailabilityZoneId,
          isFull: !subnet.Ipv6Native && (subnet.AvailableIpAddressCount ?? FEW_ADDRESSES) < FEW_ADDRESSES,
        })),
    ),
  );
}

function faultOf({ architecture, launch, image }: Template): string | undefined {
  if (launch.spot) return 'asks for spot, which a pool’s requirements decide';
  if (image.windows) return 'has a Windows image, and pools run Linux';
  const isOther = image.architecture && (image.architecture === 'arm64') !== (architecture === 'arm64');
  return isOther ? `is given for ${architecture}, and its image is for ${image.architecture}` : undefined;
}

async function readOne(survey: Survey, architecture: Architecture, written: string): Promise<Template> {
  const { id, version } = templateOf(written);
  const launch = await readTemplate(survey, { LaunchTemplateId: id, Version: version });
  const template = { architecture, launch, image: await readImage(survey, launch.image) };
  const fault = faultOf(template);
  if (fault) throw new UnknownLaunchError(`Launch template ${launch.id} ${fault}.`);
  return template;
}

export async function readSetUp(survey: Survey, pool: PoolSetting): Promise<SetUp> {
  const [region, subnets, ...templates] = await Promise.all([
    survey.aws.region(),
    readSubnets(survey, pool.subnets),
    ...(['amd64', 'arm64'] as const).flatMap((architecture) => {
      const written = pool['launch-templates'][architecture];
      return written ? readOne(survey, architecture, written) : [];
    }),
  ]);
  return { pool, region, templates, subnets };
}

/** What a node gets from its pool's entry, in an order that does not depend on how it was written. */
export const configOf = ({ labels, taints }: PoolSetting): string =>
  digest([Object.entries(labels).sort(), taints.map(({ key, value, effect }) => [key, value, effect]).sort()]);
