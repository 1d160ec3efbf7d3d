//go:build desktop && linux

package night

import (
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/tests/fakecli"
	"drover/tests/harness"
	"drover/tests/model"
)

// slots is how many turns run at once by default.
const slots = 4

// players are the agents of the night: the fake CLI's turns, and the model behind the real CLIs.
type players struct {
	world *harness.World
	// atWork gets the title of each of the first turns that ask nobody. They end once evening is closed.
	atWork  chan string
	evening chan struct{}
	// questionsAsked holds back the permission request, whose ten seconds would otherwise race with them.
	questionsAsked chan struct{}
	// midnight is closed when the turn that the engine's death interrupts has begun. It goes on once engineDead is.
	midnight, engineDead chan struct{}

	mu sync.Mutex
	// prompts holds those of each job's turns, by its title.
	prompts map[string][]string
	// conversations holds the job of each of the fake's.
	conversations map[string]job
}

// backstage lets goroutines use helpers that end a test. What fails only because the test is over is no failure.
type backstage struct{ testing.TB }

func (b backstage) Errorf(format string, args ...any) {
	if b.Context().Err() == nil {
		b.TB.Errorf(format, args...)
	}
}

func (backstage) FailNow() { runtime.Goexit() }

// startPlayers installs the fake Claude Code, and plays each of its turns.
func startPlayers(w *harness.World) *players {
	own := *w
	p := &players{
		world: &own, prompts: map[string][]string{}, conversations: map[string]job{},
		atWork: make(chan string, len(jobs)), evening: make(chan struct{}), questionsAsked: make(chan struct{}),
		midnight: make(chan struct{}), engineDead: make(chan struct{}),
	}
	cli := fakecli.Install(&own, "claude")
	w.Env = own.Env
	own.T = backstage{w.T}
	var turns sync.WaitGroup
	turns.Go(func() {
		for {
			turn := cli.Turn()
			turns.Go(func() { p.play(turn) })
		}
	})
	w.T.Cleanup(turns.Wait)
	return p
}

// await waits for a channel to be closed.
func await(w *harness.World, what string, closed <-chan struct{}) {
	select {
	case <-closed:
	case <-w.Ctx.Done():
		require.FailNow(w.T, "gave up waiting until "+what)
	}
}

// jobOf returns the job whose title stands in the first prompt of a conversation.
func (p *players) jobOf(prompt string) job {
	at := slices.IndexFunc(jobs, func(j job) bool { return strings.Contains(prompt, j.title) })
	require.GreaterOrEqual(p.world.T, at, 0, "no job has this prompt:\n%s", prompt)
	return jobs[at]
}

// note records the prompt of a turn, and returns how many the job had before.
func (p *players) note(j job, prompt string) (earlier int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.prompts[j.title] = append(p.prompts[j.title], prompt)
	return len(p.prompts[j.title]) - 1
}

// heard returns the prompts of each job so far.
func (p *players) heard() map[string][]string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.prompts)
}

func (p *players) turns() (count int) {
	for _, prompts := range p.heard() {
		count += len(prompts)
	}
	return count
}

// recall returns the job of a turn's conversation.
func (p *players) recall(turn *fakecli.Turn) job {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, known := p.conversations[turn.Conversation]; !known {
		p.conversations[turn.Conversation] = p.jobOf(turn.Prompt)
	}
	return p.conversations[turn.Conversation]
}

func (p *players) play(turn *fakecli.Turn) {
	j := p.recall(turn)
	earlier := p.note(j, turn.Prompt)
	first := earlier == 0
	switch {
	case first && j.fate == asksQuestion:
		p.ask(turn, j)
	case j.fate == asksPermission && !p.fetchRates(turn):
		turn.Finish("I may not reach " + ratesHost + ", so I have no rates to work with.")
	case first && j.meetsOutage:
		failWithOutage(turn)
	case first:
		p.keepTime(j)
		p.perform(turn, j.firstReply())
	case earlier == 1 && (j.fate == asksQuestion || j.fate == asksPermission || j.meetsOutage):
		p.perform(turn, j.firstReply())
	default:
		p.perform(turn, repair(turn.Prompt))
	}
}

// keepTime holds a first turn for the steps of the test that need agents at work.
func (p *players) keepTime(j job) {
	p.atWork <- j.title
	await(p.world, "the evening is over", p.evening)
	if j.title == atMidnight {
		close(p.midnight)
		await(p.world, "the engine is dead", p.engineDead)
	}
}

// ask leaves the question open, and stays until the test has seen that this costs no slot.
func (p *players) ask(turn *fakecli.Turn, j job) {
	args := []string{"ask", j.question[0], "--wait", "0s"}
	for _, choice := range j.question[1:] {
		args = append(args, "--choice", choice)
	}
	asked := turn.Bridge(args...)
	assert.Equal(p.world.T, 3, asked.Code, asked.Stderr)
	await(p.world, "the evening is over", p.evening)
	turn.Finish("I need an answer before I go on.")
}

// fetchRates reports whether the sandbox let the agent through. With nobody there, it waits and is refused.
func (p *players) fetchRates(turn *fakecli.Turn) bool {
	await(p.world, "the questions are asked", p.questionsAsked)
	status := turn.Fetch("http://" + ratesHost + "/today")
	await(p.world, "the evening is over", p.evening)
	return status == http.StatusOK
}

// perform has the fake run the script itself, and so in its sandbox.
func (p *players) perform(turn *fakecli.Turn, r reply) {
	ran := turn.BashInside(r.script)
	assert.False(p.world.T, ran.Failed, "%s\n%s", r.script, ran.Output)
	turn.Finish(r.words)
}

// failWithOutage ends a turn as Claude Code does once its own retries are used up.
func failWithOutage(turn *fakecli.Turn) {
	turn.Print(fmt.Sprintf(`{"type":"result","subtype":"success","is_error":true,"api_error_status":529,"terminal_reason":"api_error",`+
		`"session_id":%q,"result":"API Error: 529 Overloaded","num_turns":1,"permission_denials":[],"usage":{"input_tokens":0,"output_tokens":0},"total_cost_usd":0}`, turn.Conversation))
	turn.Exit(1)
}

// serveModel starts the model of a real CLI, and returns its address. shell makes that CLI's call for a script.
func (p *players) serveModel(shell func(script string) model.Step) string {
	server := model.Start(p.world.T)
	server.Play(model.Step{Always: true, From: func(request model.Request) model.Step {
		prompts, inTurn := request.Prompts()
		j := p.jobOf(prompts[0])
		prompt, _ := agents.SplitContext(prompts[len(prompts)-1])
		r := j.firstReply()
		if len(prompts) > 1 {
			r = repair(prompt)
		}
		if inTurn {
			return model.Say(r.words)
		}
		p.note(j, prompt)
		return shell(r.script)
	}})
	return server.URL
}

func claudeShell(script string) model.Step { return model.Use("Bash", "command", script) }

func codexShell(script string) model.Step {
	return model.Step{Call: &model.Call{Name: "exec", Args: fmt.Sprintf("text(await tools.exec_command({cmd:%q}))", script)}}
}
