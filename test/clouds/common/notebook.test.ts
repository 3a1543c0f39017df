import { describe, expect, test, vi } from 'vitest';
import * as z from 'zod';
import { Notebook } from '../../../shared/clouds/common/notebook.ts';

describe('a notebook', () => {
  const note = (value, expiresAt) => ({ value, expiresAt });
  const failing = () => Promise.reject(new Error('Down.'));

  test('asks once for what is expired, damaged or new, and forgets what nobody wanted', async () => {
    const earlier = { fresh: note(1, 101), expired: note(1, 100), damaged: note('1', 999), unused: note(1, 999) };
    const notebook = new Notebook(earlier, 100);
    const ask = vi.fn(async () => 2);
    const keys = ['fresh', 'expired', 'damaged', 'new', 'new'];
    expect(await Promise.all(keys.map((key) => notebook.recall(key, z.number(), 50, ask)))).toEqual([1, 2, 2, 2, 2]);
    expect(ask).toHaveBeenCalledTimes(3);
    expect(notebook.notes).toEqual({
      fresh: note(1, 101),
      expired: note(2, 150),
      damaged: note(2, 150),
      new: note(2, 150),
    });
  });

  test('falls back on an expired answer, which stays expired, and fails without one', async () => {
    const notebook = new Notebook({ expired: note(1, 0) }, 100);
    expect(await notebook.recall('expired', z.number(), 50, failing)).toBe(1);
    await expect(notebook.recall('new', z.number(), 50, failing)).rejects.toThrow('Down.');
    expect(notebook.notes).toEqual({ expired: note(1, 0) });
  });
});
