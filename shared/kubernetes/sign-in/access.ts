import type { RequestOptions } from 'node:https';
import type { ManagedEndpoint } from '../../model/ports/provider.ts';

export type Credentials = Omit<RequestOptions, 'headers'> & { headers?: Record<string, string> };

/** Where the API server is, and how to prove who we are. */
export interface Access {
  readonly server: string;
  /** Asked for every request, as tokens expire. */
  credentials(signal: AbortSignal): Promise<Credentials>;
}

export function managedAccess(endpoint: ManagedEndpoint): Access {
  return {
    server: endpoint.server.replace(/\/$/, ''),
    credentials: async (signal) => ({
      ca: endpoint.certificateAuthority,
      headers: { Authorization: `Bearer ${await endpoint.token(signal)}` },
    }),
  };
}
