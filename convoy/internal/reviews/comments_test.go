package reviews_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func (w *work) places() (places []string) {
	for _, c := range w.review().Comments {
		place := c.Place()
		if c.Outdated {
			place += " outdated"
		}
		places = append(places, place)
	}
	return places
}

func TestCommentsFollowTheirCode(t *testing.T) {
	const call = "validate(request, limits)"
	w := newWork(t, files{"n": numbered(60)})
	w.attempt(files{"n": numbered(60, "10", "ten", "40", call), "extra": "x\n", "b.txt": gone})
	shown := w.review()
	for _, lines := range [][]int{{9, 11}, {20, 22}, {30}, {40}} {
		w.OK(shown.comment("n", "Look", lines...))
	}
	w.OK(shown.comment("extra", "Look", 1))
	w.OK(shown.comment("b.txt", "Look"))
	w.OK(w.Reviews.AddComment(w.Ctx, w.ref, api.NewComment{ShownFile: shown.Shown("n"), Side: task.SideOld, Line: 10, Text: "Why remove it?"}))
	w.Restart()

	w.Write(w.dir, files{"n": gone, "extra": gone, "moved": numbered(60, "1", "1\nnew\nlines", "10", "ten", "21", "21\nbetween", "30", "thirty", "55", "55\n\t"+call)})
	assert.Equal(t, []string{"moved:11-13", "moved:22-24 outdated", "moved:33 outdated", "moved:59", "extra:1 outdated", "b.txt", "moved:10"}, w.places())
	assert.Equal(t, 5, w.review().File("moved").Comments)
}

func TestCommentsGoOnceWithTheirFileLinesAndCode(t *testing.T) {
	w := newWork(t, nil)
	w.attempt(files{"doc.md": "one\r\n```\r\nthree\r\n"})
	shown := w.review()
	assert.ErrorContains(t, w.Refusal(w.Tasks.Continue(w.Ctx, w.ref, api.Continuation{})), "empty")
	assert.ErrorContains(t, w.Refusal(shown.comment("doc.md", " ", 1)), "empty")
	assert.ErrorContains(t, w.Refusal(shown.comment("doc.md", "Past the end", 4)), "3 lines")
	assert.ErrorContains(t, w.Refusal(shown.comment("missing", "Where?", 1)), "no file")
	assert.ErrorContains(t, w.Refusal(shown.comment("../outside", "Where?", 1)), "not the path")
	assert.ErrorContains(t, w.Refusal(shown.comment("doc.md", strings.Repeat("x", task.MaxComment+1))), "longer")

	w.OK(shown.comment("doc.md", "Draft", 3, 2))
	require.NoError(t, w.Reviews.ChangeComment(w.Ctx, w.ref, 1, api.CommentChange{Text: "Close the fence"}))
	w.OK(shown.comment("doc.md", "Never mind"))
	require.NoError(t, w.Reviews.RemoveComment(w.Ctx, w.ref, 2))
	assert.ErrorContains(t, w.Reviews.RemoveComment(w.Ctx, w.ref, 2), "no comment 2")

	w.Write(w.dir, files{"doc.md": "zero\r\none\r\n```\r\nthree\r\n"})
	w.OK(w.Tasks.Continue(w.Ctx, w.ref, api.Continuation{}))
	turn := w.Turn(w.ref)
	assert.Equal(t, "Address the following from my review of your changes (1 comment).\n\n### 1. `doc.md:3-4`\n``````\n```\nthree\n``````\nClose the fence", turn.Prompt)
	assert.ErrorContains(t, w.Reviews.ChangeComment(w.Ctx, w.ref, 1, api.CommentChange{Text: "Too late"}), "went to the agent")
	w.OK(shown.comment("", "Written meanwhile"))
	assert.Equal(t, 1, w.end(turn).PendingComments)

	prompt := w.attempt(nil)
	assert.Regexp(t, "(?s)^Go on\n\n.*Written meanwhile$", prompt)
	assert.NotContains(t, prompt, "fence")
	assert.Equal(t, "Go on", w.attempt(nil))
}

func TestWhatTheAgentMissedIsSentAgain(t *testing.T) {
	w := newWork(t, nil)
	w.attempt(files{"a.txt": "agent\n", "b.txt": "agent\n"})
	w.OK(w.review().comment("a.txt", "Rename this", 1))
	w.OK(w.review().revert("b.txt", wholeFile))

	// Once the CLI dies before it opens the conversation, and once it is never started.
	unheard := w.begin()
	unheard.Conversation = ""
	assert.Equal(t, 1, unheard.Fail(task.Protocol).PendingComments)
	require.NoError(t, os.Rename(w.Repo, w.Repo+"-away"))
	w.Continue(w.ref)
	assert.Equal(t, task.SetupFailed, w.Wait(w.ref).Reason)
	require.NoError(t, os.Rename(w.Repo+"-away", w.Repo))

	prompt := w.attempt(nil)
	assert.Equal(t, 1, strings.Count(prompt, "Rename this"), prompt)
	assert.Equal(t, 1, strings.Count(prompt, "reverted changes to b.txt"), prompt)
	assert.Equal(t, "Go on", w.attempt(nil))
}

func TestACommentFromElsewhereArrivesOnceAndStaysDismissed(t *testing.T) {
	w := newWork(t, nil)
	w.attempt(files{"a.txt": "agent\n"})
	found := []task.Comment{{Source: "pull/1", Path: "a.txt", Line: 1, Text: "Why?"}, {Source: "pull/2", Path: "a.txt", Line: 9, Text: "And here?"}}
	for range 2 {
		require.NoError(t, w.Reviews.AddComments(w.ref, found))
	}
	assert.Equal(t, []string{"a.txt:1", "a.txt:9 outdated"}, w.places())
	assert.Zero(t, w.Show(w.ref).PendingComments)

	require.NoError(t, w.Reviews.RemoveComment(w.Ctx, w.ref, 2))
	require.NoError(t, w.Reviews.AddComments(w.ref, found))
	require.NoError(t, w.Reviews.ChangeComment(w.Ctx, w.ref, 1, api.CommentChange{Accept: true}))
	assert.Equal(t, []string{"a.txt:1"}, w.places())
	assert.Equal(t, 1, w.Show(w.ref).PendingComments)
}
