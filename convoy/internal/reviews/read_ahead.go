package reviews

import (
	"context"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/worktree"
)

const (
	// slowLines is the size from which a diff takes noticeable time to read.
	slowLines = 10_000
	// mostUnread is how many tasks may wait to be read ahead. Any more are read when they are opened.
	mostUnread = 16
)

// WishReadAhead has a large result's flags and hunks worked out before its review is opened.
func (s *Service) WishReadAhead(id task.ID, checkpoints []worktree.Checkpoint) {
	lines := 0
	for _, checkpoint := range checkpoints {
		lines += checkpoint.Stat.Added + checkpoint.Stat.Removed
	}
	if lines >= slowLines {
		select {
		case s.unread <- id:
		default:
		}
	}
}

// ReadAheadLoop reads one result at a time. A failure comes again, and is reported, when the review is opened.
func (s *Service) ReadAheadLoop(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case id := <-s.unread:
			if t, err := s.Store.FindTask(id); err == nil {
				_ = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error { return s.readAhead(ctx, repo, part) })
			}
		}
	}
}

func (s *Service) readAhead(ctx context.Context, repo *worktree.Repo, t task.Task) error {
	w := *t.Workspace()
	left, err := repo.Sight(ctx, w, w.Checkpoint)
	if err != nil {
		return err
	}
	source, err := sourceOf(repo, w, api.ShownFile{View: task.View{From: left.Base, To: left.Tree}})
	if err == nil {
		_, err = s.State.reader.Summarize(ctx, source, s.Workspace.QuickScanner(ctx, repo, t))
	}
	return err
}

// Open readies the service for use.
func (s *Service) Open() { s.unread = make(chan task.ID, mostUnread) }
