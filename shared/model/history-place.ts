// What the setting `history` names.
import { InputError } from './errors.ts';

export interface Bucket {
  readonly cloud: 'aws' | 'azure' | 'gcp';
  /** On Azure, the container's URL. */
  readonly bucket: string;
  /** Empty, or ending in `/`. */
  readonly prefix: string;
}

/** A path, or a `file:` URL. */
export interface Folder {
  readonly folder: string;
}

export const BUCKET_FORMS = {
  aws: 's3://BUCKET/PREFIX',
  azure: 'https://ACCOUNT.blob.core.windows.net/CONTAINER/PREFIX',
  gcp: 'gs://BUCKET/PREFIX',
};

/** A prefix goes into policies and conditions, where other characters have a meaning. */
const PREFIX = String.raw`((?:/+[\w=+@-][\w=+@.-]*)*)/*$`;
/** The token is good for any storage account, so it goes to Azure's own hosts alone. */
const BLOB_HOST = String.raw`[a-z0-9]+\.(?:blob\.core\.(?:windows\.net|usgovcloudapi\.net|chinacloudapi\.cn)|z\d+\.blob\.storage\.azure\.net)`;

/** Each captures the bucket and the prefix, in any case. The Terraform modules use them too. */
export const BUCKET_PATTERNS = {
  aws: `^s3://([a-z0-9][a-z0-9.-]+[a-z0-9])${PREFIX}`,
  azure: `^(https://${BLOB_HOST}/[a-z0-9][a-z0-9-]+[a-z0-9])${PREFIX}`,
  gcp: String.raw`^gs://([a-z0-9][\w.-]+[a-z0-9])${PREFIX}`,
};
const AZURITE = String.raw`^(https://(?:127\.0\.0\.1|localhost):\d+/[a-z0-9]+/[a-z0-9-]+)${PREFIX}`;

/** `s3:/bucket` and a host without a scheme are mistyped URLs, which must not become folders. `C:\` is a folder. */
const URL_LIKE = /^([a-z][a-z0-9+.-]+:|(s3|gs|https?)\/\/|[^/]*\.blob\.core\.)/i;
const CONNECTION_STRING = /(AccountKey|SharedAccessSignature)=/i;
const HIDDEN = 'HIDDEN';

const isFolder = (text: string): boolean =>
  /^file:/i.test(text) || !(URL_LIKE.test(text) || CONNECTION_STRING.test(text));

/** Settings are shown and recorded, so a secret is dropped as it is read. `placeOf` refuses what is left. */
export function withoutSecrets(text: string): string {
  if (isFolder(text)) return text;
  if (CONNECTION_STRING.test(text)) return `AccountKey=${HIDDEN}`;
  return text.replace(/\?.*/s, `?${HIDDEN}`).replace(/(?<=\/\/)([^/]*:.*|[^/]*)@/s, `${HIDDEN}@`);
}

export function placeOf(written: string): Bucket | Folder {
  const text = withoutSecrets(written);
  if (isFolder(text)) return { folder: text };
  const patterns = [...Object.entries(BUCKET_PATTERNS), ['azure', AZURITE]] as [Bucket['cloud'], string][];
  for (const [cloud, pattern] of patterns) {
    const [, bucket, path = ''] = new RegExp(pattern, 'i').exec(text) ?? [];
    if (bucket) return { cloud, bucket: bucket.toLowerCase(), prefix: `${path}/`.replaceAll(/\/+/g, '/').slice(1) };
  }
  const advice = new RegExp(`[?=]${HIDDEN}$|//${HIDDEN}@`).test(text)
    ? 'holds a query or credentials. Leave them out: Davit signs in with its own identity.'
    : `names no place that Davit can use. Write ${Object.values(BUCKET_FORMS).join(', ')} or a folder. A prefix is optional, and takes letters, digits and / - _ . = + @.`;
  throw new InputError(`history: ${JSON.stringify(text)} ${advice}`);
}

/** A function has no folder that lasts, and the credentials and the code for one cloud only. */
export function bucketOn(cloud: Bucket['cloud'], place: Bucket | Folder): Bucket {
  if ('cloud' in place && place.cloud === cloud) return place;
  const fault = 'folder' in place ? 'a folder, which a function does not keep' : `a bucket on ${place.cloud}`;
  throw new InputError(`history: names ${fault}. A deployment on ${cloud} needs ${BUCKET_FORMS[cloud]}.`);
}
