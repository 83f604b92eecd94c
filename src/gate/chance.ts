/**
 * The chance below which a difference is taken as real. It is low, since each question is tested.
 */
const RARE = 0.0001;
/** The same for a fall of 50 points or more, which a small log could otherwise never show. */
const RARE_FOR_A_COLLAPSE = 0.025;

/** For example, 3 of 8 runs. */
type Proportion = readonly [some: number, all: number];

function logChoose(n: number, k: number): number {
  let sum = 0;
  for (let i = 1; i <= k; i++) sum += Math.log((n - k + i) / i);
  return sum;
}

/** Whether the first proportion is above the second by more than chance: Fisher's exact test. */
export function exceeds([a, n]: Proportion, [b, m]: Proportion): boolean {
  if (a * m <= b * n) return false;
  let term = Math.exp(logChoose(n, a) + logChoose(m, b) - logChoose(n + m, a + b));
  let chance = 0;
  for (let [x, y] = [a, b]; x <= n && y >= 0; x++, y--) {
    chance += term;
    term *= ((n - x) * y) / ((x + 1) * (m - y + 1));
  }
  return chance < (a / n - b / m >= 0.5 ? RARE_FOR_A_COLLAPSE : RARE);
}
