package newbatch

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/api"
)

func TestASecondListKeepsWhatItsItemsWaitFor(t *testing.T) {
	var d draft
	d.add(api.BatchList{Items: []api.BatchItem{{Number: 1, Prompt: "one"}, {Number: 2, Prompt: "two"}}})
	added := d.add(api.BatchList{Items: []api.BatchItem{
		{Number: 1, Prompt: "two"}, {Number: 2, Prompt: "three"}, {Number: 3, Prompt: "four", After: []int{1, 2}},
	}})
	assert.Equal(t, 2, added, "the table had one of them")
	assert.Equal(t, []api.BatchItem{
		{Number: 1, Prompt: "one"}, {Number: 2, Prompt: "two"}, {Number: 4, Prompt: "three"}, {Number: 5, Prompt: "four", After: []int{2, 4}},
	}, d.items())
}

func TestANewRowNeverTakesTheNumberThatAnotherWaitsFor(t *testing.T) {
	d := draft{Lines: []*line{{BatchItem: api.BatchItem{Number: 1, After: []int{2}}}}}
	assert.Equal(t, 2, d.lastNumber())
}

func TestARowsTwoPartsMakeUpItsPrompt(t *testing.T) {
	for _, prompt := range []string{"", "one line", "first\n  second\n", "\nstarts late", strings.Repeat("語", 500) + "\nmore"} {
		head, rest := splitPrompt(prompt)
		assert.Equal(t, prompt, head+rest)
		assert.NotContains(t, head, "\n")
		assert.LessOrEqual(t, len(head), longestHead)
	}
}
