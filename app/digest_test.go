package app

import (
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"

	"drover/app/host"
	"drover/app/session"
	"drover/app/taskpane/offer"
)

func TestAMorningInTheDigest(t *testing.T) {
	b := newBench(t)
	notices := make(chan host.Notice, 8)
	b.window.Join(Desktop{Notify: func(n host.Notice) { notices <- n }, ShowTray: func(*fyne.Menu, int) {}})
	b.command("Digest")
	b.Await("Nothing to review")
	repo := b.world.Repo("shop")
	for i, name := range []string{"one", "two"} {
		b.world.Start("claude", repo, "Write "+name, "--autopilot", "--check", "true")
		turn := b.claude.Turn()
		turn.Write(name+".txt", "the text of "+name+"\n")
		turn.Finish("Wrote " + name + ".")
		b.Until("it is rehearsed", func() bool { return b.window.digestFeed.Digest.Counts.Rehearsed > i })
	}
	b.Await("2 pass together on top of main")
	b.Until("nothing more will happen", func() bool { return b.window.digestFeed.Digest.Done })
	notice := <-notices
	assert.Contains(t, notice.Summary, "The digest is ready")
	b.command("Settings")
	b.window.Raise(notice.Task)
	assert.Equal(t, digestPage, b.window.page)

	b.Close()
	b.launch(session.State{})
	// Every press comes long enough after the page changed.
	now := time.Now()
	b.Now = func() time.Time {
		now = now.Add(offer.ReactionTime)
		return now
	}
	b.Connect()
	b.Await("Merge 2 tasks")
	keys := b.window.Canvas()
	keys.OnTypedKey()(&fyne.KeyEvent{Name: fyne.KeyReturn})
	b.Await("the text of one")
	keys.OnTypedRune()('x')
	b.Await("1 passes on top of main 1 left out")
	b.Settle()
	b.command("Send")
	b.Await("Merged 1 task")
	assert.Equal(t, "a.txt\nb.txt\ntwo.txt", b.world.Git(repo, "ls-files"))

	b.Tap("Undo")
	b.Await("Merge 1 task")
	assert.Equal(t, "a.txt\nb.txt", b.world.Git(repo, "ls-files"))
}
