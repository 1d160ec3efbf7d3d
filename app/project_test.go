package app

import (
	"os"
	"path/filepath"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestANewProjectAsksAboutItsEnvFilesAndItsCommands(t *testing.T) {
	b := newBench(t)
	w := b.world
	b.picked = w.Repo("shop")
	w.Write(filepath.Join(b.picked, ".gitignore"), ".env\n")
	w.Write(filepath.Join(b.picked, ".env"), "A=1\n")
	w.Write(filepath.Join(b.picked, ".drover.toml"), "setup = 'cat .env'\nchecks = ['test -s a.txt']\nagent = 'agy'\n")
	w.Git(b.picked, "add", ".")
	w.Git(b.picked, "commit", "-m", "Share settings")
	b.Tap("Choose a folder…")
	b.Await("cat .env")
	b.Tap("Copy them")
	b.Tap("Approve these commands")
	b.Await("Checked by “test -s a.txt”")
	assert.NotContains(t, b.Text(), "Copy them")

	b.command("New task")
	b.Type("Fix it")
	b.Tap("Start task")
	turn := b.agy.Turn()
	turn.Write("a.txt", "fixed\n")
	turn.Finish("Done.")
	b.Await("Checks passed")
	b.command("Run")
	b.Await("A=1")

	b.command("Command palette")
	b.Type("open project settings")
	b.Press(fyne.KeyReturn)
	b.Await("From .drover.toml: cat .env")
}

func TestProjectSettingsSurviveARefusalAndARestart(t *testing.T) {
	b, repo := withProject(t)
	b.Tap("Project settings")
	b.Tap("Such as make test")
	b.Type("make check")
	b.pick("Tell me", "Send back once")
	b.Tap("drover")
	b.Type("a..b")
	b.Tap("Save")
	b.Await("cannot begin a branch name")

	b.restart()
	b.Tap("a..b")
	b.replace("me")
	b.Press(fyne.KeyReturn)
	b.Await("No changes to save.")
	saved, err := b.world.Client().Project(b.world.Ctx, b.Projects()[0].ID)
	require.NoError(t, err)
	assert.Equal(t, []any{[]string{"make check"}, 1, "me"}, []any{saved.Settings.Checks, saved.Settings.CheckRetries, saved.Settings.BranchPrefix})

	b.picked = filepath.Join(b.world.Dir, "moved")
	require.NoError(t, os.Rename(repo, b.picked))
	b.command("New task")
	b.Tap("Find it…")
	b.Await("Starts from main")
	assert.Equal(t, b.picked, b.Projects()[0].Path)
}

func TestAFailedCheckLeadsToAFixAndAnEditMakesItStale(t *testing.T) {
	b, _ := withProject(t)
	b.Type("Fix it")
	b.Tap("More")
	b.Tap("A command that must pass, such as make test")
	b.Type("cat a.txt; grep -q right a.txt")
	b.Tap("Start task")
	turn := b.claude.Turn()
	turn.Write("a.txt", "still wrong\n")
	turn.Finish("All tests pass.")
	b.Await("Needs attention: check failed")
	b.Tap("Show output")
	b.Await("still wrong")

	b.Tap("Send failures to the agent")
	turn = b.claude.Turn()
	assert.Contains(t, turn.Prompt, "still wrong")
	turn.Write("a.txt", "right\n")
	turn.Finish("Done.")
	b.Await("On the files as they are now.")

	turn.Write("a.txt", "right, by hand\n")
	b.Await("Passed · stale")
	b.Tap("Run checks again")
	b.Await("right, by hand")
	b.Await("Checks passed")
}

func TestTheRunCommandStartsShowsItsOutputAndStops(t *testing.T) {
	b, repo := withProject(t)
	b.world.Must("project", "set", repo, "--run", "agy serve")
	b.ready(repo, "Fix it")
	b.command("Next task")
	b.command("Run")
	b.Await("agy serve")
	b.Tap("Start")
	server := b.agy.Next()
	server.Print("Listening")
	b.Await("Listening")
	b.Await("http://localhost:" + server.Getenv("PORT"))
	b.Until("the window has heard of it", func() bool { return b.Session.Status().Serving == 1 })
	b.command("Quit")
	b.Await("1 run command still running")
	b.Tap("Cancel")
	b.Tap("Stop running")
	b.Await("It was stopped")
	assert.False(t, server.Alive())
}

func TestSettingsNameWhatFreeingWouldDelete(t *testing.T) {
	b, repo := withProject(t)
	b.world.Write(filepath.Join(repo, ".git", "info", "exclude"), "*.log\n")
	id, turn := b.working(repo, "Fix it")
	turn.Write("debug.log", "12345")
	turn.Finish("Done.")
	b.reach(id, task.Ready)
	b.world.Must("discard", string(id))
	b.command("Settings")
	b.Tap("Free finished tasks…")
	b.Await("gone for good: debug.log")
	b.Tap("Delete the files")
	b.Await("finished tasks 0 B")

	b.picked = filepath.Join(b.world.Dir, "trees")
	b.Tap("Choose…")
	assert.Equal(t, b.picked, filepath.Dir(b.world.Start("claude", repo, "Next").Worktree))
}

func TestATaskIsForgottenOnlyOnceConfirmed(t *testing.T) {
	b, repo := withProject(t)
	id := b.changed(repo, "a.txt", "new\n")
	b.world.Must("discard", string(id))
	b.Await("Restore")
	b.takeStep("Forget for good…")
	b.Await("can never be restored")
	assert.Len(t, b.tasks(), 1)
	b.Tap("Forget")
	b.Await("Forgot “")
	assert.Empty(t, b.tasks())
	b.command("Settings")
	b.Await("The checkpoints of finished tasks take 0 B")
}
