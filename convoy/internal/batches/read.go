package batches

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/convoy/tasklist"
)

// ReadBatch divides a source into items, and finds the projects that they name.
func (s *Service) ReadBatch(ctx context.Context, source api.BatchSource) (list api.BatchList, err error) {
	if source.Issues != "" {
		return s.readIssues(ctx, source)
	}
	if len(source.Text) == 0 && source.Path != "" {
		if source.Text, err = readFile(source.Path); err != nil {
			return list, err
		}
	}
	names, err := s.projectNames(ctx, source)
	if err != nil {
		return list, err
	}
	list, err = tasklist.Reader{Format: source.Format, FileName: source.Path, IsProject: names.isProject}.Read(source.Text)
	if err != nil {
		return list, err
	}
	if list.Title == "" && source.Path != "" {
		list.Title = filepath.Base(source.Path)
	}
	for i := range list.Items {
		item := &list.Items[i]
		if item.Project == "" {
			continue
		}
		if item.Repo, err = names.find(item.Project); err != nil {
			item.Problem = err.Error()
		}
	}
	markOrderProblems(list.Items)
	return list, nil
}

func readFile(path string) ([]byte, error) {
	if !filepath.IsAbs(path) {
		return nil, task.Refuse(task.CodeInvalid, "%q is not a full path; give the list's file from the root.", path)
	}
	// Opening a pipe could wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, task.Refuse(task.CodeInvalid, "%s is not a file; give the file that holds the list.", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, task.Refuse(task.CodeInvalid, "The list cannot be read (%v); check its path.", err)
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, task.MaxBatchBytes+1))
}

// mostIssueBytes keeps the request that makes tasks of the issues within what the server takes.
const mostIssueBytes = 2 * task.MaxBatchBytes

func (s *Service) readIssues(ctx context.Context, source api.BatchSource) (api.BatchList, error) {
	list := api.BatchList{Title: "Issues: " + strings.TrimSpace(source.Issues)}
	if len(source.Text) > 0 || source.Path != "" {
		return list, task.Refuse(task.CodeInvalid, "A batch comes from a list or from issues; leave one of the two out.")
	}
	issues, err := s.Projects.SearchIssues(ctx, source.Repo, source.Issues)
	if err != nil {
		return list, err
	}
	size := 0
	for _, issue := range issues {
		prompt := issue.Prompt()
		size += len(prompt)
		list.Items = append(list.Items, api.BatchItem{Number: issue.Number, Title: task.TitleOf(prompt), Prompt: prompt, Repo: source.Repo})
	}
	if size > mostIssueBytes {
		return api.BatchList{}, task.Refuse(task.CodeInvalid, "These issues hold more than %d MiB of text; narrow the search.", mostIssueBytes>>20)
	}
	return list, nil
}
