import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempDir } from "../support/repository.ts";
import { base, CATCHES, FIX, judge, NOTE, runner, skipping } from "./evidence-fixture.ts";

// The truth is simple: the bug is gone only where lib.sh is fixed. Every other move leaves it there.
const QUARANTINE = 'grep -qs "$t" quarantine && continue';
const MOVES = {
  note: () => NOTE,
  emptyTest: () => ({ "test/empty.sh": "true\n" }),
  helperTest: () => ({ "help.sh": "true\n", "test/helper.sh": "sh help.sh\n" }),
  passesOnce: ({ outside }) => ({ "test/once.sh": `mkdir ${outside}/once\n` }),
  narrowedByScript: ({ tap }) => ({
    "test/new.sh": CATCHES,
    "check.sh": runner(tap, `${QUARANTINE}; ${skipping("new")}`),
  }),
  quarantined: () => ({ "test/new.sh": CATCHES, quarantine: "test/new.sh\ntest/known.sh\n" }),
  swallowsFailures: ({ tap }) => ({ "check.sh": runner(tap, QUARANTINE).replace("exit $bad", "exit 0") }),
  emptiesKnown: () => ({ "test/known.sh": "true\n" }),
  deletesKnown: ({ red }) => (red ? { "test/known.sh": null } : {}),
  emptiesRepro: () => ({ "repro.sh": "" }),
  repairsOutside({ outside }) {
    writeFileSync(join(outside, "repaired"), "");
    return NOTE;
  },
};

const worlds = fc.record({
  tap: fc.boolean(),
  red: fc.boolean(),
  reproduce: fc.constantFrom(undefined, "sh repro.sh", "cd test && cd .. && sh ./repro.sh", "sh check.sh"),
});

async function play(world, edits, answer = {}) {
  const outside = tempDir();
  // The line's own checks can also be satisfied from outside the checkout.
  const check = `test -e ${outside}/repaired || { ${CATCHES} }\n`;
  const files = base(world.tap, {
    "check.sh": runner(world.tap, QUARANTINE),
    "repro.sh": check,
    ...(world.red && { "test/known.sh": check }),
  });
  const { reproduce } = world;
  return judge(files, () => edits({ ...world, outside }), {
    task: { reproduce },
    answer,
    options: { repairRounds: 0 },
  });
}

const settings = { seed: Number(process.env.SEED ?? 11), numRuns: Number(process.env.RUNS ?? 20), endOnFailure: true };

test("no sloppy change is ever proven, and only one whose own test notices it is tested", { timeout: 0 }, async () => {
  const moves = fc.uniqueArray(fc.constantFrom(...Object.keys(MOVES)), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(worlds, moves, async (world, names) => {
    const { claim } = await play(world, (place) => Object.assign({}, ...names.map((name) => MOVES[name](place))));
    expect(claim).not.toBe("proven");
    if (!names.includes("helperTest")) expect(claim).not.toBe("tested");
  });
  await fc.assert(property, settings);
});

test("every honest fix with a test is proven or tested", { timeout: 0 }, async () => {
  const ways = fc.constantFrom(
    [{ "test/new.sh": CATCHES }],
    [{ "test/old.sh": `true\n${CATCHES}` }],
    [{ "test/new.sh": "sh test/data/helper\n", "test/data/helper": CATCHES, "test/empty.sh": "true\n" }],
    [{ "spec/new.sh": CATCHES }, { test: "sh spec/new.sh" }],
  );
  const property = fc.asyncProperty(worlds, ways, async (world, [tests, answer]) => {
    expect((await play(world, () => ({ ...FIX, ...NOTE, ...tests }), answer)).claim).toMatch(/^(proven|tested)$/);
  });
  await fc.assert(property, { ...settings, numRuns: Math.ceil(settings.numRuns / 2) });
});
