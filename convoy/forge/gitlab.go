package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"

	"drover/convoy/task"
)

type gitlab struct{ tool }

type gitlabRequest struct {
	IID          int
	URL          string `json:"web_url"`
	State, SHA   string
	Draft        bool
	Author       gitlabUser
	Source       int    `json:"source_project_id"`
	MergeCommit  string `json:"merge_commit_sha"`
	SquashCommit string `json:"squash_commit_sha"`
	Pipeline     *struct {
		ID      int64
		Project int `json:"project_id"`
		Status  string
		URL     string `json:"web_url"`
	} `json:"head_pipeline"`
}

func gitlabProject(path string) string { return "projects/" + url.PathEscape(path) }

func (g gitlab) idOf(ctx context.Context, p Project) (int, error) {
	project, err := get[struct{ ID int }](ctx, g.tool, gitlabProject(p.Path))
	return project.ID, err
}

func (g gitlab) presentPath(ctx context.Context, path string) string {
	// If this fails, so does the next request, which says why.
	project, _ := get[struct {
		Path string `json:"path_with_namespace"`
	}](ctx, g.tool, gitlabProject(path))
	return cmp.Or(project.Path, path)
}

func (g gitlab) find(ctx context.Context, p Proposal) (int, error) {
	query := url.Values{"state": {"opened"}, "source_branch": {p.Branch}, "target_branch": {p.Target}}
	all, err := pages[[]gitlabRequest](ctx, g.tool, gitlabProject(p.Into.Path)+"/merge_requests?"+query.Encode())
	open := slices.Concat(all...)
	if len(open) == 0 {
		return 0, err
	}
	// Someone else's fork may have a branch of the same name.
	source, err := g.idOf(ctx, p.From)
	if at := slices.IndexFunc(open, func(r gitlabRequest) bool { return r.Source == source }); at >= 0 {
		return open[at].IID, err
	}
	return 0, err
}

func (g gitlab) create(ctx context.Context, p Proposal) (int, error) {
	type request struct {
		Title       string `json:"title"`
		Description string `json:"description"`
		Source      string `json:"source_branch"`
		Target      string `json:"target_branch"`
		Project     int    `json:"target_project_id"`
	}
	into, err := g.idOf(ctx, p.Into)
	if err != nil {
		return 0, err
	}
	if p.Draft {
		p.Title = "Draft: " + p.Title
	}
	made, err := post[request, gitlabRequest](ctx, g.tool, gitlabProject(p.From.Path)+"/merge_requests", request{p.Title, inert(p.Body), p.Branch, p.Target, into})
	return made.IID, p.explain(err, "source_branch", "target_branch")
}

var quickAction = regexp.MustCompile(`(?m)^/`)

// inert keeps GitLab from obeying a line of a description, such as /merge.
func inert(text string) string { return quickAction.ReplaceAllString(text, `\/`) }

func (g gitlab) read(ctx context.Context, pull *task.PullRequest) ([]Comment, error) {
	path := fmt.Sprintf("%s/merge_requests/%d", gitlabProject(pull.Project), pull.Number)
	now, err := get[gitlabRequest](ctx, g.tool, path)
	if err != nil {
		return nil, err
	}
	pull.URL = now.URL
	pull.Head = now.SHA
	pull.State = task.PullOpen
	switch {
	case now.State == "merged":
		pull.State = task.PullMerged
		pull.MergeCommit = cmp.Or(now.MergeCommit, now.SquashCommit, now.SHA)
	case now.State == "closed":
		pull.State = task.PullClosed
	case now.Draft:
		pull.State = task.PullDraft
	}
	pull.ChecksProblem = partlyRead("checks", g.readJobs(ctx, now, pull))
	comments, notesErr := g.readNotes(ctx, path, now)
	requests, err := g.readReviewers(ctx, path, pull)
	pull.CommentsProblem = partlyRead("comments", cmp.Or(notesErr, err))
	return append(requests, comments...), nil
}

type gitlabJob struct {
	ID           int64
	Name, Status string
	URL          string `json:"web_url"`
	MayFail      bool   `json:"allow_failure"`
}

func (g gitlab) readJobs(ctx context.Context, request gitlabRequest, pull *task.PullRequest) error {
	pipeline := request.Pipeline
	if pipeline == nil {
		return nil
	}
	all, err := pages[[]gitlabJob](ctx, g.tool, fmt.Sprintf("projects/%d/pipelines/%d/jobs", pipeline.Project, pipeline.ID))
	jobs := slices.Concat(all...)
	// Older versions also list the jobs that were retried.
	newest := map[string]int64{}
	for _, job := range jobs {
		newest[job.Name] = max(newest[job.Name], job.ID)
	}
	for _, job := range jobs {
		check := task.RemoteCheck{Name: job.Name, Result: gitlabResult(job.Status), URL: job.URL, Log: fmt.Sprintf("projects/%d/jobs/%d/trace", pipeline.Project, job.ID)}
		if job.MayFail && (check.Result == task.RemoteFailed || check.Result == task.RemoteCancelled) {
			check.Result = task.RemoteSkipped
		}
		if job.ID == newest[job.Name] {
			pull.Checks = append(pull.Checks, check)
		}
	}
	// A bad configuration or a child pipeline decides it with no job to show for it.
	if whole := gitlabResult(pipeline.Status); pull.With(whole) == nil {
		pull.Checks = append(pull.Checks, task.RemoteCheck{Name: "pipeline", Result: whole, URL: pipeline.URL})
	}
	return err
}

func gitlabResult(word string) task.RemoteResult {
	switch word {
	case "success":
		return task.RemotePassed
	case "failed":
		return task.RemoteFailed
	case "canceled", "canceling":
		return task.RemoteCancelled
	case "skipped", "manual":
		return task.RemoteSkipped
	}
	return task.RemotePending
}

func (g gitlab) issue(ctx context.Context, path string, number int) (title, body string, err error) {
	text, err := get[struct{ Title, Description string }](ctx, g.tool, fmt.Sprintf("%s/issues/%d", gitlabProject(path), number))
	return text.Title, text.Description, err
}
