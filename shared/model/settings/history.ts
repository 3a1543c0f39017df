import { optional } from './setting.ts';
import { text } from './values.ts';

export const HISTORY_SETTINGS = {
  history: optional(text, 'Where runs are recorded: a bucket’s URL or a folder.'),
};
