package app

import (
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/registry"
	"drover/app/agentpicker"
	"drover/app/kit"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
)

const (
	agyModels  = "gemini-pro-high\tGemini Pro (High)\ngemini-pro-low\tGemini Pro (Low)\nplain\tPlain"
	agyCurrent = `{"status":"SUCCESS","num_turns":0,"command":{"name":"model","data":{"id":"gemini-pro-low"}}}`
)

// typeChoice opens a chip, and types a value that it need not list.
func (b *bench) typeChoice(shown, typed string) {
	b.world.T.Helper()
	b.Tap(shown)
	b.Type(typed)
	b.Press(fyne.KeyReturn)
}

// agentLists opens each list of agents, starting from the new-task form. Add every new one.
var agentLists = map[string]func(*bench){
	"a convoy":            func(b *bench) { b.command("New convoy"); b.Tap("Claude Code") },
	"new schedule":        func(b *bench) { b.command("New schedule"); b.Tap("Claude Code") },
	"new task":            func(b *bench) { b.Tap("Claude Code") },
	"a project's default": func(b *bench) { b.pick("Project settings", "The last one used") },
	"hand-over":           func(b *bench) { b.command("Next task"); b.takeStep("Hand to…"); b.Tap("Antigravity") },
	"second opinion":      func(b *bench) { b.command("Next task"); b.takeStep("Second opinion…"); b.Tap("Antigravity") },
}

func TestEveryAgentIsInEveryPicker(t *testing.T) {
	b, repo := withProject(t)
	b.ready(repo, "Fix it")
	b.world.Must("agents", "add", "goose", "--path", "goose", "--name", "Goose")
	b.settleAgents()
	for place, open := range agentLists {
		b.command("New task")
		open(b)
		require.NotNil(t, b.window.Canvas().Overlays().Top(), place)
		for _, adapter := range registry.All() {
			assert.Contains(t, b.Text(), adapter.Info().Name, place)
		}
		assert.Contains(t, b.Text(), "Goose", place)
		assert.Contains(t, b.Text(), "May hide a cut-off answer", place)
		for b.window.closePopup() {
			continue
		}
	}
}

func TestTheEngineAcceptsWhateverAPickerSaves(t *testing.T) {
	b, repo := withProject(t)
	for _, adapter := range registry.All() {
		if info := adapter.Info(); !info.Scripted && info.ID != "claude" && info.ID != "agy" {
			fakecli.Install(b.world, info.ID)
		}
	}
	b.world.Must("agents", "add", "goose", "--path", b.claude.Path)
	b.window.agents().CheckAll()
	b.settleAgents()
	// With the one slot taken, each task stays queued.
	b.setSlots(1)
	b.working(repo, "Hold the slot")

	client, picker := b.world.Client(), agentpicker.New(b.Session)
	require.Len(t, picker.Agent.Options, len(registry.All())+1)
	for _, agent := range picker.Agent.Options {
		picker.Agent.Pick(agent.Value)
		picker.Model.Pick(` "vendor/model-high" `)
		picker.Model.Pick("--not a model")
		picker.Effort.Pick("immense")
		// Each round takes the next of every list, so that all are saved at least once.
		chips := slices.DeleteFunc([]*kit.Picker{picker.Effort, picker.Mode}, func(chip *kit.Picker) bool { return chip.Hidden })
		for round := range max(len(picker.Effort.Options), len(picker.Mode.Options)) {
			for _, chip := range chips {
				chip.Pick(chip.Options[round%len(chip.Options)].Value)
			}
			saved := picker.Options()
			created, err := client.CreateTask(b.world.Ctx, api.NewTask{Options: saved, Repo: repo, Prompt: "Try it"})
			require.NoError(t, err, "%+v", saved)
			if saved.Mode == "" {
				saved.Mode = b.Session.Agent(saved.Agent).PreferredMode
			}
			assert.Equal(t, saved, task.Options{Agent: created.Agent, Account: created.Account, Mode: created.Mode, Model: created.Model, Effort: created.Effort})
		}
		plan := task.Plan{Cron: "0 0 29 2 *", Zone: "UTC", Prompt: "Try it", Repos: []string{repo}, Agents: []task.Options{picker.Options()}}
		scheduled, err := client.AddSchedule(b.world.Ctx, plan)
		require.NoError(t, err, "%+v", plan.Agents)
		assert.Equal(t, plan.Agents, scheduled.Agents)
		convoy, err := client.Preflight(b.world.Ctx, api.NewConvoy{Agents: []task.Options{picker.Options()}, Repos: []api.ConvoyRepo{{Path: repo}}, Prompt: "Try it"})
		require.NoError(t, err)
		assert.Empty(t, convoy.Tasks[0].Problem)
	}
}

