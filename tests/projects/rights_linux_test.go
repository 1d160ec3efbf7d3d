package projects_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// newConfiningShop has the engine of a real user, which confines commands in every mode that holds an agent back.
func newConfiningShop(t *testing.T) shop {
	s := newShop(t)
	s.Env = s.Env.Without(task.SandboxVariable)
	return s
}

func TestACheckHasNoMoreRightsThanItsTurnHad(t *testing.T) {
	s := newConfiningShop(t)
	s.Setenv("ANTHROPIC_API_KEY=the-agents-key", "OPENAI_API_KEY=the-shells-key")
	s.set("--setup", s.leave("setup-$DROVER_TASK")+" || true", "--check", "sh check.sh")
	hook := filepath.Join(s.repo, ".git", "hooks", "pre-commit")
	s.Write(hook, "#!/bin/sh\n"+s.leave("hook")+" || { echo the hook was shut in; exit 1; }\n")
	require.NoError(t, os.Chmod(hook, 0o700))

	id := s.start("--mode", "edit")
	turn := s.agent.Turn()
	turn.Write("check.sh", s.leave("check")+" || test -z \"$ANTHROPIC_API_KEY$OPENAI_API_KEY\"\n")
	turn.Finish("Done.")
	s.Settled(id, task.Ready, "")
	firstSetUp := "setup-" + string(id)
	assert.Equal(t, []string{firstSetUp}, s.left(), "only the set-up from before the agent came had the user's rights")

	follower := s.start("--mode", "hybrid", "--after", string(id))
	s.agent.Turn().Finish("Read.")
	s.Settled(follower, task.Ready, "")
	s.do(follower, "discard")
	s.do(id, "review", "--finish")
	assert.Contains(t, s.on(id, "merge").Stderr, "the hook was shut in")
	assert.Equal(t, []string{firstSetUp}, s.left())

	s.set("--unconfined")
	s.do(id, "checks", "run")
	s.Settled(id, task.Ready, "")
	s.do(id, "merge")
	assert.Equal(t, []string{"check", "hook", firstSetUp}, s.left())
}

func TestATaskSaysOnceThatItsChecksCannotBeConfined(t *testing.T) {
	s := newConfiningShop(t)
	withoutLandlock(t, s.Command(s.Program, "list").Run)
	s.set("--check", "true")
	const warning = "with your own rights, because this kernel has no Landlock"
	id := s.ready("--mode", "edit").ID
	assert.Equal(t, 1, strings.Count(s.warnings(id), warning))
	s.resume(id)
	s.work("newer\n")
	s.Settled(id, task.Ready, "")
	assert.NotContains(t, s.warnings(id), warning)
}
