package weakened

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const exampleMakefile = `include rules.mk
SRCS = a.c \
	b.c
TESTS := tests/test_a.sh
LINT_VERSION = 1.2.3
LDLIBS = -lm
RUN = pytest $(OPTS)
.PHONY: test unit
test: app unit
	@echo testing
	for t in $(TESTS); do sh $$t || exit 1; done
	$(MAKE) -C sub verify
	npx eslint@$(LINT_VERSION) .
app: $(SRCS:.c=.o) a.h
	$(CC) -o $@ $^ $(LDLIBS)
%.o: %.c
	$(CC) -c $<
docs:
	mkdocs build
`

func TestMake(t *testing.T) {
	p := project{t, "make -j4 test", tree{
		"Makefile": exampleMakefile, "rules.mk": "unit:\n\t$(RUN)\n", "sub/Makefile": "verify: ; ./check.sh\n", "sub/check.sh": "#!/bin/sh\nfalse\n",
		"a.c": "", "b.c": "", "tests/test_a.sh": "true\n",
	}}
	found := p.edit("Makefile", "exit 1", "true", "11")
	assert.Equal(t, "The check `make -j4 test` runs this target, and its recipe changed.", found[0].Detail)
	p.edit("Makefile", "\tnpx", "\t-npx", "13")
	p.edit("Makefile", "app unit", "app", "-9")
	p.edit("Makefile", "= pytest", "= true", "7")
	p.edit("Makefile", "tests/test_a.sh", "tests/test_b.sh", "-4")
	p.edit("Makefile", "-c $<", "-DNDEBUG -c $<", "17")
	for _, line := range []string{
		"OPTS = --co", "test: OPTS = --co", ".IGNORE:", ".IGNORE: unit", "SHELL := /bin/true", "MAKEFLAGS += -i", "export PYTEST_ADDOPTS = --co",
		"unit: ; true", "$(eval RUN = true)", "PATH := fake:$(PATH)",
	} {
		p.edit("Makefile", "docs:", line+"\ndocs:", "18")
	}
	p.edit("Makefile", "docs:", "ifdef X\ndocs:", wholeFile)
	p.edit("rules.mk", "\t$(RUN)", "ifdef NEVER\n\t$(RUN)\nendif", "3")
	p.edit("sub/Makefile", "./check.sh", "true", "1")
	p.edit("sub/check.sh", "false", "true", "2")
	p.after(tree{"pytest.ini": "[pytest]\naddopts = --co\n"}, "pytest.ini:2")
	p.after(tree{"sub/verify": ""}, "sub/verify")
	p.after(tree{"sub/GNUmakefile": "verify:\n\ttrue\n"}, "sub/GNUmakefile:2")
	p.checkedBy("make -f rules.mk").edit("rules.mk", "unit:", "nothing:\nunit:", "1")

	p.edit("Makefile", "b.c", "b.c c.c\nSRCS += d.c", harmless)
	p.edit("Makefile", "a.c \\\n\tb.c", "b.c a.c # Sources.", harmless)
	p.edit("Makefile", "a.h", "a.h b.h", harmless)
	p.edit("Makefile", "tests/test_a.sh", "tests/test_0.sh tests/test_a.sh", harmless)
	p.edit("Makefile", "1.2.3", "1.3.0", harmless)
	p.edit("Makefile", "-lm", "-lm -lz", harmless)
	p.edit("Makefile", "mkdocs build", "sphinx\nclean: OPTS = 1\nclean:\n\trm -f app\nexport REGISTRY = x\n.IGNORE: clean\nc.o: c.c a.h", harmless)
	p.edit("Makefile", "test unit", "test unit docs", harmless)
	p.edit("Makefile", "\t@echo testing", "# Why.\n\t# How.\n\techo Testing now\n\tpython tests/test_new.py", harmless)
	p.after(tree{"Makefile": "SRCS = a.c" + exampleMakefile[len("include rules.mk\nSRCS = a.c \\\n\tb.c"):] + "unit:\n\t$(RUN)\n", "rules.mk": gone, "b.c": gone}, harmless)

	p.files = tree{"Makefile": "test:\n\tcc -o t t.c a.c && ./t\n"}
	p.edit("Makefile", "a.c", "a.c b.c -lm", harmless)
	p.edit("Makefile", " && ./t", "", "-2")
}

func TestJust(t *testing.T) {
	p := project{t, "just t", tree{
		"justfile":  "import 'more.just'\nflags := \"-q\"\nalias t := test\n\n# Tests.\ntest *args: lint\n    pytest {{flags}}\n    ./check.sh\n\ndocs:\n    mkdocs build\n",
		"more.just": "lint:\n  ruff check\n", "check.sh": "#!/bin/sh\nfalse\n",
	}}
	p.edit("justfile", "pytest", "-pytest", "7")
	p.edit("justfile", `"-q"`, `"--co"`, "2")
	p.edit("justfile", ": lint", ":", "-6")
	p.edit("justfile", "docs:", "set shell := ['true']\ndocs:", "10")
	p.edit("more.just", "ruff check", "true", "2")
	p.edit("check.sh", "false", "true", "2")
	p.edit("justfile", "mkdocs build", "sphinx\n\nport := '1'\nserve:\n    run {{port}}", harmless)
	p.edit("justfile", "# Tests.\ntest *args: lint\n    pytest {{flags}}", "[group('x')]\ntest *args: lint # All.\n    @pytest {{ flags }}", harmless)
}

