package agentsuite_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/agents"
	"drover/agents/registry"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

// answer expects agy to be asked something, and prints its reply.
func (s *scene) answer(asked, reply string) *fakecli.Process {
	s.T.Helper()
	process := s.cli.Next()
	require.True(s.T, strings.HasPrefix(strings.Join(process.Args, " "), asked), "asked %v", process.Args)
	process.Print(reply)
	process.Exit(0)
	return process
}

func receipt(command, data string) string {
	return `{"status":"SUCCESS","num_turns":0,"command":{"name":"` + command + `","data":` + data + `}}`
}

// models runs `agents models`, and answers for the CLI with one model.
func (s *scene) models(id string, flags ...string) (api.Models, *fakecli.Process) {
	s.T.Helper()
	listing := s.later(append([]string{"agents", "models", "agy", "--json"}, flags...)...)
	process := s.answer("models", id+"\tA model")
	s.answer("-p /model", receipt("model", `{"id":"`+id+`"}`))
	return harness.Decode[api.Models](s.World, listing()), process
}

func TestModelsAreAskedOnceAndRemembered(t *testing.T) {
	s := newScene(t, "agy")
	client := s.Client()
	impatient, giveUp := context.WithCancel(s.Ctx)
	go func() { _, _ = client.Models(impatient, "agy", api.Inquiry{}) }()
	first := s.cli.Next()
	giveUp()
	waiting := s.later("agents", "models", "agy", "--json")
	s.ready()

	assert.Equal(t, []string{"models"}, first.Args)
	entries, err := os.ReadDir(first.Dir)
	require.NoError(t, err)
	assert.Empty(t, entries, "it is asked in a neutral folder")
	first.Print("flash-low\tFlash (Low)\nflash-high\tFlash (High)")
	first.Exit(0)
	s.answer("-p /model", receipt("model", `{"id":"flash-high"}`))
	models := harness.Decode[api.Models](s.World, waiting())
	assert.Equal(t, task.Model{ID: "flash-low", Label: "Flash (Low)", Efforts: []string{"low", "high"}}, models.Models[0])
	assert.Equal(t, "high", models.CurrentEffort)
	// Another launch would wait for this test for good.
	assert.Contains(t, s.Must("agents", "models", "agy"), "Flash (High)")

	refreshed, _ := s.models("second", "--refresh")
	assert.Equal(t, "second", refreshed.Current)
	assert.True(t, refreshed.Seen.After(models.Seen))

	s.Must("agents", "set", "agy", "--path", s.script("other/agy", `exec "`+s.cli.Path+`" "$@"`))
	moved, _ := s.models("third")
	assert.Equal(t, "third", moved.Current)
}

func TestAFailureToListIsSaidAndCanBeRetried(t *testing.T) {
	s := newScene(t, "agy")
	listing := s.later("agents", "models", "agy")
	s.answer("models", "Please sign in.")
	failed := listing()
	assert.Equal(t, harness.Result{Code: 1, Stderr: "drover: Antigravity did not list its models: it said: Please sign in.\n"}, failed)
	assert.Equal(t, failed, s.Drover("agents", "models", "agy"))
	models, _ := s.models("flash", "--refresh")
	assert.Len(t, models.Models, 1)
	assert.Contains(t, s.Drover("agents", "models", "practice").Stderr, "lists no models")
}

func TestAnAccountHasItsOwnModelsAndNoQuota(t *testing.T) {
	s := newScene(t, "agy")
	s.Keyring()
	work := s.addAccount("work", workKey)
	s.models("own")
	models, process := s.models(workKey, "--account", "work")
	assert.Equal(t, work.Home, process.Getenv("HOME"))
	assert.Equal(t, workKey, process.Getenv("GEMINI_API_KEY"))
	assert.Equal(t, "[key hidden]", models.Models[0].ID)

	quota := harness.Decode[api.Quota](s.World, s.Drover("agents", "quota", "agy", "--account", "work", "--json"))
	assert.Empty(t, quota.Limits)
	assert.Contains(t, quota.Note, "API key")
}

