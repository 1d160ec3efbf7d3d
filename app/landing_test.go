package app

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

// changed runs a task that writes one file, and shows it.
func (b *bench) changed(repo, name, content string, flags ...string) task.ID {
	id := b.world.Start("claude", repo, "Write "+name, flags...).ID
	turn := b.claude.Turn()
	turn.Write(name, content)
	turn.Finish("Done.")
	b.reach(id, task.Ready)
	b.window.showTask(id)
	b.Settle()
	return id
}

// takeStep runs a line of the task's menu.
func (b *bench) takeStep(label string) {
	b.world.T.Helper()
	for _, step := range b.window.pane.Steps() {
		if step.Label == label {
			step.Action()
			b.Settle()
			return
		}
	}
	b.world.T.Fatalf("the task has no step %q", label)
}

func (b *bench) commitByHand(repo, name, content string) {
	b.world.Write(filepath.Join(repo, name), content)
	b.world.Git(repo, "add", name)
	b.world.Git(repo, "commit", "-m", "By hand")
}

func TestAShapedMergeKeepsItsMessageAndCanBeUndone(t *testing.T) {
	b, repo := withProject(t)
	id := b.changed(repo, "a.txt", "task\n")
	b.Tap("Merge options…")
	b.Tap("Write a.txt")
	b.replace("fix: say task")
	b.Tap("Cancel")

	b.Tap("Merge options…")
	b.pick("Squash", "Merge commit")
	b.Tap("Merge")
	b.Await("Merged into main")
	assert.Equal(t, "fix: say task", b.world.Git(repo, "log", "-1", "--format=%s", "main^2"))

	b.Tap("Undo")
	b.reach(id, task.Ready)
	assert.Equal(t, "a\n", b.world.Read(repo, "a.txt"))
}

func TestAnEditAfterTheTurnTakesAConfirmation(t *testing.T) {
	b, repo := withProject(t)
	id := b.changed(repo, "a.txt", "task\n", "--base", b.world.Git(repo, "rev-parse", "HEAD"))
	b.world.Write(filepath.Join(b.window.list.Task(id).Worktree, "new.txt"), "x")
	b.Tap("Merge…")
	b.pick("Choose a branch", "main")
	b.Await("changed since its validated turn: new.txt")
	b.command("Send")
	b.Tap("Cancel")
	assert.Equal(t, task.Ready, b.tasks()[0].State)

	b.Tap("Merge…")
	b.pick("Choose a branch", "main")
	b.Tap("Merge unproven")
	b.Await("Merged into main")
}

func TestABaseThatIsBehindItsRemoteIsCaughtUpInOneStep(t *testing.T) {
	b, repo := withProject(t)
	origin := filepath.Join(t.TempDir(), "origin.git")
	b.commitByHand(repo, "theirs.txt", "x\n")
	b.world.Git(repo, "clone", "--bare", repo, origin)
	b.world.Git(repo, "reset", "--hard", "HEAD~1")
	b.world.Git(repo, "remote", "add", "origin", origin)
	b.world.Git(repo, "fetch", "origin")
	b.changed(repo, "a.txt", "task\n")
	b.Await("main is 1 commit behind origin/main")
	b.Tap("Catch up")
	b.Await("Took in 1 commit of origin/main.")
	assert.Equal(t, "x\n", b.world.Read(repo, "theirs.txt"))
}

func TestConflictsShowBeforeAnyoneMerges(t *testing.T) {
	b, repo := withProject(t)
	first := b.changed(repo, "a.txt", "first\n")
	second := b.changed(repo, "a.txt", "second\n")
	b.Await("Conflicts with another task")
	b.world.Must("merge", string(first))
	b.Await("Conflicts with main")

	b.Tap("Ask the agent to resolve")
	turn := b.claude.Turn()
	turn.Write("a.txt", "both\n")
	turn.Finish("Resolved.")
	b.reach(second, task.Ready)
	b.commitByHand(repo, "c.txt", "c\n")
	b.Await("1 commit behind main")
	b.Await("Not checked")
	b.step("update from")
	b.Await("Took in 1 commit of main.")
	b.Tap("Review changes")
	b.Tap("Merge into main")
	b.Await("Merged into main")
	assert.Equal(t, "both\n", b.world.Read(repo, "a.txt"))
}

