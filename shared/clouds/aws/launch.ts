import {
  DescribeLaunchConfigurationsCommand,
  type LaunchTemplateSpecification,
  type Instance as Member,
} from '@aws-sdk/client-auto-scaling';
import {
  DescribeImagesCommand,
  DescribeLaunchTemplateVersionsCommand,
  type ResponseLaunchTemplateData,
} from '@aws-sdk/client-ec2';
import * as z from 'zod';
import { HOUR } from '../../model/time.ts';
import { UNREGISTERED_TAINT } from '../../model/well-known.ts';
import { isLasting } from './errors.ts';
import type { ListedGroup } from './listing.ts';
import type { Survey } from './survey.ts';

const launchSchema = z.object({
  /** `lt-0a:7`, or a launch configuration's name. */
  id: z.string(),
  type: z.string().optional(),
  /** EC2's `InstanceRequirements`, which are only passed back to it. */
  requirements: z.looseObject({}).optional(),
  image: z.string().optional(),
  spot: z.boolean(),
  /** It launches into a Capacity Block or a capacity reservation that it names. */
  reserved: z.boolean(),
  /** Where `CpuOptions` turns some of the type's cores or threads off. */
  coreCount: z.number().optional(),
  threadsPerCore: z.number().optional(),
  efaInterfaces: z.number(),
  /** GiB by device name. */
  disks: z.record(z.string(), z.number()),
  maxPods: z.number().optional(),
  /** Its user data names the taint that a pool's nodes must register with. */
  registersTainted: z.literal(true).optional(),
});

/** What Davit needs of a launch template or a launch configuration. User data may hold secrets, and is not kept. */
export type Launch = z.infer<typeof launchSchema>;

interface Described extends Pick<ResponseLaunchTemplateData, 'CpuOptions' | 'NetworkInterfaces'> {
  readonly InstanceType?: string | undefined;
  readonly ImageId?: string | undefined;
  readonly UserData?: string | undefined;
  readonly BlockDeviceMappings?: { DeviceName?: string; Ebs?: { VolumeSize?: number } }[] | undefined;
}

