import { expect, it } from 'vitest';
import { davit, group, pod } from '../../support/documents.ts';
import { planOf } from '../../support/planning.ts';

const failed = (kind) => davit('OddObject', { kind, name: '*', message: 'The API server answered 500.' });
const cluster = [group('idle', { nodes: 1 }), group('large', { cpu: '16' }), pod('web', { cpu: '8' })];
const REQUESTS = { 'enable-provisioning-requests': true };

it.each(['PodGroup', 'ResourceSlice', 'CapacityBuffer', 'ProvisioningRequest'])(
  'grows and removes nothing while %s cannot be listed',
  (kind) => {
    expect(planOf([cluster, failed(kind)], REQUESTS)).toMatchObject({
      grow: [{ group: 'large' }],
      remove: [],
      nodes: [{ reason: 'OddObject', message: expect.stringContaining(`kind ${kind} could not be listed`) }],
    });
  },
);

it('does not mind requests that it does not serve', () => {
  expect(planOf([cluster, failed('ProvisioningRequest')]).remove).toMatchObject([{ node: 'idle-0' }]);
});
