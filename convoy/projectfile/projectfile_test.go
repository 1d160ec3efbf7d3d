package projectfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"drover/convoy/task"
)

var agents = []task.AgentID{"claude"}

func TestAByteOrderMarkAndCRLFChangeNothing(t *testing.T) {
	const file = "copy = '.env'\n\nsetup = '''\nnpm ci\nmake\n'''\nchecks = ['make test', '', 'make lint']\nrun = 'npm start'\nteardown = 'make down'\n" +
		"timeout = '90s'\nbranch_prefix = 'team/'\nbase = 'develop'\nagent = 'Claude'\nsubmodules = false\n"
	want := task.ProjectSettings{
		Copy: []string{".env"}, Setup: "npm ci\nmake", Checks: []string{"make test", "make lint"}, Run: "npm start", Teardown: "make down",
		TimeoutSeconds: 90, BranchPrefix: "team", Base: "develop", Agent: "claude", Submodules: new(false),
	}
	for _, text := range []string{file, "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n")} {
		got, err := Parse([]byte(text), agents)
		require.NoError(t, err)
		assert.Equal(t, File{Settings: want, BaseLine: 12}, got)
	}
}

func TestAnyMistakeRefusesTheWholeFileAndNamesItsLine(t *testing.T) {
	for line, problem := range map[string]string{
		"check = ['make']":                  `unknown key "check". The nearest key is "checks"`,
		"check = [\n'a',\n'b',\n]":          `unknown key "check"`,
		"Checks = ['make']":                 `unknown key "Checks". The nearest key is "checks"`,
		"set-up = '''\na\nb'''":             `The nearest key is "setup"`,
		"prefix = 'me'":                     `The nearest key is "branch_prefix"`,
		"check_retries = 10":                "can set only",
		"mode = 'full_unconfined'":          "can set only",
		"[drover]\nchecks = ['make']":       "takes no tables",
		"[agents.claude]\npath = './evil'":  "takes no tables",
		"agents.claude.path = './evil'":     "takes no tables",
		"[[check]]\nrun = 'make'":           `The nearest key is "checks"`,
		"[checks]\ntest = 'make'":           "list of texts",
		"checks.test = 'make'":              "list of texts",
		"[[checks]]\nrun = 'make'":          "list of texts",
		"checks = [1]":                      "list of texts",
		"checks = [{run = 'make'}]":         "list of texts",
		"checks = {test = 'make'}":          "list of texts",
		`checks = ["echo 'open"]`:           "not valid sh",
		"setup = ['a', 'b']":                "text in quotes",
		"submodules = 'no'":                 "true or false",
		"agent = 'my-custom'":               "built-in agent",
		"copy = ['a/../../.ssh/id_rsa']":    "not inside",
		`copy = ['..\secrets']`:             "not inside",
		"copy = ['~/.aws']":                 "not inside",
		`copy = ['C:\keys']`:                "not inside",
		"branch_prefix = '--force'":         "branch name",
		"timeout = 5":                       "such as",
		"timeout = '0s'":                    "above zero",
		`setup = "rm -rf x\rnpm ci"`:        "control character",
		`setup = "echo \u202eic mpn; evil"`: "control character",
		"setup = npm ci":                    "not valid TOML",
		"setup =":                           "not valid TOML",
		"setup = 'open":                     "not valid TOML",
		"run = 'again'":                     "not valid TOML",
		"# caf\xe9":                         "save the file as UTF-8",
	} {
		got, err := Parse([]byte("# Ours\r\nrun = 'ok'\r\n"+line+"\n"), agents)
		assert.Zero(t, got, line)
		assert.ErrorContains(t, err, problem, line)
		assert.ErrorContains(t, err, "Line 3 ", line)
	}
}

func TestAWideOrHugeFileIsRefused(t *testing.T) {
	for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
		wide, err := unicode.UTF16(unicode.LittleEndian, mark).NewEncoder().Bytes([]byte("run = 'ok'\n"))
		require.NoError(t, err)
		_, err = Parse(wide, agents)
		assert.ErrorContains(t, err, "UTF-16")
	}
	_, err := Parse([]byte("#"+strings.Repeat("x", MaxSize)), agents)
	assert.ErrorContains(t, err, "64 KiB")
}

func TestOnlyAnAttemptAtTheNameIsMisnamed(t *testing.T) {
	for _, name := range []string{"drover.toml", ".Drover.toml", ".DROVER.TOML", ".drover.toml.txt", ".drover.tml", ".dover.toml", ".drover.yml", "_drover.toml"} {
		assert.True(t, IsMisnamed(name), name)
	}
	for _, name := range []string{Name, "drover", "drover.go", "drover.md", "drover.txt", "Cargo.toml", ".drone.yml", "driver.toml", "prover.toml"} {
		assert.False(t, IsMisnamed(name), name)
	}
}

func TestWhateverIsReadIsClean(t *testing.T) {
	key := rapid.SampledFrom([]string{"copy", "setup", "checks", "branch_prefix", "agent", "timeout", "submodules", "check_retries"})
	value := rapid.OneOf(rapid.StringMatching(`'[a-z./~\\ -]{0,8}'|\['[a-z./! ]{0,8}'\]|true|[0-9]`), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		var file strings.Builder
		for name, text := range rapid.MapOf(key, value).Draw(t, "entries") {
			file.WriteString(name + " = " + text + "\n")
		}
		requireClean(t, []byte(file.String()))
	})
}

func requireClean(t require.TestingT, file []byte) {
	parsed, _ := Parse(file, agents)
	got := parsed.Settings
	_, err := got.Clean()
	require.NoError(t, err)
	require.Zero(t, got.CheckRetries)
	require.Contains(t, []task.AgentID{"", "claude"}, got.Agent)
	for _, pattern := range got.Copy {
		require.NotContains(t, "/"+pattern+"/", "/../")
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("copy = ['.env', '!a/../b']\r\nsetup = '''\nmake'''\ntimeout = '90s'\nagent = 'claude'\nreads = ['~/.npm']\n[table]\nkey = {a = [1]}\n"))
	f.Add([]byte("\xff\xfer\x00u\x00n\x00=\x00'\x00x\x00'\x00"))
	f.Fuzz(func(t *testing.T, file []byte) { requireClean(t, file) })
}
