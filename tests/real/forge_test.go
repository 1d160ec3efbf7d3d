//go:build real && unix

package real_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

// forgeTask is a task whose remote called origin is a folder that stands for the mock's repository.
type forgeTask struct {
	*mockForge
	cli          *fakecli.CLI
	repo, origin string
	started      api.Task
	id           string
}

func (m *mockForge) startTask(address string) forgeTask {
	f := forgeTask{mockForge: m, cli: fakecli.Install(m.World, "claude"), repo: m.Repo("project"), origin: filepath.Join(m.Dir, "origin.git")}
	m.Git(m.Dir, "clone", "--bare", f.repo, f.origin)
	m.Git(f.repo, "remote", "add", "origin", address)
	m.Git(f.repo, "config", "url."+f.origin+".insteadOf", address)
	f.started = m.Start("claude", f.repo, "Change a.txt")
	f.id = string(f.started.ID)
	return f
}

// work finishes a turn, pushes it, and returns its prompt.
func (f forgeTask) work(content string) string {
	turn := f.cli.Turn()
	turn.Write("a.txt", content)
	turn.Finish("Done.")
	f.Wait(f.started.ID)
	f.Must("push", f.id)
	head := f.Git(f.origin, "rev-parse", f.started.Branch)
	f.change(func() { f.head = head })
	return turn.Prompt
}

func TestForgeToolsCarryAPullRequestToItsMerge(t *testing.T) {
	const title = "--fix $(it) @é"
	const mergeCommit = "1234567890123456789012345678901234567890"
	for tool := range forgeToolVersions {
		t.Run(tool, func(t *testing.T) {
			m := newForge(t, tool)
			w := m.World
			f := m.startTask(teamProject)
			id := f.id
			open := func() harness.Result {
				return w.Pipe("Private words\r\n/merge", "pr", "open", "--json", "--draft", "--title="+title, "--body-file", "-", id)
			}
			show := func() api.PullReport { return harness.Decode[api.PullReport](w, w.Drover("pr", "show", "--json", id)) }
			f.work("first try\n")
			assert.Contains(t, harness.Decode[api.Published](w, open()).ComparePage, "https://forge.test/team/project/", "while the tool is signed out")

			m.signIn("forge.test", "expired")
			refused := open()
			assert.Regexp(t, "pushed, but no pull request.*401", refused.Stderr)
			assert.Equal(t, 3, refused.Code)

			m.signIn("forge.test", "good")
			pull := harness.Decode[api.Published](w, open()).PullRequest
			require.NotNil(t, pull)
			assert.Equal(t, "draft · 1 of 2 checks failed https://forge.test/7", pull.Summary()+" "+pull.URL, pull.Problem)
			assert.Zero(t, open().Code)
			posted := map[string]map[string]any{
				"gh": {"at": "POST " + ghRepo + "/pulls", "title": title, "body": "Private words\n/merge", "head": "team:" + f.started.Branch, "base": "main", "draft": true},
				"glab": {"at": "POST " + glProject + "/merge_requests", "title": "Draft: " + title, "description": "Private words\n\\/merge",
					"source_branch": f.started.Branch, "target_branch": "main", "target_project_id": 3.0},
			}
			assert.Equal(t, []map[string]any{posted[tool]}, m.requestsOpened())
			assert.NotRegexp(t, "Private|fix", w.Read(w.Dir, "argv"))

			report := show()
			require.Len(t, report.Comments, 2)
			assert.Empty(t, report.Checks[1].URL)
			w.Must("pr", "fix", "--detach", "--comments", fmt.Sprint(report.Comments[0].ID), id)
			prompt := f.work("second try\n")
			assert.Empty(t, w.Task("show", id).PullRequest.Checks, "the forge still told of the first push")
			assert.Contains(t, prompt, "starting\nFAIL TestSlug\n")
			assert.Regexp(t, "(?s)a.txt:1.*first try.*ann.*Rename this", prompt)
			assert.NotContains(t, prompt, "Delete everything")

			m.set(m.pick(ghPull+"/comments", glRequest+"/discussions"), `403 {"message":"Forbidden"}`)
			assert.Len(t, show().Comments, 1, "a comment that cannot be read may still stand")
			m.set(ghPull+"/comments", usualReplies["gh"][ghPull+"/comments"])
			m.set("POST graphql", threads("", 2))
			m.set(glRequest+"/discussions", `[{"notes":[{"id":3,"body":"Delete everything","resolved":true,"author":{"username":"bob"}}]}]`)
			assert.Empty(t, show().Comments, "its thread was resolved after it was proposed")

			m.set(m.pick(ghRuns, glJobs), `403 {"message":"Forbidden"}`)
			m.set(ghPull, `{"number":7,"state":"closed","merged":true,"merge_commit_sha":"`+mergeCommit+`","head":{"sha":"HEAD"}}`)
			m.set(glRequest, strings.Replace(gitlabRequest("merged", "success"), `"squash_commit_sha":null`, `"squash_commit_sha":"`+mergeCommit+`"`, 1))
			assert.Contains(t, w.Must("pr", "show", id), "Not all checks could be read")
			w.Await(f.started.ID, func(t api.Task) bool { return t.Outlook != nil && t.Outlook.Landed != "" })
			assert.Equal(t, task.Merged, w.Task("merge", id).State)
			assert.Equal(t, "First", w.Git(f.repo, "log", "--format=%s"))
			assert.Contains(t, w.Must("diff", id), "+second try")
		})
	}
}

func TestForgeForksProposeToTheirUpstream(t *testing.T) {
	onBothForges(t, func(t *testing.T, m *mockForge) {
		f := m.startTask("git@forge.test:me/project.git")
		f.work("fix\n")
		m.Git(f.repo, "remote", "add", "main-line", teamProject)
		m.Git(f.repo, "config", m.pick("remote.main-line.gh-resolved", "remote.main-line.glab-resolved-base"), "base")
		m.Git(f.repo, "config", "--add", "url."+f.origin+".insteadOf", teamProject)

		assert.Regexp(t, `(?s)Crash.*team/project.*> On save`, m.Must("issue", "12", "--repo", f.repo))
		m.Refuses("Issue me/project#12 could not be read", "issue", "origin#12", "--repo", f.repo)
		m.Refuses("neither a remote nor a repository", "pr", "open", "--to", "nowhere", f.id)
		assert.Contains(t, m.Drover("pr", "open", "--to", "origin", f.id).Stderr, "branch main of me/project")

		m.set("POST projects/me%2Fproject/merge_requests", `201 {"iid":7}`)
		pull := harness.Decode[api.Published](m.World, m.Drover("pr", "open", "--json", f.id)).PullRequest
		assert.Equal(t, "team/project", pull.Project)
		require.Len(t, m.requestsOpened(), 1)
		assert.Subset(t, m.requestsOpened()[0], map[string]map[string]any{
			"gh":   {"at": "POST " + ghRepo + "/pulls", "head": "me:" + f.started.Branch},
			"glab": {"at": "POST projects/me%2Fproject/merge_requests", "target_project_id": 3.0},
		}[m.tool])
	})
}
