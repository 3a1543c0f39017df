import { expect, test } from 'vitest';
import { offeringKey } from '../../../shared/model/offering.ts';
import { REGION, ZONES } from './stand-in/project.ts';
import { ApiError } from './stand-in/replies.ts';
import { signal, useGoogle } from './support.ts';

const google = await useGoogle();

const rate = (description, dollars) => ({
  description: `${description} running in Americas`,
  serviceRegions: [REGION],
  pricingInfo: [{ pricingExpression: { tieredRates: [{ unitPrice: { nanos: dollars * 1e9 } }] } }],
});

async function connected(pool = {}) {
  google.project.skus = ['E2', 'N2', 'C3', 'G2', 'Spot Preemptible E2'].flatMap((family) => {
    const share = family.startsWith('Spot') ? 0.5 : 1;
    return [rate(`${family} Instance Core`, 0.02 * share), rate(`${family} Instance Ram`, 0.002 * share)];
  });
  google.project.skus.push(rate('Nvidia L4 GPU', 0.5));
  google.project.addPool('workers', pool);
  const { cloud, discover } = google.connect();
  return { cloud, groups: (await discover()).groups };
}

test('lists the priced types, without shared cores, local disks and obsolete ones', async () => {
  const { cloud, groups } = await connected();
  const offerings = await cloud.listOfferings(signal);
  expect(Object.fromEntries(offerings.map(({ type, hourlyPrice }) => [type, hourlyPrice]))).toEqual({
    'e2-standard-4': 0.112,
    'n2-standard-4': 0.112,
    'n2-highmem-2': 0.072,
    'n2-highcpu-8': 0.176,
    'g2-standard-4': 0.612,
  });
  expect(offerings[0].allocatable).toEqual(groups[0].template.allocatable);
  expect(offerings.at(-1)).toMatchObject({
    allocatable: { 'nvidia.com/gpu': 1 },
    labels: { 'cloud.google.com/gke-accelerator': 'nvidia-l4' },
  });
});

test('lists every zone of the pool, and spot where a pool is', async () => {
  const { cloud } = await connected({ zones: ZONES, template: { scheduling: { provisioningModel: 'SPOT' } } });
  const spot = (await cloud.listOfferings(signal)).filter(({ capacityType }) => capacityType === 'spot');
  expect(spot.map((each) => [offeringKey(each), each.hourlyPrice])).toEqual(
    ZONES.map((zone) => [`e2-standard-4/${zone}/spot`, 0.056]),
  );
});

test('says when the types may not be listed', async () => {
  const { cloud } = await connected();
  google.fail(/machineTypes.list/, new ApiError(403, 'forbidden', 'Required compute.machineTypes.list'));
  await expect(cloud.listOfferings(signal)).rejects.toThrow('compute.machineTypes.list');
});
