// Lints src, and runs every test.
const fs = require('node:fs');
const path = require('node:path');

// The night's test counts the runs.
if (process.env.NIGHT_NOTES) {
  fs.appendFileSync(path.join(process.env.NIGHT_NOTES, 'checks'), 'ran\n');
}

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

const sources = fs.readdirSync('src').map((name) => `src/${name}`);
for (const file of ['CHANGELOG.md', ...sources]) {
  fs.readFileSync(file, 'utf8').split('\n').forEach((line, index) => {
    if (line.includes('console.log')) fail(`${file}:${index + 1}: console.log is not allowed`);
    if (/^[<=>]{7}/.test(line)) fail(`${file}:${index + 1}: a merge was left unfinished`);
  });
}

for (const name of fs.readdirSync('test')) {
  try {
    require(path.resolve('test', name));
  } catch (error) {
    const where = error.stack.match(/(src|test)\/[\w.]+:\d+/);
    fail(`${where[0]}: ${error.message}`);
  }
}
