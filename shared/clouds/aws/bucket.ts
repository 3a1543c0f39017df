import { GetObjectCommand, ListObjectsV2Command, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import type { Environment } from '../../model/environment.ts';
import type { HistoryStore } from '../../model/ports/history.ts';
import { clientFactory } from './clients.ts';
import { codeOf, wasDenied } from './errors.ts';

/** A bucket's name is global, so any region will do to ask: S3 answers with the right one. */
const ANY_REGION = 'us-east-1';

export async function openBucket(Bucket: string, env: Environment): Promise<HistoryStore> {
  const client = clientFactory(env);
  const region = await client(S3Client)
    .config.region()
    .catch(() => ANY_REGION);
  // A server other than AWS's seldom has a host name for each bucket.
  const forcePathStyle = Boolean(env.AWS_ENDPOINT_URL || env.AWS_ENDPOINT_URL_S3);
  const s3 = client(S3Client, { region, followRegionRedirects: true, forcePathStyle });

  function failure(cause: unknown, doing: string, rights: string): Error {
    if (codeOf(cause) === 'NoSuchBucket') return new Error(`The history bucket s3://${Bucket} does not exist.`);
    return new Error(`Could not ${doing}${wasDenied(cause) ? `, which needs ${rights}` : ''}.`, { cause });
  }

  return {
    async put(Key, Body, abortSignal) {
      await s3.send(new PutObjectCommand({ Bucket, Key, Body }), { abortSignal }).catch((cause) => {
        throw failure(cause, `write s3://${Bucket}/${Key}`, 's3:PutObject');
      });
    },
    async get(Key, abortSignal) {
      try {
        const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key }), { abortSignal });
        return await Body?.transformToByteArray();
      } catch (cause) {
        if (codeOf(cause) === 'NoSuchKey') return undefined;
        // S3 answers 403 for a missing key to whoever may not list. That cannot be told from a refusal.
        throw failure(
          cause,
          `read s3://${Bucket}/${Key}`,
          's3:GetObject, and s3:ListBucket to see that a key is missing',
        );
      }
    },
    async list(Prefix, abortSignal) {
      const keys: string[] = [];
      let ContinuationToken: string | undefined;
      do {
        const command = new ListObjectsV2Command({ Bucket, Prefix, ContinuationToken });
        const page = await s3.send(command, { abortSignal }).catch((cause) => {
          throw failure(cause, `list s3://${Bucket}/${Prefix}`, 's3:ListBucket');
        });
        keys.push(...(page.Contents ?? []).flatMap(({ Key }) => Key ?? []));
        ContinuationToken = page.NextContinuationToken;
      } while (ContinuationToken);
      return keys;
    },
  };
}
