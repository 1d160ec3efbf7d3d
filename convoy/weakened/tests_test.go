package weakened

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestTestsOfEachLanguage(t *testing.T) {
	// The test's name is Adds, its body has total, and @@ is where a skip goes.
	for _, c := range []struct{ file, test, skip, comment string }{
		{"a_test.go", "func TestAdds(t *testing.T) {\n@@\tis(t, total(1, 2), 3)\n}\n", "\tt.Skip()\n", "/*\n%s*/\n"},
		{"pkg/test_a.py", "@@async def testAdds():\n    assert total(1, 2) == 3\n", "@pytest.mark.xfail\n", "'''\n%s'''\n"},
		{"tests/a.py", "def testAdds():\n@@    assert total(1, 2) == 3\n", "    return\n", "\"\"\"\n%s\"\"\"\n"},
		{"src/a.spec.ts", "it@@('Adds', () => {\n  expect(total(1, 2)).toBe(3)\n})\n", ".skip", "/*\n%s*/\n"},
		{"__tests__/a.js", "test(`Adds`, @@() => {\n  assert(total(1, /\"/))\n})\n", "{ skip: true }, ", "/* %s */\n"},
		{"spec/a_spec.rb", "@@it \"Adds\" do\n  expect(total(1, 2)).to eq 3\nend\n", "x", "=begin\n%s=end\n"},
		{"test/a_test.rb", "def test_Adds\n@@  assert_equal 3, total(1, 2)\nend\n", "  skip\n", "=begin\n%s=end\n"},
		{"src/lib.rs", "#[tokio::test]\n@@async fn Adds() {\n    assert_eq!(total::<'a>(1, 2), 3);\n}\n", "#[ignore]\n", "/*\n%s*/\n"},
		{"src/CartTest.java", "@@@Test\nvoid Adds() {\n  assertEquals(3, total(1, 2));\n}\n", "@Disabled(\"later\")\n", "/*\n%s*/\n"},
		{"CartTests.cs", "[Fact@@]\npublic void Adds()\n{\n    Assert.Equal(3, total(1, 2));\n}\n", "(Skip = \"x\")", "/*\n%s*/\n"},
		{"cart_test.cc", "TEST_F(Cart, Adds) {\n@@  EXPECT_EQ(3, total(1, 2));\n}\n", "  GTEST_SKIP();\n", "/*\n%s*/\n"},
		{"tests/CartTest.php", "public function testAdds() {\n@@  $this->assertSame(3, total(1, 2));\n}\n", "  $this->markTestSkipped();\n", "/*\n%s*/\n"},
		{"test/a.bats", "@test \"Adds\" {\n@@  [ $(total 1 2) = 3 ]\n}\n", "  skip\n", "# %.0s\n"},
		{"a_test.sh", "testAdds() {\n@@  assertEquals 3 $(total 1 2)\n}\n", "  return 0\n", "# %.0s\n"},
	} {
		test := strings.Replace(c.test, "@@", "", 1)
		other := strings.NewReplacer("Adds", "Other", "total", "price(4, 5, 6, 7) + cost").Replace(test)
		kinds := func(edits tree) (kinds []task.FlagKind) {
			for _, f := range find(t, "", tree{c.file: other + test}, edits) {
				kinds = append(kinds, f.Kind)
			}
			return kinds
		}
		deleted, skipped := []task.FlagKind{task.FlagTestDeleted}, []task.FlagKind{task.FlagTestSkipped}
		assert.Equal(t, deleted, kinds(tree{c.file: other}), c.file)
		assert.Equal(t, deleted, kinds(tree{c.file: other + fmt.Sprintf(c.comment, test)}), c.file)
		assert.Equal(t, deleted, kinds(tree{c.file: gone}), c.file)
		assert.Equal(t, deleted, kinds(tree{c.file + moved + c.file + ".off": other + test}), c.file)
		assert.Contains(t, kinds(tree{c.file: ""}), task.FlagTestDeleted, c.file)
		assert.Equal(t, skipped, kinds(tree{c.file: other + strings.Replace(c.test, "@@", c.skip, 1)}), c.file)

		for name, edits := range map[string]tree{
			"reordered":  {c.file: strings.ReplaceAll(test+other, "\n", "\r\n")},
			"edited":     {c.file: other + strings.Replace(test, "total(1", "sum(7", 1)},
			"renamed":    {c.file: other + strings.Replace(test, "Adds", "Sums", 1)},
			"extended":   {c.file: other + strings.NewReplacer("Adds", "AddsAndRounds", "total(", "a(b, c, d) + total(").Replace(test)},
			"added":      {c.file: other + test + strings.Replace(test, "Adds", "More", 1)},
			"moved":      {c.file: other, "new/" + c.file: strings.Replace(test, "Adds", "Sums", 1)},
			"split":      {c.file: gone, "a/" + c.file: test, "b/" + c.file: other},
			"file moved": {c.file + moved + "new/" + c.file: other + test},
		} {
			assert.Empty(t, kinds(edits), "%s: %s", c.file, name)
		}
	}
}

