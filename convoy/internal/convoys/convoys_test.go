package convoys_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

type files = enginetest.Files

// request asks for a convoy of claude's over some repositories, one task at a time.
func request(repos ...string) api.NewConvoy {
	r := api.NewConvoy{Prompt: "Fix {{project}}", Agents: []task.Options{{Agent: "claude"}}, Limit: 1}
	for _, repo := range repos {
		r.Repos = append(r.Repos, api.ConvoyRepo{Path: repo})
	}
	return r
}

func start(f *enginetest.Fixture, r api.NewConvoy) (id task.ConvoyID, members []task.Ref) {
	c, err := f.Convoys.CreateConvoy(f.Ctx, r)
	require.NoError(f.T, err)
	for _, member := range c.Members {
		members = append(members, member.Whole())
	}
	return c.ID, members
}

func results(f *enginetest.Fixture, id task.ConvoyID) []api.Result {
	detail, err := f.Convoys.Convoy(f.Ctx, id, true)
	require.NoError(f.T, err)
	return detail.Results
}

func step(f *enginetest.Fixture, id task.ConvoyID, name api.Step, choice api.ConvoyStep) []api.Outcome {
	outcomes, err := f.Convoys.StepConvoy(f.Ctx, id, name, choice)
	require.NoError(f.T, err)
	return outcomes
}

func only(ref task.Ref) api.ConvoyStep { return api.ConvoyStep{Tasks: []task.ID{ref.ID}} }

func TestARequestThatIsWrongAsAWholeCreatesNothing(t *testing.T) {
	f := enginetest.New(t)
	for cause, spoil := range map[string]func(*api.NewConvoy){
		"at least one repository": func(r *api.NewConvoy) { r.Repos = nil },
		"nobody":                  func(r *api.NewConvoy) { r.Agents[0].Agent = "nobody" },
		"There is no group":       func(r *api.NewConvoy) { r.Groups = []string{"all"} },
		"no Git repository under": func(r *api.NewConvoy) { r.Folders = []string{f.Bin} },
		"from 1 to 64":            func(r *api.NewConvoy) { r.Limit = -1 },
		"can start":               func(r *api.NewConvoy) { r.Base = "mian" },
		"at most 500":             func(r *api.NewConvoy) { r.Agents = slices.Repeat(r.Agents, task.MaxConvoy+1) },
	} {
		r := request(f.Repo)
		spoil(&r)
		assert.ErrorContains(t, f.Refusal(f.Convoys.CreateConvoy(f.Ctx, r)), cause)
	}
	group := task.ProjectGroup{Name: "all", Repos: []string{f.Repo, filepath.Join(f.Dir, "wbe")}}
	assert.ErrorContains(t, f.Refusal(f.Convoys.SaveProjectGroup(f.Ctx, group)), "wbe")

	assert.Empty(t, f.All())
	projects, err := f.Projects.Projects(f.Ctx)
	require.NoError(t, err)
	assert.Empty(t, projects)
}

func TestTheConvoysLimitAndItsCanaryHoldTheRest(t *testing.T) {
	f := enginetest.New(t)
	r := request(f.Repo, f.NewRepo("api"), f.NewRepo("web"), filepath.Join(f.Repo, ".git"))
	r.Canary = true
	id, members := start(f, r)
	require.Len(t, members, 3, "a repository that is named twice gets one task")

	canary := f.Turn(members[0])
	assert.Equal(t, "Fix shop", canary.Prompt)
	assert.Equal(t, task.OverruleUnproven, f.Refusal(f.Convoys.ReleaseConvoy(f.Ctx, id, api.Release{})).Confirm)
	canary.Finish("Done.")
	f.Restart()
	f.Held(members[1], task.HoldCanary)

	f.OK(f.Convoys.ReleaseConvoy(f.Ctx, id, api.Release{}))
	assert.Contains(t, f.Held(members[2], task.HoldConvoyLimit), "runs 1 at once")
	assert.ErrorContains(t, f.Refusal(f.Convoys.ReleaseConvoy(f.Ctx, id, api.Release{})), "nothing to release")

	step(f, id, api.StepStop, api.ConvoyStep{})
	assert.Zero(t, f.Show(members[2]).Started, "stopping one did not start the next")
	assert.Equal(t, task.Ready, f.Show(members[0]).State)
}

func TestARetryRepeatsAPromptThatTheAgentNeverGot(t *testing.T) {
	f := enginetest.New(t)
	id, members := start(f, request(f.Repo, f.NewRepo("api"), f.NewRepo("web")))
	unheard := f.Turn(members[0])
	unheard.Conversation = ""
	unheard.Fail(task.Protocol)
	f.Turn(members[1]).Fail(task.Timeout)
	f.Work(members[2], nil)

	require.Len(t, step(f, id, api.StepRetry, api.ConvoyStep{}), 2)
	again := f.Turn(members[0])
	assert.True(t, strings.HasSuffix(again.Prompt, "The request now\nFix shop"), again.Prompt)
	again.Finish("Done.")
	assert.Contains(t, f.Turn(members[1]).Prompt, "carry on with the task")
	assert.ErrorContains(t, step(f, id, api.StepRetry, only(members[2]))[0].Refusal, "has not failed")
}

func TestOneReviewStandsForEqualPatchesOnly(t *testing.T) {
	f := enginetest.New(t)
	repos := []string{f.Repo, f.NewRepo("b"), f.NewRepo("c"), f.NewRepo("d")}
	f.Commit(repos[1], files{"b.txt": "another repository\n"})
	id, members := start(f, request(repos...))
	for i, content := range []string{"fixed\n", "fixed\n", "fixed\n", " fixed\n"} {
		f.Work(members[i], files{"a.txt": content})
	}
	shown := results(f, id)
	patch := shown[0].Patch
	assert.Equal(t, []string{patch, patch}, []string{shown[1].Patch, shown[2].Patch})
	assert.NotEqual(t, patch, shown[3].Patch, "white space counts")

	step(f, id, api.StepReview, only(members[0]))
	f.Write(shown[2].Task.Worktree, files{"a.txt": "edited by hand\n"})
	var reviewed []bool
	for _, result := range results(f, id) {
		reviewed = append(reviewed, result.Reviewed)
	}
	assert.Equal(t, []bool{true, true, false, false}, reviewed)

	stale := api.ConvoyStep{Tasks: []task.ID{members[2].ID}, Seen: map[task.ID]string{members[2].ID: patch}, Unproven: true}
	assert.Equal(t, task.CodeChanged, step(f, id, api.StepMerge, stale)[0].Refusal.Code)
	assert.ErrorContains(t, f.Refusal(f.Convoys.StepConvoy(f.Ctx, id, api.StepMerge, api.ConvoyStep{})), "Choose the tasks")
	assert.ErrorContains(t, f.Refusal(f.Convoys.StepConvoy(f.Ctx, id, api.StepKeep, only(members[0]))), "not a race")

	f.Write(repos[0], files{"a.txt": "the user's own\n"})
	merged := step(f, id, api.StepMerge, api.ConvoyStep{Patches: []string{patch[:8]}})
	require.Len(t, merged, 2)
	assert.Equal(t, task.CodeUncommitted, merged[0].Refusal.Code)
	assert.Equal(t, "fixed\n", f.Read(repos[1], "a.txt"), "one refusal stops no other task")
}