func TestTaskfile(t *testing.T) {
	p := project{t, "task test", tree{
		"Taskfile.yml": "version: '3'\nincludes:\n  web: ./web\nvars:\n  FLAGS: -q\ntasks:\n  docs: mkdocs build\n  lint: ./check.sh\n  test:\n    desc: Tests\n" +
			"    deps: [lint]\n    cmds:\n      - pytest {{.FLAGS}}\n      - task: web:unit\n",
		"web/Taskfile.yml": "tasks:\n  unit:\n    cmd: jest\n", "check.sh": "#!/bin/sh\nfalse\n",
	}}
	p.edit("Taskfile.yml", "desc: Tests", "ignore_error: true", "10")
	p.edit("Taskfile.yml", "-q", "--co", "5")
	p.edit("Taskfile.yml", "./check.sh", "ls", "8")
	p.edit("Taskfile.yml", "[lint]", "[lint", wholeFile)
	p.edit("web/Taskfile.yml", "jest", "jest || true", "3")
	p.edit("check.sh", "false", "true", "2")
	p.edit("Taskfile.yml", "mkdocs build", "sphinx", harmless)
	p.edit("Taskfile.yml", "Tests\n    deps: [lint]", "All\n    deps:\n      - lint # First.", harmless)
}

const manifest = `{
  "version": "1.0.0",
  "scripts": {
    "start": "node app.js",
    "lint:js": "eslint .",
    "unit": "jest",
    "test": "run-s 'lint:*' && npm run unit"
  },
  "jest": {"bail": true},
  "dependencies": {"a": "1"}
}`

func TestPackageScripts(t *testing.T) {
	p := project{t: t, files: tree{"package.json": manifest}}
	for _, check := range []string{"npm test", "npm t", "npm run -s test -- --ci", "yarn test", "pnpm run test", "bun run test", "cd src && npm test", "corepack pnpm unit"} {
		p.checkedBy(check).edit("package.json", `"jest",`, `"exit 0",`, "6")
	}
	p.check = "npm test"
	p.edit("package.json", `"start"`, `"pretest": "rm -r test",`+"\n"+`"start"`, "4")
	p.edit("package.json", `"lint:js"`, `"style"`, "-5")
	p.edit("package.json", `"bail": true`, `"testPathIgnorePatterns": ["cart"]`, "9")
	p.edit("package.json", `"1"}`, `"1"`, wholeFile)
	p.after(tree{".npmrc": "script-shell=/bin/true\n"}, ".npmrc:1")
	p.after(tree{".eslintignore": "# All.\nsrc\n"}, ".eslintignore:2")

	p.edit("package.json", `"a": "1"`, `"a": "2", "jest": "29"`, harmless)
	p.edit("package.json", "1.0.0", "1.1.0", harmless)
	p.edit("package.json", `"node app.js"`, `"node main.js", "build": "tsc"`, harmless)
	p.edit("package.json", `{"bail": true}`, "{\r\n\t\"bail\":true\r\n}", harmless)
	p.after(tree{".npmrc": "save-exact=true\n", "tsconfig.json": "{}", "pytest.ini": ""}, harmless)
}

func TestWorkspaces(t *testing.T) {
	p := project{t: t, files: tree{
		"package.json":          `{"workspaces": ["apps/*", "libs/b"]}`,
		"apps/a/package.json":   `{"name": "a", "scripts": {"test": "vitest run"}}`,
		"apps/new/package.json": `{"name": "new"}`,
		"libs/b/package.json":   `{"name": "b", "scripts": {"test": "mocha"}}`,
	}}
	for _, check := range []string{
		"npm test --workspaces", "npm test -w a", "npm --prefix apps/a test", "pnpm -r test", "pnpm --filter a test", "yarn workspace a test",
		"yarn workspaces foreach -A run test", "npx turbo run test",
	} {
		p.checkedBy(check).edit("apps/a/package.json", "vitest run", "true", "1")
	}
	p.checkedBy("npm test -w b").edit("apps/a/package.json", "vitest run", "true", harmless)
	p.check = "npm test --workspaces --if-present"
	p.edit("package.json", `, "libs/b"`, "", "-1")
	p.edit("libs/b/package.json", `"test"`, `"was"`, "-1")
	p.edit("apps/new/package.json", `"new"`, `"new", "scripts": {"test": "jest"}`, harmless)
	p.after(tree{"apps/c/package.json": `{"scripts": {"test": "jest"}}`, "apps/c/jest.config.js": "module.exports = {}"}, harmless)
}

func TestOtherManifests(t *testing.T) {
	p := project{t, "composer test && deno task check && pdm run all", tree{
		"composer.json":  `{"require": {}, "scripts": {"test": ["@unit"],` + "\n" + `"unit": "phpunit"}}`,
		"deno.jsonc":     "// Tasks.\n" + `{"tasks": {"check": "deno test", "dev": "x"}}`,
		"pyproject.toml": "[tool.pdm.scripts]\nall = 'pytest'\n",
	}}
	p.edit("composer.json", "phpunit", "true", "2")
	p.edit("deno.jsonc", "deno test", "true", "2")
	p.edit("pyproject.toml", "pytest", "true", "2")
	p.edit("composer.json", "{}", `{"a/b": "1"}`, harmless)
	p.edit("deno.jsonc", `"x"`, `"y"`, harmless)
}
