package app

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheFormChoosesAFolderAndNamesAnAbsentFileAndWorkIsPutBack(t *testing.T) {
	b, repo := withProject(t)
	b.commitByHand(repo, "apps/web/page", "page\n")
	b.world.Write(filepath.Join(repo, "spec.md"), "mine\n")
	b.pick("Top folder", "apps/web")
	b.command("New task")
	b.Type("Follow spec.md")
	b.Await("spec.md (not committed)")
	b.Tap("Attach it")
	b.Until("the file is attached", func() bool { return !strings.Contains(b.Text(), "(not committed)") })
	b.command("Send")

	turn := b.claude.Turn()
	assert.Equal(t, filepath.Join(b.tasks()[0].Worktree, "apps/web"), turn.Dir)
	assert.Contains(t, turn.Prompt, "Attached to this message")
	turn.Bash("rm " + filepath.Join(repo, "spec.md"))
	turn.Finish("Done.")
	b.Await("The agent changed spec.md in your own checkout")
	b.Tap("Put my work back")
	b.Await("Put back in your checkout: spec.md.")
	assert.Equal(t, "mine\n", b.world.Read(repo, "spec.md"))
}
