// The history's bucket, and the rights on it. history.tf does the same for the module.
import { hash } from 'node:crypto';
import { bucketOn, placeOf } from '../../shared/model/history-place.ts';
import { joined } from './cloudformation.ts';
import type { Names, Params } from './params.ts';
import { allow, arn, type Statement } from './statements.ts';

/** A bucket's name is global, in lower case, and at most 63 long. */
const ownBucket = ({ name }: Names): object =>
  joined('-', [
    name.toLowerCase().slice(0, 20),
    hash('sha256', name).slice(0, 8),
    { Ref: 'AWS::AccountId' },
    { Ref: 'AWS::Region' },
  ]);

export const ownHistoryUrl = (params: Params): object | undefined =>
  params['history-days'] ? joined('', ['s3://', ownBucket(params)]) : undefined;

const s3Arn = (...parts: unknown[]): object => arn('s3', joined('', parts), { region: '', account: '' });

/** Without the right to list the whole bucket, S3 answers 403 for a key that is missing. Nothing may be deleted. */
export const usingBucket = (bucket: unknown, prefix: string): Record<'list' | 'objects', Statement> => ({
  list: allow(['s3:ListBucket'], s3Arn(bucket)),
  objects: allow(['s3:GetObject', 's3:PutObject'], s3Arn(bucket, '/', prefix, '*')),
});

export const encryptingObjects = (key: string): Statement =>
  allow(['kms:Decrypt', 'kms:GenerateDataKey'], key, { StringLike: { 'kms:ViaService': 's3.*' } });

export function historyStatementsOf(params: Params): Statement[] {
  const { settings, 'history-days': days, 'kms-key': key } = params;
  const named = settings.history === undefined ? undefined : bucketOn('aws', placeOf(settings.history));
  if (!named && !days) return [];
  const rights = usingBucket(named?.bucket ?? ownBucket(params), named?.prefix ?? '');
  return [...Object.values(rights), ...(key ? [encryptingObjects(key)] : [])];
}

export const tlsOnly = (bucket: unknown): object => ({
  Version: '2012-10-17',
  Statement: [
    {
      Effect: 'Deny',
      Principal: '*',
      Action: 's3:*',
      Resource: [s3Arn(bucket), s3Arn(bucket, '/*')],
      Condition: { Bool: { 'aws:SecureTransport': 'false' } },
    },
  ],
});

export function historyResources(params: Params): Record<string, object> {
  const { 'history-days': ExpirationInDays, 'kms-key': KMSMasterKeyID } = params;
  if (!ExpirationInDays) return {};
  const encryption = KMSMasterKeyID
    ? { ServerSideEncryptionByDefault: { SSEAlgorithm: 'aws:kms', KMSMasterKeyID }, BucketKeyEnabled: true }
    : { ServerSideEncryptionByDefault: { SSEAlgorithm: 'AES256' } };
  return {
    HistoryBucket: {
      Type: 'AWS::S3::Bucket',
      // CloudFormation cannot delete a bucket that holds objects, and `remove` would fail halfway.
      DeletionPolicy: 'RetainExceptOnCreate',
      UpdateReplacePolicy: 'Retain',
      Properties: {
        BucketName: ownBucket(params),
        BucketEncryption: { ServerSideEncryptionConfiguration: [encryption] },
        LifecycleConfiguration: { Rules: [{ Id: 'expiry', Status: 'Enabled', ExpirationInDays }] },
        PublicAccessBlockConfiguration: {
          BlockPublicAcls: true,
          BlockPublicPolicy: true,
          IgnorePublicAcls: true,
          RestrictPublicBuckets: true,
        },
      },
    },
    HistoryBucketPolicy: {
      Type: 'AWS::S3::BucketPolicy',
      Properties: { Bucket: { Ref: 'HistoryBucket' }, PolicyDocument: tlsOnly(ownBucket(params)) },
    },
  };
}
