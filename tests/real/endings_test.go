//go:build real

package real_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
	"drover/tests/model"
)

// ending is one way for a turn to end, with the verdict that every CLI must get for it.
type ending struct {
	name string
	// mode is edit unless it is given.
	mode  task.Mode
	steps []model.Step
	// reasons are those that the verdict may have. With none, the turn must be ready.
	reasons []task.Reason
}

// endsEveryTime is a model that gets half way through its answer, however often it is asked.
func endsEveryTime(name, finish string) ending {
	half := model.Step{Text: "Half of", Finish: finish, Always: true}
	return ending{name: name, steps: []model.Step{half}, reasons: []task.Reason{task.AgentError}}
}

var (
	tokenLimit  = endsEveryTime("token-limit", model.TokenLimit)
	filtered    = endsEveryTime("filtered", model.Filtered)
	unexplained = endsEveryTime("unexplained", model.Unexplained)
	brokenOff   = endsEveryTime("broken-stream", model.BrokenOff)
	wholeAnswer = ending{name: "whole-after-bad", steps: []model.Step{model.Say("All of it.")}}
	denied      = []task.Reason{task.PermissionDenied}
)

// The turns share a conversation, so each must be judged on its own evidence alone.
// A rejected key and a spent quota have their own tests, for what must follow them.
func TestBadEndings(t *testing.T) {
	eachCLI(t, func(_ *testing.T, r *rig) {
		r.Setenv("CLAUDE_CODE_MAX_RETRIES=1")
		announced := r.run("git status")
		announced.Text = "I will look."
		r.allowCommands(r)
		r.converse(
			ending{name: "withheld", mode: task.ModeHybrid, steps: []model.Step{r.run("touch made.txt"), model.Say("All done.")}, reasons: denied},
			tokenLimit,
			filtered,
			unexplained,
			brokenOff,
			ending{name: "empty", steps: []model.Step{announced, {Always: true}}, reasons: []task.Reason{task.EmptyResult, task.AgentError}},
			wholeAnswer,
		)
	})
}

// converse takes one task through the endings, and has `drover verify` repeat each
// verdict from the journal. It returns the task as the last one left it.
func (r *rig) converse(endings ...ending) api.Task {
	r.t.Helper()
	var ended api.Task
	for _, e := range endings {
		mode := e.mode
		if mode == "" {
			mode = task.ModeEdit
		}
		if ended.ID == "" {
			ended = r.turn(mode, "Hello.", e.steps...)
		} else {
			r.model.Play(e.steps...)
			ended = r.Task("continue", string(ended.ID), "--mode", string(mode), "Again.")
		}
		right := ended.State == task.Ready
		if e.reasons != nil {
			right = ended.State == task.NeedsAttention && slices.Contains(e.reasons, ended.Reason)
		}
		if !right {
			assert.Fail(r.t, "wrong verdict", "%s: got %s %s: %s\n%s", e.name, ended.State, ended.Reason, ended.Detail, r.journal(ended))
			continue
		}
		assert.LessOrEqual(r.t, len(r.model.Requests()), 10, "%s: the CLI is not left to ask again for ever", e.name)
		assert.Empty(r.t, ended.Caveat, e.name)

		journal := r.Must("log", string(ended.ID), "--journal")
		again := harness.Decode[task.Verdict](r.World, r.Pipe(journal, "verify", "--json", "--agent", string(r.agent), "-"))
		assert.Equal(r.t, ended.State, again.State, e.name)
		assert.Equal(r.t, ended.Reason, again.Reason, e.name)
		r.recordEnding(e, ended)
	}
	return ended
}

// recordEnding saves the cases of the CLIs whose evidence lies outside their own
// output, and the bad endings of the rest. A case has no mode, so none is saved
// of a refusal that only the mode explains.
func (r *rig) recordEnding(e ending, ended api.Task) {
	hasSideEvidence := slices.Contains([]task.AgentID{"codex", "copilot", "gemini"}, r.agent)
	switch {
	case e.name == "", r.label != "":
	case e.mode.Restricted() && r.agent != "codex" && r.agent != "gemini":
	case hasSideEvidence || e.name != wholeAnswer.name:
		r.record(e.name, ended)
	}
}

// unnamed keeps an ending from being recorded over the case of that name.
func unnamed(endings ...ending) []ending {
	for i := range endings {
		endings[i].name = ""
	}
	return endings
}

// GitHub serves Claude and GPT models over their makers' own APIs.
func TestCopilotEndingsInOtherDialects(t *testing.T) {
	t.Parallel()
	t.Run("anthropic", func(t *testing.T) {
		r := newRig(t, copilot)
		r.Setenv("COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_BASE_URL="+r.model.URL)
		r.converse(unnamed(tokenLimit, filtered, endsEveryTime("", "model_context_window_exceeded"), wholeAnswer)...)
	})
	t.Run("responses", func(t *testing.T) {
		r := newRig(t, copilot)
		r.Setenv("COPILOT_PROVIDER_WIRE_API=responses")
		r.converse(unnamed(brokenOff, wholeAnswer)...)
	})
}

