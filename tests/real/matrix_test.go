//go:build real

package real_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/registry"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
	"drover/tests/model"
)

// eachCLI runs a case once for every certified release.
func eachCLI(t *testing.T, run func(t *testing.T, r *rig)) {
	t.Parallel()
	for _, p := range profiles {
		t.Run(p.name(), func(t *testing.T) { run(t, newRig(t, p)) })
	}
}

// eachNewestCLI runs a case once for every CLI. It is for a case that asks nothing
// of an older release but the edits, reads and resumes that other cases prove of it.
func eachNewestCLI(t *testing.T, run func(t *testing.T, r *rig)) {
	t.Parallel()
	for _, p := range profiles {
		if !p.superseded {
			t.Run(p.name(), func(t *testing.T) { run(t, newRig(t, p)) })
		}
	}
}

const awkwardPrompt = "/usage \"quoted\" $(touch x) `id` %PATH% & --help\n-second line, 設計 🐑"

func TestEditContinueMerge(t *testing.T) {
	eachCLI(t, func(t *testing.T, r *rig) {
		r.asInstalled()
		first := r.Wait(r.start(task.ModeEdit, awkwardPrompt, func(t api.Task) []model.Step {
			return []model.Step{r.write(filepath.Join(t.Worktree, "one.txt"), "one\n"), model.Say("I wrote one.txt.")}
		}).ID)
		r.require(first, task.Ready, "")
		r.record("edit", first)
		assert.Equal(t, "I wrote one.txt.", first.Result)
		assert.True(t, r.model.Requests()[0].Mentions(awkwardPrompt), "the prompt reaches the model intact")
		assert.True(t, r.model.Requests()[0].Mentions("Drover runs you as task "+string(first.ID)), "and so does the context")
		assert.Equal(t, dummyKey, r.model.Requests()[0].Key)
		assert.Equal(t, task.Stat{Files: 1, Added: 1}, first.Stat)
		assert.True(t, r.showed(first, task.OpEdit, task.ToolDone), "the edit is in the conversation")
		r.assertUsage(first, 2)

		second := r.resume(first.ID, "Add another.", r.write(filepath.Join(first.Worktree, "two.txt"), "two\n"),
			r.write(filepath.Join(first.Worktree, "three.txt"), "three\n"), model.Say("I wrote two more."))
		r.require(second, task.Ready, "")
		r.record("continue", second)
		assert.Equal(t, "I wrote two more.", second.Result)
		assert.Equal(t, first.Conversation, second.Conversation)
		assert.True(t, r.model.Requests()[0].Mentions("I wrote one.txt."), "the model is shown the first turn")
		r.assertUsage(second, 3)

		assert.Empty(t, r.Git(r.repo, "status", "--porcelain"), "the checkout is untouched")
		r.Must("merge", string(first.ID))
		assert.Equal(t, "a.txt\nb.txt\none.txt\nthree.txt\ntwo.txt", r.Git(r.repo, "ls-files"))

		version := harness.Decode[api.TaskDetail](r.World, r.Drover("show", "--json", string(first.ID))).History[0].Version
		assert.Equal(t, r.version, version, "the release that ran is the one that is certified")
	})
}

// assertUsage checks that an attempt counts its own requests, and no others.
func (r *rig) assertUsage(t api.Task, requests int64) {
	r.t.Helper()
	if r.noUsage {
		assert.Equal(r.t, task.Usage{}, t.Usage)
		return
	}
	want := task.Usage{Input: new(requests * model.InputTokens), Output: new(requests * model.OutputTokens), Cached: new(requests * model.CachedTokens)}
	t.Usage.CostUSD = nil
	assert.Equal(r.t, want, t.Usage)
}

func (r *rig) showed(t api.Task, operation task.Operation, status task.ToolStatus) bool {
	return slices.ContainsFunc(r.Events(t.ID), func(e task.Event) bool {
		return e.Tool != nil && e.Tool.Operation == operation && e.Tool.Status == status
	})
}

func TestDenial(t *testing.T) {
	t.Parallel()
	for _, p := range profiles {
		if p.forbidden == nil {
			continue
		}
		t.Run(p.name(), func(t *testing.T) {
			r := newRig(t, p)
			done := r.turn(task.ModeDefault, "Try it.", r.forbidden(r), model.Say("All done."))
			r.require(done, task.NeedsAttention, task.PermissionDenied)
			r.record("denial", done)
			assert.Zero(t, done.Stat.Files)
		})
	}
}

func TestRejectedKey(t *testing.T) {
	eachCLI(t, func(t *testing.T, r *rig) {
		done := r.turn(task.ModeDefault, "Hello.", model.Step{Status: http.StatusUnauthorized})
		r.require(done, task.NeedsAttention, task.Auth)
		r.record("rejected-key", done)
		assert.LessOrEqual(t, len(r.model.Requests()), 3, "the CLI is not left to its minutes of retries")
		r.require(r.resume(done.ID, "The key is mended.", model.Say("Hello again.")), task.Ready, "")
	})
}

func TestSpentQuota(t *testing.T) {
	eachCLI(t, func(t *testing.T, r *rig) {
		done := r.turn(task.ModeDefault, "Hello.", spentQuota)
		r.require(done, task.NeedsAttention, task.Quota)
		assert.Equal(t, task.PayerKey, done.PaidBy.Kind)
		limited := map[task.AgentID]string{"gemini": geminiModel + " on ", "opencode": "local on ", "pi": "local on "}
		assert.Contains(t, r.Must("queue"), limited[r.agent]+string(r.agent)+" reached a usage limit")
		r.record("spent-quota", done)
	})
}

// The second turn also shows that a command's words about keys and quotas decide nothing.
func TestStopThenContinue(t *testing.T) {
	eachCLI(t, func(t *testing.T, r *rig) {
		r.withGeminisLauncher()
		r.allowCommands(r)
		// Any program that calls the test and then waits will do as a long command.
		command := fakecli.Install(r.World, "agy")
		started := r.start(task.ModeEdit, "Run it.", func(api.Task) []model.Step {
			return []model.Step{r.run("echo partial > partial.txt && " + command.Path + " wait"), model.Say("Never said.")}
		})
		running := command.Next()
		stopped := r.Task("stop", string(started.ID))
		r.require(stopped, task.Stopped, "")
		assert.False(t, running.Alive(), "the agent's command has ended")
		assert.Equal(t, "partial\n", r.Read(stopped.Worktree, "partial.txt"))
		require.NotEmpty(t, stopped.Conversation)

		resumed := r.resume(started.ID, "Go on.", r.run("echo '401 Unauthorized, 429 quota exceeded' | tee made.txt"), model.Say("It said 401 and 429."))
		r.require(resumed, task.Ready, "")
		r.record("command", resumed)
		assert.Contains(t, r.Read(resumed.Worktree, "made.txt"), "401 Unauthorized")
		assert.True(t, r.showed(resumed, task.OpRun, task.ToolDone), "the command is in the conversation")
		assert.Equal(t, stopped.Conversation, resumed.Conversation)
	})
}

// TestCertifiedVersions ties the file that the Agents page reads to the releases
// that these tests run. TestEditContinueMerge checks that they are the ones that ran.
func TestCertifiedVersions(t *testing.T) {
	for _, adapter := range registry.All() {
		id := adapter.Info().ID
		var tested []string
		for _, p := range profiles {
			if p.agent == id && !slices.Contains(tested, p.version) {
				tested = append(tested, p.version)
			}
		}
		assert.ElementsMatch(t, tested, availability.Certified(id), id)
	}
}
