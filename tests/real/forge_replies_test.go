//go:build real && unix

package real_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/forge"
	"drover/convoy/task"
	"drover/worktree"
)

// open proposes the branch d/x of a remote for main.
func (m *mockForge) open(address string) (task.PullRequest, error) {
	route, known := m.tools().Route(m.Ctx, []worktree.RemoteConfig{{Name: "origin", URLs: []string{address}}}, "origin", "origin")
	require.True(m.T, known, address)
	return m.tools().Open(m.Ctx, forge.Proposal{From: route.From, Into: route.From, Branch: "d/x", Target: "main", Title: "Fix"})
}

const teamProject = "git@forge.test:team/project.git"

func TestForgeFailuresAreNamedAsWhatTheyAre(t *testing.T) {
	onBothForges(t, func(t *testing.T, m *mockForge) {
		create := m.pick("POST "+ghRepo+"/pulls", "POST "+glProject+"/merge_requests")
		for reply, says := range map[string]string{
			m.pick(`422 {"message":"Validation Failed","errors":[{"resource":"PullRequest","field":"base","code":"invalid"}]}`,
				`400 {"message":{"target_branch":["does not exist"]}}`): "branch main of team/project. That branch is not there",
			m.pick(`422 {"message":"Validation Failed","errors":[{"resource":"PullRequest","field":"head","code":"invalid"}]}`,
				`400 {"message":{"source_branch":["does not exist"]}}`): "cannot take d/x from team/project",
			m.pick(`422 {"message":"Unprocessable Entity","errors":["No commits"]}`, `409 {"message":["No commits"]}`):                "No commits",
			m.pick(`403 {"message":"Needs more scope"}`, `403 {"error":"insufficient_scope","error_description":"Needs more scope"}`): "Needs more scope",
		} {
			m.set(create, reply)
			_, err := m.open(teamProject)
			assert.ErrorContains(t, err, says)
		}

		m.signIn("forge.test", "expired")
		_, err := m.open(teamProject)
		assert.ErrorContains(t, err, "Sign in again with `"+m.tool+" auth login")

		m.signIn("forge.test", "good")
		m.change(func() { m.outage = "503 <html>Unicorn!</html>" })
		_, err = m.open(teamProject)
		assert.ErrorContains(t, err, "forge.test answered 503 Service Unavailable. Try again later.")
	})
}

func TestForgeTokensGoOnlyToHostsThatWereSignedIn(t *testing.T) {
	onBothForges(t, func(t *testing.T, m *mockForge) {
		m.Setenv("GH_ENTERPRISE_TOKEN=good", "GITLAB_TOKEN=good")
		for _, address := range []string{"git@gitlab.other.test:a/b", "https://other.test:8443/a/b"} {
			_, err := m.open(address)
			assert.ErrorIs(t, err, forge.ErrNoTool, address)
		}

		m.change(func() { m.host = "other.test" })
		m.Setenv("GH_HOST=other.test", "GITLAB_HOST=http://other.test", "GITLAB_API_PROTOCOL=http", "API_PROTOCOL=http")
		m.configureGlab("gitlab.com", "")
		_, err := m.open("git@other.test:team/project")
		assert.NoError(t, err, "the environment is a sign-in too")
	})
}

func TestForgeGlabsFirstSettingsAreNoSignIn(t *testing.T) {
	_, err := newForge(t, "glab").open("git@gitlab.com:team/project")
	assert.ErrorIs(t, err, forge.ErrNoTool)
}

func TestForgeHostsWithAPortOrAnAlias(t *testing.T) {
	onBothForges(t, func(t *testing.T, m *mockForge) {
		m.Write(filepath.Join(m.Home, ".ssh/config"), "Host work github-work\n  HostName forge.test\n  Port 2222\n")
		reach := func(addresses ...string) {
			for _, address := range addresses {
				pull, err := m.open(address)
				require.NoError(t, err, address)
				pull, _, err = m.tools().Read(m.Ctx, pull)
				require.NoError(t, err, address)
				assert.Equal(t, "team/project: draft · 1 of 2 checks failed", pull.Project+": "+pull.Summary(), address)
			}
		}
		reach("work:team/project.git", "ssh://git@github-work/team/project")
		if m.tool == "gh" {
			m.change(func() { m.host = "forge.test:8443" })
			reach("https://forge.test:8443/team/project.git")
		}
		m.signIn("forge.test:8443", "good")
		reach("https://forge.test:8443/team/project.git", "git@work:team/project.git")

		if m.tool == "glab" {
			m.configureGlab("forge.test", "good", "api_host: forge.test:8443", "subfolder: code", "ssh_host: ssh.forge.test")
			m.change(func() { m.folder = "/code" })
			reach("https://forge.test:8443/code/team/project.git", "git@ssh.forge.test:team/project.git")
		}
	})
}

