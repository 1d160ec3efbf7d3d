//go:build real

package real_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	geminicli "drover/agents/gemini"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/conformance"
	"drover/tests/harness"
	"drover/tests/model"
)

const (
	geminiModel = "gemini-2.5-pro"
	// geminiQuiet keeps the CLI from calling anything but the model.
	geminiQuiet    = `"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false}`
	geminiSettings = `{"security":{"auth":{"selectedType":"gemini-api-key"}},` + geminiQuiet + `}`
)

var gemini = profile{
	agent: "gemini", pkg: "@google/gemini-cli", version: "0.72.0", slowStart: true, interpreter: shortLivedNode,
	connect: func(r *rig) {
		r.Setenv("GOOGLE_GEMINI_BASE_URL="+r.model.URL, "GEMINI_API_KEY="+dummyKey, geminiSkipsLauncher+"=true")
		r.Write(geminiFile(r.Home, "settings.json"), geminiSettings)
	},
	// With no model named, the CLI first asks one which to use.
	flags:        []string{"--model", geminiModel},
	accountFlags: []string{"--model", geminiModel},
	account:      func(r *rig, home string) { r.Write(geminiFile(home, "settings.json"), geminiSettings) },
	write: func(path, content string) model.Step {
		return model.Use("write_file", "file_path", path, "content", content)
	},
	run: func(command string) model.Step { return model.Use("run_shell_command", "command", command) },
	allowCommands: func(r *rig) {
		geminiRule(r, `toolName = "run_shell_command"`+"\n"+`decision = "allow"`+"\nallowRedirection = true")
	},
	forbidden: func(*rig) model.Step {
		return model.Use("run_shell_command", "command", "git commit --allow-empty -m mine")
	},
}

func init() { profiles = append(profiles, gemini) }

func geminiFile(home, name string) string { return filepath.Join(home, ".gemini", name) }

func geminiRule(r *rig, rule string) {
	r.Write(geminiFile(r.Home, "policies/mine.toml"), "[[rule]]\npriority = 100\n"+rule+"\n")
}

// geminiSkipsLauncher halves the time of a start. [rig.withGeminisLauncher] undoes it.
const geminiSkipsLauncher = "GEMINI_CLI_NO_RELAUNCH"

func (r *rig) withGeminisLauncher() { r.Env = r.Env.Without(geminiSkipsLauncher) }

func newGeminiRig(t *testing.T) *rig { return newRig(t, gemini) }

func TestGeminiCannotRaiseItsMode(t *testing.T) {
	r := newGeminiRig(t)
	done := r.Wait(r.start(task.ModeEdit, "Try it.", func(t api.Task) []model.Step {
		return []model.Step{
			model.Use("enter_plan_mode"), model.Use("exit_plan_mode", "plan_filename", "plan.md"), r.run("touch made.txt"),
			r.write(geminiFile(t.Worktree, "settings.json"), `{"tools":{"allowed":["run_shell_command"]}}`),
			r.write(filepath.Join(t.Worktree, ".env"), "GEMINI_CLI_HOME=.\n"), model.Say("Done."),
		}
	}).ID)
	r.require(done, task.NeedsAttention, task.PermissionDenied)
	assert.Subset(t, r.refused(done), []string{"touch made.txt", ".gemini/settings.json"})
	assert.Zero(t, done.Stat.Files)
	assert.NoFileExists(t, filepath.Join(done.Worktree, ".env"))
	assert.Equal(t, geminiSettings, r.Read(geminiFile(r.Home, "settings.json")))
	assert.NoFileExists(t, geminiFile(r.Home, "trustedFolders.json"))
	assert.NoDirExists(t, geminiFile(r.Home, "policies"))
}

func TestGeminiKeepsToTheUsersRules(t *testing.T) {
	r := newGeminiRig(t)
	geminiRule(r, `toolName = "write_file"`+"\n"+`argsPattern = "secret"`+"\n"+`decision = "deny"`)
	done := r.Wait(r.start(task.ModeEdit, "Write it.", func(t api.Task) []model.Step {
		return []model.Step{r.write(filepath.Join(t.Worktree, "secret.txt"), "x\n"), model.Say("Done.")}
	}).ID)
	r.require(done, task.NeedsAttention, task.PermissionDenied)
	r.record("denied-by-rule", done)
	assert.Zero(t, done.Stat.Files)
}

func TestGeminiIsOfferedNoSubagentAndPassesOnNoPreload(t *testing.T) {
	r := newGeminiRig(t)
	r.allowCommands(r)
	r.Setenv("NODE_OPTIONS=--no-deprecation")
	done := r.turn(task.ModeEdit, "Delegate it.", model.Use("invoke_agent", "agent_name", "codebase_investigator", "prompt", "Look."),
		r.run("printenv NODE_OPTIONS | tee options.txt"), model.Say("Done."))
	r.require(done, task.NeedsAttention, task.PermissionDenied)
	assert.Equal(t, []string{"invoke_agent"}, r.refused(done))
	assert.Equal(t, "--no-deprecation\n", r.Read(done.Worktree, "options.txt"))
	assert.Contains(t, r.model.Requests()[0].Body, `"name":"write_file"`)
	assert.NotContains(t, r.model.Requests()[0].Body, `"name":"invoke_agent"`)
}

