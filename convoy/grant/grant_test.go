package grant_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/convoy/grant"
	"drover/convoy/task"
)

func run(command string) task.Request {
	return task.Request{Operation: task.OpRun, Permission: "Bash", Target: command, Shell: task.ShellPOSIX}
}

func withPrefixes(t *testing.T, prefixes ...string) grant.Allowance {
	top := t.TempDir()
	a := grant.Allowance{Start: top, Top: top}
	for _, prefix := range prefixes {
		a.Grants = append(a.Grants, task.Grant{ID: prefix, Prefix: true, Request: task.Request{Operation: task.OpRun, Target: prefix}})
	}
	return a
}

func TestAPrefixCoversOnlyPlainCommandsThatStartWithItsWords(t *testing.T) {
	a := withPrefixes(t, "go test", "tail", "CI=1 npm test")
	for _, command := range []string{
		"go test", "go  test ./... -run 'A|B;C'", `"go" te\st ./*`, "go test 2>&1", "go test >/dev/null 2>&1 </dev/null", "go test \\\n ./...",
		"go test ./a && go test ./b; go test || go test\ngo test", "go test 2>&1 | tail -5", "(cd sub && go test)", "cd '" + a.Top + "' && go test",
		`/bin/bash -lc 'go test ./...'`, `sh -c "bash -c 'go test'"`, "CI=1 npm test -- x", `go test '$(rm x)'`,
	} {
		assert.Equal(t, task.ByGrant, a.Allows(run(command)), command)
	}
	for _, command := range []string{
		"", "go", "go testify", "go 'test x'", "./go test", "go vet", "g? test", "go tes[t]", "go {test,run}", "npm test", "CI=2 npm test",
		"go test; rm x", "go test && rm x", "go test || rm x", "go test | sh", "go test & rm x", "go test &", "go test\nrm x", "go test\rrm x", "go test |& tail",
		"go test $(rm x)", "go test `rm x`", `go test "$(rm x)"`, "go test <(rm x)", "go test ${x:=y}", "go test $KEY", "go test $((x))", `go test $'\n'`,
		"go test >a.txt", "go test 2>>a.txt", "go test <a.txt", "go test >&a.txt", "go test &>/dev/null rm x", "go test >/dev/null/../x", "(go test) >a.txt",
		"go test <<E\n$(rm x)\nE", "go test <<<x", "GOFLAGS=-x go test", "PATH=.; go test", "go test # ; rm x", "go test !!", "go test *(e:'rm x':)",
		"go() { rm x; }; go test", "! go test", "time go test", "if go test; then rm x; fi", "go test '", "go test\x00",
		"cd / && go test", "cd .. && go test", "cd && go test", "cd - && go test", "cd ~ && go test", "cd $X && go test", "cd sub; cd ..; go test", "cd sub",
		"./bash -c 'go test'", "/tmp/bash -c 'go test'", "bash -c 'go test; rm x'", "bash -c 'go test' x", "bash -ic 'go test'", "BASH_ENV=x bash -c 'go test'", "sudo go test",
	} {
		assert.Empty(t, a.Allows(run(command)), command)
	}
}

func TestAPrefixStaysInTheWorktreeAndTheSandbox(t *testing.T) {
	a := withPrefixes(t, "go test")
	in := func(folder string) task.Decider {
		r := run("go test")
		r.Folder = folder
		return a.Allows(r)
	}
	assert.NotEmpty(t, in("sub"))
	assert.Empty(t, in(t.TempDir()))
	assert.Empty(t, in("../other"))
	if os.Symlink(t.TempDir(), filepath.Join(a.Top, "link")) == nil {
		assert.Empty(t, in("link"))
		assert.Empty(t, a.Allows(run("cd link/new && go test")))
	}

	leaving := run("go test")
	leaving.LeavesSandbox = true
	a.Own = []grant.Command{{Text: "go test", Folder: a.Top}}
	a.Grants = append(a.Grants, task.Grant{ID: "exact", Request: run("go test")})
	assert.Empty(t, a.Allows(leaving))
	a.Grants[0].LeavesSandbox = true
	assert.Equal(t, task.ByGrant, a.Allows(leaving))
}