func TestModelsLoadInTheBackgroundAndTypingNeedNotWait(t *testing.T) {
	b, _ := withProject(t)
	b.Click(b.window.form, "Default model")
	asked := b.claude.Next()
	b.Await("Asking Claude Code what it offers…")
	b.Type("my-model")
	b.Await("Use “my-model”")
	b.replace("o")

	asked.Print(`{"type":"control_response","response":{"response":{"models":[{"value":"opus","displayName":"The large one","supportedEffortLevels":["low","max"]}]}}}`)
	asked.Exit(0)
	b.Tap("The large one")
	b.Tap("Default effort")
	assert.Contains(t, b.Text(), "low effort max effort")
	b.Tap("max effort")

	b.typeChoice("opus", "two words")
	b.Await("“two words” is not a model id")
	b.restart()
	b.Await("Claude Code opus max effort CLI's own settings")
}

func TestASuffixAndTheEffortStayInStep(t *testing.T) {
	b, _ := withProject(t)
	b.agy.Reply("models", agyModels)
	b.agy.Reply("/model", agyCurrent)
	b.Type("Fix it")
	b.pick("Claude Code", "Antigravity")
	b.pick("Default effort", "high effort")
	b.Await("gemini-pro-high high effort")
	b.pick("gemini-pro-high", "Gemini Pro (Low)")
	b.Await("gemini-pro-low low effort")
	b.pick("gemini-pro-low", "plain")
	b.Await("plain Default effort")
	b.typeChoice("plain", "unlisted-medium")
	b.Await("unlisted-medium medium effort")
	b.pick("medium effort", "max effort")

	b.Tap("Start task")
	turn := b.agy.Turn()
	assert.Equal(t, "unlisted-max", turn.Flag("--model"))
	turn.Finish("Done.")
	b.Await("Not checked")

	b.pick("unlisted-max", "Default model")
	b.Tap("Ask for changes…")
	b.Type("Again")
	b.command("Send")
	turn = b.agy.Turn()
	assert.NotContains(t, turn.Args, "--model")
	assert.NotContains(t, turn.Args, "--effort")
}

func TestContinueChangesModelEffortAndMode(t *testing.T) {
	b, repo := withProject(t)
	b.claude.Reply("--no-session-persistence", "")
	b.ready(repo, "Fix it")
	b.command("Next task")
	b.Tap("Model")
	b.Await("You can still type an id.")
	b.Type("opus")
	b.Press(fyne.KeyReturn)
	b.pick("Effort", "max effort")
	b.pick("CLI's own settings", "Edit files")
	b.Tap("Ask for changes…")
	b.Type("Again")
	b.command("Send")
	turn := b.claude.Turn()
	assert.Equal(t, []string{"opus", "max", "acceptEdits"}, []string{turn.Flag("--model"), turn.Flag("--effort"), turn.Flag("--permission-mode")})
	turn.Finish("Done.")
	b.Await("opus max Edit files")
	assert.Empty(t, b.State().Options, "a continuation changes nothing for new tasks")
}
