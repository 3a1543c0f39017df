// What moto lacks for launches that answer at once: prices, stock, client tokens, late listing and `LaunchInstances`.
// The calls and their errors follow AWS's API model. The VMs are moto's.
import { ec2Result, failure, json, result } from './proxy.ts';

export const ZONES = ['us-east-1a', 'us-east-1b'];
export const PRICES = {
  'm5.large': 0.096,
  'm5.xlarge': 0.192,
  'c5.xlarge': 0.17,
  'm6g.xlarge': 0.154,
  'g4dn.xlarge': 0.526,
};
export const SPOT_SHARE = 0.4;
const PAGE = 3;

export const soldOut = (type, zone) => [
  'InsufficientInstanceCapacity',
  `We currently do not have sufficient ${type} capacity in the Availability Zone you requested (${zone}).`,
];

/** Turns the keys of AWS's query protocol, such as `A.1.B`, into lists and maps. */
function nested(input) {
  const root = {};
  for (const [key, value] of Object.entries(input)) {
    const steps = key.split('.').filter((step) => step !== 'member');
    const names = steps.map((step) => (/^\d+$/.test(step) ? step - 1 : step));
    names.reduce((parent, name, at) => {
      parent[name] ??= at === names.length - 1 ? value : typeof names[at + 1] === 'number' ? [] : {};
      return parent[name];
    }, root);
  }
  return root;
}

const numbered = (prefix, values) => Object.fromEntries(values.map((value, at) => [`${prefix}.${at + 1}`, value]));

function pageOf(items, token = '0') {
  const end = Number(token) + PAGE;
  return [items.slice(Number(token), end), end < items.length ? String(end) : undefined];
}

function sellTypes({ on }) {
  const types = Object.keys(PRICES);
  on.DescribeInstanceTypes = async ({ input }, forward) => {
    if (input['InstanceType.1']) return undefined;
    const [page, next] = pageOf(types, input.NextToken);
    const reply = await forward({ Action: input.Action, Version: input.Version, ...numbered('InstanceType', page) });
    const token = next ? `<nextToken>${next}</nextToken>` : '';
    return { ...reply, body: reply.body.replace('</instanceTypeSet>', `$&${token}`) };
  };
  const places = types.flatMap((instanceType) => ZONES.map((zone) => [instanceType, zone]));
  on.DescribeInstanceTypeOfferings = (call) =>
    ec2Result(call, {
      instanceTypeOfferingSet: places.map(([instanceType, location]) => ({ instanceType, location })),
    });
  on.DescribeSpotPriceHistory = (call) =>
    ec2Result(call, {
      spotPriceHistorySet: places.map(([instanceType, availabilityZone]) => ({
        instanceType,
        availabilityZone,
        spotPrice: PRICES[instanceType] * SPOT_SHARE,
      })),
      nextToken: '',
    });
  on.GetProducts = ({ input }) => {
    const only = input.Filters.find(({ Field }) => Field === 'instanceType')?.Value;
    const [page, NextToken] = pageOf(
      types.filter((type) => type === (only ?? type)),
      input.NextToken,
    );
    return json({ PriceList: page.map((type) => listedPrice(type, PRICES[type])), NextToken });
  };
}

export const listedPrice = (instanceType, USD) =>
  JSON.stringify({
    product: { attributes: { instanceType } },
    terms: { OnDemand: { a: { priceDimensions: { b: { unit: 'Hrs', pricePerUnit: { USD: String(USD) } } } } } },
  });

/**
 * `refuse(type, zone, capacityType)` gives an error's code and message, or nothing to let a VM launch. While
 * `listsLate`, new VMs go into `unlisted`. `losesReplies` is the number of answers to come that never arrive.
 */
