import type { Bin } from './types.ts';

/** A bin that splits its cost among its resources, and shifts it to those that it would run out of first. */
export class Seller {
  readonly bin: Bin;
  /** By lump, 1 where it may sell. */
  readonly serves: Uint8Array;
  /** The least ratio of its price to the lowest, for any lump. */
  markup = 1;
  readonly #cost: number;
  readonly #room: readonly number[];
  readonly #split: number[];
  readonly #steps: number[];
  readonly #prices: number[];
  readonly #sold: number[];

  /** Room beyond what all the pods need is worth nothing. */
  constructor(bin: Bin, cost: number, total: readonly number[], serves: Uint8Array) {
    this.bin = bin;
    this.serves = serves;
    this.#cost = cost;
    this.#room = bin.room.map((room, resource) => Math.min(room, total[resource] ?? 0));
    // A resource that the demand as a whole has little use for starts cheap.
    this.#split = this.#room.map((room, resource) => (room > 0 ? (total[resource] ?? 0) / room : 0));
    this.#steps = total.map(() => 0.5);
    this.#prices = total.map(() => 0);
    this.#sold = total.map(() => 0);
    this.#setPrices();
  }

  /** `leastHosts` is how many hosts the pods take whatever their size. */
  priceOf(need: readonly number[], leastHosts: number): number {
    let price = 0;
    for (let resource = 0; resource < need.length; resource++)
      price += (need[resource] as number) * (this.#prices[resource] as number);
    return Math.max(price, this.#cost * leastHosts);
  }

  sell(need: readonly number[], share: number): void {
    for (let resource = 0; resource < need.length; resource++)
      this.#sold[resource] = (this.#sold[resource] as number) + share * (need[resource] as number);
  }

  /** Each step grows while its direction holds and halves when that turns, as in resilient backpropagation. */
  reprice(): void {
    const room = this.#room;
    let mean = 0;
    for (let resource = 0; resource < room.length; resource++)
      mean += ((this.#prices[resource] as number) * (this.#sold[resource] as number)) / this.#cost;
    for (let resource = 0; resource < room.length && mean > 0; resource++) {
      const excess = (this.#sold[resource] as number) / (room[resource] || 1) / mean - 1;
      const last = this.#steps[resource] as number;
      const step = Math.sign(excess || last) * Math.min(1, Math.abs(last) * (excess * last > 0 ? 1.2 : 0.5));
      this.#steps[resource] = step;
      this.#split[resource] = (this.#split[resource] as number) * Math.exp(step);
    }
    this.#sold.fill(0);
    this.#setPrices();
  }

  #setPrices(): void {
    const whole = this.#split.reduce((sum, share) => sum + share, 0);
    this.#split.forEach((share, resource) => {
      this.#split[resource] = share / whole;
      this.#prices[resource] = share && (this.#cost * share) / whole / (this.#room[resource] as number);
    });
  }
}