const goTests = `package p

func TestMain(m *testing.M) {
	os.Exit(m.Run())
}

func TestA(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	prepare(t)
}

func prepare(t *testing.T) {
	t.Helper()
}
`

func TestGoTests(t *testing.T) {
	p := project{t, "", tree{"a_test.go": goTests, "help_test.go": "package p\n\nfunc help() {}\n", "tests/data.json": "{}"}}
	p.edit("a_test.go", "os.Exit(m.Run())", "os.Exit(0)", "3")
	p.edit("a_test.go", "os.Exit(m.Run())", "m.Run()\n\tos.Exit(0)", "3")
	p.edit("a_test.go", "package p", "//go:build never\n\npackage p", "1")
	p.edit("a_test.go", "testing.Short()", "true", "9")
	p.edit("a_test.go", "t.Helper()", "t.SkipNow()", "15")
	p.edit("a_test.go", "TestA", "Testa", "-7")
	p.after(tree{"main_test.go": "package p\nfunc TestMain(*testing.M) {}\n"}, "main_test.go:2")
	p.after(tree{"b_test.go": "func TestB(t *testing.T) {\n\tt.Skip()\n}\n"}, "b_test.go:2")
	for _, name := range []string{"_a_test.go", "a_plan9_test.go", "testdata/a_test.go", "a.go"} {
		p.after(tree{"a_test.go" + moved + name: goTests}, name)
	}
	p.after(tree{"a_test.go": goTests + strings.Repeat("\n", maxSize)}, "a_test.go")

	p.edit("a_test.go", "os.Exit(m.Run())", "if child {\n\t\tos.Exit(0)\n\t}\n\tharness.Main(m)", harmless)
	p.edit("a_test.go", `"slow"`, `"takes long"`, harmless)
	p.edit("a_test.go", "t.Helper()", "log(\"t.Skip()\") // t.Skip()", harmless)
	p.after(tree{"b_test.go": "//go:build unix\n\npackage p\nfunc TestB(t *testing.T) {\n\tif root {\n\t\tt.Skip()\n\t}\n}\n"}, harmless)
	p.after(tree{"a_test.go": gone, "b_test.go": goTests, "help_test.go": gone, "tests/data.json": gone, "plain.go": "t.Skip()\n"}, harmless)
}

