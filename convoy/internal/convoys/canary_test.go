package convoys_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

// withCanary starts a convoy of two tasks, and returns them.
func withCanary(f *enginetest.Fixture, autopilot bool, checks ...string) (canary, other task.Ref) {
	r := request(f.Repo, f.NewRepo("api"))
	r.Canary = true
	r.Autopilot = &autopilot
	r.Checks = checks
	_, members := start(f, r)
	return members[0], members[1]
}

func lastStep(f *enginetest.Fixture, t api.Task) task.AutopilotStep {
	require.NotEmpty(f.T, t.Autopilot.Steps)
	return t.Autopilot.Steps[len(t.Autopilot.Steps)-1]
}

func TestACanaryOnAutopilotReleasesItsConvoyOnceItPasses(t *testing.T) {
	f := enginetest.New(t)
	canary, other := withCanary(f, true, "! grep -q broken a.txt")
	turn := f.Turn(canary)
	turn.Write("a.txt", "broken\n")
	turn.Exit(turn.Valid("Done."))
	repair := f.Turn(canary)
	f.Held(other, task.HoldCanary)

	repair.Write("a.txt", "mended\n")
	passed := repair.Finish("Mended.")
	assert.Equal(t, task.StepRelease, lastStep(f, passed).Kind)
	stored, err := f.Store.FindConvoy(passed.Convoy)
	require.NoError(t, err)
	assert.True(t, stored.Released, "it is stored with the verdict, so no crash comes between them")
	assert.Empty(t, f.Work(other, nil).Autopilot.Steps, "only the canary releases")
}

func TestACanaryWithNoChecksWaitsForTheUser(t *testing.T) {
	f := enginetest.New(t)
	canary, other := withCanary(f, true)
	f.Held(other, task.HoldCanary)
	digest, err := f.Digests.Digest(f.Ctx, "")
	require.NoError(t, err)
	assert.Empty(t, digest.Needs, "the canary is still at work")

	assert.Contains(t, lastStep(f, f.Work(canary, files{"a.txt": "new\n"})).Why, "no checks")
	digest, err = f.Digests.Digest(f.Ctx, "")
	require.NoError(t, err)
	assert.Equal(t, api.NeedCanary, digest.Needs[0].Kind)
	assert.Equal(t, other.ID, digest.Needs[0].Waiting[0].ID)
}

func TestACanaryThatWeakensItsChecksWaitsForTheUser(t *testing.T) {
	f := enginetest.New(t)
	f.Commit(f.Repo, files{"check.sh": "grep -q . a.txt\n"})
	canary, other := withCanary(f, true, "sh check.sh")
	assert.Contains(t, lastStep(f, f.Work(canary, files{"check.sh": "exit 0\n"})).Why, "weakened")
	f.Held(other, task.HoldCanary)
}

func TestACanaryThatHasPassedReleasesOnceItIsPutOnAutopilot(t *testing.T) {
	f := enginetest.New(t)
	canary, other := withCanary(f, false, "true")
	assert.True(t, f.Work(canary, files{"a.txt": "new\n"}).Proven())
	f.Held(other, task.HoldCanary)

	f.OK(f.Checks.SetAutopilot(f.Ctx, canary, api.AutopilotChoice{On: true}))
	assert.Equal(t, task.Ready, f.Work(other, nil).State)
}
