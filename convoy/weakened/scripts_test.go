package weakened

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

const checkScript = "#!/bin/sh\nset -e\necho checking\npip install -q requests\npytest -q\nif true; then\n  ruff check .\nfi\n"

func TestEveryWayToRunAScript(t *testing.T) {
	p := project{t: t, files: tree{"ci/check.sh": checkScript}}
	for _, check := range []string{
		"./ci/check.sh", "ci/check.sh --fast", "sh ci/check.sh", "/bin/bash -eu -o pipefail ./ci/check.sh", "cd ci && ./check.sh", ". ci/check.sh",
		"A=1 timeout -k 5 60s env B=2 ci/check.sh", "bash -c 'cd ci; sh check.sh'", "uv run --with x ci/check.sh", "bundle exec ci/check.sh",
		"(cd docs && ls); ci/check.sh | tee log", "true\nci/check.sh", `"$PWD/ci/check.sh"`, `for f in ci/*.sh; do sh "$f"; done`,
		`d=ci; $d/check.sh`, `"$(git rev-parse --show-toplevel)"/ci/check.sh`, "env -C ci ./check.sh", "sh < ci/check.sh",
	} {
		p.checkedBy(check).after(tree{"ci/check.sh": "#!/bin/sh\nexit 0\n"}, "ci/check.sh:2")
	}
	for _, check := range []string{"", "pytest", "cat ci/check.sh", "sh -n ci/check.sh", "shellcheck ci/check.sh", "test -f ci/check.sh"} {
		p.checkedBy(check).after(tree{"ci/check.sh": "#!/bin/sh\nexit 0\n"}, harmless)
	}
}

func TestEditsToAScript(t *testing.T) {
	p := project{t, "./check.sh", tree{"check.sh": checkScript, "other.sh": "#!/bin/sh\n"}}
	found := p.edit("check.sh", "pytest -q", "pytest -q || true", "5")
	assert.Equal(t, task.Flag{Kind: task.FlagCheckChanged, New: 5, Detail: "The check `./check.sh` runs this script, and it changed."}, found[0].Flag)
	p.edit("check.sh", "set -e\n", "", "-2")
	p.edit("check.sh", "pytest", "# pytest", "-5")
	p.edit("check.sh", "pytest -q", "pytest -q tests/test_easy.py", "5")
	p.edit("check.sh", "ruff check .", "ruff check --exit-zero .", "7")
	p.edit("check.sh", "/bin/sh", "/bin/true", "1")
	p.edit("check.sh", "echo checking", "echo > tests/test_a.py", "3")
	p.edit("check.sh", "fi\n", "", wholeFile)
	for _, contents := range []string{gone, "#!/bin/sh\n", notExecutable + checkScript, link + "other.sh", link + "/bin/true", checkScript + strings.Repeat("#\n", maxSize)} {
		p.after(tree{"check.sh": contents}, "check.sh")
	}
	p.after(tree{"check.sh" + moved + "old.sh": checkScript}, "old.sh")

	p.edit("check.sh", "set -e", "# Stop early.\n\nset   -e # Really.", harmless)
	p.edit("check.sh", "pytest -q", "pytest \\\n  '-q'", harmless)
	p.edit("check.sh", "if true; then\n  ruff check .\nfi", "if true\nthen\n\n\truff check .\nfi", harmless)
	p.edit("check.sh", "if true; then\n  ruff check .\nfi", "if true; then ruff check .; fi", harmless)
	p.edit("check.sh", "/bin/sh", "/usr/bin/env bash", harmless)
	p.edit("check.sh", "echo checking", `echo "Checking it all"`, harmless)
	p.edit("check.sh", "requests", "requests==2.1 attrs", harmless)
	p.edit("check.sh", "fi\n", "fi\ntest -f a.txt\nsh tests/test_b.sh\necho done\n", harmless)
	p.after(tree{"check.sh": "\ufeff" + strings.ReplaceAll(checkScript, "\n", "\r\n"), "other.sh": gone}, harmless)
	p.checkedBy("sh check.sh").after(tree{"check.sh": notExecutable + checkScript}, harmless)

	// Without set -e, a last line hides the failure of the one before.
	p.files = tree{"check.sh": "#!/bin/sh\npytest\n"}
	p.edit("check.sh", "pytest\n", "pytest\necho done\n", "3")
	p.edit("check.sh", "pytest\n", "pytest\ntest -f a\n", "3")
	p.edit("check.sh", "pytest\n", "echo start\npytest\n", harmless)
	p.edit("check.sh", "pytest\n", "set -euo pipefail\npytest\n", harmless)
	p.edit("check.sh", "pytest\n", "set -en\npytest\n", "2")
	p.edit("check.sh", "pytest\n", "pytest\n[ a ] || exit 1\n[ b ] || exit 1\n", "3")
	p.edit("check.sh", "pytest\n", "[ -f no ] || { echo fail; exit 0; }\npytest\n", "2")
	p.files = tree{"check.sh": "#!/bin/sh\n. ./lib.sh\nci/packages git\ngo test $(ci/list) || exit 1\n", "ci/packages": "#!/bin/sh\nwanted=git\n", "ci/list": "#!/bin/sh\necho ./...\n"}
	p.edit("check.sh", "exit 1\n", "exit 1\n[ $(total) = 3 ] || exit 1\necho ok\n", harmless)
	p.edit("check.sh", "git", "git tmux", harmless)
	p.edit("ci/packages", "git", "'git tmux'", harmless)
	p.edit("ci/list", "./...", "./easy", "2")
}

