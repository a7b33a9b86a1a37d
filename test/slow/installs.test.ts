import { localShell } from "everyline/node";
import { expect, test } from "vitest";
import { buggy, fix, project, REPRODUCE, results } from "../run/fixture.ts";

test("a check finds the home as install left it, at the same path, whatever an earlier check did there", async () => {
  const install = 'echo "$HOME" > "$HOME/made-at"';
  const pristine =
    'test "$(cat "$HOME"/made-at)" = "$HOME" && test ! -e "$HOME/litter" || exit 1; touch "$HOME/litter"';
  const checks = { install, verify: `${pristine}; echo edited > "$HOME/made-at"` };
  const { run } = project({ main: buggy }, { checks }, { reproduce: `${pristine}; ${REPRODUCE}` });
  expect((await run(fix, { shell: localShell() })).targets).toMatchObject([{ status: "opened", proven: true }]);
});

test.each([{}, { sandbox: false }])(
  "a virtualenv, which holds absolute paths, works in every run: %j",
  async (options) => {
    // A console script as pip writes it, with the interpreter's absolute path in its first line.
    const install = `python3 -m venv --without-pip .venv
printf '#!%s/.venv/bin/python\\nimport sys; print(sys.prefix)\\n' "$PWD" > .venv/bin/prefix; chmod +x .venv/bin/prefix`;
    const verify = 'test "$(.venv/bin/prefix)" = "$PWD/.venv" && rm .venv/pyvenv.cfg';
    const { run, events, changed } = project(
      { main: buggy },
      { checks: { install, verify } },
      { reproduce: `${verify}; ${REPRODUCE}` },
    );
    const report = await run(fix, { shell: localShell(options) });
    expect([results(report), report.targets[0].proven, changed("main")]).toEqual([
      { main: "opened" },
      true,
      ["src/max.sh"],
    ]);
    expect(events.filter(({ type, command }) => type === "command-started" && command === install)).toHaveLength(2);
  },
);
