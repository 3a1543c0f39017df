import { AutoScalingClient } from '@aws-sdk/client-auto-scaling';
import { EC2Client } from '@aws-sdk/client-ec2';
import type { Environment } from '../../model/environment.ts';
import { type ClientFactory, clientFactory } from './clients.ts';

/** The clients that every run needs. Others are made with `client` by modules that load on first use. */
export interface Aws {
  readonly client: ClientFactory;
  readonly autoScaling: AutoScalingClient;
  /** The SDK's retries are off: a resize or decrement whose reply was lost could take effect twice. */
  readonly writer: AutoScalingClient;
  readonly ec2: EC2Client;
  /** Without retries too, for writes and for reads that must not take long. */
  ec2Once(): EC2Client;
  region(): Promise<string>;
}

export function connectAws(env: Environment): Aws {
  const client = clientFactory(env);
  const autoScaling = client(AutoScalingClient);
  return {
    client,
    autoScaling,
    writer: client(AutoScalingClient, { maxAttempts: 1 }),
    ec2: client(EC2Client),
    ec2Once: () => client(EC2Client, { maxAttempts: 1 }),
    region: () => autoScaling.config.region(),
  };
}
