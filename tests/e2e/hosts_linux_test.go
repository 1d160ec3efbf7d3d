package e2e_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/sandbox"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

// fetchSoon starts a fetch that waits for the user, and returns the function that gives its status.
func fetchSoon(turn *fakecli.Turn, host string) (status func() int) {
	result := make(chan int, 1)
	go func() { result <- turn.Fetch("http://" + host + "/") }()
	return func() int { return <-result }
}

func TestASandboxAsksForEachHostThatItDoesNotList(t *testing.T) {
	require.NoError(t, sandbox.Complete())
	d := newDesk(t, "claude")
	// As the user's own proxy, this stands for every host that the sandbox lets through.
	internet := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer internet.Close()
	service := httptest.NewServer(http.NotFoundHandler())
	defer service.Close()
	local := strings.Replace(service.URL, "127.0.0.1", "localhost", 1)
	d.Setenv("HTTP_PROXY="+internet.URL, "HTTPS_PROXY="+internet.URL, "ANTHROPIC_BASE_URL=http://gateway.test")
	d.Write(filepath.Join(d.repo, ".claude", "settings.json"), `{"env": {"ANTHROPIC_BASE_URL": "http://denied.test"}}`)
	d.Git(d.repo, "add", "--force", ".")
	d.Git(d.repo, "commit", "-m", "Settings")
	engine := d.Serve()
	d.Must("permissions", "--unattended-wait", "1h")
	d.Must("project", "add", d.repo)
	d.Must("project", "set", d.repo, "--host", local+"/health", "--host", "*.listed.test")
	id, turn := d.begin("--mode", "full")
	status := func(host string) int { return fetchSoon(turn, host)() }

	for _, host := range []string{"gateway.test", "registry.npmjs.org", "api.listed.test"} {
		assert.Equal(t, http.StatusOK, status(host), host)
	}
	assert.Equal(t, http.StatusNotFound, status(strings.TrimPrefix(local, "http://")))
	for _, quiet := range []string{"statsig.anthropic.com", "telemetry.nextjs.org"} {
		assert.Equal(t, http.StatusForbidden, status(quiet))
	}

	waiting := fetchSoon(turn, "denied.test")
	assert.Equal(t, "denied.test", d.awaitRequests(id, 1).Requests[0].Host(), "a repository's settings add no host")
	d.Crash(engine)
	d.Must("deny", id)
	assert.Equal(t, http.StatusForbidden, waiting())
	assert.Equal(t, http.StatusForbidden, status("denied.test"), "it is not asked again")

	for host, answer := range map[string][]string{
		"once.test": {"allow", id}, "task.test": {"allow", id, "--for-task"}, "project.test": {"allow", id, "--for-project"},
	} {
		waiting := fetchSoon(turn, host)
		d.awaitRequests(id, 1)
		d.Must(answer...)
		assert.Equal(t, http.StatusOK, waiting(), host)
		assert.Equal(t, http.StatusOK, status(host), host)
	}
	project := harness.Decode[api.ProjectDetail](d.World, d.Drover("project", "show", d.repo, "--json"))
	assert.Contains(t, project.Settings.Hosts, "project.test")

	waiting = fetchSoon(turn, "late.test")
	d.awaitRequests(id, 1)
	d.Must("project", "set", d.repo, "--host", "late.test", "--host", "project.test")
	assert.Equal(t, http.StatusOK, waiting())
	turn.Finish("Done.")
	d.settled(id, task.Ready, "")

	d.Must("permissions", "--unattended-wait", "0s")
	turn = d.proceed(id)
	assert.Equal(t, http.StatusOK, status("task.test"))
	assert.Equal(t, http.StatusOK, status("project.test"))
	assert.Equal(t, http.StatusForbidden, status("once.test"))
	turn.Finish("Done.")
	ended := d.settled(id, task.NeedsAttention, task.PermissionDenied)
	assert.Contains(t, ended.Detail, "connect to `once.test`")
	assert.Equal(t, task.ActionAllow, ended.Action)

	// Nobody is asked for the project's commands and hooks, and they do not get the agent's provider.
	reach := func(host string) string { return "git ls-remote http://" + host + "/shop.git 2>/dev/null" }
	blocked := func(sentence string) func(api.Task) bool {
		return func(now api.Task) bool { return task.DescribeBlocks(now.Blocks) == sentence }
	}
	hook := filepath.Join(d.repo, ".git", "hooks", "pre-commit")
	d.Write(hook, "#!/bin/sh\n"+reach("hook.test")+"\n")
	require.NoError(t, os.Chmod(hook, 0o700))
	check := strings.Join([]string{reach("registry.npmjs.org"), reach("task.test"), reach("project.test"), reach("gateway.test")}, " && ")
	d.Must("project", "set", d.repo, "--check", check, "--run", reach("run.test")+" || sleep 600")
	turn = d.proceed(id)
	turn.Write("a.txt", "new\n")
	turn.Finish("Done.")
	assert.Equal(t, "The sandbox kept a check from reaching gateway.test.", task.DescribeBlocks(d.settled(id, task.NeedsAttention, task.CheckFailed).Blocks))
	d.Must("unblock", id)
	d.settled(id, task.Ready, "")

	d.Must("service", "start", id)
	d.Await(task.ID(id), blocked("The sandbox kept the run command from reaching run.test."))
	d.Must("unblock", id)
	d.Await(task.ID(id), blocked(""))

	assert.Contains(t, d.Drover("merge", id).Stderr, "The sandbox kept a commit hook from reaching hook.test.")
	d.Must("unblock", id)
	d.Must("merge", id)
}
