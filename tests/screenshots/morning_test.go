//go:build desktop && linux

package screenshots

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

// morning is a user's machine with three projects, and tasks in every group.
type morning struct {
	*harness.World
	client                *api.Client
	claude, agy           *fakecli.CLI
	payments, shop, infra task.Project
	// reviewed is ready and has a comment. denied needs attention.
	reviewed, denied task.ID
	// stir has the working agents print something, or a slow run would show them as silent.
	stir func()
}

func newMorning(t *testing.T) *morning {
	m := &morning{World: harness.New(t)}
	m.moveIntoHome()
	m.installAgents()
	m.client = m.Client()
	m.payments, m.shop, m.infra = m.project("payments-api"), m.project("web-shop"), m.project("infra")
	_, err := m.client.SetProjectSettings(m.Ctx, m.payments.ID, task.ProjectSettings{Checks: []string{"go test ./..."}})
	require.NoError(t, err)
	m.earlierWork()
	m.schedules()
	m.retryWebhooks()
	m.upgradeProvider()
	m.workUnderWay()
	return m
}

// moveIntoHome puts all that the window names under the home folder, which it writes as "~".
func (m *morning) moveIntoHome() {
	m.Bin, m.Data = filepath.Join(m.Home, ".local", "bin"), api.Home(filepath.Join(m.Home, ".local", "share", "drover"))
	// The project's check is a real `go test`, which an empty cache would make slow.
	cache, err := exec.CommandContext(m.Ctx, "go", "env", "GOCACHE").Output()
	require.NoError(m.T, err)
	m.Setenv("PATH="+m.Bin+":"+os.Getenv("PATH"), "DROVER_HOME="+string(m.Data), "TZ="+whereItIsMorning(),
		"GOCACHE="+strings.TrimSpace(string(cache)), "CGO_ENABLED=0")
}

// whereItIsMorning returns a time zone in which it is about ten o'clock.
func whereItIsMorning() string {
	zones := []string{
		"Europe/London", "Europe/Berlin", "Africa/Nairobi", "Asia/Karachi", "Asia/Bangkok", "Asia/Tokyo", "Australia/Sydney", "Pacific/Auckland",
		"Pacific/Honolulu", "America/Los_Angeles", "America/Chicago", "America/New_York", "America/Sao_Paulo", "Atlantic/Azores",
	}
	fromTen := func(name string) int {
		zone, err := time.LoadLocation(name)
		if err != nil {
			return 24
		}
		hours := time.Now().In(zone).Hour() - 10
		return max(hours, -hours)
	}
	return slices.MinFunc(zones, func(a, b string) int { return fromTen(a) - fromTen(b) })
}

func (m *morning) installAgents() {
	m.claude, m.agy = m.install("claude", "2.1.358"), m.install("agy", "1.2.14")
	m.install("opencode", "1.19.5").Reply("models", "")
	m.install("gemini", "0.72.0")
	m.claude.Reply("--no-session-persistence", "")
	m.agy.Reply("models", "gemini-pro-high\tGemini Pro (High)")
	m.agy.Reply("/model", `{"status":"SUCCESS","num_turns":0,"command":{"name":"model","data":{"id":"gemini-pro-high"}}}`)
	in := func(hours time.Duration) string {
		return time.Now().Add(hours * time.Hour).Truncate(time.Hour).Format(time.RFC3339)
	}
	m.agy.Reply("/usage", fmt.Sprintf(`{"status":"SUCCESS","num_turns":0,"command":{"name":"usage","data":{"groups":[{"name":"Gemini","buckets":[
{"window":"5h","remaining_fraction":0.72,"reset_time":%q},{"window":"weekly","remaining_fraction":0.4,"reset_time":%q}]}]}}}`, in(4), in(72)))
}

func (m *morning) install(agent task.AgentID, version string) *fakecli.CLI {
	cli := fakecli.Install(m.World, agent)
	cli.SetVersion(version)
	return cli
}

func (m *morning) project(name string) task.Project {
	repo := filepath.Join(m.Home, "code", name)
	require.NoError(m.T, os.CopyFS(repo, os.DirFS(filepath.Join("testdata", name))))
	m.Git(repo, "init")
	m.Git(repo, "add", ".")
	m.Git(repo, "commit", "-m", "Release 3.4")
	project, err := m.client.AddProject(m.Ctx, api.NewProject{Path: repo})
	require.NoError(m.T, err)
	return project
}

func (m *morning) start(agent task.AgentID, project task.Project, prompt string, flags ...string) task.ID {
	return m.Start(agent, project.Path, prompt, append(flags, "--mode", "edit")...).ID
}

func (m *morning) settle(id task.ID, want task.State) {
	settled := m.Wait(id)
	require.Equal(m.T, want, settled.State, settled.Detail)
}

// edit replaces a text in a file of a turn's worktree.
func (m *morning) edit(turn claudeTurn, file, from, to string) {
	turn.Write(file, strings.Replace(m.Read(turn.Dir, file), from, to, 1))
	turn.touch("Edit", file)
}

