//go:build real

package real_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/acp"
	"drover/agents/proc"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
	"drover/tests/model"
)

const customID = "custom"

func addCustom(w *harness.World, program string, args ...string) {
	w.Must(slices.Concat([]string{"agents", "add", customID, "--path", program, "--name", "My agent", "--"}, args)...)
}

var geminiOverACP = []string{"--acp", "--skip-trust"}

// newCustomRig adds the real Gemini CLI as if Drover had never heard of it.
func newCustomRig(t *testing.T) *rig {
	r := newGeminiRig(t)
	addCustom(r.World, r.quickProgram("gemini"), geminiOverACP...)
	r.agent = customID
	return r
}

func TestCustomRealCLIEditsAndContinues(t *testing.T) {
	r := newCustomRig(t)
	first := r.Wait(r.start(task.ModeEdit, awkwardPrompt, func(t api.Task) []model.Step {
		return []model.Step{r.write(filepath.Join(t.Worktree, "one.txt"), "one\n"), model.Say("I wrote one.txt.")}
	}).ID)
	r.require(first, task.Ready, "")
	r.record("edit", first)
	assert.Equal(t, "one\n", r.Read(first.Worktree, "one.txt"))
	assert.True(t, r.model.Requests()[0].Mentions(awkwardPrompt))
	assert.Equal(t, geminiModel, r.model.Requests()[0].Model, "the model is chosen over ACP")

	second := r.resume(first.ID, "What did you write?", model.Say("One file."))
	r.require(second, task.Ready, "")
	r.record("continue", second)
	assert.Equal(t, "One file.", second.Result, "the replayed history is no part of the answer")
	assert.Equal(t, first.Conversation, second.Conversation)
	assert.True(t, r.model.Requests()[0].Mentions("I wrote one.txt."))
}

func TestCustomRealCLIFails(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		step   model.Step
		reason task.Reason
	}{
		"denial":       {gemini.run("touch made.txt"), task.PermissionDenied},
		"rejected-key": {model.Step{Status: http.StatusUnauthorized}, task.Auth},
		"spent-quota":  {spentQuota, task.Quota},
	} {
		t.Run(name, func(t *testing.T) {
			r := newCustomRig(t)
			done := r.turn(task.ModeEdit, "Try it.", c.step, model.Say("All done."))
			r.require(done, task.NeedsAttention, c.reason)
			r.record(name, done)
			assert.Zero(t, done.Stat.Files)
		})
	}
}

func TestCustomRealCLIListsItsModels(t *testing.T) {
	r := newGeminiRig(t)
	catalog, err := acp.Custom{Args: geminiOverACP}.Models(r.cli("gemini"))
	require.NoError(t, err)
	assert.Contains(t, catalog.Models, task.Model{ID: geminiModel, Label: geminiModel})
	assert.Equal(t, "auto", catalog.Current)

	r.Env = r.Env.Without("GEMINI_API_KEY")
	_, err = acp.Custom{Args: geminiOverACP}.Models(r.cli("gemini"))
	assert.ErrorContains(t, err, "API key is missing")
	assert.Empty(t, r.model.Requests())
}

// newSDKRig adds tests/acpagent, which needs no model.
func newSDKRig(t *testing.T, args ...string) *rig {
	t.Parallel()
	r := &rig{profile: profile{agent: customID}, t: t, model: model.Start(t), World: harness.New(t)}
	r.repo = r.Repo("project")
	addCustom(r.World, harness.Build(t, "drover/tests/acpagent"), args...)
	return r
}

func TestCustomEndsEarly(t *testing.T) {
	r := newSDKRig(t)
	for reason, detail := range map[string]string{
		"refusal": "refused", "max_tokens": "token limit", "max_turn_requests": "limit of model requests", "cancelled": "cancelled", "novelty": "novelty",
	} {
		done := r.turn(task.ModeEdit, "stop "+reason)
		r.require(done, task.NeedsAttention, task.AgentError)
		assert.Contains(t, done.Detail, detail)
	}
	r.require(r.turn(task.ModeEdit, "exit"), task.NeedsAttention, task.Protocol)
}

func TestCustomCannotLoadASession(t *testing.T) {
	r := newSDKRig(t)
	first := r.turn(task.ModeEdit, "Hello.")
	r.require(first, task.Ready, "")
	assert.Equal(t, task.Usage{}, first.Usage, "what is not reported stays unknown")
	second := r.resume(first.ID, "Again.")
	r.require(second, task.NeedsAttention, task.AgentError)
	assert.Equal(t, task.ActionNewConversation, second.Action)
	r.require(r.Task("continue", string(first.ID), "--new-conversation", "Again."), task.Ready, "")
}

func TestCustomResumesWithoutLoading(t *testing.T) {
	r := newSDKRig(t, "-resumes")
	r.require(r.resume(r.turn(task.ModeEdit, "Hello.").ID, "Again."), task.Ready, "")
}

func TestCustomAsksForPermission(t *testing.T) {
	r := newSDKRig(t)
	granted := r.turn(task.ModeEdit, "write new.txt")
	r.require(granted, task.Ready, "")
	assert.Equal(t, "yes", granted.Result)
	assert.Equal(t, 1, granted.Stat.Files)

	for prompt, mode := range map[string]task.Mode{"write new.txt": task.ModeDefault, "write ../outside.txt": task.ModeEdit, "write .git": task.ModeEdit} {
		refused := r.turn(mode, prompt)
		r.require(refused, task.NeedsAttention, task.PermissionDenied)
		assert.Equal(t, "no", refused.Result, prompt)
		assert.Equal(t, mode == task.ModeDefault, refused.Action == task.ActionAllowEdits, prompt)
	}
}

func TestCustomIsToldWhatDroverDoesNotOffer(t *testing.T) {
	r := newSDKRig(t)
	done := r.turn(task.ModeEdit, "pester")
	r.require(done, task.Ready, "")
	assert.Equal(t, "[-32601 -32601 -32601 -32601]", done.Result)
	assert.Zero(t, done.Stat.Files)
}

func TestCustomChoosesAModel(t *testing.T) {
	r := newSDKRig(t)
	spec := proc.Spec{Path: harness.Build(t, "drover/tests/acpagent"), Dir: r.Dir, Env: r.Env}
	catalog, err := acp.Custom{}.Models(agents.CLI{Ask: agents.Asker(r.Ctx, acp.Custom{}, spec, nil)})
	require.NoError(t, err)
	assert.Equal(t, task.Catalog{Models: []task.Model{{ID: "small", Label: "Small"}, {ID: "large", Label: "Large"}}, Current: "small"}, catalog)

	r.flags = []string{"--model", "large"}
	assert.Equal(t, "I am large.", r.turn(task.ModeEdit, "Hello.").Result)
	r.flags = []string{"--model", "huge"}
	unknown := r.turn(task.ModeEdit, "Hello.")
	r.require(unknown, task.NeedsAttention, task.AgentError)
	assert.Contains(t, unknown.Detail, "no such model")
}