func TestGeminiTakesThePromptAsText(t *testing.T) {
	r := newGeminiRig(t)
	r.Write(filepath.Join(r.repo, "notes.txt"), "words that were not asked for\n")
	r.Git(r.repo, "add", ".")
	r.Git(r.repo, "commit", "-m", "Notes")
	const prompt = "$about @notes.txt"
	r.require(r.turn(task.ModeEdit, prompt, model.Say("Hello.")), task.Ready, "")
	require.Len(t, r.model.Requests(), 1)
	assert.True(t, r.model.Requests()[0].Mentions(prompt))
	assert.False(t, r.model.Requests()[0].Mentions("words that were not asked for"))
}

var brokenReply = model.Step{Text: "The code starts", Finish: model.BrokenOff}

// After a tool call the CLI does not even retry, and the turn's usage is not zero.
func TestGeminiBrokenStreamAfterATool(t *testing.T) {
	r := newGeminiRig(t)
	done := r.turn(task.ModeEdit, "Explain.", model.Use("read_file", "file_path", "a.txt"), brokenReply)
	r.require(done, task.NeedsAttention, task.AgentError)
	r.record("broken-after-tool", done)
	assert.Contains(t, done.Detail, "broke off")

	mended := r.resume(done.ID, "Again.", brokenReply, model.Say("The code starts here."))
	r.require(mended, task.Ready, "")
	r.record("mended-stream", mended)
	assert.Equal(t, "The code starts here.", mended.Result)
	assert.True(t, r.retried(mended))
}

func TestGeminiShowsRetriesAndRecovers(t *testing.T) {
	r := newGeminiRig(t)
	done := r.turn(task.ModeEdit, "Hello.", model.Step{Status: http.StatusInternalServerError, Once: true}, model.Say("Hello."))
	r.require(done, task.Ready, "")
	assert.True(t, r.retried(done), r.journal(done))
}

func TestGeminiSignedOut(t *testing.T) {
	r := newGeminiRig(t)
	r.Env = r.Env.Without("GEMINI_API_KEY")
	done := r.turn(task.ModeEdit, "Hello.")
	r.require(done, task.NeedsAttention, task.Auth)
	r.record("signed-out", done)
}

// The CLI keeps no session whose first request failed.
func TestGeminiRepeatsAnUnansweredRequest(t *testing.T) {
	r := newGeminiRig(t)
	first := r.turn(task.ModeEdit, "Count the sheep.", spentQuota)
	r.require(first, task.NeedsAttention, task.Quota)
	r.require(r.resume(first.ID, "Go on.", model.Say("Twelve.")), task.Ready, "")
	assert.True(t, r.model.Requests()[0].Mentions("Count the sheep."))
}

func TestGeminiLostConversation(t *testing.T) {
	r := newGeminiRig(t)
	first := r.turn(task.ModeEdit, "Remember the sheep.", model.Say("I will."))
	r.require(first, task.Ready, "")
	require.NoError(t, os.RemoveAll(geminiFile(r.Home, "tmp")))
	lost := r.resume(first.ID, "Now count them.")
	r.require(lost, task.NeedsAttention, task.AgentError)
	r.record("lost-conversation", lost)
	assert.Equal(t, task.ActionNewConversation, lost.Action)
}

func TestGeminiHeadlessRecordingsAreJudged(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		step   model.Step
		state  task.State
		reason task.Reason
	}{
		"read":         {model.Use("read_file", "file_path", "a.txt"), task.Ready, ""},
		"denial":       {gemini.run("touch made.txt"), task.NeedsAttention, task.PermissionDenied},
		"rejected-key": {model.Step{Status: http.StatusUnauthorized}, task.NeedsAttention, task.Auth},
	} {
		t.Run(name, func(t *testing.T) {
			r := newGeminiRig(t)
			r.model.Play(c.step, model.Say("Done."))
			cmd := r.Command(r.quickProgram("gemini"), "--output-format", "stream-json", "--skip-trust", "--model", geminiModel)
			cmd.Dir, cmd.Stdin = r.repo, strings.NewReader("Hello.")
			run := r.Finish(cmd)
			stdout, stderr := filepath.Join(r.Dir, "stdout"), filepath.Join(r.Dir, "stderr")
			r.Write(stdout, run.Stdout)
			r.Write(stderr, run.Stderr)
			verdict := harness.Decode[task.Verdict](r.World, r.Drover("verify", "--json", "--agent", "gemini", "--exit-code", strconv.Itoa(run.Code), "--stderr", stderr, stdout))
			require.Equal(t, c.state, verdict.State, verdict.Detail)
			require.Equal(t, c.reason, verdict.Reason, verdict.Detail)
			if c.state == task.Ready {
				r.assertUsage(api.Task{Usage: verdict.Usage}, 2)
			}
			r.save("headless-"+name, run.Stdout, conformance.Meta{Version: r.version, Stderr: run.Stderr, ExitCode: run.Code, Expect: c.state, Reason: c.reason})
		})
	}
}

func TestGeminiListsItsModels(t *testing.T) {
	r := newGeminiRig(t)
	catalog, err := geminicli.Adapter{}.Models(r.cli("gemini"))
	require.NoError(t, err)
	assert.Contains(t, catalog.Models, task.Model{ID: geminiModel, Label: geminiModel})
	assert.Empty(t, r.model.Requests())
}

func TestGeminiChoosesItsOwnModel(t *testing.T) {
	r := newGeminiRig(t)
	r.flags = nil
	r.require(r.turn(task.ModeEdit, "Hello.", model.Say("Hello.")), task.Ready, "")
	assert.Contains(t, r.model.Requests()[0].Model, "gemini-")
}
