package digests_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (f *fixture) batch(text string) api.NewBatch {
	list, err := f.Batches.ReadBatch(f.Ctx, api.BatchSource{Text: []byte(text), Repo: f.Repo, Dir: f.Repo})
	require.NoError(f.T, err)
	return api.NewBatch{Title: "Tonight", Items: list.Items, Each: f.Request("")}
}

func TestOneAnswerAboutCommandsSendsTheBatchOnItsWay(t *testing.T) {
	f := newFixture(t)
	f.Commit(f.Repo, files{".drover.toml": "checks = ['true']\n"})
	made, err := f.Batches.CreateBatch(f.Ctx, f.batch("- Add a\n- Add b"))
	require.NoError(t, err)
	require.Len(t, made.Notes, 1, "a check that waits for approval is no lack of checks")
	assert.Contains(t, made.Notes[0], "yet to approve")

	need := f.awaitDigest(func(d api.Digest) bool { return len(d.Needs) == 1 && len(d.Needs[0].Waiting) == 2 }).Needs[0]
	f.OK(f.Projects.AnswerCommands(f.Ctx, need.Project, api.CommandAnswer{Commands: need.Commands, Approve: true}))
	assert.Empty(t, f.digest().Needs)
	for _, member := range made.Tasks {
		assert.Contains(t, f.Turn(member.ID.Whole()).Prompt, "## The request now\n"+member.Title)
	}
}

func TestASpentBudgetIsANeedWhileItBarsTheAnswerToAnother(t *testing.T) {
	f := newFixture(t)
	request := f.batch("- Add a")
	request.Each.Checks = []string{f.check}
	request.Budget = task.Budget{Tokens: 150}
	made, err := f.Batches.CreateBatch(f.Ctx, request)
	require.NoError(t, err)
	turn := f.Turn(made.Members[0].Whole())
	turn.Write("needs.txt", "")
	turn.Finish("Done.")

	needs := f.digest().Needs
	require.Len(t, needs, 2)
	assert.Equal(t, made.ID, needs[0].Batch)
	assert.Equal(t, "Batch “Tonight”", needs[0].Title)
	assert.Contains(t, needs[0].Sentence, "budget is spent")

	f.OK(f.Batches.EditBatch(f.Ctx, made.ID, api.BatchEdit{Budget: &task.Budget{}}))
	assert.Len(t, f.digest().Needs, 1)
}
