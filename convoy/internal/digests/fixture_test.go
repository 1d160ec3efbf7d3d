package digests_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

type files = enginetest.Files

// fixture has a check that counts its runs, and fails if a tree has needs.txt without lib.txt.
type fixture struct {
	*enginetest.Fixture
	check string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Fixture: enginetest.New(t)}
	f.check = f.Script("verify", "echo >>'"+filepath.Join(f.Dir, "runs")+"'; [ ! -e needs.txt ] || [ -e lib.txt ]")
	return f
}

func (f *fixture) checkRuns() int {
	runs, _ := os.ReadFile(filepath.Join(f.Dir, "runs"))
	return len(runs)
}

// finished makes a task with the check, whose agent writes some files and answers.
func (f *fixture) finished(title string, written files, answer string, options ...enginetest.Option) task.Ref {
	f.T.Helper()
	ref := f.Start(title, append(options, enginetest.Checked(f.check))...)
	turn := f.Turn(ref)
	f.Write(turn.Worktree, written)
	turn.Finish(answer)
	return ref
}

// rehearsed makes a task on autopilot that writes one file, and does not wait for its rehearsal.
func (f *fixture) rehearsed(file string, options ...enginetest.Option) task.Ref {
	f.T.Helper()
	return f.finished(file, files{file: file + "\n"}, "Done.", append(options, enginetest.OnAutopilot)...)
}

// digest returns the digest once the rehearsal has caught up.
func (f *fixture) digest() api.Digest {
	f.T.Helper()
	return f.awaitDigest(func(d api.Digest) bool { return d.Counts.Rehearsing == 0 })
}

func (f *fixture) awaitDigest(met func(api.Digest) bool) api.Digest {
	f.T.Helper()
	news, unsubscribe := f.Ledger.Feed.Subscribe()
	defer unsubscribe()
	for {
		d, err := f.Digests.Digest(f.Ctx, "")
		require.NoError(f.T, err)
		if met(d) {
			return d
		}
		require.NoError(f.T, f.Ledger.Feed.NextStored(f.Ctx, news), "%+v", d)
	}
}

func (f *fixture) mergeAll(request api.LandAll) api.LandedAll {
	f.T.Helper()
	landed, err := f.Digests.MergeAll(f.Ctx, request)
	require.NoError(f.T, err)
	return landed
}

// subjects lists the commits of main after the first, oldest first.
func (f *fixture) subjects(repo string) []string {
	return strings.Split(f.Git(repo, "log", "--reverse", "--format=%s", "main"), "\n")[1:]
}

// order lists the titles of all that would land.
func order(d api.Digest) (titles []string) {
	for _, project := range d.Projects {
		titles = append(titles, titlesOf(project.Tasks)...)
	}
	return titles
}

func titlesOf(tasks []api.DigestTask) (titles []string) {
	for _, t := range tasks {
		titles = append(titles, t.Title)
	}
	return titles
}

// leftOut returns the reason of each title.
func leftOut(landed api.LandedAll) map[string]string {
	reasons := map[string]string{}
	for _, group := range landed.LeftOut {
		for _, t := range group.Tasks {
			reasons[t.Title] = group.Why
		}
	}
	return reasons
}

func labels(t api.DigestTask) (all []string) {
	for _, flag := range t.Flags {
		all = append(all, flag.Label)
	}
	return all
}

// conflicting makes two tasks on autopilot that change the same line, and plays the repair of the second.
func (f *fixture) conflicting() (first, second task.Ref) {
	f.T.Helper()
	first = f.finished("First", files{"a.txt": "a\nfirst\n"}, "Summary: Adds first.\nAssumptions: none", enginetest.OnAutopilot)
	second = f.finished("Second", files{"a.txt": "a\nsecond\n"}, "Summary: Adds second.\nAssumptions:\n- Order is free.", enginetest.OnAutopilot)
	repair := f.Turn(second)
	require.Contains(f.T, repair.Prompt, "Nobody is watching")
	repair.Write("a.txt", "a\nfirst\nsecond\n")
	repair.Finish("Summary: Resolved it.")
	return first, second
}
