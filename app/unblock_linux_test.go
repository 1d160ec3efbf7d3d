package app

import (
	"path/filepath"
	"testing"

	"drover/convoy/task"
)

func TestTheNextStepAllowsWhatTheSandboxRefused(t *testing.T) {
	b, repo := withProject(t)
	b.world.Write(filepath.Join(b.world.Home, "datasets", "sample.csv"), "1\n")
	id := b.world.Start("claude", repo, "Read the sample", "--mode", "full", "--check", "cat ~/datasets/sample.csv").ID
	turn := b.claude.Turn()
	turn.Write("a.txt", "new\n")
	turn.Finish("Done.")
	b.world.Settled(id, task.NeedsAttention, task.CheckFailed)
	b.Await("Read the sample")
	b.Tap("Read the sample")
	b.Await("The sandbox kept a check from reading ~/datasets/sample.csv. If you allow that, it holds for the whole project.")
	b.Tap("Allow and try again")
	b.Await("Checks passed")
}
