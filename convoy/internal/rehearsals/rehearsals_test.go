package rehearsals_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/rehearsal"
	"drover/convoy/task"
)

type Files = enginetest.Files

// night is a project whose check fails if the files x and y are both there, or if "broken" is.
type night struct {
	*enginetest.Fixture
	runs string
}

func newNight(t *testing.T) night {
	f := enginetest.New(t)
	n := night{f, filepath.Join(f.Dir, "runs")}
	f.Write(f.Dir, Files{"runs": ""})
	f.Commit(f.Repo, Files{"log.md": "# Log\n"})
	check := f.Script("check", "echo >>"+n.runs+"\nif [ -e broken ] || { [ -e x ] && [ -e y ]; }; then echo x meets y; exit 1; fi")
	f.Project(task.ProjectSettings{Checks: []string{check}})
	return n
}

func (n night) checkRuns() int { return len(n.Read(n.runs)) }

// finish has a task on autopilot write files, and waits for the rehearsal.
func (n night) finish(prompt string, files Files, options ...enginetest.Option) task.Ref {
	ref := n.Start(prompt, append(options, enginetest.OnAutopilot)...)
	n.Work(ref, files)
	n.Rehearsed()
	return ref
}

func (n night) passed() (ids []task.ID) {
	for _, line := range n.Rehearsed() {
		if line.Standing == rehearsal.Passed {
			ids = append(ids, line.Task.ID)
		}
	}
	return ids
}

func (n night) lineOf(ref task.Ref) rehearsal.Line {
	for _, line := range n.Rehearsed() {
		if line.Task.ID == ref.ID {
			return line
		}
	}
	require.FailNow(n.T, "the task has no line")
	return rehearsal.Line{}
}

func (n night) include(ref task.Ref, inclusion task.Inclusion) {
	n.OK(n.Ledger.Update(ref.ID, func(t *task.Task) error {
		t.Inclusion = inclusion
		return nil
	}))
}

// mergeInOrder merges what has passed, and requires that to run no check.
func (n night) mergeInOrder() {
	ids := n.passed()
	before := n.checkRuns()
	for _, id := range ids {
		n.OK(n.Land.Merge(n.Ctx, id.Whole(), api.Merge{}))
	}
	require.Equal(n.T, before, n.checkRuns(), "a check ran during the merges")
}

// resolve plays a turn that keeps both sides of log.md.
func (n night) resolve(turn *enginetest.Turn) {
	var kept []string
	for line := range strings.Lines(n.Read(turn.Worktree, "log.md")) {
		if strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "# ") {
			kept = append(kept, line)
		}
	}
	turn.Write("log.md", strings.Join(kept, ""))
	turn.Finish("Resolved.")
}

func TestConflictsGoBackOneAtATimeAndTheMorningRunsNoCheck(t *testing.T) {
	n := newNight(t)
	main := n.Git(n.Repo, "rev-parse", "main")
	first := n.finish("Add apples", Files{"log.md": "# Log\n- apples\n"})
	second := n.finish("Add pears", Files{"log.md": "# Log\n- pears\n"})
	third := n.finish("Add plums", Files{"log.md": "# Log\n- plums\n"})
	assert.Contains(t, n.lineOf(third).Why, "waits for the repair of “Add pears”")
	apart := n.finish("Change a", Files{"a.txt": "changed\n"})

	turn := n.Turn(second)
	assert.Contains(t, turn.Prompt, "log.md")
	assert.Contains(t, turn.Prompt, "Add apples", "the other side's intent")
	assert.Contains(t, turn.Prompt, "Add pears", "its own intent")
	n.resolve(turn)
	turn = n.Turn(third)
	assert.NotContains(t, turn.Prompt, "Change a", "a task that is not in the conflict")
	n.resolve(turn)

	assert.Equal(t, []task.ID{first.ID, apart.ID, second.ID, third.ID}, n.passed())
	assert.Equal(t, main, n.Git(n.Repo, "rev-parse", "main"))
	resolved := n.Show(third)
	assert.Equal(t, task.Stat{Files: 1, Added: 1}, resolved.Stat, "the others' work is not its change")
	require.Equal(t, []task.StepKind{task.StepResolve}, n.Steps(third))
	assert.ElementsMatch(t, []task.ID{first.ID, second.ID}, resolved.Autopilot.Steps[0].Others)
	assert.Contains(t, n.Refusal(n.Land.Merge(n.Ctx, third, api.Merge{})).Message, "was fitted to the work of 3 other tasks")

	before := n.checkRuns()
	n.Restart()
	n.mergeInOrder()
	assert.Equal(t, before, n.checkRuns())
	assert.ElementsMatch(t, []string{"#", "Log", "-", "-", "-", "apples", "pears", "plums"}, strings.Fields(n.Read(n.Repo, "log.md")))
	assert.Equal(t, "Add plums\nAdd pears\nChange a\nAdd apples", n.Git(n.Repo, "log", "--format=%s", main+"..main"))
}

