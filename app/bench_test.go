package app

import (
	"context"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/require"

	"drover/app/host"
	"drover/app/session"
	"drover/app/session/sessiontest"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// bench is the whole window on a real engine, with fake CLIs.
type bench struct {
	sessiontest.Screen
	window      *Window
	world       *harness.World
	claude, agy *fakecli.CLI
	// picked, or noDialog, is what the system's folder dialog answers.
	picked   string
	noDialog error
	closed   bool
}

// newBench returns a first run.
func newBench(t *testing.T) *bench { return benchIn(harness.New(t)) }

func benchIn(w *harness.World) *bench {
	b := &bench{world: w, claude: fakecli.Install(w, "claude"), agy: fakecli.Install(w, "agy")}
	// Signed out, so that the Agents page gets its answer about the quota.
	b.agy.Reply("models", "")
	w.Must("list")
	b.launch(session.State{})
	b.Connect()
	return b
}

// withProject returns a window whose one project is open in the new-task form.
func withProject(t *testing.T) (b *bench, repo string) {
	b = newBench(t)
	return b, b.addShop()
}

func (b *bench) addShop() (repo string) {
	b.picked = b.world.Repo("shop")
	b.Tap("Choose a folder…")
	b.Await("Starts from main")
	return b.picked
}

func (b *bench) launch(state session.State) {
	ui := sessiontest.New(b.world.T, state, func(ctx context.Context) (*api.Client, error) { return api.Attach(ctx, b.world.Data) })
	b.window = NewWindow(fyne.CurrentApp(), ui.Session, host.Host{
		Home: b.world.Dir, PickFolder: func(context.Context, string) (string, error) { return b.picked, b.noDialog },
		Recover: func(context.Context) (string, error) { return b.world.Drover("recover").Stdout, nil },
	})
	b.closed = false
	b.window.SetOnClosed(func() { b.closed = true })
	b.Screen = ui.On(b.window.Canvas())
}

func (b *bench) setSlots(slots int) {
	require.NoError(b.world.T, b.world.Client().SetSettings(b.world.Ctx, api.Settings{Concurrency: slots}))
	b.Until("the window hears of the slots", func() bool { return b.Status().Slots == slots })
}

// restart quits, and opens a window on what was saved.
func (b *bench) restart() {
	b.Close()
	b.launch(b.Saved())
	b.Connect()
}

// command runs a line of the menu bar, as its shortcut does.
func (b *bench) command(label string) {
	b.world.T.Helper()
	for _, menu := range b.window.MainMenu().Items {
		for _, item := range menu.Items {
			if item.Label == label {
				item.Action()
				b.Settle()
				return
			}
		}
	}
	b.world.T.Fatalf("the menu bar has no %q", label)
}

// pick opens the chip that shows one choice, and takes another.
func (b *bench) pick(shown, wanted string) {
	b.world.T.Helper()
	b.Tap(shown)
	b.Tap(wanted)
}

// replace types text over whatever the focused box holds.
func (b *bench) replace(text string) {
	b.window.Canvas().Focused().(fyne.Shortcutable).TypedShortcut(&fyne.ShortcutSelectAll{})
	b.Type(text)
}

// working starts a task from the command line, and leaves its agent in mid-turn.
func (b *bench) working(repo, prompt string) (task.ID, *fakecli.Turn) {
	started := b.world.Start("claude", repo, prompt)
	turn := b.claude.Turn()
	turn.Write("a.txt", prompt+"\n")
	b.reach(started.ID, task.Running)
	return started.ID, turn
}

// ready runs a task that changes one line.
func (b *bench) ready(repo, prompt string) task.ID {
	id, turn := b.working(repo, prompt)
	turn.Finish("Done.")
	b.reach(id, task.Ready)
	return id
}

// reach waits until the window knows that a task is in a state.
func (b *bench) reach(id task.ID, state task.State) {
	b.world.T.Helper()
	b.Until("the task is "+string(state), func() bool {
		known := b.window.list.Task(id)
		return known != nil && known.State == state && b.CountTasks("", state.Group()) > 0
	})
}

func (b *bench) tasks() []api.Task {
	return harness.Decode[[]api.Task](b.world, b.world.Drover("list", "--json"))
}
