package agentsuite_test

import (
	"encoding/csv"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestUsageCountsWhatWasReportedAndWhatWasNot(t *testing.T) {
	s := newScene(t, "claude")
	agy := fakecli.Install(s.World, "agy")
	s.repo = s.Repo("=SUM(A1)")
	assert.Empty(t, harness.Decode[api.UsageReport](s.World, s.Drover("usage", "--json")).Rows)
	done := s.ready()
	s.Must("discard", string(done.ID))
	crashed, turn := s.begin()
	turn.Exit(1)
	s.Wait(crashed.ID)
	s.finish(s.Start("agy", s.repo, "Do it."), agy.Turn())

	report := harness.Decode[api.UsageReport](s.World, s.Drover("usage", "--json", "--days", "2"))
	assert.Equal(t, api.UsageSum{
		Usage:    task.Usage{Input: new(int64(240)), Output: new(int64(60)), Cached: report.Total.Cached, CostUSD: new(0.02)},
		Attempts: 3, Unreported: 1, WithoutTokens: 1, WithoutCost: 2,
	}, report.Total)
	assert.Regexp(t, `Total +3 +240\+ .* 60\+ +\$0\.02\+`, s.Must("usage"))

	printed := s.Must("usage", "--csv")
	same, err := s.Client().Usage(s.Ctx, api.UsageQuery{Zone: time.Local})
	require.NoError(t, err)
	assert.Equal(t, printed, string(same.CSV()))
	records, err := csv.NewReader(strings.NewReader(printed)).ReadAll()
	require.NoError(t, err)
	for _, record := range records[1:] {
		assert.Equal(t, "'=SUM(A1)", record[2])
		if record[1] == "agy" {
			assert.Empty(t, record[8], "an unknown cost is not 0")
		}
	}
	s.Refused(s.Drover("usage", "--days", "0"), "1 or more")
	s.Refused(s.Drover("usage", "--csv", "--json"), "not both")
}

func TestUsageDaysAreTheCallersNotTheEngines(t *testing.T) {
	s := newScene(t, "claude")
	done := s.ready()
	ended := harness.Decode[api.TaskDetail](s.World, s.Drover("show", "--json", string(done.ID))).History[0].Ended
	// These are never on the same day.
	for _, zone := range []*time.Location{time.FixedZone("east", 14*3600), time.FixedZone("west", -11*3600)} {
		report, err := s.Client().Usage(s.Ctx, api.UsageQuery{Zone: zone, Days: 2})
		require.NoError(t, err)
		require.Len(t, report.Rows, 1)
		assert.Equal(t, ended.In(zone).Format(time.DateOnly), report.Rows[0].Day)
	}
}

func TestDoctorNamesWhatDiffersAndShowsNoValue(t *testing.T) {
	s := newScene(t, "claude")
	s.Keyring()
	for _, pair := range []string{"ANTHROPIC_API_KEY=" + userKey, "HTTPS_PROXY=http://me:hunter22@proxy.invalid"} {
		s.Must("env", "set", "--shared", pair)
		s.Setenv(pair)
	}
	s.Setenv("MY_PASSWORD=swordfish")
	s.Write(s.Data.LogFile(), "task 1: the disk is full\nsaid swordfish, "+workKey+" and http://me:hunter22@proxy.invalid\n")
	s.addAccount("work", workKey)
	s.Must("agents", "add", "goat", "--path", s.cli.Path)
	assert.Empty(t, harness.Decode[api.Diagnosis](s.World, s.Drover("doctor", "--json")).Environment)

	s.Env = s.Env.Without("HTTPS_PROXY").With("ANTHROPIC_API_KEY="+playKey, "OPENAI_BASE_URL=http://secret.invalid", "COLUMNS=80")
	result := s.Drover("doctor", "--json")
	d := harness.Decode[api.Diagnosis](s.World, result)
	assert.Equal(t, []api.Difference{
		{Name: "ANTHROPIC_API_KEY", Where: "both"}, {Name: "HTTPS_PROXY", Where: "engine"}, {Name: "OPENAI_BASE_URL", Where: "caller"},
	}, d.Environment)
	assert.True(t, d.Keychain.Reachable)
	assert.Regexp(t, `^\d+\.\d+`, d.Git)
	assert.Contains(t, d.Folders, s.Bin)

	text := s.Must("doctor")
	for _, shown := range []string{api.Version, string(s.Data), s.cli.Path + " (1 account)", "goat: available", "the disk is full", "OPENAI_BASE_URL is set here", "drover env import"} {
		assert.Contains(t, text, shown)
	}
	endpoint := harness.Decode[api.Endpoint](s.World, harness.Result{Stdout: s.Read(s.Data.EndpointFile())})
	for _, secret := range []string{userKey, playKey, workKey, "hunter22", "swordfish", "secret.invalid", endpoint.Token} {
		assert.NotContains(t, text+result.Stdout, secret)
	}
}

func TestDoctorReportsAnEngineThatCannotStart(t *testing.T) {
	s := newScene(t, "claude")
	s.NeedLinux()
	s.Write(filepath.Join(s.Data.Private(), "drover.db"), strings.Repeat("not a database ", 1000))
	result := s.Drover("doctor", "--json")
	assert.Equal(t, 1, result.Code)
	d := harness.Decode[api.Diagnosis](s.World, result)
	assert.Contains(t, d.Problem, "drover.db")
	assert.Regexp(t, `^\d+\.\d+`, d.Git)
	assert.NotEmpty(t, d.Log)
}
