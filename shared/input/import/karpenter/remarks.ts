import { isMap } from '../../../kubernetes/objects/fields.ts';
import type { Imported } from '../translate.ts';

const isEmpty = (value: unknown): boolean =>
  value === null || value === undefined || ((isMap(value) || Array.isArray(value)) && Object.keys(value).length === 0);

/** Gathers what a person must do or know, and the fields that do not carry over. It is given no field's value. */
export class Remarks {
  readonly #notes = new Set<string>();
  readonly #dropped = new Map<string, string>();

  note(text: string): void {
    this.#notes.add(text);
  }

  drop(field: string, why: string): void {
    this.#dropped.set(field, why);
  }

  /** Drops every field of a map but those that were read, so that one of a later Karpenter is listed too. */
  dropOthers(path: string, map: object, read: readonly string[], why: (field: string) => string): void {
    for (const [field, value] of Object.entries(map)) {
      if (!read.includes(field) && !isEmpty(value)) this.drop(`${path}.${field}`, why(field));
    }
  }

  get all(): Pick<Imported, 'notes' | 'noEffect'> {
    return { noEffect: [...this.#dropped].map(([flag, why]) => ({ flag, why })), notes: [...this.#notes] };
  }
}