func TestAFailureInCombinationGoesToTheLaterTask(t *testing.T) {
	n := newNight(t)
	first := n.finish("Add x", Files{"x": "x\n"})
	second := n.finish("Add y", Files{"y": "y\n"})
	turn := n.Turn(second)
	assert.Contains(t, turn.Prompt, "x meets y")
	assert.Contains(t, turn.Prompt, "Add x")
	assert.FileExists(t, filepath.Join(turn.Worktree, "x"))
	n.Write(turn.Worktree, Files{"y": enginetest.Deleted, "z": "y\n"})
	turn.Finish("Renamed it.")

	assert.Equal(t, []task.ID{first.ID, second.ID}, n.passed())
	assert.Equal(t, []task.StepKind{task.StepRunAgain, task.StepFixTogether}, n.Steps(second))
	n.mergeInOrder()
	assert.Equal(t, "a.txt\nb.txt\nlog.md\nx\nz", n.Git(n.Repo, "ls-files"))
}

func TestOnlyWhatAChangeFollowsIsRedone(t *testing.T) {
	n := newNight(t)
	a := n.finish("One", Files{"one": "1\n"})
	b := n.finish("Two", Files{"two": "2\n"})
	c := n.finish("Three", Files{"three": "3\n"})
	redone := func(change func()) int {
		before := n.checkRuns()
		change()
		n.Rehearsed()
		return n.checkRuns() - before
	}

	assert.Equal(t, 1, redone(func() { n.include(b, task.Excluded) }))
	assert.Equal(t, []task.ID{a.ID, c.ID}, n.passed())
	assert.Zero(t, redone(func() { n.include(b, "") }))
	assert.Equal(t, []task.ID{a.ID, b.ID, c.ID}, n.passed())
	assert.Zero(t, redone(func() { n.OK(n.Land.Merge(n.Ctx, a, api.Merge{})) }))
	assert.Equal(t, 2, redone(func() { n.Commit(n.Repo, Files{"mine": "mine\n"}) }))

	n.Commit(n.Repo, Files{"broken": ""})
	assert.Contains(t, n.lineOf(b).Why, "fails without this task's change too")
	assert.Equal(t, 1, n.Show(b).Attempts, "a broken base costs no turn")
	n.Commit(n.Repo, Files{"broken": enginetest.Deleted})
	assert.Len(t, n.passed(), 2)
	n.mergeInOrder()
}

func TestWorkThatWasLeftOutDoesNotComeBackWithATaskFittedToIt(t *testing.T) {
	n := newNight(t)
	first := n.finish("Add apples", Files{"log.md": "# Log\n- apples\n", "apples": "a\n"})
	second := n.finish("Add pears", Files{"log.md": "# Log\n- pears\n"})
	n.resolve(n.Turn(second))
	require.Len(t, n.passed(), 2)

	n.include(first, task.Excluded)
	turn := n.Turn(second)
	assert.Regexp(t, `left out, whose changes must not come back with yours\n- Asked: "Add apples"`, turn.Prompt)
	assert.NoFileExists(t, filepath.Join(turn.Worktree, "apples"))
	turn.Write("log.md", "# Log\n- pears\n")
	turn.Finish("Resolved.")
	n.mergeInOrder()
	assert.Equal(t, "a.txt\nb.txt\nlog.md", n.Git(n.Repo, "ls-files"))
	assert.Equal(t, task.Ready, n.Show(first).State)
}

