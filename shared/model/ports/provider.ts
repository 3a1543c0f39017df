import type { Bucket } from '../history-place.ts';
import type { Cloud } from './cloud.ts';
import type { HistoryStore } from './history.ts';
import type { SignPush } from './metrics.ts';

/** A managed cluster's API server, as its cloud describes it. */
export interface ManagedEndpoint {
  readonly server: string;
  /** PEM. Absent when the server has a public certificate. */
  readonly certificateAuthority?: string;
  /** A bearer token for the function's own identity that is valid now. Called for every request. */
  token(signal: AbortSignal): Promise<string>;
}

/** What Davit needs of one cloud. It lives as long as a warm function does. */
export interface Provider {
  readonly cloud: Cloud;
  /** Finds the managed cluster that the `cluster` setting names. */
  signIn(signal: AbortSignal): Promise<ManagedEndpoint>;
  /** The current value of a secret in the cloud's store. */
  readSecret(name: string, signal: AbortSignal): Promise<string>;
  /** The whole bucket, whatever the prefix. Another cloud's is refused. */
  openBucket(place: Bucket): Promise<HistoryStore>;
  /** Only on AWS. */
  readonly signPush?: SignPush;
}
