//go:build unix

package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// eachShell runs a test with the system's sh, and with bash under that name, as macOS and Git for Windows have it.
func eachShell(t *testing.T, test func(t *testing.T, run func(command string) (output string, status int))) {
	for _, name := range []string{"sh", "bash"} {
		t.Run(name, func(t *testing.T) {
			path, err := exec.LookPath(name)
			require.NoError(t, err)
			sh := filepath.Join(t.TempDir(), "sh")
			require.NoError(t, os.Symlink(path, sh))
			test(t, func(command string) (string, int) {
				script, err := strictScript(command)
				require.NoError(t, err, command)
				cmd := exec.CommandContext(t.Context(), sh, "-c", script)
				cmd.Dir = t.TempDir()
				output, _ := cmd.CombinedOutput()
				return string(output), cmd.ProcessState.ExitCode()
			})
		})
	}
}

func TestACommandStopsWithTheStatusOfThePartThatFails(t *testing.T) {
	commands := []string{
		"fail && echo tests\necho lint",
		"fail && echo tests\r\necho lint\r\n",
		"true && fail && echo tests; echo lint",
		"fail; true",
		"fail # why\ntrue",
		"fail | tail -5",
		"true | fail | cat | cat",
		"false | fail",
		"fail |\n  cat\necho after",
		"fail \\\n  | cat \\\n  && echo after",
		"fail 2>&1 | tee log >/dev/null; echo after",
		">log fail | cat",
		"fail | cat || exit $?",
		"yes | fail",
		"exit 7 | cat",
		"{ trap : EXIT; fail; } | cat",
		"exec sh -c 'exit 7' | cat",
		"false || fail && echo after; echo after",
		"(fail; echo after)",
		"(fail && true; echo after); echo after",
		"(fail; echo after) && echo after",
		"{ fail; echo after; } && echo after",
		"true && { fail; echo after; } && echo after",
		"{ fail; echo after; } | cat && echo after",
		"{ (fail) }; echo after",
		"for i in 1 2; do [ $i = 2 ] || fail; done",
		"for i in 1 2; do fail && true; echo after; done && echo after",
		"for i in 1 2; do fail && break; done; echo after",
		"echo a | while read -r line; do fail; echo after; done",
		"if true; then fail | cat; fi",
		"if false; then :; elif false; then :; else fail && :; echo after; fi",
		"if fail | cat; then echo after; else exit 7; fi",
		"if ! fail | cat; then exit 7; fi",
		"case a in a) fail | cat;; esac",
		"steps() { fail; echo after; }; steps && echo after",
		"x=$(fail | cat); echo after",
		`true && x="$(fail; echo a)"; echo after`,
		"x=`fail | cat`; echo after",
		"fail <<EOF | cat\nbody\nEOF\necho after",
		"fail <<EOF && true\nbody\nEOF\necho after",
		"fail &>/dev/null",
		"fail && exit 0\necho after",
		`fail; echo "status $?"`,
		"fail & true & wait; echo after",
		"fail | cat & wait",
		"(fail & wait); echo after",
		"fail & wait $!; echo after",
		"fail & while kill -0 $! 2>/dev/null; do sleep 0.01; done",
		"exec 7>a 8>b; fail | cat",
		"IFS=7; set -u; fail | cat",
	}
	eachShell(t, func(t *testing.T, run func(string) (string, int)) {
		for _, command := range commands {
			output, status := run("fail() { return 7; }\n" + command)
			assert.Equal(t, 7, status, command)
			assert.Empty(t, output, command)
		}
	})
}

func TestASearchThatMustFindNothingFailsWhenItFindsSomething(t *testing.T) {
	eachShell(t, func(t *testing.T, run func(string) (string, int)) {
		for _, command := range []string{
			"! true\necho after",
			"! true && echo after; echo after",
			"! echo TODO | grep -q TODO; echo after",
			"! { echo error; false; } | grep -q error",
			"! { false; echo error; } | grep -q error",
			`test -z "$(false; echo found)"`,
			"test -z \"`false && :; echo found`\"",
			`x=$(false; echo found) || true; test -z "$x"`,
			"if { echo error; false; } | grep -q error; then exit 1; fi",
			"{ echo error; false; } | grep -q error && exit 1; echo after",
		} {
			output, status := run(command)
			assert.Equal(t, 1, status, command)
			assert.Empty(t, output, command)
		}
	})
}