func TestSeveralTasksGoThroughTheMergeQueue(t *testing.T) {
	b, repo := withProject(t)
	first := b.changed(repo, "x.txt", "x\n")
	b.changed(repo, "y.txt", "y\n", "--check", "! git cat-file -e HEAD:x.txt")
	b.command("Merge several tasks…")
	b.Tap("Choose all")
	b.Tap("Queue 2 tasks")
	b.reach(first, task.Merged)
	b.Await("On top of main")
	b.Tap("Ask the agent to fix it")
	assert.Contains(t, b.claude.Turn().Prompt, "cat-file -e HEAD:x.txt")
}

func TestAHeldTaskIsLeftOutUntilItsFileIsViewed(t *testing.T) {
	b, repo := withProject(t)
	b.commitByHand(repo, "check.sh", "grep -q a a.txt\n")
	b.changed(repo, "check.sh", "exit 0\n", "--check", "sh check.sh")
	b.Await("Held for a look")
	b.command("Merge several tasks…")
	b.Tap("Choose all")
	b.Tap("Queue 1 task")
	b.Await("Left out")
	b.Tap("Cancel")

	b.Tap("Look at check.sh")
	b.Tap("Viewed")
	b.Await("Checks passed")
	b.Tap("Merge into main")
	b.Await("Merged into main")
}

func TestASecretIsRefusedUntilTheUserSaysThatItIsNone(t *testing.T) {
	b, repo := withProject(t)
	b.commitByHand(repo, ".gitignore", ".env\n")
	b.commitByHand(repo, ".worktreeinclude", ".env\n")
	b.world.Write(filepath.Join(repo, ".env"), "DB_PASSWORD=correct-horse-9157\n")
	b.changed(repo, "notes.txt", "It is correct-horse-9157.\n")
	b.Tap("Merge into main")
	b.Await("Line 1 of notes.txt")
	b.Tap("This is no secret")
	b.Await("Not checked: the task has no checks")
	b.Tap("Merge")
	b.Await("Merged into main")
}

func TestAFileWithASecretCanBeRevertedFromTheRefusal(t *testing.T) {
	b, repo := withProject(t)
	b.commitByHand(repo, ".gitignore", ".env\n")
	b.commitByHand(repo, ".worktreeinclude", ".env\n")
	b.world.Write(filepath.Join(repo, ".env"), "DB_PASSWORD=correct-horse-9157\n")
	id := b.world.Start("claude", repo, "Take notes", "--check", "true").ID
	turn := b.claude.Turn()
	turn.Write("notes.txt", "It is correct-horse-9157.\n")
	turn.Write("work.txt", "The work.\n")
	turn.Finish("Done.")
	b.reach(id, task.Ready)
	b.window.showTask(id)
	b.Await("Checks passed")
	b.Tap("Merge options…")
	b.Tap("Revert the file")
	b.Await("Reverted notes.txt")
	b.world.Must("merge", string(id))
	assert.NoFileExists(t, filepath.Join(repo, "notes.txt"))
	assert.FileExists(t, filepath.Join(repo, "work.txt"))
}

func TestTheReviewNamesIgnoredFilesAndTheMergeChecksWithoutThem(t *testing.T) {
	b, repo := withProject(t)
	b.commitByHand(repo, ".gitignore", "lib/\n")
	id := b.world.Start("claude", repo, "Add a helper", "--check", "test -f lib/u.sh").ID
	turn := b.claude.Turn()
	turn.Write("a.txt", "uses it\n")
	turn.Write("lib/u.sh", "x\n")
	turn.Finish("Done.")
	b.reach(id, task.Ready)
	b.window.showTask(id)
	b.Await("will not land: lib/u.sh")
	b.Tap("Merge into main")
	b.Await("The work may need files that Git leaves out: lib/u.sh")
	assert.Equal(t, "a\n", b.world.Read(repo, "a.txt"))
}

func TestPushAndExport(t *testing.T) {
	b, repo := withProject(t)
	id := b.changed(repo, "a.txt", "task\n")
	b.takeStep("Push the branch")
	b.Await("no remote to push to")
	origin := filepath.Join(b.world.Dir, "origin.git")
	b.world.Git(repo, "init", "--bare", origin)
	b.world.Git(repo, "remote", "add", "origin", origin)
	b.Tap("Try again")
	b.Await("Pushed to origin")
	assert.Equal(t, "task", b.world.Git(origin, "show", b.tasks()[0].Branch+":a.txt"))

	b.takeStep("Export a patch…")
	b.Tap("Save")
	patch := filepath.Join(b.world.Dir, "drover-"+string(id)+".patch")
	b.world.Git(repo, "apply", patch)
	assert.Equal(t, "task\n", b.world.Read(repo, "a.txt"))
	b.takeStep("Export a patch…")
	b.Tap("Save")
	b.Await("already exists")
}
