import { expect, test } from 'vitest';
import { offeringKey } from '../../../shared/model/offering.ts';
import { canned, signal, typeOf } from './canned.ts';
import { listedPrice } from './market.ts';

const PRICES = { 'c5.large': 0.085, 'm5.xlarge': 0.192, 't3.large': 0.083, 'c7i-flex.large': 0.084 };
const TYPES = [...Object.keys(PRICES), 'r5.large'];
const [A, B] = ['us-east-1a', 'us-east-1b'];

async function listed(answers = {}) {
  const aws = canned({
    answers: {
      DescribeInstanceTypes: ({ InstanceTypes = TYPES }) => ({ InstanceTypes: InstanceTypes.map(typeOf) }),
      DescribeInstanceTypeOfferings: () => ({
        InstanceTypeOfferings: TYPES.flatMap((InstanceType) => [A, B].map((Location) => ({ InstanceType, Location }))),
      }),
      GetProducts: () => ({ PriceList: Object.entries(PRICES).map(([type, price]) => listedPrice(type, price)) }),
      DescribeSpotPriceHistory: () => ({
        SpotPriceHistory: [{ InstanceType: 'm5.xlarge', AvailabilityZone: A, SpotPrice: '0.07' }],
      }),
      ...answers,
    },
  });
  return { group: await aws.first(), offerings: await aws.cloud.listOfferings(signal) };
}

test('lists the priced types in the groups’ zones, without those that cannot use their cores all the time', async () => {
  const { group, offerings } = await listed();
  expect(offerings.map((each) => [offeringKey(each), each.hourlyPrice])).toEqual([
    [`c5.large/${A}/on-demand`, 0.085],
    [`m5.xlarge/${A}/on-demand`, 0.192],
    [`m5.xlarge/${A}/spot`, 0.07],
  ]);
  expect(offerings[1].allocatable).toEqual(group.template.allocatable);
});

test('says why there are no prices', async () => {
  const GetProducts = () => Promise.reject(Object.assign(new Error('Not allowed.'), { name: 'AccessDenied' }));
  await expect(listed({ GetProducts })).rejects.toThrow('Not allowed.');
});