func TestAnotherShellHasPrefixesOnlyForBareWords(t *testing.T) {
	a := withPrefixes(t, "go test")
	for command, covered := range map[string]bool{"go test ./... -count=1": true, "go test 'a; rm x'": false, "go test (rm x)": false, "go test %X%": false, "go test @x": false} {
		r := run(command)
		r.Shell = task.ShellOther
		assert.Equal(t, covered, a.Allows(r) != "", command)
	}
	assert.Empty(t, a.Allows(task.Request{Operation: task.OpRun, Permission: "execute", Target: "go test"}), "a title is no command")
}

func TestTheProjectsOwnCommandsAreAllowedExactlyAndWhereTheyRun(t *testing.T) {
	a := withPrefixes(t, "tail")
	for _, text := range []string{"make test", "cd ./web; npm test", "test -d out && rm -r out", "go vet ./...\ngo test $(go list ./...) >log", "./x # why"} {
		a.Own = append(a.Own, grant.Command{Text: text, Folder: a.Top})
	}
	for _, command := range []string{
		"make test", "make  'test' 2>&1", "/bin/zsh -lc 'make test'", "cd '" + a.Top + "' && make test 2>&1", "cd web && npm test", "make test && cd web && npm test",
		"cd . && test -d out && rm -r out", "go vet ./... && go test $(go list ./...) > log 2>&1", "./x # why",
	} {
		assert.Equal(t, task.ByProject, a.Allows(run(command)), command)
	}
	assert.Equal(t, task.ByGrant, a.Allows(run("make test 2>&1 | tail -5")))
	for _, command := range []string{
		"make", "make test install", "npm test", "cd web && make test", "make test && cd web; npm test", "make test || cd web && npm test", "make test >x", "X=1 make test",
		"rm -r out", "test -d out; rm -r out", "go vet ./...", "make test; rm x", "tail x | make test", "cd web | npm test",
	} {
		assert.Empty(t, a.Allows(run(command)), command)
	}
	a.Start = filepath.Join(a.Top, "web")
	assert.Equal(t, task.ByProject, a.Allows(run("npm test")))
	assert.Equal(t, task.ByProject, a.Allows(run("cd .. && make test")))
	assert.Empty(t, a.Allows(run("make test")))
}

func TestGrantsOfEarlierReleasesStillHold(t *testing.T) {
	a := withPrefixes(t)
	a.Grants = []task.Grant{
		{Request: task.Request{Operation: task.OpRun, Permission: "Bash", Target: "make >log"}},
		{Request: task.Request{Operation: task.OpRun, Permission: "commandExecution", Target: "/bin/bash -lc 'git push'\n# in sub"}},
		{Request: task.Request{Operation: task.OpOther, Permission: "Ping", Target: "Ping\n{\"a\":1}"}},
		{Request: task.Request{Operation: task.OpConnection, Permission: "docs"}},
	}
	push := task.Request{Operation: task.OpRun, Permission: "commandExecution", Target: "git push", Shell: task.ShellPOSIX, Folder: "sub", LeavesSandbox: true, Reason: "Please."}
	for _, r := range []task.Request{
		run("make >log"), push, {Operation: task.OpOther, Permission: "Ping", Target: `{"a":1}`}, {Operation: task.OpConnection, Permission: "docs", Target: "any", TakesReason: true},
	} {
		assert.Equal(t, task.ByGrant, a.Allows(r), r.Target)
	}
	push.Folder = ""
	assert.Empty(t, a.Allows(push))
	leaving := run("make >log")
	leaving.LeavesSandbox = true
	assert.Empty(t, a.Allows(leaving))
}

