import { money } from '../../model/text.ts';
import { roundedMoney } from '../../planning/state/prices.ts';

const HOURS_A_MONTH = 730;

export const monthly = (hourly: number): string => (hourly * HOURS_A_MONTH).toFixed(2);

/** `140.16 USD`. */
export const monthlyIn = (currency: string, hourly: number): string => `${monthly(hourly)} ${currency}`;

/** `0.192 an hour (140.16 a month)`. */
export const rate = (hourly: number): string => `${money(hourly)} an hour (${monthly(hourly)} a month)`;

/** Without the crumbs of binary arithmetic, so that equal costs differ by 0. */
export const difference = (after: number, before: number): number => roundedMoney(after - before) || 0;