export async function openMarket({ proxy, ec2, autoScaling }) {
  const market = { refuse: () => undefined, listsLate: false, unlisted: new Set(), losesReplies: 0 };
  const { Subnets } = await ec2.describeSubnets({});
  const zoneOf = (subnet) => Subnets.find(({ SubnetId }) => SubnetId === subnet).AvailabilityZone;
  const launched = [];
  sellTypes(proxy);

  async function run(input) {
    const [{ InstanceId }] = (await ec2.runInstances({ MinCount: 1, MaxCount: 1, ...input })).Instances;
    launched.push(InstanceId);
    if (market.listsLate) market.unlisted.add(InstanceId);
    return InstanceId;
  }

  const answers = new Map();
  const byToken = (mismatch, launch) => async (call) => {
    const { ClientToken } = call.input;
    const [asked, earlier] = [JSON.stringify(call.input), answers.get(ClientToken)];
    if (earlier && earlier.asked !== asked) return failure(call, 400, mismatch);
    if (!earlier) answers.set(ClientToken, { asked, reply: launch(call, nested(call.input)) });
    const reply = await answers.get(ClientToken).reply;
    if (market.losesReplies === 0) return reply;
    market.losesReplies -= 1;
    return failure(call, 500, 'InternalError');
  };

  proxy.on.CreateFleet = byToken('IdempotentParameterMismatch', async (call, request) => {
    const { TotalTargetCapacity, DefaultTargetCapacityType: lifecycle } = request.TargetCapacitySpecification;
    const choices = request.LaunchTemplateConfigs.flatMap(({ LaunchTemplateSpecification, Overrides }) =>
      Overrides.map((override) => ({ ...override, LaunchTemplate: LaunchTemplateSpecification })),
    );
    const places = new Set(choices.map(({ InstanceType, SubnetId }) => `${InstanceType} ${zoneOf(SubnetId)}`));
    if (request.Type !== 'instant' || places.size < choices.length) return failure(call, 400, 'InvalidFleetConfig');
    const byPriority = lifecycle === 'on-demand' && request.OnDemandOptions?.AllocationStrategy === 'prioritized';
    const rank = ({ Priority, InstanceType }) => (byPriority ? Number(Priority) : PRICES[InstanceType]);
    const TagSpecifications = request.TagSpecification.filter(({ ResourceType }) => ResourceType !== 'fleet').map(
      ({ ResourceType, Tag }) => ({ ResourceType, Tags: Tag }),
    );
    const options = lifecycle === 'spot' ? request.SpotOptions : request.OnDemandOptions;
    const { MinTargetCapacity = 0, SingleAvailabilityZone, SingleInstanceType } = options ?? {};
    if (MinTargetCapacity > 0 && ![SingleAvailabilityZone, SingleInstanceType].includes('true'))
      return failure(call, 400, 'InvalidParameterCombination');
    const [available, fleetInstanceSet, errorSet] = [[], [], []];
    for (const { InstanceType, SubnetId, LaunchTemplate } of choices.sort((a, b) => rank(a) - rank(b))) {
      const entry = {
        lifecycle,
        launchTemplateAndOverrides: { overrides: { instanceType: InstanceType, subnetId: SubnetId } },
      };
      while (available.length < TotalTargetCapacity) {
        const [errorCode, errorMessage] = market.refuse(InstanceType, zoneOf(SubnetId), lifecycle) ?? [];
        if (errorCode) {
          errorSet.push({ ...entry, errorCode, errorMessage });
          break;
        }
        const InstanceMarketOptions = lifecycle === 'spot' ? { MarketType: 'spot' } : undefined;
        available.push([entry, { InstanceType, SubnetId, LaunchTemplate, TagSpecifications, InstanceMarketOptions }]);
      }
    }
    for (const [entry, input] of available.length < MinTargetCapacity ? [] : available)
      fleetInstanceSet.push({ ...entry, instanceType: input.InstanceType, instanceIds: [await run(input)] });
    return ec2Result(call, { fleetId: `fleet-${request.ClientToken}`, fleetInstanceSet, errorSet });
  });

  proxy.on.LaunchInstances = byToken('IdempotentParameterMismatch', async (call, request) => {
    const { AutoScalingGroupName, RequestedCapacity, AvailabilityZones: [AvailabilityZone] = [] } = request;
    const described = await autoScaling.describeAutoScalingGroups({ AutoScalingGroupNames: [AutoScalingGroupName] });
    const [{ AvailabilityZones, DesiredCapacity, MaxSize, LaunchTemplate: template }] = described.AutoScalingGroups;
    if (!AvailabilityZones.includes(AvailabilityZone) || DesiredCapacity + Number(RequestedCapacity) > MaxSize)
      return failure(call, 400, 'ValidationError');
    const LaunchTemplate = { LaunchTemplateId: template.LaunchTemplateId };
    const [{ LaunchTemplateData }] = (await ec2.describeLaunchTemplateVersions(LaunchTemplate)).LaunchTemplateVersions;
    const place = { InstanceType: LaunchTemplateData.InstanceType, MarketType: 'OnDemand', AvailabilityZone };
    const [InstanceIds, Errors] = [[], []];
    while (InstanceIds.length < RequestedCapacity && Errors.length === 0) {
      const [ErrorCode, ErrorMessage] = market.refuse(place.InstanceType, AvailabilityZone, 'on-demand') ?? [];
      if (ErrorCode) Errors.push({ ...place, ErrorCode, ErrorMessage });
      else
        InstanceIds.push(
          await run({ LaunchTemplate, InstanceType: place.InstanceType, Placement: { AvailabilityZone } }),
        );
    }
    // This raises the group's target by as many.
    if (InstanceIds.length > 0) await autoScaling.attachInstances({ AutoScalingGroupName, InstanceIds });
    return result(call, { Instances: InstanceIds.length > 0 ? [{ ...place, InstanceIds }] : [], Errors });
  });

  proxy.on.DescribeInstances = ({ input }, forward) => {
    if (market.unlisted.size === 0) return undefined;
    const filter = `Filter.${(nested(input).Filter?.length ?? 0) + 1}`;
    const listed = ['i-0', ...launched.filter((id) => !market.unlisted.has(id))];
    return forward({ ...input, [`${filter}.Name`]: 'instance-id', ...numbered(`${filter}.Value`, listed) });
  };

  return Object.assign(market, {
    subnets: ZONES.map((zone) => Subnets.find(({ AvailabilityZone }) => AvailabilityZone === zone).SubnetId),

    async addTemplate(LaunchTemplateName) {
      const UserData = Buffer.from('--register-with-taints=davit/unregistered:NoExecute').toString('base64');
      const LaunchTemplateData = { ImageId: 'ami-12c6146b', UserData };
      return (await ec2.createLaunchTemplate({ LaunchTemplateName, LaunchTemplateData })).LaunchTemplate
        .LaunchTemplateId;
    },

    /** The account's live VMs, as moto has them. */
    async vms() {
      const { Reservations } = await ec2.describeInstances({});
      return Reservations.flatMap(({ Instances }) => Instances)
        .filter(({ State }) => State.Name !== 'terminated')
        .map(({ InstanceId, InstanceType, InstanceLifecycle, Placement, Tags = [] }) => ({
          providerID: `aws:///${Placement.AvailabilityZone}/${InstanceId}`,
          type: InstanceType,
          zone: Placement.AvailabilityZone,
          capacityType: InstanceLifecycle === 'spot' ? 'spot' : 'on-demand',
          tags: Object.fromEntries(Tags.map(({ Key, Value }) => [Key, Value])),
        }));
    },
  });
}
