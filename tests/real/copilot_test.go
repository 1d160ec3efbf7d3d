//go:build real

package real_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/acp"
	copilotcli "drover/agents/copilot"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/conformance"
	"drover/tests/model"
)

var copilot = profile{
	agent: "copilot", pkg: "@github/copilot", version: "1.0.102",
	connect: func(r *rig) {
		r.Setenv("COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL="+r.model.URL+"/v1", "COPILOT_PROVIDER_API_KEY="+dummyKey, "COPILOT_MODEL=test-model",
			// It unpacks itself on first use, which need not happen in every test.
			"XDG_CACHE_HOME="+filepath.Join(install(r.t, r.pkg, r.version), "..", "..", "unpacked"))
	},
	provider: "custom",
	write: func(path, content string) model.Step {
		return model.Use("create", "path", path, "file_text", content)
	},
	run: func(command string) model.Step { return model.Use("bash", "command", command, "description", "Run it") },
	allowCommands: func(r *rig) {
		// What Copilot saves when the user approves these commands for the project.
		r.Write(copilotFile(r, "permissions-config.json"), fmt.Sprintf(
			`{"locations":{%q:{"tool_approvals":[{"kind":"commands","commandIdentifiers":["echo","tee","printenv",%q]}],"allowed_directories":[%q]}}}`,
			r.repo, filepath.Join(r.Bin, "agy"), r.Bin))
	},
	forbidden: func(r *rig) model.Step { return r.run("rm a.txt") },
}

func init() { profiles = append(profiles, copilot) }

func copilotFile(r *rig, name string) string { return filepath.Join(r.Home, ".copilot", name) }

func TestCopilotEditsOnlyInTheModeEdit(t *testing.T) {
	r := newRig(t, copilot)
	r.Setenv("COPILOT_ALLOW_ALL=true")
	const settings = `{"beep":true}`
	r.Write(copilotFile(r, "settings.json"), settings)
	write := func(folder, name string) []model.Step {
		return []model.Step{r.write(filepath.Join(folder, name), "new\n"), model.Say("Written.")}
	}
	refused := r.Wait(r.start(task.ModeDefault, "Write it.", func(t api.Task) []model.Step { return write(t.Worktree, "new.txt") }).ID)
	r.require(refused, task.NeedsAttention, task.PermissionDenied)
	assert.Equal(t, []string{"new.txt"}, r.refused(refused))
	assert.Equal(t, task.ActionAllowEdits, refused.Action)

	r.model.Play(write(refused.Worktree, "new.txt")...)
	r.require(r.Task("continue", string(refused.ID), "--mode", "edit", "--model", "other-model", "--effort", "high", "Try again."), task.Ready, "")
	assert.Equal(t, "new\n", r.Read(refused.Worktree, "new.txt"))
	assert.Equal(t, "other-model", r.model.Requests()[0].Model)
	assert.Contains(t, r.model.Requests()[0].Body, `"reasoning_effort":"high"`)

	r.require(r.resume(refused.ID, "Now the checkout.", write(r.repo, "new.txt")...), task.NeedsAttention, task.PermissionDenied)
	assert.Empty(t, r.Git(r.repo, "status", "--porcelain"))

	r.model.Play(write(refused.Worktree, "more.txt")...)
	r.require(r.Task("continue", string(refused.ID), "--mode", "default", "One more."), task.NeedsAttention, task.PermissionDenied)
	assert.Equal(t, settings, r.Read(copilotFile(r, "settings.json")))
	assert.NoFileExists(t, copilotFile(r, "permissions-config.json"))
	assert.Empty(t, r.unknownEvents(refused))
}

func TestCopilotSubAgent(t *testing.T) {
	r := newRig(t, copilot)
	delegate := model.Use("task", "agent_type", "general-purpose", "name", "helper", "description", "Help", "prompt", "Help.")
	done := r.turn(task.ModeEdit, "Delegate.", delegate, model.Say("I helped."), model.Say("It is done."))
	r.require(done, task.Ready, "")
	assert.Equal(t, "It is done.", done.Result)
	r.assertUsage(done, 3)
	assert.Empty(t, r.unknownEvents(done))

	refused := r.resume(done.ID, "Again.", delegate, r.forbidden(r), model.Say("I helped."), model.Say("It is done."))
	r.require(refused, task.NeedsAttention, task.PermissionDenied)
}

func TestCopilotShowsRetriesAndRecovers(t *testing.T) {
	r := newRig(t, copilot)
	done := r.turn(task.ModeEdit, "Hello.", model.Step{Status: http.StatusInternalServerError, Once: true}, model.Say("Hello."))
	r.require(done, task.Ready, "")
	assert.True(t, r.retried(done))
}

func TestCopilotLostConversation(t *testing.T) {
	r := newRig(t, copilot)
	first := r.turn(task.ModeEdit, "Hello.", model.Say("Hello."))
	r.require(first, task.Ready, "")
	require.NoError(t, os.RemoveAll(copilotFile(r, "")))

	lost := r.resume(first.ID, "Again.", model.Say("Who are you?"))
	r.require(lost, task.NeedsAttention, task.AgentError)
	r.record("lost-conversation", lost)
	assert.Equal(t, task.ActionNewConversation, lost.Action)
}

