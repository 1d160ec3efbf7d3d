//go:build desktop && linux

package soak

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

var jobName = regexp.MustCompile(`\{"name":"(job\d+)"`)

// check looks at the open tasks and those that were touched, or else at all.
func (s *soak) check(all bool) {
	steps := map[string]int{}
	for line := range strings.Lines(s.Read(s.diary)) {
		fields := strings.Fields(line)
		step := fields[0] + " " + fields[1]
		steps[step]++
		assert.Equal(s.T, 1, steps[step], "%s twice", step)
	}
	page, err := s.client.Tasks(s.Ctx, api.TaskQuery{})
	require.NoError(s.T, err)
	listed, open := map[task.ID]bool{}, map[string]bool{}
	for _, t := range page.Tasks {
		listed[t.ID], open[t.Worktree] = true, !t.State.Closed()
		if all || !t.State.Closed() || s.ledger.touched[t.ID] {
			s.checkTask(t.ID, steps)
		}
	}
	for id := range s.ledger.promises {
		assert.True(s.T, listed[id], "task %s is lost", id)
	}
	clear(s.ledger.touched)
	for _, repo := range s.repos {
		s.checkRepo(repo, open)
	}
	assert.Empty(s.T, s.drones(), "an agent or its child is an orphan")
	s.until("the runners of earlier engines have exited", func() bool { return len(s.Runners()) <= 1 })
	tokens, _ := filepath.Glob(filepath.Join(s.Dir, "tmp", "drover-turn*"))
	assert.Empty(s.T, tokens, "the folder of a turn, which holds its token, is left")
	folders, _ := filepath.Glob(filepath.Join(string(s.Data), "worktrees", "[0-9a-f]*"))
	for _, folder := range folders {
		assert.True(s.T, open[folder], "%s is the worktree of no open task", folder)
	}
}

func (s *soak) checkTask(id task.ID, steps map[string]int) {
	t, err := s.client.Task(s.Ctx, id)
	require.NoError(s.T, err)
	assert.False(s.T, t.State.Active(), "task %s is %s, and nothing runs", id, t.State)
	prompts := s.promptsOf(t)
	for i, attempt := range t.History {
		names := jobName.FindAllStringSubmatch(prompts[i], -1)
		require.NotEmpty(s.T, names, "attempt %d of %s has no prompt", i+1, id)
		job := names[len(names)-1][1]
		if attempt.Verdict != nil && attempt.Verdict.State == task.Ready {
			assert.Equal(s.T, 1, steps[job+" ended"], "%s of task %s is ready, and never ended", job, id)
			assert.Equal(s.T, job, attempt.Verdict.Result)
		}
		s.checkInterruption(id, attempt)
		if steps[job+" wrote"] > 0 {
			s.checkWork(t, job)
		}
	}
	if p := s.ledger.promises[id]; p != nil {
		s.checkPromises(t, prompts, p)
	}
}

type attemptKey struct {
	task   task.ID
	number int
}

// checkInterruption allows only the death of the runner to interrupt a turn, and
// none but that or its agent's to fail one.
func (s *soak) checkInterruption(id task.ID, attempt task.Attempt) {
	key := attemptKey{id, attempt.Number}
	verdict := attempt.Verdict
	if verdict == nil || s.judged[key] {
		return
	}
	s.judged[key] = true
	s.ledger.counts["turns "+cmp.Or(string(verdict.Reason), string(verdict.State))]++
	if s.victim != "runner" {
		assert.NotEqual(s.T, task.Interrupted, verdict.Reason, "attempt %d of %s: %s", attempt.Number, id, verdict.Detail)
	}
	if s.victim != "runner" && s.victim != "agent" {
		assert.NotEqual(s.T, task.NeedsAttention, verdict.State, "attempt %d of %s: %s", attempt.Number, id, verdict.Detail)
	}
}

func (s *soak) promptsOf(t api.TaskDetail) []string {
	prompts := make([]string, len(t.History))
	for page := (api.Page[task.Event]{More: true}); page.More; {
		var err error
		page, err = s.client.Transcript(s.Ctx, t.ID, api.Range{At: page.End})
		require.NoError(s.T, err)
		for _, event := range page.Entries {
			if event.Kind == task.EventPrompt {
				prompts[event.Attempt-1] = event.Text
			}
		}
	}
	if t.State == task.Draft {
		prompts[0] = t.Prompt
	}
	return prompts
}

