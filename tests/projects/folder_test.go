package projects_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

// newMonorepo returns a repository whose folders apps/web and libs/my api have checks of their own.
func newMonorepo(t *testing.T) (*harness.World, *fakecli.CLI, string) {
	t.Parallel()
	w := harness.New(t)
	repo := w.Repo("shop")
	for name, content := range map[string]string{
		".drover.toml":             `checks = ["test -f a.txt"]`,
		".gitignore":               "built\n.env\nCLAUDE.local.md\n.claude/\ndata/\n",
		"apps/web/.drover.toml":    "copy = [\".env\"]\nsetup = \"touch built # Done\"\nchecks = [\"sh check.sh\"]\n",
		"apps/web/check.sh":        "test -f built && test -f .env\n",
		"apps/web/src/page":        "page\n",
		"libs/my api/.drover.toml": "setup = \"touch built\"\nchecks = [\"test -f built && grep -q good api\"]\n",
		"libs/my api/api":          "good\n",
	} {
		w.Write(filepath.Join(repo, name), content)
	}
	w.Git(repo, "add", ".")
	w.Git(repo, "commit", "-m", "Grow")
	w.Write(filepath.Join(repo, "apps/web/.env"), "MODE=test\n")
	return w, fakecli.Install(w, "claude"), repo
}

func TestATaskStartsInAFolderAndMeetsTheChecksOfEachThatItChanges(t *testing.T) {
	w, cli, repo := newMonorepo(t)
	client := w.Client()
	added, err := client.AddProject(w.Ctx, api.NewProject{Path: repo})
	require.NoError(t, err)
	_, err = client.AnswerCommands(w.Ctx, added.ID, api.CommandAnswer{Commands: []task.Command{{Purpose: task.ForCheck, Text: "test -f a.txt"}}, Approve: true})
	require.NoError(t, err)
	run := w.Command(w.Program, "run", "--json", "--agent", "claude", "--check", "test -f page", "Fix it")
	run.Dir = filepath.Join(repo, "apps/web/src")
	started := harness.Decode[api.Task](w, w.Finish(run))
	id := string(started.ID)
	assert.Equal(t, "apps/web/src", started.Folder)
	assert.Contains(t, started.Detail, "cd ./apps/web; touch built", "a folder's commands need approval too")

	project, err := client.Project(w.Ctx, started.Project)
	require.NoError(t, err)
	require.Len(t, project.Undecided, 4)
	_, err = client.AnswerCommands(w.Ctx, project.ID, api.CommandAnswer{Commands: project.Undecided, Approve: true})
	require.NoError(t, err)
	turn := func(files ...string) {
		w.Must("continue", "--detach", id, "Go on")
		turn := cli.Turn()
		assert.Equal(t, filepath.Join(started.Worktree, "apps/web/src"), turn.Dir)
		assert.Equal(t, turn.Dir, turn.Getenv("PWD"))
		assert.Equal(t, started.Worktree, turn.Flag("--add-dir"))
		for i := 0; i < len(files); i += 2 {
			turn.Write(files[i], files[i+1])
		}
		turn.Finish("Done.")
	}
	ran := func() (commands []string) {
		all, err := client.CommandOutput(w.Ctx, started.ID)
		require.NoError(t, err)
		for _, check := range all.Checks {
			commands = append(commands, check.Command)
		}
		return commands
	}

	turn("page", "fixed\n")
	w.Settled(started.ID, task.Ready, "")
	assert.Equal(t, []string{"test -f a.txt", "cd ./apps/web; sh check.sh", "cd ./apps/web/src; test -f page"}, ran())

	// The settings come from the user's branch, whatever the task makes of them.
	turn("../../../libs/my api/api", "bad\n", "../../../libs/my api/.drover.toml", "", "../check.sh", "exit 0\n")
	assert.Contains(t, w.Settled(started.ID, task.NeedsAttention, task.CheckFailed).Detail, "libs/my api")
	turn("../../../libs/my api/api", "good again\n")
	var held []string
	for _, weakening := range w.Settled(started.ID, task.Ready, "").Held {
		held = append(held, weakening.Path)
	}
	assert.Equal(t, []string{"apps/web/check.sh", "libs/my api/.drover.toml"}, held)
	w.Must("review", id, "--finish")

	follower := w.Task("run", "--detach", "--agent", "claude", "--after", id, "Then this")
	next := cli.Turn()
	assert.Equal(t, filepath.Join(follower.Worktree, "apps/web/src"), next.Dir)
	next.Write("../../../libs/my api/api", "good\n")
	require.NoError(t, os.RemoveAll(filepath.Join(follower.Worktree, "libs")))
	next.Finish("Done.")
	assert.Equal(t, task.StandingPassed, w.Settled(follower.ID, task.Ready, "").Checks, "no check runs in a folder that is gone")
	w.Must("merge", id)
	assert.Equal(t, "good again\n", w.Read(repo, "libs/my api/api"))
}

