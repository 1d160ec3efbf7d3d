package review_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
	"drover/tests/reviewpage"
)

func TestTheCommandsOfAReview(t *testing.T) {
	secret := "ghp_" + strings.Repeat("aB3", 12)
	d := newDesk(t, files{"n": reviewpage.Numbered(40)})
	d.attempt(files{"n": reviewpage.Numbered(40, "10", "ten", "30", "thirty"), "b.txt": gone, "logo.png": "\x00new", "token": secret + "\n"})

	listed := d.must("review") + d.must("review", "--json")
	assert.Contains(t, listed, "a GitHub token")
	assert.NotContains(t, listed, secret[:8])
	assert.Contains(t, d.must("review", "./n"), " 10 +ten\n")
	d.refuses("not among", "review", "a.txt")
	d.refuses("one scope", "review", "--attempt", "1", "--since-review")

	r := d.review()
	picture, err := d.client.Content(d.Ctx, d.id, r.Shown("logo.png"), task.SideNew)
	require.NoError(t, err)
	assert.Equal(t, "\x00new", string(picture))
	end, _ := r.Diff("n").Below.Last(1)
	lines, err := d.client.Context(d.Ctx, d.id, r.Shown("n"), end)
	require.NoError(t, err)
	assert.Equal(t, []task.DiffLine{{Kind: task.LineContext, Old: 40, New: 40, Text: "40"}}, lines)
	assert.Equal(t, r.Files[1:3], d.reviewOf(api.ReviewQuery{Offset: 1, Limit: 2}).Files)

	assert.Contains(t, d.must("viewed", "n"), "2 of 2")
	assert.Contains(t, d.must("viewed", "n", "--clear", "--hunk", r.Diff("n").Hunks[1].ID), "1 of 2")
	d.must("viewed", "-w", "b.txt")
	d.must("review", "--finish")
	assert.Empty(t, d.reviewOf(api.ReviewQuery{Scope: task.ScopeSinceReview}).Files)

	d.must("comment add", "n:11-9", "Draft")
	d.must("comment add", "--old", "n:30", "Why remove it?")
	d.must("comment add", "b.txt", "Never mind")
	d.must("comment edit", "1", "Spell them all")
	d.must("comment remove", "3")
	d.must("continue", "--detach")
	assert.Regexp(t, `(?s)\(2 comments\).*n:9-11.*ten.*Spell them all.*\n30\n.*Why remove it`, d.cli.Turn().Prompt)
}

func TestTheCommandsThatTakeChangesBack(t *testing.T) {
	d := newDesk(t, nil)
	d.attempt(files{"a.txt": "one\n", "b.txt": "two\n"})
	shown := d.review().To

	d.put(d.dir, files{"b.txt": "by hand\n"})
	assert.Contains(t, d.must("show"), "edited since the last attempt")
	d.refuses("changed since it was shown", "revert", "b.txt", "--shown", shown)
	d.put(d.dir, files{"b.txt": "two\n"})
	assert.Equal(t, 1, d.Task("revert", string(d.id), "b.txt", "--shown", shown).Stat.Files)
	assert.Equal(t, 2, d.Task("undo", string(d.id)).Stat.Files)

	assert.Contains(t, d.must("rewind", "start"), "Rewound to before any work.")
	var names []string
	for _, c := range harness.Decode[[]task.Checkpoint](d.World, d.Drover("checkpoints", "--json", string(d.id))) {
		names = append(names, c.Name)
	}
	assert.Equal(t, []string{"start", "1", "saved-1", "saved-2"}, names)
}
