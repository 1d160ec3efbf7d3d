//go:build unix

package environment_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

// activate installs the checkout's src as editable in its .venv, and returns a shell in which that is active.
func (s shop) activate() shop {
	s.sh(`PATH=/usr/bin:$PATH python3 -m venv --without-pip .venv; for site in .venv/lib/*/site-packages; do echo "$PWD/src" > "$site/shop.pth"; done`)
	venv := filepath.Join(s.repo, ".venv")
	return s.shell("VIRTUAL_ENV="+venv, "PATH="+venv+"/bin:"+s.Env.Get("PATH"))
}

func TestACheckNeverImportsTheCheckout(t *testing.T) {
	s := newShop(t)
	s.commit(".gitignore", ".venv\n__pycache__\n", "src/shop.py", "total = 1\n")
	s = s.activate()
	const check = `python -B -c 'import glob, runpy, shop; [runpy.run_path(f) for f in glob.glob("use*.py")]'`
	play := func(file, text string) task.ID {
		id := s.start("--check", check)
		turn := s.agent.Turn()
		turn.Write(file, text)
		turn.Finish("Done.")
		return id
	}
	broken := play("src/shop.py", "def (\n")
	s.Settled(broken, task.NeedsAttention, task.CheckFailed)
	assert.Contains(t, s.Must("show", "--json", string(broken)), "SyntaxError")

	// Each passes alone. Together they fail, though the checkout, where the first has landed, has what the other needs.
	user := play("use.py", "from shop import total\n")
	s.Settled(user, task.Ready, "")
	renamer := play("src/shop.py", "amount = 1\n")
	s.Settled(renamer, task.Ready, "")
	s.Must("merge", string(user))
	assert.NotZero(t, s.Drover("merge-queue", "add", string(renamer)).Code)
	assert.Equal(t, "total = 1\n", s.Read(s.repo, "src", "shop.py"))
}

func TestACheckThatNamesTheCheckout(t *testing.T) {
	s := newShop(t)
	named := s.start("--check", "grep -q a "+filepath.Join(s.repo, "a.txt"))
	s.agent.Turn().Finish("Done.")
	assert.Contains(t, s.Settled(named, task.NeedsAttention, task.SetupFailed).Detail, "the command names "+filepath.Join(s.repo, "a.txt"))

	byVariable := s.start("--check", `grep -q a "$DROVER_REPO/a.txt"`)
	turn := s.agent.Turn()
	turn.Write("a.txt", "gone\n")
	turn.Finish("Done.")
	s.Settled(byVariable, task.NeedsAttention, task.CheckFailed)
}

func TestALinkedTaskUsesItsOtherWorktree(t *testing.T) {
	s := newShop(t)
	library := s.Repo("library")
	id := s.shell("LIBRARY="+library).start("--repo", library, "--linked", "--check", `grep -q new "$LIBRARY/a.txt"`)
	turn := s.agent.Turn()
	assert.Equal(t, filepath.Join(turn.Dir, "library"), turn.Getenv("LIBRARY"))
	turn.Write("library/a.txt", "new\n")
	turn.Finish("Done.")
	s.Settled(id, task.Ready, "")
}