func TestSuggestions(t *testing.T) {
	a := withPrefixes(t, "go vet")
	for command, want := range map[string]string{
		"go test ./... -run X": "go test", "npm run build -- --watch": "npm run build", "npm run watch": "npm run watch", "cd web && CI=1 npm test": "CI=1 npm test",
		"python3 -m pytest tests": "python3 -m pytest", "python manage.py migrate": "python manage.py migrate", "uv run pytest -x": "uv run pytest", "bash ./t.sh -v": "bash ./t.sh",
		"go vet && go build 2>&1 | tail -5": "go build,tail", "./gradlew check": "./gradlew check", "make -j4": "make", "docker compose up -d": "docker compose up", "'./my tool' -x": "'./my tool'",
		"bash": "", "python -c 'x'": "", "/usr/bin/Python3.12": "", "node -e x": "", "sudo make": "", "env A=1 make": "", "xargs rm": "", "timeout 5 make": "", "npx -y x": "",
		"uv run python -c x": "", "git -C x push": "", "rm -rf x": "", "make && curl x": "", "make >log": "", "npm run": "", "docker run alpine sh": "", "ma\u202eke": "",
	} {
		suggested := a.Suggest(run(command))
		assert.Equal(t, want, strings.Join(suggested, ","), command)
		tidy, err := a.CheckPrefixes(run(command), suggested)
		require.NoError(t, err, command)
		assert.Equal(t, suggested, tidy)
	}
}

func TestAPrefixThatCannotBeUsedIsRefusedWithItsCause(t *testing.T) {
	a := withPrefixes(t)
	request := run("timeout 60 python -m pytest -x")
	for typed, cause := range map[string]string{
		" ": "no prefix", "timeout *": "no prefix", "timeout; ls": "no prefix", "timeout 60 python -m pyt": "each in full",
		"timeout": "any command", "timeout 60 python -m": "any command", strings.Repeat("x", 2000): "1 KiB",
	} {
		_, err := a.CheckPrefixes(request, []string{typed})
		assert.ErrorContains(t, err, cause, typed)
	}
	_, err := a.CheckPrefixes(run("make >log"), []string{"make"})
	assert.ErrorContains(t, err, "without a prefix")
	tidy, err := a.CheckPrefixes(request, []string{"\ufeff timeout  60 'python' -m pytest\r\n"})
	require.NoError(t, err)
	assert.Equal(t, []string{"timeout 60 python -m pytest"}, tidy)
}

// Real shells are the judge: whatever a prefix covers runs no other command in them, and writes no file.
func TestNothingThatAPrefixCoversRunsAnotherCommand(t *testing.T) {
	a := withPrefixes(t, "good go")
	pieces := []string{
		" ", " ", " x", ";", "&&", "||", "|", "&", "\n", "\r", "\\", "\\\n", "'", `"`, "`", "$(", "(", ")", "{ ", "; }", "#", "!", "$", "*", "=", "A=b ",
		">", "<", "2>&1", ">/dev/null", "&>/dev/null", "<<E\n", "\nE\n", "<(", "good go", " good go", "good", "bad", " bad",
	}
	line := rapid.Custom(func(t *rapid.T) string {
		return "good go" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pieces"), "")
	})
	const prelude = `exec 9>&1; PATH=/nowhere; good() { [ "$1" = go ] || echo wrong >&9; }; bad() { echo wrong >&9; }; eval "$1"; wait`
	rapid.Check(t, func(t *rapid.T) {
		// Most lines are refused, so each round looks at many.
		var covered []string
		for _, text := range rapid.SliceOfN(line, 12, 12).Draw(t, "lines") {
			if a.Allows(run(text)) != "" {
				covered = append(covered, text)
			}
		}
		for _, name := range []string{"sh", "bash"} {
			for _, text := range covered {
				shell := exec.CommandContext(t.Context(), name, "-c", prelude, name, text)
				shell.Dir = a.Top
				said, err := shell.CombinedOutput()
				require.NoError(t, err, "%s: %q: %s", name, text, said)
				require.Empty(t, string(said), "%s: %q", name, text)
			}
		}
		written, err := os.ReadDir(a.Top)
		require.NoError(t, err)
		require.Empty(t, written, "%q", covered)
	})
}
