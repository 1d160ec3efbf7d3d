package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestATurnOutlivesItsEngine(t *testing.T) {
	d := newDesk(t, "claude")
	d.DetectRaces()
	const secret = "s3cr3t-value-9f27"
	d.Setenv("A_PASSWORD=" + secret)
	d.Must("project", "add", d.repo)
	d.Must("project", "set", d.repo, "--setup", "true")
	d.Must("quit")
	engine := d.Serve()
	require.NoError(t, d.Client().SetSettings(d.Ctx, api.Settings{Concurrency: 1}))
	id, turn := d.begin("--check", `test "${#A_PASSWORD}" = `+strconv.Itoa(len(secret)))
	queued := d.Start("claude", d.repo, "Next in line").ID
	turn.Say("Before.")
	d.Await(task.ID(id), func(t api.Task) bool { return t.Activity == "Writing" })
	before := d.Events(task.ID(id))
	first := d.Runners()

	// From here on, only the runner has the secret.
	d.Env = d.Env.Without("A_PASSWORD")
	for _, text := range []string{"Meanwhile.", "Again."} {
		d.Crash(engine)
		turn.Say(text)
		engine = d.Serve()
		assert.Equal(t, task.Running, d.Task("show", id).State)
	}
	assert.Equal(t, before, d.Events(task.ID(id))[:len(before)], "what the set-up said is kept too")
	assert.Equal(t, task.Queued, d.Task("show", string(queued)).State, "the adopted turn has the only slot")
	assert.Zero(t, turn.Bridge("assignment").Code)
	d.Must("send", id, "Add tests")
	assert.Contains(t, string(turn.ReadLine()), "Add tests")
	d.Must("stop", id)
	assert.False(t, turn.Alive())
	assert.Equal(t, []string{"Before.", "Meanwhile.", "Again."}, d.texts(id, task.EventText))

	d.cli.Turn().Finish("The queue survived.")
	d.settled(string(queued), task.Ready, "")
	d.proceed(id).Finish("Done.")
	assert.Equal(t, task.StandingPassed, d.settled(id, task.Ready, "").Checks)
	assert.NotEqual(t, first, d.Runners())
	d.Must("quit")
	assert.Empty(t, d.Runners())
	assert.Equal(t, 1, d.Finish(d.Command("grep", "-rlF", secret, d.Dir)).Code, "no file holds the secret")

	log := d.Read(d.Data.LogFile())
	assert.Contains(t, log, `"taken over from the last engine" task=`+id+" prompt_sent=true agent_running=true")
	assert.Contains(t, log, `"message taken" task=`+id+" number=1 into_running_turn=true")
	assert.Contains(t, log, `"told to stop" task=`+id)
	assert.Contains(t, log, "ready task="+id+" attempt=2 checks=passed")
	assert.Contains(t, log, `"held in the queue" task=`+string(queued)+" rule=slots")
	assert.NotContains(t, log, "rule=disk")
	for _, said := range []string{"Change a.txt", "Add tests", "Meanwhile"} {
		assert.NotContains(t, log, said)
	}
}

func TestATurnThatEndsWithNoEngineIsJudgedByTheNext(t *testing.T) {
	d := newDesk(t, "claude")
	engine := d.Serve()
	id, turn := d.begin("--check", "grep done a.txt")
	slow, slowTurn := d.begin("--timeout", "3s")
	d.Crash(engine)
	turn.Write("a.txt", "done\n")
	turn.Finish("Done.")
	slowTurn.AwaitEnd()
	d.AwaitNoRunner()
	folders, _ := filepath.Glob(filepath.Join(d.Env.Get("TMPDIR"), "drover-turn*"))
	assert.Empty(t, folders)

	ready := d.settled(id, task.Ready, "")
	assert.Equal(t, task.StandingPassed, ready.Checks)
	assert.NotNil(t, d.detail(id).History[0].Verdict.Usage.Output)
	assert.Equal(t, "done", d.checkpointed(id, "a.txt"))
	d.settled(slow, task.NeedsAttention, task.Timeout)
}

