#!/usr/bin/env node
// The guard runs before every tool call that an agent makes, so each command is imported only when it is asked for.

const HELP = `Usage: everyline <command> [options]

Commands:
  board   Work on a crew's board: join, claim, hand in, verify and merge
  guard   A hook for Claude Code and Codex that limits an agent session's age

Options:
  -h, --help      Show this help, or a command's: everyline board --help
  -v, --version   Show the version`;

async function main([command, ...args]: string[]): Promise<number> {
  switch (command) {
    case "guard":
      return (await import("./guard/main.ts")).runGuard(args);
    case "board":
      return (await import("./board/main.ts")).runBoard(args);
    case "-v":
    case "--version": {
      const { createRequire } = await import("node:module");
      console.log(createRequire(import.meta.url)("everyline/package.json").version);
      return 0;
    }
    case "help":
    case "-h":
    case "--help":
      if (args[0] === "board" || args[0] === "guard") return main([...args, "--help"]);
      console.log(HELP);
      return 0;
    default:
      console.error(command === undefined ? HELP : `everyline has no command ${JSON.stringify(command)}.\n\n${HELP}`);
      // Agents take exit code 2 from a hook as a denial. With any other, a misspelt hook would let every tool through.
      return 2;
  }
}

process.exitCode = await main(process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  return 1;
});