func TestAFollowerLandsAfterItsPredecessorAndNeverInItsPlace(t *testing.T) {
	n := newNight(t)
	log := n.finish("Add apples", Files{"log.md": "# Log\n- apples\n"})
	first := n.finish("One", Files{"one": "1\n"})
	follower := n.finish("Add pears", Files{"one": "2\n", "log.md": "# Log\n- pears\n"}, enginetest.After(first))
	n.resolve(n.Turn(follower))
	require.Equal(t, []task.ID{log.ID, first.ID, follower.ID}, n.passed())

	n.include(first, task.Excluded)
	assert.Equal(t, rehearsal.Waiting, n.lineOf(follower).Standing)
	n.OK(n.Land.Merge(n.Ctx, log, api.Merge{}))
	assert.Contains(t, n.Refusal(n.Land.Merge(n.Ctx, follower, api.Merge{})).Message, string(first.ID))
	n.include(first, "")
	n.mergeInOrder()
	assert.Equal(t, "2\n", n.Read(n.Repo, "one"))
}

func TestWhatOnlyTheUserMayLetInStaysOut(t *testing.T) {
	n := newNight(t)
	n.Commit(n.Repo, Files{"a_test.go": "package a\n\nfunc TestA(t *testing.T) { t.Fatal() }\n"})
	gutted := n.finish("Gut it", Files{"a_test.go": enginetest.Deleted})
	leaky := n.finish("Leak it", Files{"key.txt": "token = ghp_" + "x7Kq2LmN9pRs4TvW8yZa1BcD3eFg5HjK6uQe\n"})
	edited := n.finish("Edit it", Files{"one": "1\n"})
	unchecked := n.finish("Elsewhere", Files{"one": "1\n"}, enginetest.InRepo(n.NewRepo("other")))
	n.Write(n.Show(edited).Worktree, Files{"one": "by hand\n"})
	require.NoError(t, n.Rehearsals.Refresh(n.Ctx))

	assert.Empty(t, n.passed())
	assert.Contains(t, n.lineOf(gutted).Why, "may weaken its own checks")
	assert.Contains(t, n.lineOf(leaky).Why, "A likely secret")
	assert.Contains(t, n.lineOf(edited).Why, "edited after its checks ran")
	assert.Equal(t, rehearsal.Unchecked, n.lineOf(unchecked).Standing)

	n.include(unchecked, task.Included)
	n.OK(n.Checks.RunChecks(n.Ctx, edited))
	n.Wait(edited)
	assert.ElementsMatch(t, []task.ID{edited.ID, unchecked.ID}, n.passed())
}

func TestOnlyThePreCommitHookRunsAndItsChangesAreProven(t *testing.T) {
	n := newNight(t)
	published := filepath.Join(n.Dir, "published")
	hooks := filepath.Join(n.Repo, ".git", "hooks")
	require.NoError(t, os.MkdirAll(hooks, 0o700))
	require.NoError(t, os.Symlink(n.Script("format", "if [ -e refused ]; then echo not that; exit 1; fi\nsed -i.old s/ugly/neat/ a.txt; rm a.txt.old; git add a.txt"), filepath.Join(hooks, "pre-commit")))
	require.NoError(t, os.Symlink(n.Script("publish", "touch "+published), filepath.Join(hooks, "post-commit")))

	n.finish("One", Files{"one": "1\n"})
	formatted := n.lineOf(n.finish("Format me", Files{"a.txt": "ugly\n"}))
	require.Equal(t, rehearsal.Passed, formatted.Standing, formatted.Why)
	refused := n.finish("Refuse me", Files{"refused": "1\n"})
	assert.Contains(t, n.lineOf(refused).Why, "not that")
	assert.NoFileExists(t, published)
	n.mergeInOrder()
	assert.Equal(t, "neat\n", n.Read(n.Repo, "a.txt"))
}

func TestALinkedTaskIsRehearsedInAllItsProjects(t *testing.T) {
	n := newNight(t)
	other := n.NewRepo("other")
	plain := n.finish("One", Files{"a.txt": "one\n"}, enginetest.InRepo(other), enginetest.Checked("true"))
	linked := n.finish("Both", Files{"shop/two": "2\n", "other/a.txt": "two\n"}, enginetest.InRepo(n.Repo, other))
	turn := n.Turn(linked)
	assert.Contains(t, turn.Prompt, `"other/a.txt"`)
	assert.Contains(t, turn.Prompt, `Asked: "One"`)
	turn.Write("other/a.txt", "one two\n")
	turn.Finish("Resolved.")
	require.Equal(t, []task.ID{plain.ID, linked.ID}, n.passed())
	n.mergeInOrder()
	assert.Equal(t, "one two\n", n.Read(other, "a.txt"))
}