func TestForgeRequestsAreFoundAfterARenameAndOnAnyPage(t *testing.T) {
	onBothForges(t, func(t *testing.T, m *mockForge) {
		m.set(m.pick("GET repos/old/name", "GET projects/old%2Fname"), `{"id":3,"full_name":"team/project","path_with_namespace":"team/project"}`)
		m.set("GET "+ghRepo+"/pulls", `[{"number":5}]`)
		m.set("GET "+glProject+"/merge_requests", "["+repeated(100, `{"iid":%d,"source_project_id":9}`)+`{"iid":5,"source_project_id":3}]`)
		pull, err := m.open("git@forge.test:old/name")
		require.NoError(t, err)
		assert.Equal(t, "team/project 5", fmt.Sprint(pull.Project, " ", pull.Number))
		assert.Empty(t, m.requestsOpened())
	})
}

func TestForgeChecksCountTheirNewestRun(t *testing.T) {
	onBothForges(t, func(t *testing.T, m *mockForge) {
		run := func(id, suite int, name, conclusion string) string {
			return fmt.Sprintf(`{"id":%d,"name":%q,"conclusion":%s,"started_at":null,"check_suite":{"id":%d},"app":{"slug":"github-actions"}}`, id, name, conclusion, suite)
		}
		m.set(ghRuns, `{"total_count":104,"check_runs":[`+run(3, 2, "test", `"success"`)+","+repeated(100, `{"id":%[1]d,"name":"n%[1]d","conclusion":"success","app":null,"check_suite":null}`)+
			run(1, 1, "test", `"cancelled"`)+","+run(2, 1, "build (${{ matrix.os }})", `"cancelled"`)+"]}")
		m.set("GET "+ghRepo+"/actions/runs", `{"total_count":3,"workflow_runs":[{"check_suite_id":3,"workflow_id":9,"event":"pull_request"},
			{"check_suite_id":2,"workflow_id":8,"event":"pull_request"},{"check_suite_id":1,"workflow_id":8,"event":"push"}]}`)
		m.set(glRequest, gitlabRequest("opened", "success"))
		m.set(glJobs, `[{"id":3,"name":"test","status":"success"},`+repeated(101, `{"id":%[1]d,"name":"n%[1]d","status":"success"}`)+`{"id":1,"name":"test","status":"canceled"}]`)
		pull, _ := m.read()
		assert.Equal(t, "draft · 102 checks passed", pull.Summary())

		m.set(ghRuns, `{"total_count":1,"check_runs":[`+run(3, 2, "test", `"cancelled"`)+"]}")
		m.set(glRequest, gitlabRequest("opened", "canceled"))
		m.set(glJobs, `[{"id":3,"name":"test","status":"canceled"},{"id":4,"name":"lint","status":"success"}]`)
		pull, _ = m.read()
		assert.Equal(t, "draft · 1 of 2 checks cancelled", pull.Summary())
		assert.Empty(t, pull.FixCIPrompt(nil), "an agent cannot fix that")

		if m.tool == "gh" {
			m.set(ghRuns, `{"total_count":2,"check_runs":[`+run(3, 2, "test", `"failure"`)+","+run(4, 3, "test", `"success"`)+"]}")
			pull, _ = m.read()
			assert.Equal(t, "draft · 1 of 3 checks failed", pull.Summary(), "another workflow's job of the same name hides nothing")
		}
	})
}

