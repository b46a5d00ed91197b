// The long run of the soak that the tests run briefly. The argument is the seed.
import { test } from "node:test";
import { scratch } from "../test/support/scratch.ts";
import { soak } from "../test/support/soak.ts";

const seed = Number(process.argv[2] ?? 1);

test(`2,000 random operations, seed ${seed}`, (t) => soak(scratch(t), { seed, operations: 2000 }));
