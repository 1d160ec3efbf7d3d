package app

import (
	"context"
	"errors"

	"fyne.io/fyne/v2"

	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
)

// newConnectionBar returns the strip that says why there is no engine, or why
// it cannot store anything. A normal start is not a problem, so then it stays away.
func newConnectionBar(s *session.Session, h host.Host, relayout func()) fyne.CanvasObject {
	status := kit.NewStatus(kit.MarkProblem, "")
	text := kit.NewParagraph("", kit.Body)
	retry := kit.NewButton("Try again", kit.Plain, nil)
	backup := kit.NewButton("Use the backup…", kit.Primary, nil)
	retry.OnTapped = func() { tryAgain(s, kit.CanvasOf(retry)) }
	backup.OnTapped = func() { offerBackup(s, h, kit.CanvasOf(backup)) }
	bar := kit.Stack(kit.NewBox(theme.Panel, theme.Clear, 0), kit.Column(0,
		kit.Pad(kit.Row(12, status, text, retry, backup), 8, 20, 8, 16), kit.NewLine()))
	bar.Hide()
	show := func() {
		_, err := s.Client()
		_, mismatch := errors.AsType[*api.VersionError](err)
		trouble := s.Status().Trouble
		if err != nil {
			trouble = err.Error()
		}
		if trouble == "" && !bar.Visible() {
			return
		}
		text.Text = trouble
		retry.Hidden = err == nil
		backup.Hidden = true
		switch database, damaged := damagedDatabase(s); {
		case damaged && database.BackedUp.IsZero():
			status.Set(kit.MarkProblem, "Damaged data")
			text.Text = "There is no backup. To start afresh, move " + h.Short(database.Path) + " away and try again. Your tasks' branches and worktrees stay."
			retry.Hidden = false
		case damaged:
			status.Set(kit.MarkProblem, "Damaged data")
			text.Text = "Nothing can be saved until you go back to the backup of " + database.BackedUp.Local().Format("2 January at 15:04") + "."
			retry.Hidden = true
			backup.Hidden = false
		case err == nil:
			status.Set(kit.MarkProblem, "Nothing can be saved")
		case errors.Is(err, api.ErrDisconnected):
			status.Set(kit.MarkWorking, "Reconnecting…")
			text.Text = "The connection to Drover's engine was lost. What you typed is kept."
		case mismatch:
			status.Set(kit.MarkProblem, "Another version is running")
		default:
			status.Set(kit.MarkProblem, "Drover cannot start")
		}
		kit.SetVisible(bar, trouble != "")
		relayout()
	}
	s.OnConnection(show)
	s.OnStatus(show)
	return bar
}

// damagedDatabase tells of damage, whether it keeps the engine from starting or a running one met it.
func damagedDatabase(s *session.Session) (_ api.Database, damaged bool) {
	_, err := s.Client()
	if damage, found := errors.AsType[*api.DamageError](err); found {
		return damage.Database, true
	}
	return s.Status().Database, err == nil && s.Status().Damaged
}

// tryAgain connects at once. An engine that runs is replaced, since it holds on to a file that was moved.
func tryAgain(s *session.Session, canvas fyne.Canvas) {
	restart := func() {
		// A damaged store may fail to record a stop, and its engine goes all the same.
		session.Do(s, nil, func(ctx context.Context, c *api.Client) error { return c.Quit(ctx, api.Quit{}) }, func(error) { s.Retry() })
	}
	switch status := s.Status(); {
	case !s.Connected():
		s.Retry()
	case status.Busy+status.Queued+status.Waiting+status.Serving == 0:
		restart()
	default:
		kit.Confirm(canvas, "Stop the work under way?", "Drover has to restart its engine. What the agents have done so far stays in their worktrees.",
			kit.NewButton("Stop and try again", kit.Primary, restart))
	}
}

func offerBackup(s *session.Session, h host.Host, canvas fyne.Canvas) {
	kit.Confirm(canvas, "Go back to the backup?",
		"Running agents are stopped, and the damaged file is kept. Tasks that are newer than the backup leave the list, but their branches and worktrees stay.",
		kit.NewButton("Use the backup", kit.Primary, func() {
			// An engine started meanwhile would hold the file.
			s.ExpectQuit()
			session.Go(s, nil, h.Recover, func(said string, err error) {
				s.Retry()
				if err != nil {
					said = err.Error()
				}
				s.Toast(session.Toast{Text: said, Problem: true})
			})
		}))
}
