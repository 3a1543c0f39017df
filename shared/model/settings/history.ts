import * as z from 'zod';
import { withoutSecrets } from '../history-place.ts';
import { optional } from './setting.ts';
import { text } from './values.ts';

/** Any text is taken, because a bad setting fails every run. A deployment checks the place, and so does its first use. */
const place = z.preprocess(
  (input) => (typeof input === 'string' && input.trim() === '' ? undefined : input),
  text.transform(withoutSecrets).optional(),
);

export const HISTORY_SETTINGS = {
  history: optional(
    place,
    'Where runs are recorded: `s3://BUCKET/PREFIX`, `https://ACCOUNT.blob.core.windows.net/CONTAINER/PREFIX`, `gs://BUCKET/PREFIX` or a folder. One place holds one cluster.',
  ),
};