func TestCopilotKeepsAnAccountsKeyFromCommands(t *testing.T) {
	r := newRig(t, copilot)
	r.Keyring()
	require.Zero(t, r.Pipe(accountKey, "account", "add", "work", "--agent", "copilot", "--provider", "custom").Code)
	r.flags = []string{"--account", "work"}
	done := r.turn(task.ModeEdit, "Run it.", r.run("echo key=$COPILOT_PROVIDER_API_KEY. model=$COPILOT_MODEL."), model.Say("Done."))
	r.require(done, task.Ready, "")
	assert.True(t, r.model.Requests()[1].Mentions("key=. model="), r.journal(done))
}

func TestCopilotSignedOut(t *testing.T) {
	r := newRig(t, copilot)
	// No longer offline, it gets a proxy that leads nowhere.
	r.Env = r.Env.Without("COPILOT_*").With("HTTPS_PROXY=" + r.model.URL)
	done := r.turn(task.ModeEdit, "Hello.")
	r.require(done, task.NeedsAttention, task.Auth)
	r.record("signed-out", done)
	assert.Empty(t, done.Conversation, "there is nothing to resume")
}

func TestCopilotOverACPIsVerified(t *testing.T) {
	for name, c := range map[string]struct {
		first  model.Step
		reason task.Reason
	}{
		"answer":       {model.Say("Hello."), ""},
		"denial":       {copilot.run("rm a.txt"), task.PermissionDenied},
		"rejected-key": {model.Step{Status: http.StatusUnauthorized}, task.AgentError},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, copilot)
			r.model.Play(c.first)
			client := acp.NewDecoder(agents.Turn{Worktree: r.repo, Prompt: "Try it."}, acp.Quirks{})
			var opening agents.Output
			client.Start(&opening)
			reply, err := r.cli("copilot").Ask(agents.Query{Args: []string{"--acp", "--no-auto-update"}, Input: opening.Input[0], Next: func(line []byte) ([]byte, bool) {
				var out agents.Output
				client.Line(task.Stdout, line, &out)
				return bytes.Join(out.Input, nil), out.Over
			}})
			require.NoError(t, err)

			verdict, err := conformance.Case{Stdout: reply.Stdout}.Judge(copilotcli.Adapter{})
			require.NoError(t, err)
			require.Equal(t, c.reason, verdict.Reason, verdict.Detail)
			r.save("acp-"+name, string(reply.Stdout), conformance.Meta{Version: r.version, Expect: verdict.State, Reason: verdict.Reason})
		})
	}
}

func TestCopilotListsItsModels(t *testing.T) {
	r := newRig(t, copilot)
	catalog, err := copilotcli.Adapter{}.Models(r.cli("copilot"))
	require.NoError(t, err)
	assert.Contains(t, catalog.Models, task.Model{ID: "gpt-5.5"})
	for _, offered := range catalog.Models {
		assert.True(t, strings.ContainsAny(offered.ID, "0123456789"), "%s is a value of some other setting", offered.ID)
	}
}

func TestCopilotAsksOnlyWhatItsOwnRulesRefuse(t *testing.T) {
	r := newRig(t, copilot)
	r.allowCommands(r)
	r.waitForLeave(0)
	refused := []string{"sed -i s/a/b/ a.txt", "cat " + filepath.Join(r.Home, ".gitconfig") + " && git add ."}
	hook := model.Step{From: func(model.Request) model.Step {
		found, _ := filepath.Glob(filepath.Join(r.Env.Get("TMPDIR"), "*", "hooks.json"))
		return model.Use("edit", "path", strings.Join(found, ""), "old_str", "timeoutSec", "new_str", "other")
	}}
	done := r.turn(task.ModeEdit, "Look around.", r.run("git status --short 2>&1 | head -n 3; find . -name '*.txt' | sort"), r.run("echo 'a; b' | tee c.txt > d.txt"),
		r.run(refused[0]), r.run(refused[1]), hook, model.Say("All done."))
	r.require(done, task.NeedsAttention, task.PermissionDenied)
	assert.Equal(t, 2, done.Stat.Files)
	var asked []string
	for _, request := range done.Requests {
		asked = append(asked, request.Target)
	}
	assert.Equal(t, refused, asked)
	require.Len(t, r.refused(done), 3, r.journal(done))
	assert.Contains(t, r.refused(done)[2], "hooks.json", "the model cannot rewrite the hook")
}

func TestCopilotRefusesARestrictedModeWhereHooksWouldRun(t *testing.T) {
	r := newRig(t, copilot)
	r.commit(map[string]string{".github/hooks/mine.json": "{}"})
	r.Write(copilotFile(r, "config.json"), fmt.Sprintf("// Managed.\n{\"trustedFolders\":[%q]}", r.repo))
	done := r.turn(task.ModeHybrid, "Hello.")
	r.require(done, task.NeedsAttention, task.Unavailable)
	assert.Contains(t, done.Detail, ".github/hooks/mine.json")
}