func TestForgePartsThatCannotBeReadLeaveTheRest(t *testing.T) {
	onBothForges(t, func(t *testing.T, m *mockForge) {
		const forbidden = `403 {"message":"Resource not accessible by personal access token"}`
		m.set(ghPull, `{"state":"closed","merged":true,"head":{"sha":"HEAD"}}`)
		m.set(glRequest, gitlabRequest("merged", "success"))
		m.set(m.pick(ghRuns, glJobs), forbidden)
		m.set(m.pick(ghPull+"/reviews", glRequest+"/reviewers"), forbidden)
		m.set("POST graphql", `{"data":{"repository":null},"errors":[{"type":"FORBIDDEN","message":"Not for this token"}]}`)
		m.set("GET user", forbidden)
		pull, comments := m.read()
		assert.Equal(t, "merged · checks unknown", pull.Summary())
		assert.Regexp(t, "Not all checks.*403.*not accessible.*\nNot all comments.*403", pull.Gaps())
		assert.Equal(t, []string{"ann: Rename this", "bob: Delete everything"}, comments)
	})
}

func TestForgeCommentsAreWhatPeopleStillAskFor(t *testing.T) {
	onBothForges(t, func(t *testing.T, m *mockForge) {
		m.set(ghPull+"/reviews", `[{"id":1,"state":"CHANGES_REQUESTED","body":"Since fixed","user":{"login":"bob"}},{"id":2,"state":"APPROVED","body":"","user":{"login":"bob"}},
			{"id":3,"state":"CHANGES_REQUESTED","body":"","user":{"login":"ann"}},{"id":4,"state":"COMMENTED","body":"","user":{"login":"ann"}},
			{"id":5,"state":"DISMISSED","body":"Overruled","user":null},{"id":6,"state":"PENDING","body":"Unsent","user":{"login":"me"}}]`)
		m.set(ghPull+"/comments", "["+repeated(100, `{"id":%d,"body":"Nit","path":"a.txt","user":{"login":"Copilot","type":"Bot"}}`)+
			`{"id":3000000001,"body":"Settled","path":"a.txt","user":{"login":"ann"}},{"id":2,"in_reply_to_id":3000000001,"body":"Agreed","user":{"login":"bob"}},
			{"id":3,"body":"Rename this","path":"a.txt","user":{"login":"ann"}},{"id":4,"in_reply_to_id":3,"body":"Will do","user":{"login":"me"}},
			{"id":5,"body":"My own review","path":"a.txt","user":{"login":"me"}},{"id":6,"pull_request_review_id":6,"body":"Unsent","user":{"login":"me"}}]`)
		m.set("POST graphql", threads("2"))
		m.set("POST graphql2", threads("", 3000000001))
		m.set("GET "+ghRepo+"/issues/7/comments", `[{"id":1,"body":"Coverage fell","user":{"login":"codecov[bot]","type":"Bot"}},{"id":2,"body":"Ready now","user":{"login":"me"}}]`)

		m.set(glRequest+"/reviewers", `[{"user":{"username":"ann"},"state":"requested_changes"},{"user":{"username":"bob"},"state":"approved"}]`)
		m.set(glRequest+"/discussions", "["+repeated(100, `{"notes":[{"id":%d,"body":"Coverage fell","author":{"username":"project_3_bot_4ffca233d8298ea1"}}]}`)+
			`{"notes":[{"id":1,"body":"added 1 commit","system":true,"author":{"username":"ann"}}]},
			{"notes":[{"id":2,"body":"Settled","resolvable":true,"resolved":true,"author":{"username":"ann"}}]},
			{"notes":[{"id":3,"body":"Rename this","author":{"username":"ann"}},{"id":4,"body":"Will do","author":{"username":"me"}}]},
			{"notes":[{"id":5,"body":"My own review","author":{"username":"me"},"position":{"new_path":"a.txt","new_line":1}}]},
			{"notes":[{"id":6,"body":"Ready now","author":{"username":"me"},"position":null}]}]`)

		pull, comments := m.read()
		assert.Equal(t, []string{"ann: I have requested changes to this work.", "ann: Rename this", "me: My own review"}, comments)
		assert.Equal(t, "draft · 1 of 2 checks failed · changes requested by ann", pull.Summary())
		assert.Empty(t, pull.Gaps())
	})
}
