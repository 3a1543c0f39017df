import { expect, test } from 'vitest';
import { offeringKey } from '../../../shared/model/offering.ts';
import { drive } from './driving.ts';
import { signal, useAzure } from './stand-in/index.ts';

const azure = useAzure();

async function offeringsOf(spec) {
  const { cloud, group } = await drive(azure, 'AKS', spec);
  const offerings = await cloud.listOfferings(signal);
  const region = group.template.labels['topology.kubernetes.io/region'];
  const prices = offerings.map((each) => [offeringKey(each).replace(`${region}-`, ''), each.hourlyPrice]);
  return { group, offerings, prices: Object.fromEntries(prices) };
}

test('lists the priced sizes where the subscription may have them, without those on CPU credits', async () => {
  const { prices, offerings, group } = await offeringsOf({ zones: ['1', '2'] });
  expect(prices).toEqual({
    'Standard_D4s_v5/1/on-demand': 0.23,
    'Standard_D4s_v5/2/on-demand': 0.23,
    'Standard_F4s_v2/1/on-demand': 0.19,
  });
  expect(offerings[0].allocatable).toEqual(group.template.allocatable);
});

test('lists spot where a pool is, also outside zones', async () => {
  expect((await offeringsOf({ pool: { scaleSetPriority: 'Spot' } })).prices).toEqual({
    'Standard_D4s_v5/0/on-demand': 0.23,
    'Standard_D4s_v5/0/spot': 0.04,
    'Standard_F4s_v2/0/on-demand': 0.19,
  });
});

test('says when the price list is down', async () => {
  const { cloud } = await drive(azure, 'AKS');
  azure.pricesAreDown = true;
  await expect(cloud.listOfferings(signal)).rejects.toThrow('The price list answered 503.');
});