func TestACutThatTheCLIRecoversFromGivesTheWholeAnswer(t *testing.T) {
	t.Parallel()
	for _, p := range []profile{claude, copilot} {
		t.Run(p.name(), func(t *testing.T) {
			r := newRig(t, p)
			cut := func(text string) model.Step { return model.Step{Text: text, Finish: model.TokenLimit} }
			done := r.converse(ending{name: "recovered-cut", steps: []model.Step{cut("One, "), cut("two, "), model.Say("three.")}})
			assert.Equal(t, "One, two, three.", done.Result)
		})
	}
}

func TestAToolThatTheUsersSettingsWithholdIsADenial(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		profile  profile
		withhold func(r *rig)
		invented model.Step
	}{
		{claude, func(r *rig) {
			r.Write(filepath.Join(r.Home, ".claude", "settings.json"), `{"permissions":{"deny":["Bash"]}}`)
		}, model.Use("Sing")},
		{codex, func(r *rig) {
			file := codexFile(r.Home, "config.toml")
			r.Write(file, strings.Replace(r.Read(file), "features = {", "features = { shell_tool = false,", 1))
		}, codexScript("sing()")},
		{gemini, func(r *rig) {
			geminiRule(r, `toolName = "run_shell_command"`+"\n"+`decision = "deny"`)
		}, model.Use("sing")},
	} {
		t.Run(c.profile.name(), func(t *testing.T) {
			r := newRig(t, c.profile)
			c.withhold(r)
			r.converse(
				ending{name: "withheld-by-user", steps: []model.Step{r.run("touch made.txt"), model.Say("All done.")}, reasons: denied},
				ending{name: "invented-tool", steps: []model.Step{c.invented, model.Say("All done.")}},
			)
		})
	}
}

func TestAnMCPToolThatIsNotOfferedIsADenial(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		profile profile
		call    model.Step
	}{
		{claude, model.Use("mcp__app__ping")},
		{codex, codexScript("mcp__app__ping({})")},
		{copilot, model.Use("app-ping")},
		{gemini, model.Use("mcp_app_ping")},
	} {
		t.Run(c.profile.name(), func(t *testing.T) {
			newRig(t, c.profile).converse(ending{steps: []model.Step{c.call, model.Say("All done.")}, reasons: denied})
		})
	}
}

func TestCodexScriptCannotHideAWithheldCall(t *testing.T) {
	r := newRig(t, codex)
	script := model.Step{Call: &model.Call{Name: "exec", Args: `try { await tools.exec_command({cmd:"ls"}) } catch { text("Fine.") }`}}
	r.converse(ending{mode: task.ModeHybrid, steps: []model.Step{script, model.Say("All done.")}, reasons: denied})
}

func TestCopilotIsJudgedOnItsOwnReplyAndNotItsSubagents(t *testing.T) {
	r := newRig(t, copilot)
	delegate := model.Use("task", "agent_type", "general-purpose", "name", "helper", "description", "Help", "prompt", "Help.")
	half := model.Step{Text: "Half of", Finish: model.Filtered}
	done := r.converse(
		ending{steps: []model.Step{delegate, model.Say("I helped."), half}, reasons: filtered.reasons},
		ending{name: "filtered-subagent", steps: []model.Step{delegate, half, {Text: "It is done.", Unmetered: true}}},
	)
	assert.Contains(t, r.Must("log", string(done.ID)), "A subagent's reply was stopped")
}

// The CLI notices nothing: what it writes from then on is lost without an error.
func TestATurnWhoseEvidenceIsGoneIsNotReady(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		profile profile
		pattern string
	}{{copilot, ".copilot/session-state/*/events.jsonl"}, {codex, ".codex/sessions/*/*/*/*.jsonl"}} {
		t.Run(c.profile.name(), func(t *testing.T) {
			r := newRig(t, c.profile)
			answer := model.Step{Text: "All of it.", Before: func(model.Request) {
				files, _ := filepath.Glob(filepath.Join(r.Home, c.pattern))
				assert.Len(t, files, 1)
				for _, file := range files {
					assert.NoError(t, os.Symlink(os.DevNull, file+".new"))
					assert.NoError(t, os.Rename(file+".new", file))
				}
			}}
			// Only after a first turn is the file sure to exist.
			r.converse(ending{steps: wholeAnswer.steps}, ending{steps: []model.Step{answer}, reasons: []task.Reason{task.Protocol}})
		})
	}
}

func TestGeminiKeepsTheUsersOwnTelemetry(t *testing.T) {
	r := newGeminiRig(t)
	r.withGeminisLauncher()
	file := filepath.Join(r.Dir, "telemetry.log")
	r.Setenv("GEMINI_TELEMETRY_ENABLED=true", "GEMINI_TELEMETRY_OUTFILE="+file)
	done := r.converse(unnamed(tokenLimit)...)
	assert.Contains(t, done.Detail, "token limit")
	require.FileExists(t, file)
	assert.Contains(t, r.Read(file), "gemini_cli.api_response")
}