func TestRequestsAndQuestionsWaitForTheNextEngine(t *testing.T) {
	d := newDesk(t, "claude")
	engine := d.Serve()
	d.Must("permissions", "--unattended-wait", "1h")
	const limit = 5 * time.Second
	id, turn := d.begin("--timeout", limit.String())
	request(turn, "r1", "rm a.txt")
	request(turn, "r2", "make")
	d.awaitRequests(id, 2)
	d.Must("deny", id, "1")
	assert.Equal(t, "r1 deny", d.verdictOn(turn))
	ask := func(question string) (answer func() string) {
		result := make(chan string, 1)
		go func() {
			said, _ := turn.DroverCommand("bridge", "ask", question).Output()
			result <- string(said)
		}()
		return func() string { return <-result }
	}
	port := ask("Which port?")
	d.Await(task.ID(id), func(t api.Task) bool { return len(t.Questions) == 1 })

	d.Crash(engine)
	request(turn, "r3", "ls")
	host := ask("Which host?")
	// The time limit would pass here if it ran.
	time.Sleep(limit)
	waiting := d.Await(task.ID(id), func(t api.Task) bool { return len(t.Questions) == 2 })
	assert.Equal(t, task.Waiting, waiting.State)
	require.Len(t, waiting.Requests, 2)
	assert.Equal(t, 2, waiting.Requests[0].Number, "it is not asked twice")
	for i, key := range []string{"r2", "r3"} {
		d.Must("allow", id, strconv.Itoa(waiting.Requests[i].Number))
		assert.Equal(t, key+" allow", d.verdictOn(turn))
	}
	for i, answer := range []string{"8080", "example.test"} {
		d.Must("answer", id, "--question", strconv.Itoa(waiting.Questions[i].Number), answer)
	}
	assert.Contains(t, port(), "8080")
	assert.Contains(t, host(), "example.test")
	finishDenied(turn, "r1")
	d.settled(id, task.Ready, "")
}

func TestAWaitingCommandGoesOnThroughCrashesAndShowsWhatIsAsked(t *testing.T) {
	d := newDesk(t, "claude")
	d.Must("permissions", "--unattended-wait", "1h")
	run := d.Command(d.Program, "run", "--agent", "claude", "--repo", d.repo, "Change a.txt")
	until := d.background(run)
	turn := d.cli.Turn()
	id := turn.Getenv("DROVER_TASK")
	until(id)
	for _, command := range []string{"make one", "make two"} {
		engine, err := os.FindProcess(d.endpoint().PID)
		require.NoError(t, err)
		require.NoError(t, engine.Kill())
		request(turn, command, command)
		until("drover allow")
		d.Must("allow", id)
		assert.Equal(t, command+" allow", d.verdictOn(turn))
	}
	turn.Finish("Done.")
	until("Ready")
	assert.NoError(t, run.Wait())
}

func TestAKilledRunnerEndsItsAgentsAndTheNextTurnGetsAnother(t *testing.T) {
	d := newDesk(t, "claude")
	id, turn := d.begin()
	turn.Write("a.txt", "partial\n")
	processes := family(turn)
	d.KillRunners()
	d.settled(id, task.NeedsAttention, task.Interrupted)
	assertEnded(t, processes)
	assert.Equal(t, "partial", d.checkpointed(id, "a.txt"))
	folders, _ := filepath.Glob(filepath.Join(d.Env.Get("TMPDIR"), "drover-turn*"))
	assert.Empty(t, folders)
	d.proceed(id).Finish("Done.")
	d.settled(id, task.Ready, "")
}

func TestQuitStopsTheAgentsOfAnEngineThatDied(t *testing.T) {
	d := newDesk(t, "claude")
	engine := d.Serve()
	require.NoError(t, d.Client().SetSettings(d.Ctx, api.Settings{Concurrency: 1}))
	id, turn := d.begin()
	queued := string(d.Start("claude", d.repo, "Next in line").ID)
	processes := family(turn)
	d.Crash(engine)

	d.Must("quit")
	assertEnded(t, processes)
	assert.Empty(t, d.Runners())
	_, err := api.Attach(d.Ctx, d.Data)
	assert.ErrorIs(t, err, api.ErrNoEngine)
	d.settled(id, task.Stopped, "")
	d.cli.Turn().Finish("Done.")
	assert.Equal(t, 1, d.settled(queued, task.Ready, "").Attempts)
}

func TestATurnThatNoTaskKnowsOfIsEnded(t *testing.T) {
	d := newDesk(t, "claude")
	engine := d.Serve()
	_, turn := d.begin()
	d.Crash(engine)
	require.NoError(t, os.Remove(d.Data.Database().Path))
	// With a backup, the engine would offer that in place of starting afresh.
	require.NoError(t, os.RemoveAll(d.Data.Database().Path+".backup"))
	var tasks []api.Task
	require.NoError(t, json.Unmarshal([]byte(d.Must("list", "--json")), &tasks))
	require.Empty(t, tasks)
	turn.AwaitEnd()
	d.AwaitNoRunner()
}
