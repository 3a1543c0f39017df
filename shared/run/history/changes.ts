import { hash } from 'node:crypto';

const KEY_LENGTH = 8;
const FACT_LENGTH = 4;
const ENTRY = new RegExp(`.{${KEY_LENGTH + FACT_LENGTH}}`, 'g');

/** About 200 KB of the status ConfigMap. What does not fit counts as changed in every run. */
const MOST_SUBJECTS = 16_000;

const digest = (text: string, length: number): string => hash('sha1', text, 'base64url').slice(0, length);

/** What was last recorded of each subject, as short hashes. Unlike the journal, it never repeats and misses no change. */
export class Changes {
  readonly #earlier: Map<string, string>;
  readonly #current = new Map<string, string>();

  constructor(text = '') {
    const entries = text.match(ENTRY) ?? [];
    this.#earlier = new Map(entries.map((entry) => [entry.slice(0, KEY_LENGTH), entry.slice(KEY_LENGTH)]));
  }

  /** Notes the subject's fact, and says how that compares with the last run. */
  note(subject: string, fact: string): 'New' | 'Changed' | 'Same' {
    const [key, now] = [digest(subject, KEY_LENGTH), digest(fact, FACT_LENGTH)];
    const before = this.#earlier.get(key);
    this.#current.set(key, now);
    return before === undefined ? 'New' : before === now ? 'Same' : 'Changed';
  }

  /** For a subject that is still there, and that this run did not judge. */
  carryOver(subject: string): void {
    const key = digest(subject, KEY_LENGTH);
    const before = this.#earlier.get(key);
    if (before !== undefined) this.#current.set(key, before);
  }

  /** Whether any subject has come, gone or changed. */
  get any(): boolean {
    return (
      this.#current.size !== this.#earlier.size ||
      [...this.#current].some(([key, now]) => this.#earlier.get(key) !== now)
    );
  }

  get text(): string {
    return [...this.#current].slice(0, MOST_SUBJECTS).flat().join('');
  }
}
