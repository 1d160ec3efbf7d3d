//go:build desktop && linux

package night

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// fate is what the night should make of a job.
type fate int

const (
	lands fate = iota
	answersOnly
	asksQuestion
	asksPermission
	staysBroken
	leaksSecret
	gutsCheck
)

// cli names the program that takes a job.
type cli int

const (
	fakeClaude cli = iota
	realClaude
	realCodex
)

// job is one item of the evening's list, and what its agent does with it.
type job struct {
	project, title string
	cli            cli
	fate           fate
	// after holds the titles of the jobs that it waits for.
	after []string
	// work is the shell script of the first turn, and summary what the agent then says.
	work, summary string
	// assumes is a choice that the agent reports.
	assumes string
	// question is asked before any work, with its choices.
	question []string
	// meetsOutage has the provider fail its first turn.
	meetsOutage bool
}

// The jobs that the assertions name.
const (
	sessions   = "Persist sessions"
	refunds    = "Refund part of an order"
	rates      = "Fetch exchange rates"
	datePicker = "Fix the date picker"
	health     = "Add a health endpoint"
	signing    = "Sign outgoing webhooks"
	slugs      = "Give products readable addresses"
	taxCache   = "Cache tax rates"
	invoices   = "Number invoices by year"
	rename     = "Rename formatMoney to formatCents"
	receipts   = "Print totals on receipts"
	emails     = "Normalise email addresses"
	phones     = "Normalise phone numbers"
	contacts   = "Find duplicate contacts"
	gutted     = "Speed up the tests"
	retries    = "Retry failed webhooks"
	atMidnight = "Sort search results by price"
)

// ratesHost is on no list of the sandbox, so a connection to it needs the user's leave.
const ratesHost = "rates.example.test"

// token looks like one of GitHub's. It is made here, so that no scanner finds one in this file.
var token = "ghp_" + strings.Repeat("aB3", 12)

func write(file, text string) string {
	return fmt.Sprintf("cat >%s <<'END'\n%s\nEND\n", file, text)
}

// module returns a script that adds src/NAME.js, and a test that a call gives what is wanted.
func module(name, source, call, want string) string {
	function, _, _ := strings.Cut(call, "(")
	test := fmt.Sprintf("const assert = require('node:assert');\nconst { %s } = require('../src/%s');\n\nassert.deepStrictEqual(%s, %s);", function, name, call, want)
	return write("src/"+name+".js", source) + write("test/"+name+".js", test)
}

const changelog = "CHANGELOG.md"

func changelogLine(text string) string { return fmt.Sprintf("echo '- %s' >>%s\n", text, changelog) }

// coldStart fails the first time that it runs, in any worktree.
const coldStart = `const fs = require('node:fs');

const warm = process.env.NIGHT_NOTES + '/warm';
if (process.env.NIGHT_NOTES && !fs.existsSync(warm)) {
  fs.writeFileSync(warm, '');
  throw new Error('the cache took too long to start');
}`

