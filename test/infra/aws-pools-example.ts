// The example with launch templates, as a further module of a user's folder, and what moto lacks for it.
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from '../clouds/aws/proxy.ts';

export const IMAGES = { x86_64: 'ami-0000000000000a64d', arm64: 'ami-0000000000000a644' };
export const EKS = {
  name: 'pooled',
  version: '1.34',
  status: 'ACTIVE',
  createdAt: 1_767_225_600,
  endpoint: 'https://pooled.example.test',
  certificateAuthority: { data: 'Y2E=' },
  kubernetesNetworkConfig: { ipFamily: 'ipv4', serviceIpv4Cidr: '10.100.0.0/16' },
};
/** Too long for one parameter, while the templates' ids are not known until they are made. */
export const POOLED_SETTINGS = {
  'choose-zones': true,
  'drain-on-interruption': true,
  'hourly-price': Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`gruppe-für-${index}`, 1])),
};

export function addPoolsExample(folder, proxy, { subnet, security_group }) {
  const own = join(folder, 'pooled');
  mkdirSync(own);
  symlinkSync('../node_modules', join(own, 'node_modules'));
  cpSync(join(folder, 'node_modules/davit/infra/aws/example/pools/main.tf'), join(own, 'main.tf'));
  const override = {
    module: { davit: { settings: POOLED_SETTINGS, tags: { team: 'platform' } } },
    // moto has none of AWS's managed policies.
    resource: { aws_iam_role_policy_attachment: { node: { for_each: {} } } },
  };
  writeFileSync(join(own, 'override.tf.json'), JSON.stringify(override));
  const pooled = { source: './pooled', cluster: EKS.name, subnets: [subnet] };
  writeFileSync(join(folder, 'pooled.tf.json'), JSON.stringify({ module: { pooled } }));

  const cluster = { ...EKS, resourcesVpcConfig: { clusterSecurityGroupId: security_group } };
  proxy.on.DescribeCluster = ({ url }) => (url.endsWith(`/${EKS.name}`) ? json({ cluster }) : undefined);
  proxy.on.GetParameter = ({ input: { Name } }) => {
    const image =
      /^\/aws\/service\/eks\/optimized-ami\/1\.34\/amazon-linux-2023\/(\w+)\/standard\/recommended\/image_id$/;
    const Value = IMAGES[image.exec(Name)?.[1]];
    return Value && json({ Parameter: { Name, Value, Type: 'String', Version: 1 } });
  };
}