/** As the kubelet ends up with it: a flag beats any config file, and of several values the last wins. */
function maxPodsIn(userData: string): number | undefined {
  const settings = [
    ...userData
      .replace(/^[ \t]*#.*/gm, '')
      .matchAll(/(--)?(?<!use-)\bmax-?pods["']?[ \t]*[=: ][ \t]*["']?([1-9]\d*)/gi),
  ];
  const winner = settings.findLast(([, dashes]) => dashes) ?? settings.at(-1);
  return winner && Number(winner[2]);
}

interface ReservationChoice {
  readonly CapacityReservationPreference?: string | undefined;
  readonly CapacityReservationTarget?: object | undefined;
}

/** Launch templates and Auto Scaling groups say this in the same words. */
export const targetsReservation = (choice: ReservationChoice = {}): boolean =>
  Object.values(choice.CapacityReservationTarget ?? {})
    .flat()
    .some(Boolean) || /^capacity-reservations-/.test(choice.CapacityReservationPreference ?? '');

function launchOf(id: string, data: Described): Omit<Launch, 'spot' | 'reserved'> {
  const disks = (data.BlockDeviceMappings ?? []).flatMap(({ DeviceName = '', Ebs }) =>
    Ebs?.VolumeSize ? [[DeviceName, Ebs.VolumeSize] as const] : [],
  );
  const userData = Buffer.from(data.UserData ?? '', 'base64').toString();
  return {
    id,
    type: data.InstanceType,
    image: data.ImageId,
    disks: Object.fromEntries(disks),
    maxPods: maxPodsIn(userData),
    ...(userData.includes(UNREGISTERED_TAINT) && { registersTainted: true }),
    coreCount: data.CpuOptions?.CoreCount,
    threadsPerCore: data.CpuOptions?.ThreadsPerCore,
    efaInterfaces: data.NetworkInterfaces?.filter(({ InterfaceType }) => InterfaceType?.startsWith('efa')).length ?? 0,
  };
}

/** The description itself is the trouble, so asking again will not help. */
export class UnknownLaunchError extends Error {
  override readonly name = 'UnknownLaunchError';
}

export function readTemplate(survey: Survey, spec: LaunchTemplateSpecification): Promise<Launch> {
  const { LaunchTemplateId, LaunchTemplateName } = spec;
  const version = spec.Version || '$Default';
  const key = `template:${LaunchTemplateId ?? LaunchTemplateName}:${version}`;
  // A numbered version never changes, while $Latest and $Default can move at any time.
  return (version.startsWith('$') ? survey.scratch : survey.notebook).recall(key, launchSchema, 24 * HOUR, async () => {
    const template = LaunchTemplateId ? { LaunchTemplateId } : { LaunchTemplateName };
    const command = new DescribeLaunchTemplateVersionsCommand({ ...template, Versions: [version] });
    const [found] = (await survey.aws.ec2.send(command, { abortSignal: survey.signal })).LaunchTemplateVersions ?? [];
    const data = found?.LaunchTemplateData;
    if (!data) throw new UnknownLaunchError(`Version ${version} of its launch template does not exist.`);
    const market = data.InstanceMarketOptions?.MarketType ?? '';
    return {
      ...launchOf(`${found.LaunchTemplateId}:${found.VersionNumber}`, data),
      spot: market === 'spot',
      reserved:
        /capacity-(block|reservation)/.test(market) || targetsReservation(data.CapacityReservationSpecification),
      requirements: data.InstanceRequirements && { ...data.InstanceRequirements },
    };
  });
}

function readConfiguration({ aws, notebook, signal }: Survey, name: string): Promise<Launch> {
  return notebook.recall(`configuration:${name}`, launchSchema, HOUR, async () => {
    const command = new DescribeLaunchConfigurationsCommand({ LaunchConfigurationNames: [name] });
    const [found] = (await aws.autoScaling.send(command, { abortSignal: signal })).LaunchConfigurations ?? [];
    if (!found) throw new UnknownLaunchError(`Its launch configuration ${name} does not exist.`);
    return { ...launchOf(name, found), spot: Boolean(found.SpotPrice), reserved: false };
  });
}

/** The group's launch description, followed by any that its instance types have to themselves. */
export async function readLaunches(survey: Survey, { asg }: ListedGroup): Promise<[Launch, ...Launch[]]> {
  if (asg.LaunchConfigurationName) return [await readConfiguration(survey, asg.LaunchConfigurationName)];
  const mixed = asg.MixedInstancesPolicy?.LaunchTemplate;
  const main = mixed?.LaunchTemplateSpecification ?? asg.LaunchTemplate;
  if (!main) throw new UnknownLaunchError('It has neither a launch template nor a launch configuration.');
  const others = (mixed?.Overrides ?? []).flatMap((override) => override.LaunchTemplateSpecification ?? []);
  return Promise.all([readTemplate(survey, main), ...others.map((spec) => readTemplate(survey, spec))]);
}

/** AWS stops naming a member's launch configuration once the group has moved on to another. */
export const launchIdOf = ({ LaunchTemplate: template, LaunchConfigurationName }: Member): string =>
  template ? `${template.LaunchTemplateId}:${template.Version}` : (LaunchConfigurationName ?? 'earlier');

const imageSchema = z.object({
  windows: z.boolean(),
  architecture: z.string().optional(),
  /** The device that holds the kubelet's data, and its size in GiB unless the launch description sets one. */
  device: z.string().optional(),
  size: z.number().optional(),
});

export type Image = z.infer<typeof imageSchema>;

/** AWS's own parameters, such as `resolve:ssm:/aws/service/eks/optimized-ami/...`, spell out what their image is. */
function imageNamed(parameter: string): Image {
  const architecture = /arm64|x86_64/.exec(parameter)?.[0];
  return { windows: /windows/i.test(parameter), architecture, device: dataDeviceOf(parameter) };
}

const BOTTLEROCKET_DATA_DEVICE = '/dev/xvdb';

const dataDeviceOf = (image: string): string | undefined =>
  /bottlerocket/i.test(image) ? BOTTLEROCKET_DATA_DEVICE : undefined;

export const isBottlerocket = ({ device }: Image): boolean => device === BOTTLEROCKET_DATA_DEVICE;

/** In GiB, where the launch description sets the size of the kubelet's disk. */
export const diskOf = ({ disks }: Launch, { device }: Image): number | undefined =>
  device ? disks[device] : Object.values(disks)[0];

/** An image that is private or deregistered counts as Linux with an unknown disk. */
export async function readImage({ aws, notebook, signal }: Survey, id = ''): Promise<Image> {
  if (!id.startsWith('ami-')) return imageNamed(id);
  return notebook.recall(`image:${id}`, imageSchema, 24 * HOUR, async () => {
    const command = new DescribeImagesCommand({ ImageIds: [id] });
    const reply = await aws.ec2.send(command, { abortSignal: signal }).catch((error: unknown) => {
      if (!isLasting(error)) throw error;
    });
    const [image] = reply?.Images ?? [];
    const device = dataDeviceOf(image?.Name ?? '') ?? image?.RootDeviceName;
    const size = image?.BlockDeviceMappings?.find(({ DeviceName }) => DeviceName === device)?.Ebs?.VolumeSize;
    return { windows: /windows/i.test(image?.Platform ?? ''), architecture: image?.Architecture, device, size };
  });
}
