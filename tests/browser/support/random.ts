import { createHash } from 'node:crypto';

/** Choices that are the same in every run with the same seed. */
export class Random {
  #draws = 0;

  constructor(private readonly seed: string) {}

  below(limit: number): number {
    const digest = createHash('sha256').update(`${this.seed} ${this.#draws++}`).digest();
    return digest.readUInt32BE() % limit;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }
}
