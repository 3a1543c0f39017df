import type { Topic } from '../../shared/explain/history/entries.ts';
import type { SettingSources } from '../../shared/input/settings.ts';
import { InputError } from '../../shared/model/errors.ts';

/** As in kubectl, `pod api-0` is `pod/api-0`. Its `--namespace` is one of Davit's settings, though. */
export function subjectOf<Parsed extends Topic>(
  words: readonly string[],
  { flags }: SettingSources,
  parse: (written: string) => Parsed,
): Parsed {
  if (words.length > (words[0]?.includes('/') ? 1 : 2)) {
    throw new InputError('give one subject, and --snapshot before each file; a time with spaces needs quotes');
  }
  const subject = parse(words.join('/'));
  const { kind, name } = subject;
  if (flags?.namespace && !['node', 'group', 'vm', 'cluster'].includes(kind) && !name.includes('/')) {
    throw new InputError(
      `--namespace says where Davit keeps its own objects; for the ${kind}’s, write ${kind}/NAMESPACE/${name}`,
    );
  }
  return subject;
}
