package review

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
	"drover/worktree"
)

// Keys are put together here, so that no scanner finds one in this file.
func madeUp(n int) string { return strings.Repeat("Q7vR2m9Z", 20)[:n] }

func TestSecrets(t *testing.T) {
	for line, want := range map[string]string{
		"id = AKIA" + strings.ToUpper(madeUp(16)):                    "AWS",
		`"ghs_` + madeUp(36) + `"`:                                   "GitHub",
		"glpat-" + madeUp(20):                                        "GitLab",
		"xoxb-1" + madeUp(30):                                        "Slack",
		"sk_live_" + madeUp(24):                                      "Stripe",
		"?key=AIza" + madeUp(35):                                     "Google",
		"export K=sk-ant-" + madeUp(90):                              "model provider",
		"_authToken=npm_" + madeUp(36):                               "registry",
		"eyJ" + madeUp(20) + ".eyJ" + madeUp(20) + "." + madeUp(20):  "web token",
		"-----BEGIN OPENSSH " + "PRIVATE KEY-----\r":                 "private key",
		"postgres://app:" + madeUp(8) + "@db/main":                   "address",
		"DB_PASSWORD=" + madeUp(20) + "\r":                           "password",
		`  "apiKey": "` + madeUp(14) + `",`:                          "password",
		strings.Repeat("x;", 1<<16) + `secret="` + madeUp(24) + `";`: "password",
	} {
		assert.Contains(t, secretIn([]byte(line)), want, task.Clip(line, 40))
	}
	for _, line := range []string{
		"AKIA" + "IOSFODNN7EXAMPLE", `password := os.Getenv("DB_PASSWORD_2")`, "token: ${{ secrets.GITHUB_TOKEN }}", "token = sha256_of_the_request_v2",
		`api_key = "your-api-key-1a2b3c"`, "postgres://user:password@localhost/db", "https://example.org:8443/a@b", "-----BEGIN PUBLIC KEY-----",
		`"integrity": "sha512-` + madeUp(80) + `"`, `class="task-list-item-checkbox-container-wrapper"`,
	} {
		assert.Empty(t, secretIn([]byte(line)), line)
	}
}

// flagsOf returns the kinds of flag on a file with these marked lines.
func flagsOf(file task.FileChange, lines ...string) (kinds []task.FlagKind) {
	f := newFlagger()
	f.open(0)
	for _, line := range lines {
		f.add(worktree.Line{Kind: map[byte]task.LineKind{'+': task.LineAdded, '-': task.LineRemoved}[line[0]], Text: []byte(line[1:])})
	}
	for _, flag := range f.of(0, file) {
		kinds = append(kinds, flag.Kind)
	}
	return kinds
}

func TestFlagsByName(t *testing.T) {
	assert.Equal(t, []task.FlagKind{task.FlagCI}, flagsOf(task.FileChange{OldPath: ".github/workflows/ci.yml", Path: "old/ci.yml"}))
	for _, path := range []string{"my.claude/x", "notagents.md", ".env.example"} {
		assert.Empty(t, flagsOf(task.FileChange{Path: path, Kind: task.FileDeleted}), path)
	}
}
