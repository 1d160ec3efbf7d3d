//go:build desktop && linux

package desktop

import (
	"image"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestFromAFirstRunToAMerge(t *testing.T) {
	d := newDisplay(t)
	cli, repo := fakecli.Install(d.World, "claude"), d.Repo("shop")
	cli.NameAsProvider()
	d.Write(filepath.Join(repo, "b.txt"), "the user's own work\n")
	w := d.open()

	// The path field is under that button.
	choose := d.primary("Choose a folder…")
	d.click(image.Pt(choose.Max.X, choose.Max.Y+24))
	d.write(repo)
	w.awaitSaved(repo)
	d.click(middle(d.primary("Add")))
	d.awaitNoPrimary()

	const prompt = `-f Fix "a.txt"; echo $(id)`
	d.write(prompt)
	d.click(middle(d.primary("Start task")))
	first := cli.Turn()
	assert.Equal(t, prompt, first.Prompt)
	assert.Equal(t, "bypassPermissions", first.Flag("--permission-mode"))
	d.awaitNoPrimary()
	first.Write("a.txt", "first\n")
	first.Finish("Changed a.txt.")

	d.click(middle(d.primary("Review changes")))
	d.await("the diff", theme.AddedLine)
	assert.Equal(t, "a\n", d.Read(repo, "a.txt"))

	d.click(messageBox)
	d.write("Add c.txt too")
	d.press("ctrl+Return")
	second := cli.Turn()
	assert.Equal(t, "Add c.txt too", second.Prompt)
	assert.Equal(t, first.Conversation, second.Flag("--resume"))
	d.awaitNoPrimary()
	second.Write("c.txt", "second\n")
	second.Finish("Added c.txt.")

	d.click(middle(d.primary("Review changes")))
	d.await("the diff", theme.AddedLine)
	merge := middle(d.primary("Merge into main"))
	var merged api.Task
	d.until("the task is merged", func() bool {
		// A button that has just changed under the pointer ignores a click.
		d.click(merge)
		merged = harness.Decode[[]api.Task](d.World, d.Drover("list", "--json"))[0]
		return merged.State == task.Merged
	})
	assert.Equal(t, 2, merged.Attempts)
	assert.Equal(t, merged.Merged, d.Git(repo, "rev-parse", "main"))
	assert.Equal(t, "first", d.Git(repo, "show", "main:a.txt"))
	assert.Equal(t, "second\n", d.Read(repo, "c.txt"))
	assert.Equal(t, "M b.txt", d.Git(repo, "status", "--porcelain"))
	assert.Equal(t, "the user's own work\n", d.Read(repo, "b.txt"))
}

func TestAKilledWindowLosesNothing(t *testing.T) {
	d := newDisplay(t)
	cli := fakecli.Install(d.World, "claude")
	// The window starts the engine, so that it is the engine's parent that dies.
	w := d.open()
	d.primary("the first step")
	started := d.Start("claude", d.Repo("shop"), "Fix the cart")
	turn := cli.Turn()
	w.show(started)
	d.click(messageBox)
	d.write("Then add a test")
	w.awaitSaved("Then add a test")

	require.NoError(t, w.process.Kill())
	require.EqualError(t, w.awaitEnd(), "signal: killed")
	turn.Write("a.txt", "fixed\n")
	turn.Finish("Done.")
	settled := d.Wait(started.ID)
	assert.Equal(t, task.Ready, settled.State, settled.Detail)
	assert.Equal(t, 1, settled.Stat.Files)

	d.open()
	d.await("the diff", theme.AddedLine)
	d.press("ctrl+Return")
	assert.Equal(t, "Then add a test", cli.Turn().Prompt)
}

func TestTheWindowReplacesAKilledEngine(t *testing.T) {
	d := newDisplay(t)
	cli := fakecli.Install(d.World, "claude")
	_, id, turn := d.openOnWork(cli)
	status, err := d.Client().Status(d.Ctx)
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(status.PID, syscall.SIGKILL))
	d.KillRunners()

	carryOn := d.primary("Continue")
	assert.Equal(t, task.Interrupted, d.Wait(id).Reason)
	d.click(middle(carryOn))
	assert.Equal(t, "half done\n", d.Read(cli.Turn().Dir, "a.txt"))
	assert.False(t, turn.Alive())
}

func TestFindTakesTheKeyboardAtOnce(t *testing.T) {
	d := newDisplay(t)
	d.openOnWork(fakecli.Install(d.World, "claude"))
	d.press("ctrl+f")
	d.write("cart")
	d.press("ctrl+a")
	d.press("ctrl+c")
	d.until("the find box's text is copied", func() bool {
		return d.Finish(d.Command("xclip", "-out", "-selection", "clipboard")).Stdout == "cart"
	})
}

func TestClosingKeepsWorkingInTheBackground(t *testing.T) {
	d := newDisplay(t)
	w, id, turn := d.openOnWork(fakecli.Install(d.World, "claude"))
	d.press("ctrl+q")
	d.click(middle(d.primary("Keep working in the background")))
	require.NoError(t, w.awaitEnd())

	turn.Finish("Done.")
	assert.Equal(t, task.Ready, d.Wait(id).State)
}

func TestClosingStopsAgentsAndQuits(t *testing.T) {
	d := newDisplay(t)
	w, id, turn := d.openOnWork(fakecli.Install(d.World, "claude"))
	engine := d.Client()
	d.press("ctrl+q")
	keep := d.primary("Keep working in the background")
	d.click(image.Pt(keep.Min.X-60, middle(keep).Y))
	require.NoError(t, w.awaitEnd())

	assert.False(t, turn.Alive())
	require.NoError(t, engine.AwaitExit(d.Ctx, d.Data))
	_, err := api.Attach(d.Ctx, d.Data)
	assert.ErrorIs(t, err, api.ErrNoEngine)
	assert.Equal(t, task.Stopped, d.Wait(id).State)
	assert.Contains(t, d.Must("diff", string(id)), "+half done")
}
