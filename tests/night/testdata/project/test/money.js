const assert = require('node:assert');
const { formatMoney } = require('../src/money');

assert.strictEqual(formatMoney(1250), '$12.50');