func TestQuotaKeepsUnknownApartFromZero(t *testing.T) {
	s := newScene(t, "agy")
	reading := s.later("agents", "quota", "agy")
	s.answer("models", "flash\tFlash")
	s.answer("-p /usage", receipt("usage", `{"groups":[{"name":"Gemini","buckets":[{"window":"5h","remaining_fraction":0},{"window":"weekly"}]}]}`))
	assert.Regexp(t, `Gemini +5h +0% +unknown\nGemini +weekly +unknown`, reading().Stdout)
	quota := harness.Decode[api.Quota](s.World, s.Drover("agents", "quota", "agy", "--json"))
	assert.Equal(t, api.QuotaAsked, quota.Source)
	assert.Equal(t, []task.Limit{{Group: "Gemini", Window: "5h", LeftPercent: new(0.0)}, {Group: "Gemini", Window: "weekly"}}, quota.Limits)
}

func TestTheQuotaComesFromWhatATurnReported(t *testing.T) {
	s := newScene(t, "claude")
	assert.Contains(t, s.Drover("agents", "quota", "claude").Stderr, "no limits")
	started, turn := s.begin()
	turn.Print(`{"type":"rate_limit_event","rate_limit_info":{"status":"allowed","rateLimitType":"five_hour","utilization":0.25}}`)
	s.finish(started, turn)

	quota := harness.Decode[api.Quota](s.World, s.Drover("agents", "quota", "claude", "--json"))
	require.Len(t, quota.Limits, 1)
	assert.Equal(t, new(75.0), quota.Limits[0].LeftPercent)
}

func TestAnEmptyModelOrEffortAsksForTheCLIsOwn(t *testing.T) {
	s := newScene(t, "agy")
	started, turn := s.begin("--model", "flash-low", "--effort", "HIGH")
	assert.Equal(t, "flash-high", turn.Flag("--model"))
	s.finish(started, turn)

	assert.Empty(t, s.resume(started, "--model", "", "--effort", "").Flag("--model"))
	assert.Empty(t, s.Task("show", string(started.ID)).Effort)
}

func TestAPickerAgreesWithEveryAdapter(t *testing.T) {
	s := newScene(t, "agy")
	listed, err := s.Client().Agents(s.Ctx)
	require.NoError(t, err)
	require.Len(t, listed, len(registry.All()))
	require.True(t, s.agentNamed("agy").Abilities.EffortInModel)
	rapid.Check(t, func(t *rapid.T) {
		agent := rapid.SampledFrom(listed).Draw(t, "agent")
		adapter, err := registry.All().Find(agent.ID)
		require.NoError(t, err)
		var choice api.Choice
		t.Repeat(map[string]func(*rapid.T){
			"model": func(t *rapid.T) {
				model := rapid.StringMatching(`((flash|high)(-(low|high|max|4))*)?`).Draw(t, "model")
				choice = agent.PickModel(choice, model)
				require.Equal(t, model, choice.Model)
			},
			"effort": func(t *rapid.T) {
				effort := rapid.SampledFrom(append([]string{""}, agent.Efforts...)).Draw(t, "effort")
				if choice = agent.PickEffort(choice, effort); effort != "" {
					require.Equal(t, effort, choice.Effort)
				}
			},
			"": func(t *rapid.T) {
				require.NoError(t, adapter.Info().Accepts(task.Options{Mode: agent.PreferredMode, Model: choice.Model, Effort: choice.Effort}))
				if carrier, ok := adapter.(agents.EffortInModel); ok {
					model, effort := carrier.Reconcile(choice.Model, choice.Effort)
					require.Equal(t, choice, api.Choice{Model: model, Effort: effort})
				}
			},
		})
	})
}