func (m *morning) earlierWork() {
	id := m.start("claude", m.shop, "Round cart totals to whole cents")
	turn := claudeTurn{m.claude.Turn()}
	m.edit(turn, "src/cart.js", "item.price * item.count", "Math.round(item.price * item.count)")
	turn.finish("Each line is now rounded before it is added.", 18_300, "")
	m.settle(id, task.Ready)
	m.Must("merge", string(id))
}

func (m *morning) schedules() {
	add := func(name, cron, prompt string, agent task.AgentID, projects ...task.Project) string {
		plan := task.Plan{Name: name, Cron: cron, Prompt: prompt, FileUnchanged: true, Agents: []task.Options{{Agent: agent, Mode: task.ModeEdit}}}
		for _, project := range projects {
			plan.Repos = append(plan.Repos, project.Path)
		}
		schedule, err := m.client.AddSchedule(m.Ctx, plan)
		require.NoError(m.T, err)
		return schedule.ID
	}
	audit := add("Nightly dependency audit", "0 3 * * *", "Nightly dependency audit\n\nUpdate what has a security fix.", "claude", m.shop)
	add("Check the docs against the code", "0 7 * * 1-5", "Mend what the docs of {{project}} get wrong.", "agy", m.payments, m.shop, m.infra)
	m.Must("schedule", "pause", add("Hunt flaky tests", "0 22 * * 5", "Run the tests twenty times, and fix any that fail only sometimes.", "claude", m.payments))

	run, err := m.client.RunSchedule(m.Ctx, audit)
	require.NoError(m.T, err)
	turn := claudeTurn{m.claude.Turn()}
	m.edit(turn, "package.json", "3.4.0", "3.4.1")
	turn.finish("One package had a security fix.", 9_100, "")
	m.settle(run.Task, task.Ready)
}

func (m *morning) retryWebhooks() {
	m.reviewed = m.start("claude", m.payments, "Retry failed webhooks\n\nBack off between tries, and give up after five.")
	turn := claudeTurn{m.claude.Turn()}
	turn.touch("Read", "webhook/dispatch.go")
	for _, file := range []string{"webhook/dispatch.go", "webhook/retry.go", "webhook/retry_test.go"} {
		turn.Write(file, m.Read("testdata", "retry", file))
		turn.touch("Write", file)
	}
	turn.finish("`Send` now tries five times, and doubles its pause each time.", 45_900, "")
	m.settle(m.reviewed, task.Ready)

	review, err := m.client.Review(m.Ctx, m.reviewed, api.ReviewQuery{})
	require.NoError(m.T, err)
	before, _, _ := strings.Cut(m.Read(turn.Dir, review.Files[0].Path), "time.Sleep")
	_, err = m.client.AddComment(m.Ctx, m.reviewed, api.NewComment{
		ShownFile: api.Shown(review.View, review.Files[0].FileChange), Line: strings.Count(before, "\n") + 1, Text: "This wait should end when ctx is cancelled.",
	})
	require.NoError(m.T, err)
}

func (m *morning) upgradeProvider() {
	m.denied = m.start("claude", m.infra, "Upgrade the Terraform provider\n\nMove the AWS provider to version 6, and make sure that the plan has no changes.")
	turn := claudeTurn{m.claude.Turn()}
	turn.Say("I will raise the version constraint, then refresh the lock file.")
	turn.touch("Read", "versions.tf")
	m.edit(turn, "versions.tf", "~> 5.0", "~> 6.0")
	turn.finishDenied("terraform init -upgrade", "The constraint is now `~> 6.0`. I could not refresh the lock file, so the plan is unchecked.", 12_400)
	m.settle(m.denied, task.NeedsAttention)
}

func (m *morning) workUnderWay() {
	asking := m.start("agy", m.shop, "Move sessions to Redis")
	question := m.agy.Turn().DroverCommand("bridge", "ask", "Should signed-in users stay signed in across the move?", "--choice", "Yes", "--choice", "No")
	require.NoError(m.T, question.Start())
	m.T.Cleanup(func() { _ = question.Wait() })
	m.Await(asking, func(t api.Task) bool { return t.State == task.Waiting })

	m.start("claude", m.shop, "Fix the flaky cart test")
	running := claudeTurn{m.claude.Turn()}
	refunds := m.start("agy", m.payments, "Add refund reasons")
	editing := m.agy.Turn()
	step := 1
	m.stir = func() {
		step++
		running.begin("Bash", "command", "npm test")
		beginInAgy(editing, step, "write_to_file", "TargetFile", filepath.Join(editing.Dir, "refund.go"))
	}

	m.start("claude", m.payments, "Document the refund reasons", "--after", string(refunds))
	_, err := m.client.CreateTask(m.Ctx, api.NewTask{Options: task.Options{Agent: "claude"}, Repo: m.infra.Path, Prompt: "Alert on a full disk", Draft: true})
	require.NoError(m.T, err)
}