// checkWork looks for a file that an agent is known to have written.
func (s *soak) checkWork(t api.TaskDetail, job string) {
	holder := t.Workspaces[0].Checkpoint
	if t.State == task.Merged {
		holder = "main"
	}
	assert.Equal(s.T, job+"\n", s.Finish(s.Command("git", "-C", t.Repo, "show", holder+":work/"+job)).Stdout, "the work of %s task %s", t.State, t.ID)
	if _, err := os.Stat(t.Worktree); err == nil {
		assert.FileExists(s.T, filepath.Join(t.Worktree, "work", job))
	}
}

func (s *soak) checkPromises(t api.TaskDetail, prompts []string, p *promises) {
	asked := func(prompt string) bool {
		return slices.ContainsFunc(prompts, func(given string) bool { return strings.Contains(given, prompt) })
	}
	for _, prompt := range p.prompts {
		assert.True(s.T, asked(prompt), "task %s lost the prompt %s", t.ID, prompt)
	}
	assert.True(s.T, p.drafted == nil || slices.ContainsFunc(p.drafted, asked), "task %s lost an edit", t.ID)
	for _, text := range p.sent {
		assert.True(s.T, slices.ContainsFunc(t.Receipts, func(r task.Receipt) bool { return r.Text == text }), "task %s lost the message %s", t.ID, text)
	}
	messages, err := s.client.Messages(s.Ctx, t.ID)
	require.NoError(s.T, err)
	for _, text := range p.messages {
		assert.True(s.T, slices.ContainsFunc(messages, func(m task.Message) bool { return m.Text == text }), "task %s lost the message %s", t.ID, text)
	}
	if p.comments != nil {
		review, err := s.client.Review(s.Ctx, t.ID, api.ReviewQuery{})
		require.NoError(s.T, err)
		for _, text := range p.comments {
			assert.True(s.T, slices.ContainsFunc(review.Comments, func(c task.Comment) bool { return c.Text == text }), "task %s lost the comment %s", t.ID, text)
		}
	}
	assert.True(s.T, !p.merged || t.State == task.Merged, "task %s was merged, and is %s", t.ID, t.State)
}

func (s *soak) checkRepo(repo string, open map[string]bool) {
	assert.Equal(s.T, "## main\nM  a.txt\n M b.txt\n?? notes", s.Git(repo, "--no-optional-locks", "status", "--porcelain", "--branch"))
	for _, file := range []string{"a.txt", "b.txt", "notes"} {
		assert.Equal(s.T, "the user's own\n", s.Read(repo, file))
	}
	// A task whose merge a crash kept from its record may be continued, and land its newer work.
	landed := map[string]bool{}
	for change := range strings.FieldsSeq(s.Git(repo, "log", "--format=", "--name-only", "main", "--", "work")) {
		assert.False(s.T, landed[change], "%s was merged twice", change)
		landed[change] = true
	}
	assert.Equal(s.T, s.Git(repo, "rev-list", "--count", "--grep=^Land", "main"), s.Git(repo, "rev-list", "--count", "main", "--", "work"), "a merge made an empty commit")
	for line := range strings.Lines(s.Git(repo, "worktree", "list", "--porcelain")) {
		folder, named := strings.CutPrefix(strings.TrimSpace(line), "worktree ")
		assert.False(s.T, strings.HasPrefix(line, "locked") || strings.HasPrefix(line, "prunable"), "a worktree of %s is half made: %s", repo, line)
		assert.True(s.T, !named || folder == repo || open[folder], "%s is the worktree of no open task", folder)
	}
	require.NoError(s.T, filepath.WalkDir(filepath.Join(repo, ".git"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "objects" {
			return fs.SkipDir
		}
		hook := filepath.Base(filepath.Dir(path)) == "hooks" && filepath.Ext(path) != ".sample"
		assert.False(s.T, hook || filepath.Ext(path) == ".lock", "%s is left", path)
		return nil
	}))
}