func TestOrdinaryScriptsStillDoWhatTheySay(t *testing.T) {
	outputs := map[string]string{
		"":                                   "",
		"# nothing":                          "",
		"false || echo ok":                   "ok\n",
		"false | cat || true":                "",
		"yes | head -1":                      "y\n",
		"yes | cat | grep -q y && echo ok":   "ok\n",
		"while :; do echo é; done | head -1": "é\n",
		"mkdir d\ncd d\nx=ok\necho $x >f\ncat ../d/f | cat":                               "ok\n",
		"echo a \\\r\n  b\r\necho c\r\n":                                                  "a b\nc\n",
		"cat <<EOF | tr a b\na | a && $(echo a | cat)\nEOF\necho c":                       "b | b && b\nc\n",
		"cat <<'A' && cat <<-B\n$x; false\nA\n\tb\n\tB":                                   "$x; false\nb\n",
		"while read -r x; do echo $x; done <<EOF\na\nEOF\necho b":                         "a\nb\n",
		"if false && true\nthen\n  echo no\nelse\n  echo ok\nfi":                          "ok\n",
		"if false; then echo no; fi; echo ok":                                             "ok\n",
		"if echo a | (cat) then echo ok; fi":                                              "a\nok\n",
		"! grep -q x /dev/null\necho ok":                                                  "ok\n",
		"! grep x /dev/null | grep -v vendor\necho ok":                                    "ok\n",
		"false && echo no || echo ok":                                                     "ok\n",
		"grep -q x /dev/null && { echo found; exit 1; }\necho ok":                         "ok\n",
		`[ -n "" ] && exit 0; echo ok`:                                                    "ok\n",
		"for i in 1 2; do echo $i; [ $i = 1 ] && continue; done; echo ok":                 "1\n2\nok\n",
		"for i in 1 2 3; do [ $i = 2 ] && break; echo $i; done":                           "1\n",
		"i=0; until [ $i = 2 ]; do i=$((i + 1)); done; echo $i":                           "2\n",
		"false; [ $? = 1 ] && echo ok":                                                    "ok\n",
		"false | cat; status=$?; echo $status":                                            "1\n",
		"set +e; false; false && true; echo ok":                                           "ok\n",
		"f() { (false) && echo no; }; if f; then echo no; else echo ok; fi":               "ok\n",
		`f() { echo "$1" | cat; }; f 'a  b'`:                                              "a  b\n",
		"case a in a) echo a | cat;; b) (:) ;; esac":                                      "a\n",
		`echo "$(echo 'a | b' | cat)" '&& ;'`:                                             "a | b && ;\n",
		"echo `echo \\`echo a | cat\\` | cat`":                                            "a\n",
		"exec 8>f; echo a | cat >&8; cat f":                                               "a\n",
		"{ echo a; echo b >&2; } &>f; cat f":                                              "a\nb\n",
		"trap 'echo end' EXIT; echo a | cat":                                              "a\nend\n",
		"true & true & wait; echo ok":                                                     "ok\n",
		"true & (true & wait); wait; echo ok":                                             "ok\n",
		"false & wait $! || echo ok; wait":                                                "ok\n",
		"mkfifo f; (trap 'exit 1' TERM; : >f; while :; do :; done) & : <f; kill $!; wait": "",
		"mkfifo f; cat f & trap ': >f' EXIT; echo ok":                                     "ok\n",
	}
	eachShell(t, func(t *testing.T, run func(string) (string, int)) {
		for command, want := range outputs {
			output, status := run(command)
			assert.Zero(t, status, command)
			assert.Equal(t, want, output, command)
		}
	})
}

func TestTheShellsMessagesKeepTheirLineNumbers(t *testing.T) {
	eachShell(t, func(t *testing.T, run func(string) (string, int)) {
		output, status := run("true | true &\ntrue && true\nno-such-program | cat")
		assert.Equal(t, 127, status)
		assert.Contains(t, output, " 3: no-such-program")
	})
}

func TestACommandThatIsNotValidNamesItsLineAndRunsNothing(t *testing.T) {
	const command = "touch ran\necho 'open"
	assert.ErrorContains(t, CheckSyntax(task.ProjectSettings{Teardown: command}), "its line 2 is not valid sh")
	assert.NoError(t, CheckSyntax(task.ProjectSettings{Checks: []string{"[[ -f a ]]"}, Caches: []string{"/it's"}}))

	dir := t.TempDir()
	ended := Ledger(t.TempDir()).Start(t.Context(), Job{Command: command, Dir: dir}).Wait()
	assert.Equal(t, task.OutcomeFailed, ended.Outcome)
	assert.Contains(t, ended.Output, "its line 2 is not valid sh")
	assert.NoFileExists(t, filepath.Join(dir, "ran"))
}

func FuzzAValidCommandStaysValid(f *testing.F) {
	f.Add("a && { b | c & } <<E || ! time d | e &>f\n$(g; h)\nE\ncase x in y) (z) ;; esac")
	f.Fuzz(func(t *testing.T, command string) {
		if script, err := strictScript(command); err == nil {
			_, err = parse(script)
			require.NoError(t, err, script)
		}
	})
}
