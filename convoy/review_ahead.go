package convoy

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

// wishReadAhead has a large result's flags and hunks worked out before its review is opened.
func (e *Engine) wishReadAhead(id task.ID, checkpoints []worktree.Checkpoint) {
	lines := 0
	for _, checkpoint := range checkpoints {
		lines += checkpoint.Stat.Added + checkpoint.Stat.Removed
	}
	if lines >= slowLines {
		select {
		case e.keeper.unread <- id:
		default:
		}
	}
}

// tendReviews reads one result at a time. A failure comes again, and is reported, when the review is opened.
func (e *Engine) tendReviews(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case id := <-e.keeper.unread:
			if t, err := e.store.FindTask(id); err == nil {
				_ = e.eachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error { return e.readAhead(ctx, repo, *part.Workspace()) })
			}
		}
	}
}

func (e *Engine) readAhead(ctx context.Context, repo *worktree.Repo, w task.Workspace) error {
	left, err := repo.Sight(ctx, w, w.Checkpoint)
	if err != nil {
		return err
	}
	source, err := sourceOf(repo, w, api.ShownFile{View: task.View{From: left.Base, To: left.Tree}})
	if err == nil {
		_, err = e.reviews.reader.Summarize(ctx, source)
	}
	return err
}
