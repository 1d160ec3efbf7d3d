package linked_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func TestOneAgentWorksOnAllProjectsUnderOneBranchName(t *testing.T) {
	p := newPair(t)
	p.refused(2, "same repository", "run", "--agent", "claude", "--linked", "--repo", p.api, "--repo", filepath.Join(p.api, ".git"), "Twice")
	p.refused(2, "not a Git repository", "run", "--agent", "claude", "--linked", "--repo", p.api, "--repo", p.Home, "Nowhere")
	require.JSONEq(t, "[]", p.Must("list", "--json"))

	p.Git(p.web, "branch", "drover")
	p.commit(p.web, ".gitignore", ".env\n")
	namesake := p.Repo(filepath.Join("old", "web"))
	id, turn := p.start("--repo", namesake)
	turn.Write("web-2/a.txt", "shown\n")
	turn.Write("web-2/.env", "secret\n")
	turn.Write("notes.txt", "astray\n")
	ready := p.finish(id, turn, task.Ready)
	require.Equal(t, "api + web + web-2", ready.LinkedNames())
	assert.Equal(t, "drover-2/"+id+"/add-a-field", ready.Branch)
	for _, part := range ready.Linked {
		assert.Equal(t, turn.Dir, filepath.Dir(part.Worktree))
		assert.Contains(t, turn.Prompt, part.Worktree)
		assert.Equal(t, ready.Branch, p.Git(part.Worktree, "branch", "--show-current"))
	}
	assert.False(t, ready.Unchanged)
	assert.Contains(t, p.Must("show", id), "neither reviewed nor merged: notes.txt")

	client, last := p.Client(), ready.Linked[2]
	page, err := client.Tasks(p.Ctx, api.TaskQuery{Project: last.Project})
	require.NoError(t, err)
	assert.Len(t, page.Tasks, 1)
	require.ErrorContains(t, client.RemoveProject(p.Ctx, last.Project), "still has open tasks")

	p.Write(filepath.Join(last.Worktree, "new.txt"), "by hand\n")
	p.Must("discard", id)
	assert.NoDirExists(t, last.Worktree)
	assert.Empty(t, p.Git(p.web, "branch", "--list", ready.Branch))
	p.Must("restore", id)
	assert.Equal(t, "shown\nby hand\nsecret\n", p.Read(last.Worktree, "a.txt")+p.Read(last.Worktree, "new.txt")+p.Read(last.Worktree, ".env"))

	p.Must("discard", id)
	freed, err := client.Free(p.Ctx, api.Free{Tasks: []task.ID{ready.ID}})
	require.NoError(t, err)
	assert.Equal(t, []string{"web-2/.env"}, freed.Tasks[0].Ignored)
	assert.NoDirExists(t, last.Worktree+".kept")
	assert.FileExists(t, filepath.Join(turn.Dir, "notes.txt"))
}

func TestAReviewCoversEveryProjectAndActsOnTheChosenOne(t *testing.T) {
	p := newPair(t)
	id, ready := p.ready()
	apiTree, webTree := ready.Linked[0].Worktree, ready.Linked[1].Worktree
	assert.Equal(t, task.Stat{Files: 2, Added: 2, Removed: 2}, ready.Stat)
	assert.Len(t, harness.Decode[[]task.Review](p.World, p.Drover("review", "--json", id)), 2)

	patch := filepath.Join(p.Dir, "all.patch")
	p.Write(patch, p.Must("diff", id))
	p.Git(p.Dir, "apply", patch)
	assert.Equal(t, "served\nshown\n", p.Read(p.api, "a.txt")+p.Read(p.web, "a.txt"))

	p.refused(2, "choose it with --repo", "rewind", id, "start")
	p.refused(2, "choose it with --repo", "comment", "add", id, "a.txt:1", "Which?")
	p.refused(2, "choose it with --repo", "push", id)
	p.refused(2, "choose from api, web", "diff", id, "--repo", "docs")
	p.refused(2, "already names a project", "diff", id+"@api", "--repo", "web")
	p.refused(2, "second opinion covers only one", "opinion", id, "--agent", "claude")

	p.Must("revert", id, "a.txt", "--repo", p.web)
	assert.Equal(t, "served\na\n", p.Read(apiTree, "a.txt")+p.Read(webTree, "a.txt"))
	p.refused(2, "no revert or rewind to undo", "undo", id, "--repo", "api")
	p.Must("undo", id, "--repo", "WEB")

	p.Must("comment", "add", id, "a.txt:1", "Say more", "--repo", "web")
	p.Must("comment", "add", id, "Add tests")
	assert.Len(t, harness.Decode[[]task.Comment](p.World, p.Drover("comment", "list", "--json", id)), 2)
	assert.Zero(t, harness.Decode[task.Review](p.World, p.Drover("review", "--json", id, "--repo", "api")).Files[0].Comments)
	p.Must("continue", "--detach", id)
	turn := p.cli.Turn()
	assert.Equal(t, ready.Conversation, turn.Conversation)
	assert.Contains(t, turn.Prompt, "`web/a.txt:1`\n```\nshown")
	turn.Write("web/b.txt", "more\n")
	p.finish(id, turn, task.Ready)
	second := harness.Decode[[]task.Review](p.World, p.Drover("review", "--json", "--attempt", "2", id))
	assert.Equal(t, [2]int{0, 1}, [2]int{second[0].Stat.Files, second[1].Stat.Files})

	remote := filepath.Join(p.Dir, "remote.git")
	p.Git(p.Dir, "clone", "--bare", p.web, remote)
	p.Git(p.web, "remote", "add", "origin", remote)
	p.Must("review", "--finish", id)
	p.Must("push", id, "--repo", "web")
	assert.Equal(t, "more", p.Git(remote, "show", ready.Branch+":b.txt"))
	pushed := p.Task("show", id)
	assert.Nil(t, pushed.Linked[0].Pushed)
	assert.NotNil(t, pushed.Linked[1].Pushed)

	follower := p.Task("run", "--detach", "--agent", "claude", "--after", id, "Go on")
	turn = p.cli.Turn()
	assert.Equal(t, "served\nmore\n", p.Read(turn.Dir, "api", "a.txt")+p.Read(turn.Dir, "web", "b.txt"))
	p.finish(string(follower.ID), turn, task.Ready)
}
