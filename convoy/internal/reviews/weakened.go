package reviews

import (
	"cmp"
	"context"

	"drover/convoy/review"
	"drover/convoy/task"
	"drover/worktree"
)

// Weakenings returns what may weaken the checks or the tests between two commits
// or trees. A review of the same two shows each as a flag.
func (s *Service) Weakenings(ctx context.Context, repo *worktree.Repo, checks []string, from, to string) ([]task.Weakening, error) {
	source := review.Source{Repo: repo, Comparison: worktree.Comparison{From: from, To: to}}
	found, err := s.State.reader.Weakenings(ctx, source, checks)
	var weakenings []task.Weakening
	for _, f := range found {
		weakenings = append(weakenings, task.Weakening{ID: f.ID, Kind: f.Kind, Path: f.Path, Line: cmp.Or(f.New, f.Old), Detail: f.Detail})
	}
	return weakenings, err
}

// checksToReview returns a task's checks. Settings that cannot be read stop a
// merge, but must not keep the user from reading the work.
func (s *Service) checksToReview(ctx context.Context, repo *worktree.Repo, t task.Task) []string {
	r, _ := s.Projects.SettingsOf(ctx, repo, t, *t.Workspace())
	return r.Checks
}
