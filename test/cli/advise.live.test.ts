import { afterAll, expect, test } from 'vitest';
import { useAccount } from '../clouds/aws/account.ts';
import { openMarket, PRICES } from '../clouds/aws/market.ts';
import { node, pod } from '../support/documents.ts';
import { startControlPlane } from '../support/servers/index.ts';
import { runDavit } from './run-davit.ts';

const account = useAccount();
const plane = await startControlPlane();
afterAll(() => plane.stop());

test('advises a type from the cloud’s list, and the same from the list that `davit snapshot` saved', async () => {
  await openMarket(account);
  await account.addGroup('workers', { size: 1 });
  const [providerID] = (await account.group('workers')).vms;
  const labels = { 'topology.kubernetes.io/zone': 'us-east-1a', 'node.kubernetes.io/instance-type': 'm5.xlarge' };
  await plane.admin.create([node('n', { providerID, labels }), pod('app-0', { on: 'n', cpu: '3' })]);
  const env = {
    ...account.proxy.env,
    KUBECONFIG: plane.kubeconfig('davit'),
    DAVIT_CLOUD: 'aws',
    DAVIT_CLUSTER: 'shop',
  };

  const { advice } = JSON.parse((await runDavit('advise --json', { env })).stdout);
  const monthlySaving = expect.closeTo((PRICES['m5.xlarge'] - PRICES['c5.xlarge']) * 730);
  expect(advice).toMatchObject([
    { subject: 'c5.xlarge', monthlySaving, command: expect.stringContaining('"name":"shop"') },
  ]);

  const types = await runDavit('snapshot --types', { env });
  const again = await runDavit('advise --json --types -', { env, input: types.stdout });
  expect(JSON.parse(again.stdout).advice).toEqual(advice);
  expect(await plane.audit.writes('davit')).toEqual([]);
});
