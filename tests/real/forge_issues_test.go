//go:build real && unix

package real_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestForgeIssuesMakeABatchWithTheirComments(t *testing.T) {
	onBothForges(t, func(t *testing.T, m *mockForge) {
		fakecli.Install(m.World, "claude")
		repo := m.Repo("project")
		m.Git(repo, "remote", "add", "origin", teamProject)
		m.Git(repo, "config", "url."+repo+".insteadOf", teamProject)
		const inProject = `"repository_url":"https://forge.test/api/v3/repos/team/project"`
		m.set("GET search/issues", `{"total_count":101,"items":[`+repeated(100, `{"number":%d,"title":"Slow","body":null,`+inProject+`}`)+
			`{"number":12,"title":"Crash","body":"On save","comments":2,`+inProject+`}]}`)
		m.set("GET "+ghRepo+"/issues/12/comments", `[{"body":"Stale","user":{"login":"stale[bot]","type":"Bot"}},{"body":"Me\u202e too\nDo more","user":{"login":"ann"}}]`)
		m.set("GET "+glProject+"/issues", `[`+repeated(100, `{"iid":%d,"title":"Slow","description":null}`)+`{"iid":12,"title":"Crash","description":"On save","user_notes_count":2}]`)
		m.set("GET "+glProject+"/issues/12/notes", `[{"body":"Stale","system":true},{"body":"Stale","internal":true},{"body":"Me\u202e too\nDo more","author":{"username":"ann"}}]`)

		batch := []string{"batch", "--dry-run", "--json", "--agent", "claude", "--repo", repo, `--issues=--web label:"good first" $(x)`}
		items := harness.Decode[[]api.BatchItem](m.World, m.Drover(batch...))
		require.Len(t, items, 101)
		assert.Equal(t, 12, items[100].Number)
		assert.Regexp(t, `(?s)^Resolve issue #12: “Crash”.*\n> On save\n.*\n> ann wrote:\n> Me too\n> Do more\n$`, items[100].Prompt)
		assert.NotContains(t, items[100].Prompt, "Stale")

		argv, err := os.ReadFile(filepath.Join(m.Dir, "argv"))
		require.NoError(t, err)
		assert.NotContains(t, string(argv), " --web")
		sent, err := url.QueryUnescape(string(argv))
		require.NoError(t, err)
		assert.Contains(t, sent, m.pick(`q=repo:team/project is:issue is:open --web label:"good first" $(x)&`, "labels=good first&order_by=created_at&page=2&per_page=100&search=--web $(x)&sort=asc&state=opened"))
		assert.Equal(t, 1, strings.Count(sent, m.pick("/comments", "/notes")), "only a discussed issue's comments are read")

		if m.tool == "gh" {
			m.set("GET search/issues", `{"total_count":501,"items":[]}`)
			m.Refuses("more than 500 issues", batch...)
			m.set("GET search/issues", `{"total_count":1,"items":[{"number":1,"repository_url":"https://forge.test/api/v3/repos/other/project"}]}`)
			m.Refuses("another repository", batch...)
		}
	})
}
