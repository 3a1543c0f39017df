/** `1 node`, `2 nodes`. */
export const count = (amount: number, noun: string, plural = `${noun}s`): string =>
  `${amount} ${amount === 1 ? noun : plural}`;

/** `a, b and 7 more`, so that a message stays readable at any cluster size. */
export function listOf(items: readonly string[], most = 5): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** By code unit, so that the order is the same in every locale. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

export const truncate = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;

/** To a tenth of a cent, as hourly prices are small. */
export const money = (amount: number): string => amount.toFixed(3);

const CONTROLS = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Spells out the characters that could move the cursor, forge a line or reorder one. Every outlet calls this. */
export const harmless = (text: string): string =>
  text.replace(CONTROLS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** For text whose line breaks are its own. JSON stays JSON, with the same values. */
export const harmlessLines = (text: string): string => text.split('\n').map(harmless).join('\n');

/** For words that are not Davit's own, such as a cloud's, before another sentence follows them. */
export const withFullStop = (text: string): string => text.trimEnd().replace(/(?<=[^.!?])$/, '.');

/** Joins those of the sentences that apply. */
export const sentences = (...all: (string | false | undefined)[]): string => all.filter(Boolean).join(' ');

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));