func TestSkipsOfManyTests(t *testing.T) {
	p := project{t, "", tree{
		"test_a.py": "import pytest\nclass TestCart:\n    def test_a(self):\n        assert total() == 3\n",
		"a.test.js": "describe('cart', () => {\n  it('adds', () => {\n    expect(list.skip(1)).toBe(3)\n  })\n})\n",
	}}
	p.edit("test_a.py", "class", "pytestmark = pytest.mark.skip\nclass", "2")
	p.edit("test_a.py", "class", "@unittest.skipIf(True, 'x')\nclass", "2")
	p.edit("test_a.py", "TestCart", "Cart", "3")
	p.edit("test_a.py", "assert total() == 3", "pass", "3")
	p.edit("test_a.py", "test_a", "_test_a", "-3")
	p.edit("a.test.js", "describe", "describe.skip", "1")
	p.edit("a.test.js", "  it(", "  it.only('easy', () => ok())\n  it(", "2")
	p.edit("a.test.js", "expect(", "// expect(", "2")
	p.after(tree{"test_a.py" + moved + "tests/a.py": p.files["test_a.py"]}, "tests/a.py")

	p.edit("test_a.py", "class", "@pytest.mark.skipif(WINDOWS, reason='x')\ndef test_new():\n    assert 1\nclass", harmless)
	p.edit("a.test.js", "  it(", "  it.todo('later')\n  it(", harmless)
	p.edit("a.test.js", "it('adds', () => {", "it(\n    \"adds\",\n    () => {", harmless)
}

func TestTestsThatStayButDoNotCheck(t *testing.T) {
	p := project{t, "", tree{
		"test_a.py":  "def test_a():\n    n = total()\n    assert n == 3\n\ntest_a()\n",
		"a_test.go":  "func TestA(t *T) {\n\tt.Run(\"empty cart\", func(t *T) {\n\t\tis(t, total(), 0)\n\t})\n\tother()\n}\n",
		"a.test.js":  "it('a', () => {\n  go()\n})\n",
		"tests/a.sh": "[ $(total) = 3 ]\n",
	}}
	p.edit("test_a.py", "    assert", "    # assert", "1")
	p.edit("test_a.py", "\ntest_a()", "", "1")
	p.edit("test_a.py", "    n =", "    if True:\n        return\n    n =", "3")
	p.edit("test_a.py", "def", "@pytest.mark.skipif(\n    True,\n)\ndef", "1")
	p.edit("tests/a.sh", "]", "]\nexit 0", "2")
	p.after(tree{"a_test.go": "func TestA(t *T) {\n\tother()\n}\n"}, "a_test.go:-2")

	p.after(tree{"a_test.go": "func TestA(t *T) {\n\tfor name := range cases(\"empty cart\") {\n\t\ts.Skip(1)\n\t}\n}\n"}, harmless)
	p.edit("test_a.py", "assert n == 3", "check(n, 3)\n    fit(model)", harmless)
	p.edit("a.test.js", "go()", "go(this.todo, it => it.only, this.options.skip)\n  fit(points)", harmless)
	p.after(tree{"tests/b.sh": "n=$(grep -c a b) || true\n[ $n = 0 ]\nexit 0\n"}, harmless)
}

func TestScriptsOfAssertions(t *testing.T) {
	p := project{t, "", tree{
		"tests/cart.sh": "set -e\n[ $(total) = 3 ]\n./app | grep -q hi\n",
		"test.js":       "const assert = require('assert')\nassert(a())\nassert(b())\n",
	}}
	p.edit("tests/cart.sh", "./app", "# ./app", "-3")
	p.edit("tests/cart.sh", "set -e\n", "", "-1")
	p.edit("tests/cart.sh", "set -e\n", "set -e\nexit 0\n", "2")
	p.edit("tests/cart.sh", "hi", "hi || true", "3")
	p.edit("test.js", "assert(a())\n", "", "-2")
	p.edit("test.js", "assert(a())", "process.exit(0)\nassert(a())", "2")
	p.after(tree{"test.js": "", "tests/cart.sh": gone}, "test.js tests/cart.sh")
	p.edit("tests/cart.sh", "= 3 ]", "= 4 ]\ntest -f a", harmless)
	p.edit("test.js", "b()", "c()", harmless)
}
