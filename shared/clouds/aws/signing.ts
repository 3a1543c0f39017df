import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { Sha256 } from '@smithy/core/checksum';
import { parseUrl } from '@smithy/core/protocols';
import { SignatureV4 } from '@smithy/signature-v4';
import type { SignPush } from '../../model/ports/metrics.ts';

/** It keeps the keys until they near their end. */
const credentials = defaultProvider();

/** Signs for Amazon Managed Service for Prometheus, as the function's own role. */
export const signPush: SignPush = async ({ url, headers, body }, region) => {
  const signer = new SignatureV4({ service: 'aps', region, credentials, sha256: Sha256 });
  const request = { ...parseUrl(url), method: 'POST', headers: { ...headers, host: new URL(url).host }, body };
  return (await signer.sign(request)).headers;
};