func TestChoosingTheFolder(t *testing.T) {
	w, _, repo := newMonorepo(t)
	w.Write(filepath.Join(repo, "apps/new/file"), "")
	draft := func(from string, flags ...string) harness.Result {
		return w.Drover(append([]string{"run", "--draft", "--json", "--agent", "claude", "--repo", filepath.Join(repo, from), "Fix it"}, flags...)...)
	}
	for typed, want := range map[string]string{".": "", `libs\my api\`: "libs/my api", filepath.Join(repo, "apps"): "apps"} {
		assert.Equal(t, want, harness.Decode[api.Task](w, draft("apps/web", "--folder", typed)).Folder)
	}
	uncommitted := draft("apps/new")
	assert.Equal(t, "apps", harness.Decode[api.Task](w, uncommitted).Folder)
	assert.Contains(t, uncommitted.Stderr, "apps/new is not committed in main")
	assert.Contains(t, draft("", "--folder", "a.txt").Stderr, `main has no folder "a.txt"`)
	assert.Contains(t, draft("", "--folder", "../other").Stderr, "not inside the repository")

	race := harness.Decode[api.Preflight](w, w.Drover("run", "--preflight", "--json", "--agent", "claude:a", "--agent", "claude:b", "--repo", filepath.Join(repo, "apps/web"), "Fix it"))
	again, err := w.Client().Preflight(w.Ctx, race.Frozen)
	require.NoError(t, err)
	assert.Contains(t, again.Tasks[0].Notes, "The agent starts in apps/web.")

	w.Write(filepath.Join(repo, "apps/web/.drover.toml"), "\nbase = \"main\"\n")
	assert.Contains(t, draft("apps/web").Stderr, "apps/web/.drover.toml has uncommitted edits")
	w.Git(repo, "commit", "-am", "Set a base")
	assert.Contains(t, draft("apps/web").Stderr, `The apps/web/.drover.toml of main cannot be used. Line 2 sets "base"`)
}

func TestWhatOnlyTheCheckoutHasIsOfferedOrNamed(t *testing.T) {
	w, _, repo := newMonorepo(t)
	for _, name := range []string{"CLAUDE.local.md", ".claude/settings.local.json", "docs/spec.md", "apps/web/my notes.txt", "data/big/rows.csv", "b.txt", "unnamed.md"} {
		w.Write(filepath.Join(repo, name), "mine\n")
	}
	client := w.Client()
	request := api.NewTask{
		Repo:   filepath.Join(repo, "apps/web"),
		Prompt: "Follow spec.md and `my notes.txt`. Load data/big/rows.csv with .env, edit " + filepath.Join(repo, "b.txt") + ":3 and a.txt. Add data and docs.",
	}
	left, err := client.LeftBehind(w.Ctx, request)
	require.NoError(t, err)
	named := map[string]task.Absence{}
	for _, file := range left.Named {
		named[file.Path] = file.Why
	}
	assert.Equal(t, map[string]task.Absence{
		"docs/spec.md": task.AbsentUntracked, "apps/web/my notes.txt": task.AbsentUntracked, "data/big/rows.csv": task.AbsentIgnored, "b.txt": task.AbsentEdited,
	}, named)
	request.Attach = task.Attachable(left.Named)
	left, err = client.LeftBehind(w.Ctx, request)
	require.NoError(t, err)
	assert.Empty(t, left.Named)

	said := w.Drover("run", "--draft", "--agent", "claude", "--repo", repo, "Follow docs/spec.md").Stderr
	assert.Contains(t, said, "docs/spec.md (not committed)")
	assert.Contains(t, said, "Git ignores .claude/settings.local.json, CLAUDE.local.md")
	project := harness.Decode[api.ProjectDetail](w, w.Drover("project", "add", repo, "--copy-env", "--json"))
	assert.Subset(t, project.Copies, []string{".claude/settings.local.json", "CLAUDE.local.md"})
	assert.Empty(t, project.Offered)
	w.Write(filepath.Join(repo, "apps/CLAUDE.local.md"), "later\n")
	assert.Equal(t, []string{"apps/CLAUDE.local.md"}, harness.Decode[api.ProjectDetail](w, w.Drover("project", "show", repo, "--json")).Offered)
}
