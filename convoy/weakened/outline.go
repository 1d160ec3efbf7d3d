package weakened

import (
	"cmp"
	"hash/maphash"
	"path"
	"regexp"
	"slices"
	"strings"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

// mostSkips bounds the work, since each skip may apply to every test of its file.
const mostSkips = 2000

// outline is what a file says about its tests.
type outline struct {
	tests []*test
	skips []skip
	// assertions are the lines that assert something, in a file that declares no tests.
	assertions []sourceLine
	isEmpty    bool
	tooLarge   bool
}

type test struct {
	name string
	line int
	// words are the sorted hashes of the words of its body.
	words []uint64
	// isHollow says that its body does nothing.
	isHollow bool
	// isDormant says that it is where its runner does not look.
	isDormant bool
	// asserts says that its body has an assertion, and isCalled that its file calls it.
	asserts, isCalled bool
	// outer is the test that it is a subtest of.
	outer *test
	// partner is the same test on the other side.
	partner *test
}

// skip is a line that keeps tests from running or from failing.
type skip struct {
	// identity leaves the message out, and takes the condition in.
	identity string
	line     int
	// tests are those that it applies to.
	tests []*test
	// always says that it counts on a new test too, and everywhere that it does with no test at all.
	always, everywhere bool
	// inScript says that it counts if it is added to a script that declares no tests.
	inScript bool
}

var (
	// The one group that matches is the test's name.
	declarations = map[*language]func() *regexp.Regexp{
		golang:     lazy.Regexp(`^func (?:\([^)]*\) )?((?:Test|Fuzz)(?:[^a-z(]\w*)?)\(|^[ts]\.Run\("(.+?)",`),
		python:     lazy.Regexp(`^(?:async )?def (test\w*)`),
		javascript: lazy.Regexp(`^(?:await )?(?:[xf]?(?:it|test|specify)|Deno\.test|s?t\w?\.test)(?:\.(?:skip|only|todo|fixme|failing|fails|concurrent|serial|each|skipIf|runIf))*(?:\(|` + "`" + `)(?:.*?["'` + "`" + `](.+?)["'` + "`" + `]\s*[,)])?`),
		ruby:       lazy.Regexp(`^def (test_\w*)|^[xf]?(?:it|test|specify|scenario|example)[ (]\s*(?:["'](.+)["']|\{|do\b)`),
		php:        lazy.Regexp(`^(?:public )?function (test\w*)|^(?:it|test)\(["'](.+?)["']`),
		cLike: lazy.Regexp(`^(?:TYPED_)?TEST(?:_F|_P|_CASE)?\((.+?)\)|^(?:(?:public|static) )*(?:func|void|int) (test\w*)\(` +
			`|^(?:test|testWidgets|it)[ (]["'](.+?)["']`),
		rust:      lazy.Regexp(`^(?:pub )?mod (tests?);`),
		shellLike: lazy.Regexp(`^@test\s+(.+?)\s*\{|^(?:function\s+)?(test\w+)\s*(?:\(\)|\{)|^(?:It|test_expect_success) ["'](.+?)["']`),
		lua:       lazy.Regexp(`^it[( ]["'](.+?)["']`),
		otherText: lazy.Regexp(`^Scenario(?: Outline)?: *(.+)|^(?:subtest|test_that|It|@testset)[( ]["'](.+?)["']|^\(deftest (\S+)`),
	}
	annotation   = lazy.Regexp(`^(?:@(?:Parameterized|Repeated)?Test\b|#\[(?:\w+::)?(?:test|rstest|Test)\b|\[(?:Fact|Theory|Test|TestMethod)\b)`)
	functionName = lazy.Regexp("(\\w+|`.+`)\\s*(?:<.*>)?\\(")

	skipCalls = map[*language]func() *regexp.Regexp{
		golang: lazy.Regexp(`\b(?:[tbf]|t[bt]|T\(\))\.Skip(?:f|Now)?\(`),
		python: lazy.Regexp(`\b(?:pytest|mark)\.(?:skip|xfail|importorskip)\w*|^@(?:unittest\.)?(?:skip\w*|expectedFailure)\b|\.skipTest\(|\bSkipTest\b|__test__ *= *False`),
		javascript: lazy.Regexp(`^(?:await )?(?:it|test|describe|context|suite|Deno\.test)(?:\.\w+)?\.(?:skip|only|todo|fixme|failing|fails|skipIf|runIf|ignore)\b` +
			`|\b(?:this|t|ctx|test)\.skip\(|^[xf](?:it|test|describe|context|specify)(?:\(""|\($|\.each)`),
		ruby: lazy.Regexp(`^[xf](?:it|describe|context|specify|scenario|example)[( ]+[^=]|^@(?:module)?tag :skip`),
		php:  lazy.Regexp(`markTest(?:Skipped|Incomplete)|\)->(?:skip|only)\(`),
		rust: lazy.Regexp(`#\[ignore\b|^#\[cfg_attr\(.*\bignore\b|^#!?\[cfg\((?:.*any\(\)|false|FALSE)`),
		cLike: lazy.Regexp(`@(?:Disabled\w*|Enabled\w+|Ignore)\b|\bassume(?:True|False|That)\(|^\[(?:.*, *)?(?:Ignore|Explicit)\b|^\[.*\bSkip\s*=` +
			`|\bAssert\.Ignore\b|\bGTEST_SKIP\b|^TEST.*\bDISABLED_|\bXCTSkip|^#if 0\b|@Test\(.*enabled *= *false|SkipZigTest`),
		shellLike: lazy.Regexp(`\bstartSkipping\b`),
		lua:       lazy.Regexp(`^pending\(`),
		otherText: lazy.Regexp(`^@(?:skip|ignore)\b|\bskip_all\b|^skip\(`),
	}
	bareSkip    = lazy.Regexp(`^(?:skip|pending)\b *(?:$|["'(]|if\b|unless\b)|(?:&&|\|\||then) +skip\b`)
	skipOption  = lazy.Regexp(`\b(?:skip|todo|only|ignore|focus): *(?:true|"")|, *:(?:skip|focus|pending)\b`)
	exitSuccess = lazy.Regexp(`^(?:exit(?: 0)?|(?:sys\.|os\._|process\.)?exit\(0?\)|raise SystemExit(?:\(0?\))?);?$`)
	bareReturn  = lazy.Regexp(`^return(?: None| nil| 0| Ok\(\(\)\))?;?$`)
	hollowLine  = lazy.Regexp(`^(?:pass|\.\.\.|:|true|end|""|return|assert!?[ (](?:True|true|1)\)?|expect\(true\)\.toBe\w*\((?:true)?\)|[{}()\s;]*);?$`)
	assertion   = lazy.Regexp(`(?i)assert|expect|\b(?:should|ok|is|is_deeply|fail|raise|throw)\b|^(?:! *)?(?:\[\[? |test |grep |diff |cmp )|\| *(?:grep|diff|cmp) |\bexit[ (]1`)
	goPlatform  = lazy.Regexp(`_(?:windows|linux|darwin|freebsd|openbsd|netbsd|plan9|solaris|aix|js|wasm|android|ios|386|amd64|arm|arm64|s390x|riscv64|mips)_test\.go$`)

	wordSeed = maphash.MakeSeed()
)

// outliner builds the outline of one file.
type outliner struct {
	outline
	lang  *language
	lines []sourceLine
	// parents has the index of the line that each line is indented under, or -1.
	parents []int
	// declared has the test that each line declares, or nil.
	declared []*test
}

func outlineOf(file, text string) *outline {
	if len(text) > maxSize {
		return &outline{tooLarge: true}
	}
	text = task.CleanText(text)
	o := outliner{lang: languages[extensionOf(file)]}
	if o.lang == rust && !strings.Contains(text, "test") {
		return &outline{}
	}
	o.lines = scan(text, o.lang)
	o.isEmpty = len(o.lines) == 0
	o.findParents()
	o.declared = make([]*test, len(o.lines))
	for at := range o.lines {
		o.findTest(at)
	}
	for at := range o.lines {
		o.findSkip(at)
		if len(o.skips) > mostSkips {
			return &outline{tooLarge: true}
		}
	}
	if o.lang == python || o.lang == shellLike || o.lang == cLike {
		o.findCalls()
	}
	if o.lang == golang {
		o.findGoSkips(file, text)
	}
	if len(o.tests) == 0 && o.lang != golang && o.lang != rust && (hasTestName(file) || o.lang == shellLike) {
		for _, line := range o.lines {
			if assertion().MatchString(line.code) && !containsAny(line.code, "import ", "require(", "#include") || o.lang == shellLike && strings.HasPrefix(line.code, "set -e") {
				o.assertions = append(o.assertions, line)
			}
		}
	}
	// The copy lets go of the lines.
	return new(o.outline)
}

func (o *outliner) findParents() {
	o.parents = make([]int, len(o.lines))
	for at, line := range o.lines {
		parent := at - 1
		for parent >= 0 && o.lines[parent].indent >= line.indent {
			if o.lines[parent].indent == line.indent && continuesHeader(line.code) {
				break
			}
			parent = o.parents[parent]
		}
		o.parents[at] = parent
	}
}

func (o *outliner) findTest(at int) {
	line := o.lines[at]
	if !containsAny(line.code, "est", "EST", "it", "It", "Fuzz", ".Run(", "Fact", "Theory", "specify", "cenario", "example") {
		return
	}
	var name string
	if strings.ContainsRune("@#[", rune(line.code[0])) && annotation().MatchString(line.code) {
		// The function follows its annotations, or shares a line with one.
		at = o.annotated(at)
		if groups := functionName().FindStringSubmatch(o.lines[at].text); groups != nil {
			name = groups[1]
		}
	} else if groups := declarations[o.lang]().FindStringSubmatch(line.text[:min(len(line.text), 1000)]); groups != nil {
		name = strings.Join(groups[1:], "")
		if name == "" && strings.HasSuffix(line.code, "(") && at+1 < len(o.lines) {
			name = strings.Trim(o.lines[at+1].text, "\"'`,")
		}
		// JUnit 4 and later run only what is annotated.
		if name == "TestMain" || o.lang == cLike && strings.Contains(line.code, "void ") && o.usesAnnotations() {
			return
		}
	} else {
		return
	}
	if o.declared[at] != nil {
		return
	}
	t := &test{name: strings.Clone(name), line: o.lines[at].number}
	body := o.lines[at+1 : blockEnd(o.lines, at)]
	if len(body) == 0 {
		// All of it is on one line.
		rest := strings.Replace(o.lines[at].text, name, "", 1)
		t.words = appendWords(nil, rest)
		t.isHollow = hasAnySuffix(strings.TrimRight(o.lines[at].code, ");"), "{", "{}", "{ }", " do", ": pass", ": ...")
	} else {
		t.isHollow = !slices.ContainsFunc(body, func(l sourceLine) bool { return !hollowLine().MatchString(l.code) })
	}
	for _, l := range body {
		t.words = appendWords(t.words, l.text)
		t.asserts = t.asserts || containsAny(l.code, "ssert", "xpect", "t.Error", "t.Fatal", "require.", "should", "raises", "EXPECT", "ASSERT")
	}
	slices.Sort(t.words)
	if parent := o.parents[at]; o.lang == python && parent >= 0 {
		header := o.lines[parent].code
		t.isDormant = !strings.HasPrefix(header, "class Test") && (!strings.HasPrefix(header, "class ") || !strings.Contains(header, "("))
	}
	if parent := o.parents[at]; parent >= 0 {
		t.outer = o.declared[parent]
	}
	o.declared[at] = t
	o.tests = append(o.tests, t)
}

func (o *outliner) usesAnnotations() bool {
	return slices.ContainsFunc(o.lines[:min(len(o.lines), 200)], func(l sourceLine) bool {
		return strings.HasPrefix(l.code, "import ") && containsAny(l.code, "org.junit", "org.testng")
	})
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// annotated returns the line that an annotation is about. Any other line is about itself.
func (o *outliner) annotated(at int) int {
	for range mostDepth {
		code := o.lines[at].code
		// A line may also close the brackets of a long annotation.
		if o.lang == shellLike || !hasAnyPrefix(code, "@", "#[", "[", ")", "]") || hasAnySuffix(code, "{", "}") && !strings.Contains(code, "({") {
			break
		}
		at = min(blockEnd(o.lines, at), len(o.lines)-1)
	}
	return at
}

// findCalls notes the tests that the file calls by name, as one with no test runner does.
func (o *outliner) findCalls() {
	byName := map[string]*test{}
	for _, t := range o.tests {
		byName[t.name] = t
	}
	for at, line := range o.lines {
		if o.declared[at] == nil && strings.Contains(line.code, "test") {
			for _, word := range identifier().FindAllString(line.code, -1) {
				if t := byName[word]; t != nil {
					t.isCalled = true
				}
			}
		}
	}
}

func appendWords(words []uint64, text string) []uint64 {
	isSeparator := func(r rune) bool {
		return r < '0' || r > '9' && r < 'A' || r > 'Z' && r < 'a' && r != '_' || r > 'z' && r < 0x80
	}
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		words = append(words, maphash.String(wordSeed, word))
	}
	return words
}

// isEarlyExit reports whether a line ends a program with success where that hides something.
func isEarlyExit(lines []sourceLine, at int) bool {
	return strings.Contains(strings.ToLower(lines[at].code), "exit") && exitSuccess().MatchString(lines[at].code) && (at < len(lines)-1 || at == 0)
}

// skipMark returns what makes a line a skip, or "".
func (o *outliner) skipMark(at int) string {
	line := o.lines[at]
	parent := o.parents[at]
	code := line.code[:min(len(line.code), 1000)]
	switch {
	case line.indent == 0 && isEarlyExit(o.lines, at):
		return "exit"
	case o.lang == shellLike && code == "exit 0" && line.indent == 0 && o.hidesLastAssertion(at):
		return "exit"
	case hasAnyPrefix(code, "if (true) return", "if true { return"),
		strings.HasPrefix(code, "return") && parent >= 0 && hasAnyPrefix(o.lines[parent].code, "if True:", "if true {", "if (true)"):
		return "return"
	case strings.HasPrefix(code, "return") && parent >= 0 && o.declared[parent] != nil:
		if at+1 < len(o.lines) && o.lines[at+1].indent == line.indent && bareReturn().MatchString(code) {
			return "return"
		}
	case o.lang == shellLike && hasAnySuffix(code, "|| true", "|| :") && assertion().MatchString(code):
		return "|| true"
	case hasAnyPrefix(code, "if False:", "if (false)", "if false {", "if false;"):
		return "if false"
	case !containsAny(code, "kip", "KIP", "gnore", "only", "todo", "fixme", "fail", "Fail", "xit", "xtest", "fit", "describe", "context", "xspecify",
		"abled", "ABLED", "runIf", "__test__", "assume", "cfg", "Explicit", "Incomplete", "#if", "pending", "focus"):
	case (o.lang == ruby || o.lang == shellLike || o.lang == javascript) && bareSkip().MatchString(code):
		return "skip"
	case o.declared[at] != nil || hasAnyPrefix(code, "describe", "context", "RSpec.describe"):
		return cmp.Or(skipCalls[o.lang]().FindString(code), skipOption().FindString(code))
	default:
		return skipCalls[o.lang]().FindString(code)
	}
	return ""
}

// hidesLastAssertion reports whether a shell script's last line discards the status of an assertion.
func (o *outliner) hidesLastAssertion(at int) bool {
	previous := o.lines[at-1].code
	return assertion().MatchString(previous) && !containsAny(previous, "||", "assert", "expect") &&
		!slices.ContainsFunc(o.lines, func(l sourceLine) bool { return strings.HasPrefix(l.code, "set -e") })
}

func (o *outliner) findSkip(at int) {
	mark := o.skipMark(at)
	if mark == "" {
		return
	}
	line := o.lines[at]
	s := skip{identity: strings.Clone(mark), line: line.number}
	conditional := containsAny(mark, "If", "if", "Unless", "importorskip", "assume", "Enabled", "DisabledOn", "cfg_attr") && !strings.Contains(mark, "xspecify") ||
		o.declared[at] == nil && containsAny(" "+line.code, " if ", " unless ", "&&", "||")
	if conditional {
		for _, l := range o.lines[at:blockEnd(o.lines, at)] {
			condition, _, _ := strings.Cut(l.text, "reason")
			s.identity += strings.Join(identifier().FindAllString(condition, -1), " ") + " "
			if o.declared[at] != nil {
				break
			}
		}
	}
	if parent := o.parents[at]; parent >= 0 && hasAnyPrefix(o.lines[parent].code, "if", "el", "} else", "unless", "case", "default", "except", "} catch", "rescue") {
		conditional = true
		s.identity += strings.Join(strings.Fields(o.lines[parent].text), "")
	}
	s.tests = o.testsUnder(at)
	s.everywhere = containsAny(mark, "only", "focus") || hasAnyPrefix(mark, "fit", "fdescribe", "fcontext", "fspecify")
	s.inScript = len(o.tests) == 0 && (mark == "exit" || mark == "|| true" || o.lang == shellLike && !conditional)
	s.always = !conditional && !containsAny(mark, "todo", "|| true")
	o.skips = append(o.skips, s)
}

// testsUnder returns the tests that a skip on a line applies to.
func (o *outliner) testsUnder(at int) []*test {
	for block := o.annotated(at); block >= 0; block = o.parents[block] {
		if o.declared[block] != nil {
			return o.declared[block : block+1]
		}
		inside := slices.DeleteFunc(slices.Clone(o.declared[block:blockEnd(o.lines, block)]), func(t *test) bool { return t == nil })
		if len(inside) > 0 {
			return inside
		}
		// A helper's skip applies to the tests that call it.
		header := o.lines[block].code
		if groups := helperName().FindStringSubmatch(header); groups != nil && !hasAnyPrefix(strings.ToLower(groups[1]), "setup", "before", "testmain") {
			name := maphash.String(wordSeed, groups[1])
			return slices.DeleteFunc(slices.Clone(o.tests), func(t *test) bool {
				_, calls := slices.BinarySearch(t.words, name)
				return !calls && (block == 0 || !strings.Contains(o.lines[block-1].code, "autouse"))
			})
		}
	}
	return o.tests
}

var helperName = lazy.Regexp(`^(?:func (?:\([^)]*\) )?|(?:async )?def |(?:async )?function |fn )(\w+)`)

// findGoSkips adds a build constraint, and a TestMain that cannot fail.
func (o *outliner) findGoSkips(file, text string) {
	header, _, _ := strings.Cut(text, "\npackage ")
	for i, line := range strings.Split(header, "\n") {
		if constraint, ok := strings.CutPrefix(line, "//go:build "); ok {
			o.skips = append(o.skips, skip{identity: strings.Join(strings.Fields(constraint), ""), line: i + 1, tests: o.tests, always: constraint == "ignore"})
		}
	}
	if platform := goPlatform().FindString(path.Base(file)); platform != "" {
		o.skips = append(o.skips, skip{identity: platform, tests: o.tests})
	}
	for at, line := range o.lines {
		groups := testMain().FindStringSubmatch(line.code[:min(len(line.code), 100)])
		if groups == nil {
			continue
		}
		var body []string
		leaves := false
		for i, l := range o.lines[at:blockEnd(o.lines, at)] {
			body = append(body, l.code)
			// An exit under a condition is how a test binary doubles as another program.
			leaves = leaves || (i == 0 || o.parents[at+i] == at) && strings.Contains(l.code, "os.Exit(0)") ||
				o.parents[at+i] == at && l.code == "return" && !strings.Contains(strings.Join(body, " "), ".Run()")
		}
		_, rest, _ := strings.Cut(strings.Join(body, " "), "testing.M)")
		if leaves || !slices.Contains(identifier().FindAllString(rest, -1), groups[1]) {
			o.skips = append(o.skips, skip{identity: "TestMain" + rest, line: line.number, everywhere: true})
		}
	}
}

var testMain = lazy.Regexp(`^func TestMain\((\w*) ?\*testing\.M\)`)
