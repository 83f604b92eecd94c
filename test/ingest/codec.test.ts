import fc from "fast-check";
import { expect, test } from "vitest";
import { decode, Encoder } from "../../src/runs/packing/codec.ts";

function roundTrip(values) {
  const encoder = new Encoder();
  const spans = values.map((value) => encoder.add(value));
  const bytes = encoder.take();
  return spans.map((span) => decode(bytes.subarray(...span), encoder.shapes));
}

test("each value comes back from its own span", () => {
  const anything = fc.anything({ withMap: true, withSet: true, withBigInt: true });
  fc.assert(
    fc.property(fc.array(anything), (values) => {
      expect(roundTrip(values)).toStrictEqual(values);
    }),
    { seed: 1 },
  );
});

test("keeps what JSON would lose or obey", () => {
  const odd = [{ absent: undefined }, Number.NaN, -0, "\ud800", JSON.parse('{"__proto__":1}')];
  expect(roundTrip(odd)).toStrictEqual(odd);
});

test("a lazy value comes back when it is asked for, in any order and more than once", () => {
  const long = Array.from({ length: 300 }, (_, index) => `item ${index}`);
  const [{ outer, last }] = roundTrip([{ outer: () => [() => long, 1], last: () => ["end"] }]);
  expect(last()).toEqual(["end"]);
  const [inner, one] = outer();
  expect([inner(), one, inner()]).toEqual([long, 1, long]);
});

test("a key is never run as code", () => {
  const keys = { '"}; throw 1; //': 1, "\u2028": 2, "": 3, 0: 4 };
  expect(roundTrip([keys])).toStrictEqual([keys]);
});
