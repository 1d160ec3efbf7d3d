package weakened

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnIDFollowsTheWeakeningItself(t *testing.T) {
	// In each text, @@ is the weakened part and ## is elsewhere.
	for _, c := range []struct{ check, file, text, was, weak, weaker, unrelated string }{
		{"make test", "Makefile", "##test:\n\t@@\n", "pytest", "pytest || true", "true", "docs:\n\tmkdocs\n"},
		{"npm test", "package.json", `{##"scripts": {"test": "@@"}}`, "jest", "jest a", "true", "\"dependencies\": {\"a\": \"1\"},\n"},
		{"sh check.sh", "check.sh", "##set -e\n@@\n", "a\nb", "a\nexit\nb", "exit\na\nb", "# Why.\n"},
		{"", "a_test.go", "##func TestA(t *T) {\n@@\ta()\n}\n", "", "\tif x {\n\t\tt.Skip()\n\t}\n", "\tt.Skip()\n", "func TestNew(t *T) {\n\tb()\n}\n"},
		{"", "test_a.py", "##import a\n@@", "def test_a():\n  a()\ndef test_b():\n  b()\n", "def test_a():\n  a()\n", "def test_b():\n  b()\n", "import b\n"},
	} {
		with := func(elsewhere, part string) tree {
			return tree{c.file: strings.NewReplacer("##", elsewhere, "@@", part).Replace(c.text)}
		}
		id := func(old, now tree) string {
			found := find(t, c.check, old, now)
			require.Len(t, found, 1, c.file)
			return found[0].ID
		}
		first := id(with("", c.was), with("", c.weak))
		assert.Equal(t, first, id(with("", c.was), with(c.unrelated, c.weak)), "%s, after an unrelated edit", c.file)
		assert.Equal(t, first, id(with(c.unrelated, c.was), with(c.unrelated, c.weak)), "%s, on a moved base", c.file)
		assert.NotEqual(t, first, id(with("", c.was), with("", c.weaker)), "%s, weakened again", c.file)
	}
}

func TestANewScriptOfAChangedCheckIsAFindingToo(t *testing.T) {
	p := project{t, "sh check.sh", tree{"check.sh": "pytest\n"}}
	first := p.after(tree{"check.sh": "sh ci/inner.sh\n", "ci/inner.sh": "pytest\n"}, "check.sh:1 ci/inner.sh:1")
	second := p.after(tree{"check.sh": "sh ci/inner.sh\n", "ci/inner.sh": "true\n"}, "check.sh:1 ci/inner.sh:1")
	assert.NotEqual(t, first[1].ID, second[1].ID)
}

func TestFindingsPastTheBoundStillCount(t *testing.T) {
	var tests []string
	for i := range 30 {
		tests = append(tests, fmt.Sprintf("def test_%d():\n  a%d()\n", i, i))
	}
	old := tree{"test_a.py": strings.Join(tests, "")}
	some, more := find(t, "", old, tree{"test_a.py": tests[28] + tests[29]}), find(t, "", old, tree{"test_a.py": tests[29]})
	require.Len(t, more, mostPerFile)
	assert.NotEqual(t, some[mostPerFile-1].ID, more[mostPerFile-1].ID)
}

func TestNothingIsReadForAnOrdinaryChange(t *testing.T) {
	for check, file := range map[string]string{"make test": "main.go", "./check.sh": "README.md", "pytest": "app.py", "npx jest": "src/a.ts", "": "Makefile"} {
		files := &memory{old: tree{file: "a"}}
		found, err := Find([]string{check}, changesOf(files.old, tree{file: "b"}), files)
		require.NoError(t, err)
		assert.Empty(t, found)
		assert.Zero(t, files.calls, check)
	}
}

func TestACheckThatCannotBeFollowedIsAFinding(t *testing.T) {
	doubling := "A0 = x\n"
	for i := range 60 {
		doubling += fmt.Sprintf("A%d = $(A%d:x=)$(A%d:x=)\n", i+1, i, i)
	}
	project{t, "make", tree{"Makefile": doubling + "all:\n\t$(A60)\n"}}.after(tree{"a.py": ""}, "a.py")
	project{t, "sh check.sh", tree{"check.sh": `sh check.sh "a$1"`}}.after(tree{"a.py": ""}, "a.py")
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{
		checkScript, exampleMakefile, manifest, goTests, "tasks:\n  test:\n    cmds: [a]\n", "@Test\n",
		`a=${b@Z}${c[1]:2:3}$((1/0))${!d*}~x@(y)$'\x'; sh <(a) "${e//[/x}" ""; case $1 in a) f() { :; };; esac; cat <<E` + "\n$a\nE\n",
		"make -C -f; npm -w; yarn workspace; uv run; direnv exec a; go run -x; just -f; task -t; bun --; python -m; pytest '' -c; coverage run -m; env ''",
		"define a\n$(foreach a,$(call $1),$(shell $(a)))\nendef\n%: ; $(a)\ntest: $(a:%=b)\n",
		"mod a\nimport ''\n[x]\ntest:\n  #!/bin/sh\n  {{\n", "exit 0\n",
		"a := b\ntest: a\n  {{a}}\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		old, now := tree{}, tree{}
		for name := range setOf("check.sh Makefile package.json justfile Taskfile.yml tox.ini conftest.py a_test.go ATest.java a.test.js lib.rs a_spec.rb") {
			old[name] = text[:len(text)/2]
			now[name] = text
		}
		for _, found := range find(t, "sh check.sh a; make test; npm test; just test; task test; tox", old, now) {
			assert.Contains(t, now, found.Path)
		}
		find(t, text, old, now)
	})
}