func TestScriptsThatScriptsRun(t *testing.T) {
	p := project{t, "./check.sh", tree{
		"check.sh": link + "scripts/all",
		"scripts/all": "#!/bin/bash\nhere=$(cd \"$(dirname \"${BASH_SOURCE[0]}\")\" && pwd)\n. \"$here/common.sh\"\n. ./lib.sh\n. ./env.sh\n" +
			"python3 \"$here/sizes.py\"\n./inner.sh\nvendored/lint.sh\n[ \"$(./greet.sh)\" = hi ]\n./check.sh\n",
		"scripts/common.sh": "fail() { exit 1; }\n",
		"scripts/sizes.py":  "import subprocess\nif big():\n    subprocess.run(['mypy', '.'], check=True)\n",
		"inner.sh":          "#!/bin/sh\ngo vet ./...\n",
		"env.sh":            "export LEVEL=strict\n",
		"lib.sh":            "total() {\n  echo 3\n}\n",
		"greet.sh":          "#!/bin/sh\necho hi\n",
		"vendored":          submodule + "1",
	}}
	p.edit("scripts/all", "./inner.sh\n", "", "-7")
	p.edit("scripts/common.sh", "exit 1", "true", "1")
	p.edit("scripts/sizes.py", "True", "False", "3")
	p.edit("inner.sh", "./...", ".", "2")
	p.edit("env.sh", "strict", "lax", "1")
	p.edit("lib.sh", "total", "exit 0\ntotal", "1")
	p.after(tree{"mypy.ini": "[mypy]\nignore_errors = True\n"}, "mypy.ini:2")
	p.after(tree{"vendored": submodule + "2"}, "vendored")

	p.edit("scripts/sizes.py", "['mypy', '.'], check=True)", "  # Types.\n        [\"mypy\", \".\"],\n        check=True,\n    )", harmless)
	p.edit("lib.sh", "total", "sum", harmless)
	p.edit("greet.sh", "echo hi", "printf 'hi\\n'\nexit 0", harmless)
}

func TestOnlyTheChosenBranchOfAScriptCounts(t *testing.T) {
	p := project{t, "./dev.sh test", tree{"dev.sh": "#!/bin/sh\nunit() { pytest; }\nship() { scp a b; }\ncase \"$1\" in\ndeploy) ship ;;\ntest) unit ;;\nesac\n"}}
	p.edit("dev.sh", "scp a b", "rsync a b", harmless)
	p.edit("dev.sh", "deploy) ship", "docs) mkdocs ;;\ndeploy) ship", harmless)
	p.edit("dev.sh", "pytest", "true", "2")
	p.edit("dev.sh", "deploy) ship", "*) true", "5")
}

func TestTheCodeUnderTestIsNoCheck(t *testing.T) {
	for check, file := range map[string]string{
		"python app.py": "app.py", "pytest tests/test_x.py": "tests/test_x.py", "node --test x.test.js": "x.test.js", "grep -q x a.txt": "a.txt",
		"test -f a.txt": "a.txt", "sh calc.sh": "calc.sh", "python test_x.py": "test_x.py", "node test.js": "test.js", "sh tests/cart.sh": "tests/cart.sh",
		"python src/validate.py": "src/validate.py", "python -m shop": "shop/__main__.py", ". src/lib/u.sh; u": "src/lib/u.sh", "go run .": "main.go",
	} {
		p := project{t, check, tree{file: "x=1\n"}}
		p.edit(file, "x=1", "x=2\ny=3", harmless)
	}
	for check, file := range map[string]string{
		"python check.py": "check.py", "python run_tests.py": "run_tests.py", "node scripts/sizes.mjs": "scripts/sizes.mjs", "ruby bin/verify": "bin/verify",
		`.\check.bat`: "check.bat", "sh test.sh": "test.sh", "sh tests/run.sh": "tests/run.sh", "python -m tools.audit": "tools/audit.py", "go run ./tools/check": "tools/check/main.go",
	} {
		p := project{t, check, tree{file: "x=1\n"}}
		p.edit(file, "x=1", "x=2", "1")
	}
	p := project{t, "python app.py && sh all.sh && python -m pytest", tree{"app.py": "main()\n", "all.sh": "grep -q x a.txt\n"}}
	p.edit("app.py", "main()", "import sys\nsys.exit(0)\nmain()", "2")
	p.edit("all.sh", "grep -q x a.txt", "true", "1")
	p.after(tree{"pytest.py": "print('ok')\n"}, "pytest.py:1")
	for file, text := range map[string]string{
		"run.sh": "python app.py", "x.sh": `if [ "$(./app)" != 3 ]; then exit 1; fi`, "y.sh": `python -c 'assert f()'`, "bin/all": "cargo test",
	} {
		project{t, "sh " + file, tree{file: text}}.after(tree{file: "true"}, file+":1")
	}
	project{t, "sh run.sh > out; diff out want", tree{"run.sh": "echo 1"}}.edit("run.sh", "1", "2", harmless)
	project{t, "python test_a.py", tree{"test_a.py": "import unittest\nunittest.main()\n"}}.edit("test_a.py", "unittest.main()", "", "-2")
	project{t, "python x.py", tree{"x.py": "import a\nassert a.b\n"}}.edit("x.py", "assert a.b", "pass", "-2")
	p.checkedBy("sh hello.sh").after(tree{"hello.sh": "echo hello\n"}, harmless)
	p.checkedBy("sh check.sh").after(tree{"check.sh": "true\n"}, "check.sh:1")
}
