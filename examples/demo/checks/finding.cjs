// A pull request shows a command's last line, so a check ends on what it found rather than on a stack trace.
process.on("uncaughtException", (error) => {
  console.error(error.message.split("\n")[0]);
  process.exit(1);
});

exports.demand = (condition, otherwise) => {
  if (!condition) throw new Error(otherwise);
};