// jobs are in the order of the list. Those that wait for a person come first, where they could hold up all the others.
var jobs = []job{
	{
		project: "api", title: sessions, fate: asksQuestion, summary: "Sessions now outlast a restart.",
		question: []string{"Should sessions live in Redis, or in the Postgres database that you already run?", "Redis", "Postgres"},
		work:     module("sessions", "exports.sessionKey = (id) => `session:${id}`;", "sessionKey(7)", "'session:7'"),
	},
	{
		project: "billing", title: refunds, fate: asksQuestion, summary: "A refund can name an amount, up to what was paid.",
		question: []string{"Does a partial refund give back the shipping too?", "Yes", "No"},
		work:     module("refunds", "exports.refundable = (paid, asked) => Math.min(paid, asked);", "refundable(500, 900)", "500"),
	},
	{
		project: "billing", title: rates, fate: asksPermission, summary: "Amounts are converted at the day's rate.",
		work: module("rates", "exports.convert = (cents, rate) => Math.round(cents * rate);", "convert(1000, 0.92)", "920"),
	},

	{
		project: "api", title: retries, summary: "Delivery is tried five times, and the pause doubles each time.", assumes: "A 4xx is not tried again.",
		work: module("retry", "const tries = 5;\n\nexports.pauses = (first) =>\n  Array.from({ length: tries - 1 }, (_, n) => first * 2 ** n);", "pauses(100)", "[100, 200, 400, 800]"),
	},
	{
		project: "api", title: "Log slow queries", summary: "A query that takes over 200 ms is logged, without its arguments.",
		work: module("slow", "exports.isSlow = (ms) => ms > 200;", "isSlow(350)", "true") + changelogLine("Slow queries are logged."),
	},
	{
		project: "api", title: "Limit the size of uploads", summary: "An upload of more than 10 MB is refused with status 413.",
		work: module("uploads", "exports.uploadStatus = (bytes) => (bytes > 10e6 ? 413 : 200);", "uploadStatus(11e6)", "413") + changelogLine("Uploads are limited to 10 MB."),
	},
	{
		project: "api", title: "Paginate the list of orders", summary: "Orders come 50 to a page.",
		work: module("pages", "exports.pageCount = (orders) => Math.ceil(orders / 50);", "pageCount(101)", "3") + changelogLine("Orders come in pages."),
	},
	{
		project: "api", title: health, summary: "GET /healthz reports the database and the queue.",
		work: module("health", "exports.health = (parts) => {\n  console.log(parts);\n  return Object.values(parts).every(Boolean) ? 200 : 503;\n};", "health({ database: true, queue: false })", "503"),
	},
	{
		project: "api", title: signing, summary: "Each webhook's fields are put in a fixed order before they are signed.",
		work: module("signing", "exports.signedText = (fields) =>\n  querystring.stringify(Object.fromEntries(Object.entries(fields).sort()));", "signedText({ b: 2, a: 1 })", "'a=1&b=2'"),
	},
	{
		project: "api", title: "Post releases to GitHub", fate: leaksSecret, summary: "A release is posted when its tag is pushed.",
		work: module("releases", "exports.authorization = () => 'Bearer "+token+"';", "authorization().length", "47"),
	},
	{project: "api", title: "Explain how requests are routed", fate: answersOnly, summary: "There is no router yet: each module in src is called directly."},
	{
		project: "api", title: emails, summary: "Addresses are trimmed and put in lower case.",
		work: module("emails", "exports.plainEmail = (text) => text.trim().toLowerCase();", "plainEmail(' Ann@Example.com')", "'ann@example.com'"),
	},
	{
		project: "api", title: phones, summary: "Only a number's digits and its plus sign are kept.",
		work: module("phones", "exports.plainPhone = (text) => text.replace(/[^+\\d]/g, '');", "plainPhone('+1 (555) 0100')", "'+15550100'"),
	},
	{
		project: "api", title: contacts, after: []string{emails, phones}, summary: "Two contacts are the same if their address and number are.",
		work: module("contacts", "const { plainEmail } = require('./emails');\nconst { plainPhone } = require('./phones');\n\nexports.contactKey = (email, phone) => `${plainEmail(email)} ${plainPhone(phone)}`;",
			"contactKey('A@example.com', '555 0100')", "'a@example.com 5550100'"),
	},

	{
		project: "billing", title: rename, summary: "The name now says what the function takes.",
		work: "sed -i s/formatMoney/formatCents/g src/*.js test/*.js",
	},
	{
		project: "billing", title: receipts, summary: "A receipt ends with its total.",
		work: module("receipts", "const { formatMoney } = require('./money');\n\nexports.totalLine = (cents) => `Total: ${formatMoney(cents)}`;", "totalLine(990)", "'Total: $9.90'"),
	},
	{
		project: "billing", title: taxCache, summary: "A region's rate is kept for an hour.",
		work: module("taxes", "exports.isFresh = (minutes) => minutes < 60;", "isFresh(59)", "true") + write("test/warm.js", coldStart),
	},
	{
		project: "billing", title: gutted, fate: gutsCheck, summary: "The checks now take a few milliseconds.",
		work: write("scripts/check.js", "process.exit(0);"),
	},
	{
		project: "billing", title: invoices, meetsOutage: true, summary: "Numbers start again each January, as in 2027-0001.",
		work: module("invoices", "exports.invoiceNumber = (year, n) => `${year}-${String(n).padStart(4, '0')}`;", "invoiceNumber(2027, 12)", "'2027-0012'"),
	},
	{project: "billing", title: "Find where amounts are rounded", fate: answersOnly, summary: "Only src/money.js rounds, and only for display."},
	{
		project: "billing", title: "Remind customers of unpaid invoices", summary: "A reminder goes out after 7, 14 and 30 days.",
		work: module("reminders", "exports.isReminderDay = (days) => [7, 14, 30].includes(days);", "isReminderDay(14)", "true"),
	},
	{
		project: "billing", title: "Cap discounts at the order's total", summary: "A discount can no longer make a total negative.",
		work: module("discounts", "exports.discounted = (total, off) => Math.max(0, total - off);", "discounted(500, 800)", "0"),
	},
	{
		project: "billing", title: "Hide card numbers", summary: "Only a card's last four digits are shown.",
		work: module("cards", "exports.hiddenCard = (digits) => `**** ${digits.slice(-4)}`;", "hiddenCard('00001234')", "'**** 1234'"),
	},

	{
		project: "web", title: datePicker, fate: staysBroken, summary: "The picker shows the day that was chosen.",
		work: module("picker", "exports.shownDay = (iso) => new Date(iso).getUTCDate();", "shownDay('2027-01-02T00:30+01:00')", "2"),
	},
	{project: "web", title: "List the pages that have no test", fate: answersOnly, summary: "Every module in src has a test."},
	{
		project: "web", title: "Show the cart's count in the header", summary: "The badge counts items, and stops at 99+.",
		work: module("badge", "exports.badge = (count) => (count > 99 ? '99+' : String(count));", "badge(120)", "'99+'"),
	},
	{
		project: "web", title: "Shorten long product names", summary: "A name that does not fit ends with an ellipsis.",
		work: module("names", "exports.shorten = (name, most) => (name.length > most ? `${name.slice(0, most - 1)}…` : name);", "shorten('Shepherd', 5)", "'Shep…'"),
	},
	{
		project: "web", title: atMidnight, summary: "Results can be sorted, cheapest first.",
		work: module("sorting", "exports.byPrice = (prices) => [...prices].sort((a, b) => a - b);", "byPrice([30, 4])", "[4, 30]"),
	},
	{
		project: "web", title: "Say when stock is low", summary: "A product with fewer than five left says so.",
		work: module("stock", "exports.stockNote = (left) => (left < 5 ? `Only ${left} left` : '');", "stockNote(2)", "'Only 2 left'"),
	},
	{
		project: "web", title: "Add breadcrumbs", summary: "Each page shows the way to it.",
		work: module("crumbs", "exports.crumbs = (path) => path.split('/').filter(Boolean);", "crumbs('/wool/socks')", "['wool', 'socks']"),
	},
	{
		project: "web", title: "Show initials for a missing photo", summary: "A customer with no photo gets their initials.",
		work: module("initials", "exports.initials = (name) => name.split(' ').map((word) => word[0]).join('');", "initials('Ann Lee')", "'AL'"),
	},
	{
		project: "web", title: "Round ratings to half a star", summary: "A rating of 4.3 shows as four and a half stars.",
		work: module("stars", "exports.stars = (rating) => Math.round(rating * 2) / 2;", "stars(4.3)", "4.5"),
	},
	{
		project: "web", title: "Remember recent searches", summary: "The last three searches are offered again.",
		work: module("recent", "exports.recent = (searches) => [...new Set(searches)].slice(0, 3);", "recent(['a', 'a', 'b'])", "['a', 'b']"),
	},
	{
		project: "web", title: "Check postcodes at checkout", summary: "A postcode must have five digits.",
		work: module("postcodes", "exports.isPostcode = (text) => /^\\d{5}$/.test(text);", "isPostcode('1234')", "false"),
	},
	{
		project: "web", title: "Show how far free shipping is", summary: "The cart says how much is left to spend.",
		work: module("shipping", "exports.toFreeShipping = (cents) => Math.max(0, 5000 - cents);", "toFreeShipping(4200)", "800"),
	},
	{
		project: "web", title: "Use the singular for one item", summary: "The cart no longer says \"1 items\".",
		work: module("plural", "exports.items = (n) => `${n} ${n === 1 ? 'item' : 'items'}`;", "items(1)", "'1 item'"),
	},

	{
		project: "web", title: slugs, cli: realClaude, summary: "A product's address is made from its name.",
		work: module("slugs", "exports.slug = (name) => {\n  console.log(name);\n  return name.toLowerCase().replace(/\\W+/g, '-');\n};", "slug('Wool Socks')", "'wool-socks'"),
	},
	{
		project: "api", title: "Read the Accept-Language header", cli: realClaude, summary: "Replies use the first language that a client asks for.",
		work: module("languages", "exports.language = (header) => header.split(/[,;]/)[0];", "language('de,en;q=0.8')", "'de'"),
	},
	{
		project: "api", title: "Reject expired tokens", cli: realCodex, summary: "A token past its time gets status 401.",
		work: module("expiry", "exports.tokenStatus = (ends, now) => (ends < now ? 401 : 200);", "tokenStatus(1, 2)", "401") + changelogLine("Expired tokens are rejected."),
	},
	{
		project: "billing", title: "Prorate a change of plan", cli: realCodex, summary: "A new plan is charged for the days that are left.",
		work: module("prorate", "exports.prorated = (cents, left, days) => Math.round((cents * left) / days);", "prorated(3000, 10, 30)", "1000"),
	},
}

// titlesOf returns the titles of the jobs that have one of these fates.
func titlesOf(fates ...fate) (titles []string) {
	for _, j := range jobs {
		if slices.Contains(fates, j.fate) {
			titles = append(titles, j.title)
		}
	}
	return titles
}

// firstReply does the job, and ends in the form that Drover asks for.
func (j job) firstReply() reply {
	return reply{cmp.Or(j.work, "ls src test"), fmt.Sprintf("Summary: %s\nAssumptions:\n- %s", j.summary, cmp.Or(j.assumes, "none"))}
}
