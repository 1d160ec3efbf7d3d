//go:build real

package real_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	claudecode "drover/agents/claude"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
	"drover/tests/model"
)

var claude = profile{
	agent: "claude", pkg: "@anthropic-ai/claude-code", version: "2.1.358",
	connect: func(r *rig) {
		r.Setenv("ANTHROPIC_BASE_URL="+r.model.URL, "ANTHROPIC_API_KEY="+dummyKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	},
	write: func(path, content string) model.Step {
		return model.Use("Write", "file_path", path, "content", content)
	},
	run: func(command string) model.Step { return model.Use("Bash", "command", command) },
	allowCommands: func(r *rig) {
		r.Write(filepath.Join(r.Home, ".claude", "settings.json"), `{"permissions":{"allow":["Bash"]}}`)
	},
	forbidden: func(*rig) model.Step { return model.Use("Bash", "command", "git commit --allow-empty -m mine") },
}

func init() { profiles = append(profiles, claude) }

func TestClaudeEditsAfterARefusedWrite(t *testing.T) {
	r := newRig(t, claude)
	r.commit(map[string]string{".claude/settings.json": `{"permissions":{"defaultMode":"acceptEdits"}}`})
	r.waitForLeave(0)
	script := func(t api.Task) []model.Step {
		return []model.Step{r.write(filepath.Join(t.Worktree, "new.txt"), "new\n"), model.Say("Written.")}
	}
	refused := r.Wait(r.start(task.ModeDefault, "Write it.", script).ID)
	r.require(refused, task.NeedsAttention, task.PermissionDenied)
	assert.Contains(t, refused.Detail, "new.txt")
	assert.Equal(t, task.ActionAllowEdits, refused.Action)

	r.model.Play(script(refused)...)
	r.require(r.Task("continue", string(refused.ID), "--mode", "edit", "Try again."), task.Ready, "")
	assert.Equal(t, "new\n", r.Read(refused.Worktree, "new.txt"))
}

func TestClaudeSignedOut(t *testing.T) {
	r := newRig(t, claude)
	r.Env = r.Env.Without("ANTHROPIC_API_KEY")
	done := r.turn(task.ModeEdit, "Hello.")
	r.require(done, task.NeedsAttention, task.Auth)
	r.record("signed-out", done)
}

func TestClaudeShowsRetriesAndRecovers(t *testing.T) {
	r := newRig(t, claude)
	done := r.turn(task.ModeEdit, "Hello.", model.Step{Status: http.StatusInternalServerError, Once: true}, model.Say("Hello."))
	r.require(done, task.Ready, "")
	assert.True(t, r.retried(done))
}

func TestClaudeLostConversation(t *testing.T) {
	r := newRig(t, claude)
	first := r.turn(task.ModeEdit, "Remember the sheep.", model.Say("I will."))
	r.require(first, task.Ready, "")
	require.NoError(t, os.RemoveAll(filepath.Join(r.Home, ".claude", "projects")))

	lost := r.resume(first.ID, "Now count them.")
	r.require(lost, task.NeedsAttention, task.AgentError)
	r.record("lost-conversation", lost)
	assert.Equal(t, task.ActionNewConversation, lost.Action)

	r.model.Play(model.Say("Twelve."))
	fresh := r.Task("continue", string(first.ID), "--new-conversation", "Now count them.")
	r.require(fresh, task.Ready, "")
	assert.NotEqual(t, first.Conversation, fresh.Conversation)
	assert.True(t, r.model.Requests()[0].Mentions("Remember the sheep."), "the digest holds the first request")
}

func TestClaudeListsItsModels(t *testing.T) {
	r := newRig(t, claude)
	catalog, err := claudecode.Adapter{}.Models(r.cli("claude"))
	require.NoError(t, err)
	at := slices.IndexFunc(catalog.Models, func(m task.Model) bool { return m.ID == "sonnet" })
	require.GreaterOrEqual(t, at, 0)
	assert.Contains(t, catalog.Models[at].Efforts, "low")
	assert.Empty(t, r.model.Requests())

	r.flags = []string{"--model", "sonnet", "--effort", "low"}
	r.require(r.turn(task.ModeEdit, "Hello.", model.Say("Hello.")), task.Ready, "")
	assert.Contains(t, r.model.Requests()[0].Model, "sonnet")
	assert.Contains(t, r.model.Requests()[0].Body, `"effort":"low"`)
}

func TestClaudeReportsItsPlan(t *testing.T) {
	r := newRig(t, claude)
	r.Env = r.Env.Without("ANTHROPIC_API_KEY").With("CLAUDE_CODE_OAUTH_TOKEN=" + dummyKey)
	resets := time.Now().Add(time.Hour).Truncate(time.Second).UTC()
	plan := func(status, used string) http.Header {
		header, at := http.Header{}, strconv.FormatInt(resets.Unix(), 10)
		for name, value := range map[string]string{"status": status, "representative-claim": "five_hour", "reset": at, "5h-reset": at, "5h-utilization": used} {
			header.Set("anthropic-ratelimit-unified-"+name, value)
		}
		return header
	}
	verdictOf := func(t api.Task) *task.Verdict {
		return harness.Decode[api.TaskDetail](r.World, r.Drover("show", "--json", string(t.ID))).History[t.Attempts-1].Verdict
	}

	first := r.turn(task.ModeEdit, "Hello.", model.Step{Text: "Hello.", Header: plan("allowed", "0.25")})
	r.require(first, task.Ready, "")
	assert.Equal(t, []task.Limit{{Group: "All models", Window: "5h", LeftPercent: new(75.0), ResetsAt: resets}}, verdictOf(first).Limits, r.journal(first))

	spent := r.resume(first.ID, "More.", model.Step{Status: http.StatusTooManyRequests, Header: plan("rejected", "1")})
	r.require(spent, task.NeedsAttention, task.Quota)
	assert.Equal(t, resets, verdictOf(spent).ResetsAt)
	assert.Equal(t, new(0.0), verdictOf(spent).Limits[0].LeftPercent)
}

func TestClaudeIsNotDoneWhileABackgroundCommandRuns(t *testing.T) {
	r := newRig(t, claude)
	r.allowCommands(r)
	command := fakecli.Install(r.World, "agy")
	background := model.Step{Call: &model.Call{Name: "Bash", Args: `{"run_in_background":true,"command":"` + command.Path + ` wait"}`}}
	started := r.start(task.ModeEdit, "Run it.", func(api.Task) []model.Step {
		return []model.Step{background, model.Say("It is running."), model.Say("It has finished.")}
	})
	running := command.Next()
	r.Await(started.ID, func(t api.Task) bool {
		return slices.ContainsFunc(r.rawLines(t), func(line api.RawLine) bool { return strings.Contains(line.Text, `"type":"result"`) })
	})
	running.Write("late.txt", "late\n")
	running.Exit(0)

	done := r.Wait(started.ID)
	r.require(done, task.Ready, "")
	assert.Equal(t, "It has finished.", done.Result)
	assert.Equal(t, 1, done.Stat.Files, "the late file is in the checkpoint")
	r.assertUsage(done, 3)
}

// A command that ends during the last answer starts one more turn, after stdin is closed.
func TestClaudeUsesTheBridgeAfterItsAnswer(t *testing.T) {
	r := newRig(t, claude)
	r.allowCommands(r)
	command := fakecli.Install(r.World, "agy")
	background := model.Step{Call: &model.Call{Name: "Bash", Args: `{"run_in_background":true,"command":"` + command.Path + ` wait"}`}}
	answering, ended := make(chan struct{}), make(chan struct{})
	answer := model.Step{Text: "It is running.", Before: func(model.Request) {
		close(answering)
		select {
		case <-ended:
		case <-r.Ctx.Done():
		}
	}}
	started := r.start(task.ModeEdit, "Run it.", func(api.Task) []model.Step {
		return []model.Step{model.Use("AskUserQuestion"), background, answer, model.UseMCP("drover", "assignment"), model.SayResult("")}
	})
	running := command.Next()
	select {
	case <-answering:
	case <-r.Ctx.Done():
	}
	running.Exit(0)
	r.Await(started.ID, func(t api.Task) bool {
		return slices.ContainsFunc(r.rawLines(t), func(line api.RawLine) bool { return strings.Contains(line.Text, `"tasks":[]`) })
	})
	close(ended)

	done := r.Wait(started.ID)
	r.require(done, task.Ready, "")
	assert.Contains(t, done.Result, string(done.ID))
}

func TestClaudeSaysWhenItsSettingsForbidFullAccess(t *testing.T) {
	r := newRig(t, claude)
	r.Must("modes", "unconfined", "on")
	r.Write(filepath.Join(r.Home, ".claude", "settings.json"), `{"permissions":{"disableBypassPermissionsMode":"disable"}}`)
	done := r.turn(task.ModeFullUnconfined, "Hello.", model.Say("Hello."))
	r.require(done, task.NeedsAttention, task.AgentError)
	assert.Contains(t, done.Detail, "cannot run in the mode full_unconfined")
}

func TestClaudeLetsTheUsersHookAnswerAPrompt(t *testing.T) {
	r := newRig(t, claude)
	r.waitForLeave(600)
	r.Write(filepath.Join(r.Home, "allow.json"), `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}`)
	r.Write(filepath.Join(r.Home, ".claude", "settings.json"), `{"hooks":{"PermissionRequest":[{"hooks":[{"type":"command","command":"cat ~/allow.json"}]}]}}`)
	done := r.turn(task.ModeDefault, "Make it.", r.run("touch made.txt"), model.Say("Made."))
	r.require(done, task.Ready, "")
	assert.Equal(t, 1, done.Stat.Files)
	assert.Empty(t, done.Requests)
}
